"""A brat collection: a text and its annotations for each document, and `annotation.conf`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from iobie_py.document import Document
from iobie_py.formats.readers.brat import NO_DATABASE
from iobie_py.formats.readers.standoff import COREFERENCE, UNTYPED, trimmed
from iobie_py.formats.writers.reduction import (
    Losses,
    arrows,
    chains,
    fitted,
    links,
    pieces,
    respelt,
)

_WITHIN_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_NOT_IN_LABELS = r"[^\w-]"
_ANY_TWO = "Arg1:<ENTITY>, Arg2:<ENTITY>"
_LONGEST_NAME = 200  # bytes; file systems allow 255


def write(documents: Iterable[Document], folder: Path, lost: Losses) -> None:
    types: set[str] = set()
    relations: set[str] = set()
    taken: dict[str, Iterator[int]] = {}
    for document in documents:
        document = fitted(document, lost, fragments=True, links=True)
        document.text = document.text.replace("\0", "\ufffd")  # which no text file holds
        name = _file_name(document.id, taken)
        lines = "".join(f"{line}\n" for line in _lines(document, types, relations, lost))
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes(lines.encode())
    configuration = [
        "[entities]",
        *sorted(types),
        "\n[relations]",
        *(f"{type}\t{_ANY_TWO}" for type in sorted(relations - {COREFERENCE})),
        f"{COREFERENCE}\t{_ANY_TWO}, <REL-TYPE>:symmetric-transitive",
        f"<OVERLAP>\t{_ANY_TWO}, <OVL-TYPE>:<ANY>",
        "\n[events]",
        "\n[attributes]\n",
    ]
    (folder / "annotation.conf").write_bytes("\n".join(configuration).encode())


def _file_name(document_id: str, taken: dict[str, Iterator[int]]) -> str:
    """Never a path, and distinct even where the file system ignores case."""
    stem = unicodedata.normalize("NFC", document_id.removesuffix(".txt"))
    stem = re.sub(r"[^\w.-]+", "_", stem).strip("._") or "document"
    name = stem = stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
    while name.casefold() in taken:
        name = f"{stem}-{next(taken[stem.casefold()])}"
    taken[name.casefold()] = count(2)
    return name


def _lines(document: Document, types: set[str], relations: set[str], lost: Losses) -> Iterator[str]:
    text = document.text
    for number, mention in enumerate(document.mentions, start=1):
        types.add(type := respelt(mention.type or UNTYPED, _NOT_IN_LABELS, lost))
        lines = (line for piece in pieces(mention) for line in _WITHIN_LINE.finditer(text, *piece))
        spans = [span for line in lines if (span := trimmed(text, *line.span()))]
        offsets = ";".join(f"{start} {end}" for start, end in spans)
        yield f"T{number}\t{type} {offsets}\t{' '.join(text[start:end] for start, end in spans)}"
    for number, (type, subject, object) in enumerate(arrows(document, lost), start=1):
        relations.add(type := respelt(type, _NOT_IN_LABELS, lost))
        yield f"R{number}\t{type} Arg1:T{subject + 1} Arg2:T{object + 1}"
    linked, numbers = links(document), count(1)
    for entity, members in chains(document).items():
        names = [f"T{index + 1}" for index in members]
        if len(names) > 1:
            yield f"*\t{COREFERENCE} {' '.join(names)}"
        if entity in linked:
            link = respelt(linked[entity], r"\s", lost)
            reference = link if re.fullmatch("[^:]+:.+", link) else f"{NO_DATABASE}:{link}"
            yield from (f"N{next(numbers)}\tReference {name} {reference}\t{link}" for name in names)
