"""Which files the inputs stand for, and the name by which each is known."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from iobie_py.errors import CorpusError

Input = str | os.PathLike[str]

STDIN = Path("-")
EXTENSIONS: dict[str, str | None] = {  # None leaves the format to the content
    "": None,
    ".txt": None,
    ".text": None,
    ".md": None,
    ".conll": None,
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".conllu": "conllu",
    ".pubtator": "pubtator",
    ".htm": "html",
    ".html": "html",
    ".xhtml": "html",
}
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|notice)(\.\w+)*", re.IGNORECASE)

logger = logging.getLogger(__name__)


def extension(path: Path) -> str:
    """The extension in lower case, looking through `.gz`."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return ".conll" if suffix.endswith("_conll") else suffix  # OntoNotes: .v4_gold_conll


def input_files(inputs: Iterable[Input]) -> list[Path]:
    """The files that reading these inputs opens, in order. Standard input is `Path("-")`."""
    return [file for given in inputs for file in _files_of(Path(given))]


def folder_contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files below a folder that are read, and those left out for their extension."""
    files = sorted(_visible_files(folder))
    return (
        [file for file in files if extension(file) in EXTENSIONS],
        [file for file in files if extension(file) not in EXTENSIONS],
    )


def identity(path: Path) -> str:
    """The path from the working directory or, outside it, from the parent of its folder."""
    # The file's own name stays unresolved: a link is known by what the user called it.
    located = path.parent.resolve() / path.name
    inside = located.is_relative_to(Path.cwd())
    relative = located.relative_to(Path.cwd() if inside else located.parent.parent)
    return os.fsencode(relative.as_posix()).decode(errors="backslashreplace")


def unreadable(error: OSError, path: Input) -> CorpusError:
    return CorpusError(
        f"cannot be read: {error.strerror or error}", "check the path and its permissions", path
    )


def _files_of(path: Path) -> list[Path]:
    try:
        if path == STDIN:
            return [path]
        path.stat()
        if not path.is_dir():
            return [path]
        files, others = folder_contents(path)
    except OSError as error:
        raise unreadable(error, error.filename or path) from None
    if not files:
        raise CorpusError(
            "the folder holds no documents",
            f"name the files themselves, or end them in {', '.join(filter(None, EXTENSIONS))}",
            path,
        )
    if others:
        kinds = ", ".join(sorted({extension(file) for file in others}))
        logger.warning("%s: skipped %d file(s) of other kinds (%s)", path, len(others), kinds)
    return files


def _visible_files(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link back to an enclosing folder
        return
    for entry in folder.iterdir():
        if entry.name.startswith("."):
            continue
        if entry.is_dir():
            yield from _visible_files(entry, above | {real})
        elif entry.is_file() and not _PAPERWORK.fullmatch(entry.name):
            yield entry
