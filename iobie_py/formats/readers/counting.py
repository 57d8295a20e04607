"""The ways in which annotation tools count characters, and which of them a file used."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from iobie_py.document import Span

Width = tuple[str, int]
"""A pattern for the characters that a tool counts as that many more than one."""

UTF16: Width = "[\U00010000-\U0010ffff]", 1  # as JavaScript and Java count
CRLF_AS_ONE: Width = "\r(?=\n)", -1
# These two undo what an editor or version control has done to the text since it was annotated.
LF_AS_TWO: Width = "(?<!\r)\n", 1
COMPOSED: Width = ".(?=[\u0300-\u036f])", -1


class Quote(NamedTuple):
    """Offsets as a tool wrote them, with the words that it says they stand for."""

    spans: Sequence[Span]
    words: str


class Counting:
    """Turns a tool's offsets into code points of the text."""

    def __init__(self, text: str, widths: Sequence[Width | None] = (), shift: int = 0) -> None:
        self._text = text
        self._theirs: list[int] = []
        self._excess = [shift]
        odd = [
            (match.start(), extra)
            for pattern, extra in filter(None, widths)
            for match in re.finditer(pattern, text)
        ]
        for position, extra in sorted(odd):
            self._theirs.append(position + self._excess[-1])
            self._excess.append(self._excess[-1] + extra)

    def span(self, start: int, end: int) -> Span:
        return self._offset(start), self._offset(end)

    def spans(self, spans: Sequence[Span]) -> list[Span]:
        return [self.span(*span) for span in spans]

    def words(self, quote: Quote) -> str:
        return " ".join(self._text[start:end] for start, end in self.spans(quote.spans))

    def confirms(self, quote: Quote) -> bool:
        found = self.words(quote)
        return found == quote.words or _bare(found) == _bare(quote.words)

    def _offset(self, offset: int) -> int:
        return offset - self._excess[bisect_left(self._theirs, offset)]


def quoted_counting(text: str, quotes: Sequence[Quote]) -> Counting:
    """The likeliest convention that confirms all the quotes, else the one that confirms most."""
    best, most = Counting(text), -1
    conventions = product([None, COMPOSED], [None, CRLF_AS_ONE, LF_AS_TWO], [None, UTF16])
    for shift, widths in product((0, 1), conventions):  # 1 where a byte-order mark was counted
        counting = Counting(text, widths, shift)
        if (confirmed := sum(map(counting.confirms, quotes))) > most:
            best, most = counting, confirmed
        if most == len(quotes):
            break
    return best


def mismatch(counting: Counting, quote: Quote) -> tuple[str, str]:
    """The problem and the fix for a quote that no convention confirms."""
    place = ";".join(f"{start}-{end}" for start, end in quote.spans)
    return (
        f"the text at {place} is {counting.words(quote)[:80]!r}, not {quote.words[:80]!r}",
        "restore the text as it was when it was annotated, or correct the offsets",
    )


def _bare(words: str) -> str:
    """Tools differ in the white space that they quote, and Label Studio spells out line ends."""
    return unicodedata.normalize("NFC", "".join(words.replace("\\n", "").split()))
