"""Words and sentences for the formats that count in words."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from iobie_py.document import Document, Span
from iobie_py.formats.readers.standoff import trimmed
from iobie_py.formats.writers.reduction import Losses, fitted, pieces

if TYPE_CHECKING:
    from spacy.language import Language

_VISIBLE = re.compile(r"\S+")
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|[\f\u2029]")


class Layout:
    """The document's own tokens and sentences where it has them.

    A token is cut where a mention starts or ends inside it, and sentences that a mention runs
    through are joined, so every mention keeps its exact span.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        text, tokens, edges = document.text, *_segmented(document)
        cuts = {edge for m in document.mentions for span in pieces(m) for edge in span}
        self.tokens = list(_cut(text, tokens, sorted(cuts)))
        self._starts = [start for start, _ in self.tokens]
        self.words = [" ".join(text[start:end].split()) for start, end in self.tokens]
        self.ranges = [self.range(mention.span) for mention in document.mentions]

        steps = [0] * (len(self.tokens) + 1)
        for first, end in self.ranges:
            steps[first + 1] += 1
            steps[end] -= 1
        inside = list(accumulate(steps))
        breaks = {0, len(self.tokens), *(bisect_left(self._starts, edge) for edge in edges)}
        self._breaks = sorted(place for place in breaks if not inside[place])
        self.sentences = [range(*pair) for pair in pairwise(self._breaks)]

    def range(self, span: Span) -> Span:
        """The half-open range of the words in a mention or a fragment."""
        return bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1])

    def sentence_of(self, word: int) -> int:
        return bisect_right(self._breaks, word) - 1

    def by_sentence(self) -> list[list[str]]:
        return [self.words[sentence.start : sentence.stop] for sentence in self.sentences]

    def gap_after(self, word: int) -> str:
        following = self.tokens[word + 1][0] if word + 1 < len(self.tokens) else None
        return self.document.text[self.tokens[word][1] : following]

    def opens_paragraph(self, word: int) -> bool:
        return not word or bool(_PARAGRAPH_BREAK.search(self.gap_after(word - 1)))


def layouts(
    documents: Iterable[Document],
    lost: Losses,
    *,
    fragments: bool = False,
    links: bool = False,
    meta: Collection[str] = (),
) -> Iterator[Layout]:
    for document in documents:
        if document.text.strip():
            yield Layout(fitted(document, lost, fragments=fragments, links=links, meta=meta))
        else:
            lost["documents without words"] += 1


def nesting(ranges: Sequence[Span], names: Sequence[Hashable]) -> list[bool]:
    """Which ranges brackets can mark: those of one name must nest, and not cross."""
    fits = [True] * len(ranges)
    open_ends: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index in sorted(range(len(ranges)), key=lambda i: (ranges[i][0], -ranges[i][1])):
        (start, end), ends = ranges[index], open_ends[names[index]]
        while ends and ends[-1] <= start:
            ends.pop()
        if ends and ends[-1] < end:
            fits[index] = False
        else:
            ends.append(end)
    return fits


def brackets(marks: Iterable[tuple[Span, str, str]]) -> dict[int, list[str]]:
    """Each word's brackets, from ranges with what follows their "(" and precedes their ")".

    Outer ones open first and close last. Where others open too, those that close come before
    them: CorefUD has no separator, so "(a" and then "b)" would read as one bracket.
    """
    opening: defaultdict[int, list[str]] = defaultdict(list)
    closing: defaultdict[int, list[str]] = defaultdict(list)
    for (start, end), label, name in sorted(marks, key=lambda mark: (mark[0][0], -mark[0][1])):
        if end - start == 1:
            opening[start].append(f"({label})")
        else:
            opening[start].append(f"({label}")
            closing[end - 1].insert(0, f"{name})")
    return {
        word: opening[word] + closing[word]
        if all(mark.endswith(")") for mark in opening[word])
        else closing[word] + opening[word]
        for word in opening.keys() | closing.keys()
    }


def _segmented(document: Document) -> tuple[list[Span], list[int]]:
    """Tokens, and the offsets at which sentences start or end."""
    tokens, edges = document.tokens, [e for span in document.sentences or () for e in span]
    if not (tokens and edges):
        nlp = _splitter()
        doc = nlp.get_pipe("sentencizer")(nlp.tokenizer(document.text))
        tokens = tokens or [(token.idx, token.idx + len(token)) for token in doc]
        edges = edges or [
            *(token.idx for token in doc if token.is_sent_start),
            *(match.end() for match in _PARAGRAPH_BREAK.finditer(document.text)),
        ]
    return tokens, edges


@cache
def _splitter() -> "Language":
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    return nlp


def _cut(text: str, tokens: list[Span], cuts: list[int]) -> Iterator[Span]:
    """The tokens, with any words that they leave out, in pieces between the cuts."""
    reached = 0
    for token in [*tokens, (len(text), len(text))]:
        for start, end in [*(m.span() for m in _VISIBLE.finditer(text, reached, token[0])), token]:
            within = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
            yield from filter(None, (trimmed(text, *p) for p in pairwise([start, *within, end])))
        reached = token[1]
