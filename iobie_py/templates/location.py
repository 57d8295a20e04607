"""Features from where a mention stands: in its document, in its sentence and among others."""

import numpy as np

from iobie_py.arrays import Flags, Ints, Keys, rank_in_group, run_starts
from iobie_py.tables.keys import combine, keys, number_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.spans import Spans
from iobie_py.templates import buckets
from iobie_py.templates.registry import Inner, feature, operator, single


@feature("span")
def position(spans: Spans) -> Ints:
    """Tokens since the start of the sentence."""
    return buckets.size(spans.first - spans.tokens.sentence_start[spans.first])


@feature("span")
def sentence_number(spans: Spans) -> Ints:
    tokens = spans.tokens
    opening = np.searchsorted(tokens.document, spans.document)
    return buckets.size(tokens.sentence[spans.first] - tokens.sentence[opening])


@feature("span")
def proposed(spans: Spans) -> Ints:
    """The highest probability that a token CRF gives the span; -1 where spans are given."""
    if spans.proposals is None:
        return np.full(len(spans), -1)
    # A span that only a rule proposed counts as one of the least likely, which training has seen.
    return buckets.percent(spans.proposals.max(axis=1).clip(0.02))


def _proposed_as(layer: int, name: str) -> None:
    @feature("span", name)
    def probability(spans: Spans) -> Ints:
        """The probability that one layer's token CRF gives the span."""
        if spans.proposals is None or layer >= spans.proposals.shape[1]:
            return np.full(len(spans), -1)
        return buckets.percent(spans.proposals[:, layer])


for _layer, _name in enumerate(("proposed_outer", "proposed_inner", "proposed_middle")):
    _proposed_as(_layer, _name)


@feature("span")
def rank_at_head(spans: Spans) -> Ints:
    """How many spans with the same head are more probable."""
    if spans.proposals is None:
        return np.zeros(len(spans), np.int64)
    return np.minimum(rank_in_group(spans.head, -spans.proposals.sum(axis=1)), 3)


@feature("mention")
def is_first(mentions: Mentions) -> Flags:
    return run_starts(mentions.document)


@feature("mention")
def is_last(mentions: Mentions) -> Flags:
    return run_starts(mentions.document[::-1])[::-1]


@feature("mention")
def is_nested(mentions: Mentions) -> Ints:
    reach = np.maximum.accumulate(np.concatenate([[0], mentions.end]))[:-1]
    return (reach >= mentions.end).astype(np.int64)


@operator("mention", "mention")
def seen(mentions: Mentions, inner: Inner) -> Ints:
    """How many earlier mentions of the document have the same value: 0, 1, 2 or more."""
    values = single(inner(mentions))
    groups = combine(number_keys(mentions.document), values)
    return np.where(values == 0, -1, np.minimum(rank_in_group(groups, mentions.rows), 2))


@feature("pair")
def mention_gap(pairs: Pairs) -> Ints:
    return buckets.size(pairs.b - pairs.a - 1)


@feature("pair")
def sentence_gap(pairs: Pairs) -> Ints:
    return buckets.size(pairs.mentions.sentence[pairs.b] - pairs.mentions.sentence[pairs.a])


@feature("pair")
def token_gap(pairs: Pairs) -> Ints:
    return buckets.size(pairs.mentions.first[pairs.b] - pairs.mentions.end[pairs.a])


@feature("pair")
def placement(pairs: Pairs) -> Keys:
    """Whether b is inside a, in the same sentence, in the next two or further on."""
    mentions = pairs.mentions
    gap = mentions.sentence[pairs.b] - mentions.sentence[pairs.a]
    apart = mentions.first[pairs.b] >= mentions.end[pairs.a]
    places = keys("nested", "same sentence", "near", "far")
    return places.take(apart * (1 + (gap > 0) + (gap > 2)))
