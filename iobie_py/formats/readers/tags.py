"""Tag columns: a word a line with its IOB1, BIO, BILOU or BIOES tag, as in CoNLL-2003."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from iobie_py.document import Mention
from iobie_py.formats.readers.words import Words
from iobie_py.formats.source import Found, Lines, Source

_TAG = re.compile(r"O|[BILUES](-.+)?")
_COLUMN = re.compile(r"[^ \t]+")
_DOCUMENT_START = "-DOCSTART-"
_FIX = (
    "write a word a line with its tag last, such as 'Ada B-Person' or 'left O', and a blank line "
    "after each sentence; for another format, name it with --format"
)


def is_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text))


def resembles(head: str) -> bool:
    """Whether nearly all lines end in a tag, so that a faulty one is reported, not read as text."""
    rows = [columns for line in head.splitlines() if (columns := _columns(line))]
    tags = [row[-1] for row in rows if len(row) > 1 and (row[-1] == "O" or "-" in row[-1])]
    tags = list(filter(is_tag, tags))
    return len(tags) > 1 and len(tags) >= 0.8 * len(rows)


def read(source: Source) -> Iterator[Found]:
    """Only -DOCSTART- lines say which sentences belong together; without, each stands alone."""
    marked = _DOCUMENT_START in source.head

    def starts(line: str) -> bool:
        return line.startswith(_DOCUMENT_START) if marked else not line.strip()

    return source.blocks(starts, lambda lines: _document(lines, source))


def entities(tags: Sequence[str]) -> list[tuple[int, int, str]]:
    """Start, end and type. An entity begins at any tag that cannot continue the one before."""
    found: list[tuple[int, int, str]] = []
    continuable = None
    for position, tag in enumerate(tags):
        place, _, type = tag.partition("-")
        if place in "ILE" and type == continuable:
            found[-1] = found[-1][0], position + 1, type
        elif place != "O":
            found.append((position, position + 1, type))
        continuable = type if place in "BI" else None
    return found


def _columns(line: str) -> list[str]:
    """Nothing for a comment, though "#" can be a word too."""
    if "\t" in line.strip():
        columns = [column for cell in line.split("\t") if (column := cell.strip())]
    else:
        columns = _COLUMN.findall(line.rstrip())
    if line.startswith("#") and (not is_tag(columns[-1]) or "=" in columns[1:]):
        return []
    return columns


def _document(lines: Lines, source: Source) -> Found | None:
    words = Words()
    mentions = []
    for filled, run in groupby(lines, lambda line: bool(line[1].strip())):
        rows = [(number, _columns(line)) for number, line in run if filled]
        rows = [(number, row) for number, row in rows if row and row[0] != _DOCUMENT_START]
        for number, row in rows:
            if not is_tag(row[-1]) or (len(row) == 1 and row[0] != "O"):
                raise source.error(number, f"{' '.join(row)[:40]!r} is no word and tag", _FIX)
        offset = len(words)
        words.add_sentence(_words([row for _, row in rows]))
        for start, end, type in entities([row[-1] for _, row in rows]):
            if span := words.span(offset + start, offset + end):
                mentions.append(Mention(*span, type))
    return Found(lines[0][0], words.document("", mentions), "tags") if len(words) else None


def _words(rows: list[list[str]]) -> list[str]:
    """The first column, unless that numbers the words. A row with only O had a blank word."""
    numbers = [row[0] for row in rows if len(row) > 2]
    numbered = len(rows) > 1 and any(
        numbers == [str(first + n) for n in range(len(rows))] for first in (0, 1)
    )
    return [row[numbered] if len(row) > 1 else "" for row in rows]
