"""Word's DOCX: paragraphs, table cells and notes, as they read with tracked changes accepted."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from iobie_py.document import Document
from iobie_py.formats import checks
from iobie_py.formats.source import Found, Source

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice, the second time as a fallback for old programs.
_UNSHOWN = (
    f"{_WORD}del",
    f"{_WORD}moveFrom",
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",
)
_RUN_CONTENT = [_WORD + name for name in ("t", "tab", "ptab", "br", "cr", "noBreakHyphen")]
_NOTES = (f"{_WORD}footnote", f"{_WORD}endnote")
_ON = ("1", "true", "on")
# Other ZIP files, by a member that only they have.
_OTHER_FILES = {
    "xl/workbook.xml": ("an Excel workbook", "save the sheet as CSV"),
    "ppt/presentation.xml": ("a PowerPoint presentation", "save it as PDF"),
    "mimetype": ("an OpenDocument or EPUB file", "save it as .docx, CSV or PDF"),
}


def read(source: Source) -> Iterator[Found]:
    archive = io.BytesIO(source.data())
    _refuse_other_files(archive, source)
    try:
        import docx
    except ImportError:
        raise source.missing_extra("DOCX") from None

    try:
        size = sum(member.file_size for member in zipfile.ZipFile(archive).infolist())
        document = _document(docx.Document(archive)) if size <= checks.MAX_FILE else None
    except Exception as error:  # python-docx lets through whatever damaged data causes
        problem = f"this is no intact DOCX file ({type(error).__name__})"
        fix = "save it as .docx without a password; unpack an archive"
        raise source.error(None, problem, fix) from None
    if document is None:
        raise source.too_large("the unpacked file", checks.MAX_FILE, "bytes")
    yield Found(None, document)


def _refuse_other_files(archive: io.BytesIO, source: Source) -> None:
    try:
        names = zipfile.ZipFile(archive).namelist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):  # reported as a damaged DOCX
        return
    if not any(name.startswith("word/") for name in names):
        kinds = (kind for member, kind in _OTHER_FILES.items() if member in names)
        kind, fix = next(kinds, ("a ZIP archive", "unpack it, and give the folder"))
        raise source.error(None, f"this is {kind}, which is not read", fix)


def _document(file: Any) -> Document:
    from docx.oxml import parse_xml

    notes = [
        parse_xml(link.target_part.blob)
        for link in file.part.rels.values()
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external
    ]
    parts = [file.element, *notes]
    hidden = _hidden_runs(parts, file.styles.element)
    paragraphs = (text.strip() for part in parts for text in _paragraphs(part, hidden))
    meta = {}
    # Asked for properties that the file lacks, python-docx makes some up.
    if any(link.reltype.endswith("/core-properties") for link in file.part.package.rels.values()):
        about = file.core_properties
        day = about.created and about.created.date().isoformat()
        meta = {"title": about.title, "author": about.author, "date": day}
    return Document(
        text="\n\n".join(filter(None, paragraphs)),
        meta={key: value for key, value in meta.items() if value},
    )


def _paragraphs(part: Any, hidden: set[Any]) -> Iterator[str]:
    """`Paragraph.text` would leave out insertions, content controls and text boxes."""
    runs: dict[Any, list[str]] = {}
    for run in part.iter(f"{_WORD}r"):
        if run not in hidden:
            paragraph = next(run.iterancestors(f"{_WORD}p"), None)
            runs.setdefault(paragraph, []).extend(map(_text, run.iterchildren(*_RUN_CONTENT)))
    return map("".join, runs.values())


def _text(content: Any) -> str:
    return "\n\n" if content.get(f"{_WORD}type") in ("page", "column") else str(content)


def _hidden_runs(parts: list[Any], styles: Any) -> set[Any]:
    """Runs that are deleted or formatted as hidden, with their text boxes and notes."""
    hiding = _hiding_styles(styles)
    hidden = set()
    for element in (element for part in parts for element in part.iter(*_UNSHOWN, f"{_WORD}r")):
        if element.tag in _UNSHOWN or _is_hidden(element, hiding):
            hidden.update(element.iter(f"{_WORD}r"))
    references = {
        (reference.tag.removesuffix("Reference"), reference.get(f"{_WORD}id"))
        for run in hidden
        for reference in run.iterchildren(*(f"{note}Reference" for note in _NOTES))
    }
    for note in (note for part in parts for note in part.iterchildren(*_NOTES)):
        if (note.tag, note.get(f"{_WORD}id")) in references:
            hidden.update(note.iter(f"{_WORD}r"))
    return hidden


def _is_hidden(run: Any, hiding: set[str | None]) -> bool:
    if (direct := _vanishes(run)) is not None or not hiding:
        return bool(direct)
    for element in run, *run.iterancestors(f"{_WORD}p", f"{_WORD}tbl"):
        style = _value(element, f"{element.tag}Pr/{element.tag}Style")
        if style in hiding and (style or element.tag == f"{_WORD}p"):
            return True
    return False


def _hiding_styles(styles: Any) -> set[str | None]:
    """The ids of the styles that hide text; also None, if the default paragraph style does."""
    by_id = {style.get(f"{_WORD}styleId"): style for style in styles.iterchildren(f"{_WORD}style")}
    hiding: set[str | None] = set()
    for name, style in by_id.items():
        ancestor = style
        for _ in range(checks.MAX_NESTING):  # a damaged file may base a style on itself
            parent = by_id.get(_value(ancestor, f"{_WORD}basedOn"))
            if _vanishes(ancestor) is not None or parent is None:
                break
            ancestor = parent
        if _vanishes(ancestor):
            hiding.add(name)
            if style.get(f"{_WORD}type") == "paragraph" and style.get(f"{_WORD}default") in _ON:
                hiding.add(None)
    return hiding


def _vanishes(element: Any) -> bool | None:
    """What a run or a style itself says about being hidden, if anything."""
    vanish = element.find(f"{_WORD}rPr/{_WORD}vanish")
    return None if vanish is None else vanish.get(f"{_WORD}val", "1") in _ON


def _value(element: Any, path: str) -> str | None:
    child = element.find(path)
    return None if child is None else str(child.get(f"{_WORD}val"))
