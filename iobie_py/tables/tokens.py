"""A batch of documents as columns with one row per token."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Ints, Keys, Values, run_starts
from iobie_py.cleaning import clean_name
from iobie_py.lang import Language, language_of
from iobie_py.tables.evidence import BaseEvidence, EncoderEvidence
from iobie_py.tables.keys import keys
from iobie_py.tables.tree import Tree


class Lexeme(NamedTuple):
    """The lexical columns of the token table. An empty string is "no value"."""

    word: str
    lower: str
    lemma: str
    tag: str
    pos: str
    shape: str
    case: str
    prefix2: str
    prefix4: str
    suffix2: str
    suffix3: str
    suffix4: str
    initial: str
    last_part: str  # what follows the last hyphen
    pronoun: str
    gender: str
    number: str
    synset: str
    hypernym: str
    concept4: str  # the WordNet ancestor at this depth
    concept6: str
    concept8: str
    supersense: str
    cluster1: str
    cluster2: str
    cluster3: str
    cluster4: str


@dataclass(eq=False)
class TokenTable:
    """Rows are in text order, and every token or sentence number counts through the batch.

    `tokens["lemma"]` gives the keys of any field of `Lexeme`, or of "dep". Compare them with
    `keys.key` and `keys.among`. A root, and every token of an unparsed text, is its own `head`.
    """

    language: str
    texts: list[str]
    document: Ints
    sentence: Ints
    start: Ints  # code points into the document's text
    end: Ints
    head: Ints
    dep: Ints  # into `dep_names`
    dep_names: list[str]
    lexeme: Ints  # into `lexemes`
    lexemes: list[Lexeme]
    lexeme_keys: Keys  # of shape (lexemes, fields of `Lexeme`)
    base: BaseEvidence | None = None
    encoder: EncoderEvidence | None = None
    cache: dict[str, Values] = field(default_factory=dict)  # of feature templates
    _columns: dict[str, Keys] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, name: str) -> Keys:
        if name not in self._columns:
            self._columns[name] = (
                keys(*self.dep_names)[self.dep]
                if name == "dep"
                else self.lexeme_keys[:, Lexeme._fields.index(name)][self.lexeme]
            )
        return self._columns[name]

    def map(self, function: Callable[[Lexeme], str]) -> Keys:
        """A new column, from a function that is called once per distinct word."""
        return keys(*map(function, self.lexemes))[self.lexeme]

    def text(self, first: int, end: int) -> str:
        """The user's own characters under a run of tokens."""
        return self.texts[int(self.document[first])][self.start[first] : self.end[end - 1]]

    def name(self, first: int, end: int) -> str:
        """The same as the model reads it: on one line, without invisible characters or markup."""
        return clean_name(self.text(first, end))

    def covering(self, document: Ints, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """The first token and end token under spans of characters; equal where there is none."""
        starts, ends = self._batch_offsets
        first = np.searchsorted(ends, (document << 32) + start, "right")
        return first, np.searchsorted(starts, (document << 32) + end)

    @cached_property
    def _batch_offsets(self) -> tuple[Ints, Ints]:
        return (self.document << 32) + self.start, (self.document << 32) + self.end

    @cached_property
    def lang(self) -> Language:
        """The word lists of `language`."""
        return language_of(self.language)

    @cached_property
    def index(self) -> Ints:
        return np.arange(len(self))

    @cached_property
    def opens_sentence(self) -> Flags:
        return run_starts(self.sentence)

    @cached_property
    def sentence_start(self) -> Ints:
        """For each token, the first token of its sentence."""
        return np.flatnonzero(self.opens_sentence)[self.sentence]

    @cached_property
    def sentence_end(self) -> Ints:
        return self.sentence_start + np.bincount(self.sentence)[self.sentence]

    @cached_property
    def tree(self) -> Tree:
        copula = self["lemma"] == keys(self.lang.phrases.copula)
        return Tree(self.head, self.dep, self.dep_names, copula)

    @cached_property
    def depth(self) -> Ints:
        """Arcs between each token and its root, by pointer doubling."""
        depth, ancestor = (self.head != self.index).astype(np.int64), self.head
        while (further := depth[ancestor]).any():
            depth, ancestor = depth + further, ancestor[ancestor]
        return np.asarray(depth)

    @cached_property
    def subtree(self) -> tuple[Ints, Ints]:
        """The first and last token of the phrase that each token heads, less edge punctuation."""
        first, last = self.index.copy(), self.index.copy()
        words = np.flatnonzero(self["pos"] != keys("PUNCT"))
        words = words[np.argsort(-self.depth[words], kind="stable")]
        for level in np.split(words, np.flatnonzero(run_starts(self.depth[words]))[1:]):
            np.minimum.at(first, self.head[level], first[level])
            np.maximum.at(last, self.head[level], last[level])
        return first, last
