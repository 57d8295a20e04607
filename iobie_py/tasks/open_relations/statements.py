"""Open statements: a dependency path between two tokens, and the patterns that it may spell."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Ints, ranges
from iobie_py.config import OpenSettings
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.open_relations.paths import APPOSITION, POSSESSIVE, TITLE, Path, PathFinder
from iobie_py.tasks.open_relations.patterns import Options, pattern_options

_MIN_CONFIDENCE = 0.3


class Statement(NamedTuple):
    subject: int  # a mention's row; -1 for a pronoun that is no mention
    object: int  # a mention's row, or -1
    path: Path
    options: Options


def extract_statements(
    tokens: TokenTable, mention_of: Ints, wanted: Flags, settings: OpenSettings
) -> Iterator[Statement]:
    """The statements whose predicate is a wanted token, for linking and for open relations.

    `mention_of` is from `mention_of_tokens`. It and `wanted` have shape (tokens,).
    """
    unwanted = [] if settings.possessives else [POSSESSIVE]
    unwanted += [] if settings.appositions else [APPOSITION, TITLE]
    may_be_subject = (mention_of >= 0) | among(tokens["pronoun"], *tokens.lang.reference.gendered)
    for path in PathFinder(tokens, mention_of >= 0).paths(wanted):
        if may_be_subject[path.subject] and path.origin not in unwanted:
            options = pattern_options(path.origin, path.steps)
            if sum(probability for _, probability in options) >= _MIN_CONFIDENCE:
                rows = mention_of.item(path.subject), mention_of.item(path.object)
                yield Statement(*rows, path, options[:1] if settings.pipeline else options)


def mention_of_tokens(tokens: TokenTable, first: Ints, end: Ints) -> Ints:
    """Of shape (tokens,): the longest of the spans whose head the token may be, or -1."""
    owner, order = np.full(len(tokens), -1), np.argsort(first - end, kind="stable")
    span, token = ranges(first[order], end[order])
    owner[token[::-1]] = order[span[::-1]]
    inside = (first[order][span] <= tokens.head[token]) & (tokens.head[token] < end[order][span])
    heads = np.flatnonzero(~inside | (tokens.head[token] == token))[::-1]
    owner[token[heads]] = order[span[heads]]
    return owner
