"""The ways in which annotation tools count characters, and which of them a file used."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from iobie_py.document import Span

# Each pattern finds the characters that a tool counts as that many more than one.
_ASTRAL = [("", 0), ("[\U00010000-\U0010ffff]", 1)]  # JavaScript and Java count UTF-16 units
_LINE_ENDS = [("", 0), ("\r(?=\n)", -1), ("(?<!\r)\n", 1)]  # the last: converted since


class Quote(NamedTuple):
    """Offsets as a tool wrote them, with the words that it says they stand for."""

    spans: Sequence[Span]
    words: str


class Counting:
    """Turns a tool's offsets into code points of the text."""

    def __init__(self, text: str, widths: Sequence[tuple[str, int]] = (), shift: int = 0) -> None:
        self._text = text
        self._theirs: list[int] = []
        self._excess = [shift]
        odd = [
            (match.start(), extra)
            for pattern, extra in widths
            if pattern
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


def countings(text: str, *, utf16_first: bool = False) -> Iterator[Counting]:
    """Every convention, the likeliest first. A shift of one is a counted byte-order mark."""
    astral = _ASTRAL[::-1] if utf16_first else _ASTRAL
    for shift, line_ends, width in product((0, 1), _LINE_ENDS, astral):
        yield Counting(text, [line_ends, width], shift)


def best_counting(
    candidates: Iterator[Counting], fits: Callable[[Counting], list[bool]]
) -> Counting:
    """The first convention under which everything fits, else the one under which most does."""
    scored = []
    for counting in candidates:
        if all(verdicts := fits(counting)):
            return counting
        scored.append((sum(verdicts), counting))
    return max(scored, key=lambda pair: pair[0])[1]


def quoted_counting(text: str, quotes: Sequence[Quote]) -> Counting:
    return best_counting(countings(text), lambda counting: list(map(counting.confirms, quotes)))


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
