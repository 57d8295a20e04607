"""Informative noun phrases, which are arguments although they are no mentions."""

import numpy as np

from iobie_py.arrays import Flags, rank_in_group
from iobie_py.document import Span
from iobie_py.preprocess.chunks import noun_chunks
from iobie_py.tables.keys import among, combine, number_keys
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable

_INFORMATIVE = 0.05  # the share of a document's nouns, commonest first
_MAX_TOKENS_ASIDE = 8


class NounPhrases:
    def __init__(self, tokens: TokenTable, mention_of: list[int]) -> None:
        self.tokens, self.mention_of, self.words = tokens, mention_of, Words(tokens)
        self.informative = _informative(tokens)

    def at(self, token: int, predicate: bool) -> Span | None:
        """The chunk of this head, if it has an informative noun or says what its subject is."""
        tokens, first, end = self.tokens, token, token + 1
        if not self.words[token].tag.startswith("NN"):
            return None
        while first > max(
            tokens.sentence_start.item(token), token - _MAX_TOKENS_ASIDE
        ) and self._fits(first - 1):
            first -= 1
        while (
            end < min(tokens.sentence_end.item(token), token + _MAX_TOKENS_ASIDE)
            and self._fits(end)
            and self.mention_of[end] < 0
        ):
            end += 1
        tags = tuple(self.words[t].tag for t in range(first, end))
        for start, stop in noun_chunks(tags, tokens.lang.parsing.chunk_grammar):
            start, stop = start + first, stop + first
            whole = (
                not self.words[start].word.startswith("-")
                and self.words[max(start - 1, 0)].word != "-"
            )
            if (
                whole
                and start <= token < stop
                and (predicate or self.informative[start:stop].any())
            ):
                return tokens.start.item(start), tokens.end.item(stop - 1)
        return None

    def _fits(self, token: int) -> bool:
        return self.words[token].tag.startswith(self.tokens.lang.phrases.chunk_tags)


def _informative(tokens: TokenTable) -> Flags:
    """Names, and the nouns that are as common in their document as its top twentieth."""
    nouns = np.flatnonzero(among(tokens["pos"], "NOUN"))
    places = combine(number_keys(tokens.document[nouns]), tokens["lemma"][nouns])
    _, examples, noun, counts = np.unique(
        places, return_index=True, return_inverse=True, return_counts=True
    )
    document = tokens.document[nouns[examples]]
    last = rank_in_group(document, -counts) == (
        np.bincount(document)[document] * _INFORMATIVE
    ).astype(int)
    floor = np.zeros(len(tokens.texts))
    floor[document[last]] = counts[last]
    informative = among(tokens["pos"], "PROPN")
    informative[nouns] = (counts >= floor[document])[noun]
    return informative
