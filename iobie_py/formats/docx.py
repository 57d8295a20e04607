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


def read(source: Source) -> Iterator[Found]:
    try:
        import docx
    except ImportError:
        raise source.missing_extra("DOCX") from None

    archive = io.BytesIO(source.data())
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(archive).infolist())
        document = _document(docx.Document(archive)) if size <= checks.MAX_FILE else None
    except Exception as error:  # python-docx lets through whatever damaged data causes
        problem = f"this is no intact DOCX file ({type(error).__name__})"
        fix = "save it as .docx without a password; save a spreadsheet as CSV; unpack an archive"
        raise source.error(None, problem, fix) from None
    if document is None:
        raise source.too_large("the unpacked file", checks.MAX_FILE, "bytes")
    yield Found(None, document)


def _document(file: Any) -> Document:
    from docx.oxml import parse_xml

    notes = [
        parse_xml(link.target_part.blob)
        for link in file.part.rels.values()
        if link.reltype.endswith(("/footnotes", "/endnotes")) and not link.is_external
    ]
    paragraphs = (text.strip() for part in (file.element, *notes) for text in _paragraphs(part))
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


def _paragraphs(part: Any) -> Iterator[str]:
    """`Paragraph.text` would leave out insertions, content controls and text boxes."""
    runs: dict[Any, list[str]] = {}
    for run in part.iter(f"{_WORD}r"):
        if next(run.iterancestors(*_UNSHOWN), None) is None:
            runs.setdefault(next(run.iterancestors(f"{_WORD}p"), None), []).append(run.text)
    return map("".join, runs.values())
