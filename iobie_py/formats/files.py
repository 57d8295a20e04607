"""Which files the inputs stand for."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from iobie_py.errors import CorpusError

Input = str | os.PathLike[str]

STDIN = Path("-")
# The extensions that a folder contributes, with the format unless the content shows another.
EXTENSIONS = {
    "": "text",
    ".txt": "text",
    ".text": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".htm": "html",
    ".html": "html",
    ".xhtml": "html",
    ".csv": "csv",
    ".tsv": "csv",
    ".pdf": "pdf",
    ".docx": "docx",
    ".eml": "email",
    ".mbox": "email",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
    ".conll": "tags",
    ".bio": "tags",
    ".iob": "tags",
    ".iob2": "tags",
    ".conllu": "conllu",
    ".pubtator": "pubtator",
    ".spacy": "spacy",
    ".nif": "nif",
    ".ann": "brat",
    ".a1": "brat",
    ".a2": "brat",
    ".sgm": "ace",
    ".apf.xml": "ace",
}
# In a folder these are more often graphs and ontologies than documents.
RDF_EXTENSIONS = (".ttl", ".nt", ".rdf", ".jsonld")
_TEXT_BESIDE = {".ann": ".txt", ".a1": ".txt", ".a2": ".txt", ".apf.xml": ".sgm"}
_PAPERWORK = re.compile(r"readme([._-].*)?|(licen[cs]e|copying|notice)(\.txt|\.md)?", re.IGNORECASE)
_BRAT_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_HIDDEN = (".", "~$", "__MACOSX")  # Word marks an open document with a file ~$name.docx


class File(NamedTuple):
    path: Path
    folder: Path | None
    """The input folder in which it was found; None if the user named the file."""


def extension(path: Path) -> str:
    """The extension in lower case, looking through `.gz`."""
    name = path.name.lower().removesuffix(".gz")
    suffix = ".apf.xml" if name.endswith(".apf.xml") else Path(name).suffix
    return ".conll" if suffix.endswith("_conll") else suffix  # OntoNotes: .v4_gold_conll


def input_files(inputs: Iterable[Input]) -> list[Path]:
    """The files that hold the inputs' documents, in order. Standard input is `Path("-")`."""
    return [file.path for file in find_files(inputs)[0]]


def find_files(inputs: Iterable[Input], *, rdf: bool = False) -> tuple[list[File], list[Path]]:
    """The files to read, and those of folders that are left out.

    A file of annotations stands for the text beside it, which is listed once.
    """
    found: list[File] = []
    left_out: list[Path] = []
    for given in map(Path, inputs):
        try:
            if given != STDIN:
                given.stat()
            if given == STDIN or not given.is_dir():
                found.append(File(given, None))
                continue
            files, others = folder_contents(given, rdf=rdf)
        except OSError as error:
            raise unreadable(error, error.filename or given) from None
        if not files:
            fix = f"name the files themselves, or end them in {', '.join(filter(None, EXTENSIONS))}"
            raise CorpusError("the folder holds no documents", fix, given)
        found += [File(file, given) for file in files]
        left_out += others
    return list(_as_texts(found)), left_out


def folder_contents(folder: Path, *, rdf: bool = False) -> tuple[list[Path], list[Path]]:
    """The files below a folder that are read, and those left out."""
    wanted = {*EXTENSIONS, *(RDF_EXTENSIONS if rdf else ())}
    read: list[Path] = []
    left_out: list[Path] = []
    for file in sorted(_visible_files(folder)):
        (read if extension(file) in wanted and not _is_paperwork(file) else left_out).append(file)
    return read, left_out


def kind(left_out: Path) -> str:
    return "READMEs and licences" if _is_paperwork(left_out) else f"{extension(left_out)} files"


def annotation_files(text: Path) -> list[Path]:
    """The stand-off annotations that lie beside a text."""
    found = (_sibling(text, suffix) for suffix, of in _TEXT_BESIDE.items() if of == extension(text))
    return [path for path in found if path]


def text_file(path: Path) -> Path:
    """The text that a file of annotations belongs to; any other file is its own."""
    suffix = _TEXT_BESIDE.get(extension(path))
    return (suffix and _sibling(path, suffix)) or path


def unreadable(error: OSError, path: Input) -> CorpusError:
    return CorpusError(
        f"cannot be read: {error.strerror or error}", "check the path and its permissions", path
    )


def _as_texts(files: list[File]) -> Iterator[File]:
    listed = {file.path for file in files}
    for file in files:
        text = text_file(file.path)
        if text == file.path or text not in listed:
            listed.add(text)
            yield file._replace(path=text)


def _sibling(path: Path, suffix: str) -> Path | None:
    stem = re.sub(rf"(?i){re.escape(extension(path))}(\.gz)?\Z", "", path.name)
    for ending, packing in product((suffix, suffix.upper()), ("", ".gz", ".GZ")):
        sibling = path.with_name(stem + ending + packing)
        if os.path.isfile(sibling):  # noqa: PTH113 (Path.is_file raises if the name is too long)
            return sibling
    return None


def _visible_files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link back to an enclosing folder
        return
    for entry in folder.iterdir():
        if entry.name.startswith(_HIDDEN):
            continue
        if entry.is_dir():
            yield from _visible_files(entry, above | {real})
        elif entry.is_file() and entry.name not in _BRAT_SETTINGS:
            yield entry


def _is_paperwork(file: Path) -> bool:
    named_so = _PAPERWORK.fullmatch(file.name) is not None
    return named_so and not annotation_files(text_file(file))
