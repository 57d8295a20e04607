"""Inputs to checked documents: choose each file's reader and give each document its identity."""

import re
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from pathlib import Path

from iobie_py.document import Document
from iobie_py.errors import SettingsError
from iobie_py.formats import conll2012, conllu, docred, dygie, html, jsonl, pubtator, text
from iobie_py.formats.checks import checked
from iobie_py.formats.files import EXTENSIONS, STDIN, Input, extension, identity, input_files
from iobie_py.formats.source import Located, Source

FORMATS: dict[str, Callable[[Source], Iterable[Located]]] = {
    "text": text.read,
    "html": html.read,
    "jsonl": jsonl.read,
    "dygie": dygie.read,
    "docred": docred.read,
    "conll2012": conll2012.read,
    "conllu": conllu.read,
    "pubtator": pubtator.read,
}

_SIGNATURES = {
    "jsonl": re.compile(r'\A(\[\s*)?\{\s*"[^"\n]*"\s*:'),
    "conll2012": re.compile(r"\A#\s*begin document"),
    "conllu": re.compile(r"\A(#[^\r\n]*[\r\n]+)*1(-\d+)?(\t[^\t\r\n]*){9}"),
    "pubtator": re.compile(r"\A[^\s|]+\|t\|"),
    "html": re.compile(r"\A(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE),
}
_JSON_DIALECTS = {
    "docred": re.compile(r'"vertexSet"\s*:|"sents"\s*:\s*\[\s*\['),
    "dygie": re.compile(r'"sentences"\s*:\s*\[[\s\[\],]*\[\s*"'),
}


def read(
    *inputs: Input, format: str | None = None, encoding: str | None = None
) -> Iterator[Document]:
    """Read files, folders and "-" (standard input), one document at a time.

    `format` is one of `FORMATS`; without it, each file's extension and content decide.
    """
    if format is not None and format not in FORMATS:
        raise SettingsError(f"unknown format {format!r}", f"use one of {', '.join(FORMATS)}")
    seen: dict[str, tuple[Path, int | None]] = {}
    for path in input_files(inputs):
        source = Source(path, encoding)
        reader = FORMATS[format or _recognise(source)]
        position = 0
        for position, (line, document) in enumerate(reader(source), start=1):
            document = checked(document, source.path, line)
            if not document.id:
                document.id = _name(path, document) + (f"#{position}" if line else "")
            if document.id in seen:
                earlier = ":".join(str(part) for part in seen[document.id] if part)
                raise source.error(
                    line,
                    f"the document {document.id!r} was already read from {earlier}",
                    "give each input once and each document its own id; a file without one is "
                    "known by its path, so run from a folder that holds both",
                )
            seen[document.id] = source.path, line
            yield document
        if not position:
            raise source.error(None, "the file holds no documents", "fill it, or leave it out")


def _name(path: Path, document: Document) -> str:
    if path == STDIN:
        return "stdin-" + sha256(document.text.encode()).hexdigest()[:16]
    return identity(path)


def _recognise(source: Source) -> str:
    suffix = extension(source.path)
    name = EXTENSIONS.get(suffix) or _first_match(_SIGNATURES, source.head)
    if name == "jsonl":
        return _first_match(_JSON_DIALECTS, source.head) or name
    return name or ("conll2012" if suffix == ".conll" else "text")


def _first_match(patterns: dict[str, re.Pattern[str]], head: str) -> str | None:
    return next((name for name, pattern in patterns.items() if pattern.search(head)), None)
