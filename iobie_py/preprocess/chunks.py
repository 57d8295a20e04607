"""Shallow parsing with NLTK's regular-expression chunker."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from iobie_py.arrays import Keys
from iobie_py.tables.keys import keys
from iobie_py.tables.tokens import TokenTable


@cache
def _chunker(grammar: str) -> Any:
    from nltk import RegexpParser  # takes a second, so only feature sets with chunks pay for it

    return RegexpParser(grammar)


@lru_cache(maxsize=1 << 12)
def noun_chunks(tags: tuple[str, ...], grammar: str) -> list[tuple[int, int]]:
    """The start and end of each noun phrase in a run of tags."""
    tree = _chunker(grammar).parse(list(enumerate(tags)))
    return [(part[0][0], part[-1][0] + 1) for part in tree.subtrees() if part.label() == "NP"]


def chunk_tags(tokens: TokenTable) -> Keys:
    """Each token's chunk tag, such as B-NP, I-NP or O."""
    from nltk.chunk import tree2conlltags

    tagged = [("", lexeme.tag or "X") for lexeme in tokens.lexemes]
    sentences = np.split(tokens.lexeme, np.flatnonzero(tokens.opens_sentence)[1:])
    chunker = _chunker(tokens.lang.parsing.chunk_grammar)
    trees = (chunker.parse([tagged[i] for i in words]) for words in sentences if len(words))
    return keys(*(chunk for tree in trees for _, _, chunk in tree2conlltags(tree)))
