"""Cut a document into the short, whitespace-free spaCy Docs that get parsed."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from spacy.attrs import LENGTH, SENT_START  # type: ignore[import-not-found]
from spacy.language import Language
from spacy.tokens import Doc

from iobie_py.arrays import Ints
from iobie_py.document import Document, Span

# Parsing needs memory in proportion to a Doc's length, so longer paragraphs are cut: after a full
# stop if there is one, else at a space.
_PIECE = re.compile(r".{1,5000}\Z|.{2500,5000}[a-z]{3}[.!?] |.{1,5000} |.{5000}")
_MAX_GIVEN_TOKENS = 1000
_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\r\r|[\f\u2029]")


def segment(nlp: Language, document: Document) -> tuple[list[Doc], Ints, Ints]:
    """Docs that hold the document's tokens in order, and each token's start and end."""
    if document.tokens is None:
        docs, start, end = _tokenize(nlp, document)
    else:
        docs, start, end = _wrap(nlp, document, document.tokens)
    if document.sentences is not None:
        for doc in docs:
            opens = np.full(len(doc), -1)
            opens[0] = 1
            doc.from_array([SENT_START], opens.astype(np.uint64))  # type: ignore[arg-type]
    return docs, start, end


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
    characters = np.frombuffer(document.text.encode("utf-32-le"), "<U1")
    visible = np.flatnonzero(~np.strings.isspace(characters))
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
