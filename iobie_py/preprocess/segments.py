"""Cut a document into the short, whitespace-free spaCy Docs that get parsed."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LENGTH, SENT_START  # type: ignore[import-not-found]
from spacy.language import Language
from spacy.tokens import Doc

from iobie_py.arrays import Flags, Ints
from iobie_py.document import Document, Span

# Parsing needs memory in proportion to a Doc's length, so longer paragraphs are cut: after a full
# stop if there is one, else at a space.
_PIECE = re.compile(r".{1,5000}\Z|.{2500,5000}[a-z]{3}[.!?] |.{1,5000} |.{5000}")
_MAX_GIVEN_TOKENS = 1000
_LONG_SENTENCE = 80  # tokens
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|[\f\u2029]")


def segment(nlp: Language, document: Document) -> tuple[list[Doc], Ints, Ints]:
    """Docs that hold the document's tokens in order, and each token's start and end."""
    if document.tokens is None:
        docs, start, end = _tokenize(nlp, document)
    else:
        docs, start, end = _wrap(nlp, document, document.tokens)
    opens = np.where(_may_open_sentence(document, start, end), 0, -1).astype(np.uint64)
    first = 0
    for doc in docs:
        opens[first] = 1
        doc.from_array([SENT_START], opens[first : first + len(doc)])  # type: ignore[arg-type]
        first += len(doc)
    return docs, start, end


def _may_open_sentence(document: Document, start: Ints, end: Ints) -> Flags:
    """After closing punctuation or a line break, or where there has been neither for long."""
    if document.sentences is not None or not len(start):
        return np.zeros(len(start), bool)
    characters, place = _characters(document), np.arange(len(start))
    breaks = np.flatnonzero((characters == "\n") | (characters == "\r"))
    free = np.ones(len(start), bool)
    free[1:] = breaks.searchsorted(end[:-1]) < breaks.searchsorted(start[1:])
    last = characters[end[:-1] - 1]
    free[1:] |= ~np.strings.isalnum(last) & (last != ",") & (last != "(") & (last != "-")
    return np.asarray(free | (place - np.maximum.accumulate(place * free) > _LONG_SENTENCE))


def _characters(document: Document) -> NDArray[np.str_]:
    return np.frombuffer(document.text.encode("utf-32-le"), "<U1")


def _sentence_edges(document: Document) -> list[int]:
    edges = (edge for sentence in document.sentences or () for edge in sentence)
    return sorted({0, len(document.text), *edges})


def _pieces(document: Document) -> Iterator[str]:
    if document.sentences is None:
        blocks = _PARAGRAPH_BREAK.split(document.text)
    else:
        blocks = [document.text[start:end] for start, end in pairwise(_sentence_edges(document))]
    for block in blocks:
        for piece in _PIECE.findall(" ".join(block.split())):
            yield piece.strip()


def _tokenize(nlp: Language, document: Document) -> tuple[list[Doc], Ints, Ints]:
    docs = [doc for piece in _pieces(document) if len(doc := nlp.make_doc(piece))]
    lengths = np.concatenate([np.zeros(0, np.uint64), *(doc.to_array(LENGTH) for doc in docs)])
    # Tokens hold every visible character once and in order, which gives their offsets.
    visible = np.flatnonzero(~np.strings.isspace(_characters(document)))
    ends = np.cumsum(lengths, dtype=np.int64)
    return docs, visible[ends - lengths.astype(np.int64)], visible[ends - 1] + 1


def _wrap(nlp: Language, document: Document, tokens: list[Span]) -> tuple[list[Doc], Ints, Ints]:
    start, end = np.array(tokens, np.int64).reshape(-1, 2).T
    words = [unicodedata.normalize("NFC", document.text[a:b]) for a, b in tokens]
    cuts = np.unique(np.searchsorted(start, _sentence_edges(document))).tolist()
    docs = [
        Doc(nlp.vocab, words=words[first : min(first + _MAX_GIVEN_TOKENS, stop)])
        for begin, stop in pairwise(cuts)
        for first in range(begin, stop, _MAX_GIVEN_TOKENS)
    ]
    return docs, start, end
