"""Text and offsets for formats that give only words."""

from collections.abc import Iterable, Sequence

from iobie_py.document import Document, Mention, Span

_BRACKETS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}


class Words:
    """Lays words out as a text. They are numbered through the whole document, from 0."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = 0
        self._spans: list[Span | None] = []
        self._sentences: list[Span] = []
        self._sentence_start = 0

    def __len__(self) -> int:
        return len(self._spans)

    def add(self, word: str, gap: str = " ", count: int = 1) -> None:
        """Append a token that stands for `count` words. A blank one has a number but no text."""
        word = word.strip()
        span = None
        if word:
            gap = gap if self._length else ""
            span = self._length + len(gap), self._length + len(gap) + len(word)
            self._pieces += gap, word
            self._length = span[1]
        self._spans += [span] * count

    def add_sentence(self, words: Iterable[str]) -> None:
        """Append words with spaces between them, restoring the Penn Treebank's brackets."""
        for word in words:
            self.add(_BRACKETS.get(word, word))
        self.end_sentence()

    def end_sentence(self) -> None:
        if span := self.span(self._sentence_start, len(self)):
            self._sentences.append(span)
        self._sentence_start = len(self)

    def span(self, start: int, end: int) -> Span | None:
        """The offsets of a half-open range of words; None if it is no range or holds no text."""
        if not 0 <= start < end <= len(self):
            return None
        first = next(filter(None, map(self._spans.__getitem__, range(start, end))), None)
        last = next(filter(None, map(self._spans.__getitem__, reversed(range(start, end)))), None)
        return (first[0], last[1]) if first and last else None

    def document(self, name: str, mentions: Sequence[Mention] = ()) -> Document:
        return Document(
            id=name,
            text="".join(self._pieces),
            tokens=list(dict.fromkeys(span for span in self._spans if span)),
            sentences=self._sentences,
            mentions=in_reading_order(mentions),
        )


def in_reading_order(mentions: Iterable[Mention]) -> list[Mention]:
    """Outer mentions come before the ones inside them; repeats are dropped."""
    distinct = {(mention.span, mention.type, mention.entity): mention for mention in mentions}
    return sorted(distinct.values(), key=lambda mention: (mention.start, -mention.end))
