"""From documents to a token table, through the bundled, an installed or a blank spaCy pipeline."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
import spacy
from spacy.attrs import IDS  # type: ignore[import-not-found]
from spacy.language import Language
from spacy.tokenizer import Tokenizer  # type: ignore[import-not-found]
from thinc.api import NumpyOps, get_current_ops, set_current_ops

from iobie_py.arrays import Ints
from iobie_py.document import Document
from iobie_py.errors import SettingsError
from iobie_py.lang import DEFAULT_LANGUAGE, language_of
from iobie_py.preprocess.homographs import with_verbs_restored
from iobie_py.preprocess.lexemes import describe
from iobie_py.preprocess.segments import segment
from iobie_py.tables.keys import scramble
from iobie_py.tables.tokens import Lexeme, TokenTable

_ATTRIBUTES: list[int | str] = ["ORTH", "TAG", "POS", "LEMMA", "DEP", "HEAD", "SENT_START"]
_DOCS_PER_BATCH = 64
_MOST_WORDS = 150_000


@dataclass(frozen=True)
class Preprocessor:
    """`pipeline` names an installed spaCy pipeline. Without one, a language gets its bundled
    tagger and parser or, if it has none, token and sentence boundaries alone."""

    language: str = DEFAULT_LANGUAGE
    pipeline: str | None = None

    def __call__(self, documents: Sequence[Document]) -> TokenTable:
        nlp = _load(self)
        if len(nlp.vocab) > _MOST_WORDS:  # spaCy never forgets one
            _load.cache_clear()
        segmented = [segment(nlp, document) for document in documents]
        docs = [doc for pieces, _, _ in segmented for doc in pieces]
        rows = np.concatenate(
            [
                np.zeros((0, len(_ATTRIBUTES)), np.uint64),
                *(doc.to_array(_ATTRIBUTES) for doc in nlp.pipe(docs, batch_size=_DOCS_PER_BATCH)),
            ]
        )
        orth, tag, pos, lemma, dep, head, opens = rows.T
        sizes = np.array([len(doc) for doc in docs], np.int64)
        opens[np.cumsum(sizes) - sizes] = 1
        strings = nlp.vocab.strings
        distinct = scramble(scramble(scramble(orth) + tag) + pos) + lemma
        _, examples, lexeme = np.unique(distinct, return_index=True, return_inverse=True)
        described = [
            describe(str(nlp.lang), strings[word], strings[fine], strings[coarse], strings[base])
            for word, fine, coarse, base in rows[examples, :4].tolist()
        ]
        dep_keys, dep_index = np.unique(dep, return_inverse=True)
        counts = [len(start) for _, start, _ in segmented]
        tokens = TokenTable(
            language=str(nlp.lang),
            texts=[document.text for document in documents],
            document=np.repeat(np.arange(len(documents)), counts),
            sentence=np.cumsum(opens == 1) - 1,
            start=_joined([start for _, start, _ in segmented]),
            end=_joined([end for _, _, end in segmented]),
            head=np.arange(len(rows)) + head.astype(np.int64),
            dep=dep_index,
            dep_names=[strings[name] for name in dep_keys.tolist()],
            lexeme=lexeme,
            lexemes=[entry for entry, _ in described],
            lexeme_keys=np.array([row for _, row in described], np.uint64).reshape(
                -1, len(Lexeme._fields)
            ),
        )
        homographs = tokens.lang.parsing.homographs
        if homographs and "parser" in nlp.pipe_names:
            return with_verbs_restored(nlp, tokens, homographs)
        return tokens


def _joined(parts: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *parts])


@cache
def _load(choice: Preprocessor) -> Language:
    users_ops = get_current_ops()
    set_current_ops(NumpyOps(use_blis=False))  # NumPy's BLAS is faster on these small matrices
    try:
        nlp = _open(choice)
    finally:
        set_current_ops(users_ops)
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.max_cache_size = _MOST_WORDS
        if (ending := language_of(choice.language).parsing.whole_ending) and not choice.pipeline:
            suffixes = nlp.tokenizer.suffix_search.__self__.pattern
            nlp.tokenizer.suffix_search = re.compile(f"(?:{suffixes})(?<!{ending})").search
    return nlp


def with_word_clusters(nlp: Language) -> Language:
    """Make PREFIX hold each word's cluster, which is how the bundled parser knows rare words."""
    known = language_of(str(nlp.lang)).lexicon

    def cluster(word: str) -> str:
        path = known.clusters.get(word)
        return word[:1] if path is None else f"cluster {path >> 3}"

    nlp.vocab.lex_attr_getters[IDS["PREFIX"]] = cluster  # type: ignore[attr-defined]
    for lexeme in nlp.vocab:
        lexeme.prefix_ = cluster(lexeme.text)
    return nlp


def _open(choice: Preprocessor) -> Language:
    if choice.pipeline is not None:
        try:
            return spacy.load(choice.pipeline, exclude=["ner"])
        except OSError as error:
            raise SettingsError(
                f"the spaCy pipeline {choice.pipeline!r} is not installed",
                f"run `python -m spacy download {choice.pipeline}`",
            ) from error
    if bundled := language_of(choice.language).parsing.pipeline:
        return with_word_clusters(spacy.load(str(files("iobie_py") / bundled)))
    try:
        return spacy.blank(choice.language)
    except ImportError as error:
        raise SettingsError(
            f"spaCy cannot split the language {choice.language!r}: {error}",
            "give a code such as de or fr, or xx for any language",
        ) from error
