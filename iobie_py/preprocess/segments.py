"""Cut a document into the short, whitespace-free spaCy Docs that get parsed."""

import re
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LENGTH, SENT_START  # type: ignore[import-not-found]
from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from spacy.tokens import Doc

from iobie_py.arrays import Flags, Ints
from iobie_py.cleaning import CleanText, clean_name
from iobie_py.document import Document, Span
from iobie_py.lang import language_of
from iobie_py.preprocess.layout import BREAK, with_breaks

# Parsing needs memory in proportion to a Doc's length, so longer paragraphs are cut: after a full
# stop if there is one, else at a space.
_PIECE = re.compile(r".{1,5000}\Z|.{2500,5000}[a-z]{3}[.!?] |.{1,5000} |.{5000}")
_MAX_GIVEN_TOKENS = 1000
_LONG_SENTENCE = 80  # tokens
# spaCy leaves a long dash between digits in one token, and a hyphen in "Ada -who left".
_DASH = re.compile(r"[-–—](?:(?<=\d[–—])(?=\d)|(?<= -)(?=[^\W\d_]{2}))")
# Its time is quadratic in the length of a word, and of the punctuation at a word's edges.
_LONGEST_WORD = 256


def segment(nlp: Language, document: Document) -> tuple[list[Doc], Ints, Ints]:
    """Docs that hold the document's cleaned words in order, and each token's start and end."""
    if document.tokens is None:
        return _tokenize(nlp, document)
    docs, start, end = _wrap(nlp, document, document.tokens)
    _mark_sentences(docs, _may_open_sentence(document, document.text, start, end))
    return docs, start, end


def _mark_sentences(docs: list[Doc], may_open: Flags) -> None:
    opens = np.where(may_open, 0, -1).astype(np.uint64)
    first = 0
    for doc in docs:
        opens[first] = 1
        doc.from_array([SENT_START], opens[first : first + len(doc)])  # type: ignore[arg-type]
        first += len(doc)


def _may_open_sentence(document: Document, text: str, start: Ints, end: Ints) -> Flags:
    """After closing punctuation, or where there has been none for long. Offsets are into `text`."""
    if document.sentences is not None or not len(start):
        return np.zeros(len(start), bool)
    characters, place = _characters(text), np.arange(len(start))
    # `with_breaks` has judged the line breaks of a text, unless its tokens were given.
    breaks = np.flatnonzero(np.isin(characters, ["\n", "\r"] if document.tokens else [BREAK]))
    free = np.ones(len(start), bool)
    free[1:] = breaks.searchsorted(end[:-1]) < breaks.searchsorted(start[1:])
    last = characters[end[:-1] - 1]
    free[1:] |= ~np.strings.isalnum(last) & ~np.isin(last, [",", "(", "-", "–"])
    return np.asarray(free | (place - np.maximum.accumulate(place * free) > _LONG_SENTENCE))


def _characters(text: str) -> NDArray[np.str_]:
    return np.frombuffer(text.encode("utf-32-le"), "<U1")


def _sentence_edges(document: Document) -> list[int]:
    edges = (edge for sentence in document.sentences or () for edge in sentence)
    return sorted({0, len(document.text), *edges})


def _pieces(nlp: Language, block: str) -> list[str]:
    words = block.split()
    if not isinstance(nlp.tokenizer, Tokenizer):  # a segmenter, for a script without spaces
        return [piece.strip() for piece in _PIECE.findall(" ".join(words))]
    if max(map(len, words), default=0) > _LONGEST_WORD:
        words = [w[n : n + _LONGEST_WORD] for w in words for n in range(0, len(w), _LONGEST_WORD)]
    spaced = _DASH.sub(r" \g<0> ", " ".join(words)).replace("  ", " ")
    return [piece.strip() for piece in _PIECE.findall(spaced)]


def _tokenize(nlp: Language, document: Document) -> tuple[list[Doc], Ints, Ints]:
    clean = CleanText.of(document.text)
    if document.sentences is None:
        language = language_of(str(nlp.lang))
        text = with_breaks(clean.text, language)
        blocks = language.parsing.in_sentence_case(text.split(BREAK))
    else:
        text, edges = clean.text, clean.start.searchsorted(_sentence_edges(document))
        blocks = [text[start:end] for start, end in pairwise(edges.tolist())]
    pieces = (piece for block in blocks if block for piece in _pieces(nlp, block))
    docs = [doc for piece in pieces if len(doc := nlp.make_doc(piece))]
    lengths = np.concatenate([np.zeros(0, np.uint64), *(doc.to_array(LENGTH) for doc in docs)])
    # Tokens hold every visible character once and in order, which gives their offsets.
    visible = np.flatnonzero(~np.strings.isspace(_characters(text)))
    ends = np.cumsum(lengths, dtype=np.int64)
    first, last = visible[ends - lengths.astype(np.int64)], visible[ends - 1]
    _mark_sentences(docs, _may_open_sentence(document, text, first, last + 1))
    return docs, clean.start[first], clean.end[last]


def _wrap(nlp: Language, document: Document, tokens: list[Span]) -> tuple[list[Doc], Ints, Ints]:
    start, end = np.array(tokens, np.int64).reshape(-1, 2).T
    words = [clean_name(document.text[a:b]) or " " for a, b in tokens]
    cuts = np.unique(np.searchsorted(start, _sentence_edges(document))).tolist()
    docs = [
        Doc(nlp.vocab, words=words[first : min(first + _MAX_GIVEN_TOKENS, stop)])
        for begin, stop in pairwise(cuts)
        for first in range(begin, stop, _MAX_GIVEN_TOKENS)
    ]
    return docs, start, end
