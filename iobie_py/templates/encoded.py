"""Features from the heads of a fine-tuned encoder.

A score has one value for each threshold that it reaches, so a CRF learns a step function of it.
"""

import numpy as np

from iobie_py.arrays import Bag, Ints, Keys, join, run_starts
from iobie_py.errors import SettingsError
from iobie_py.tables.evidence import EncoderEvidence, Scores
from iobie_py.tables.keys import combine, keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import EntityPairs, Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates.iterative import role_keys
from iobie_py.templates.registry import feature
from iobie_py.templates.semantic import class_keys

_PERCENTS = np.array([0.2, 0.7, 2, 5, 12, 27, 50, 73, 88, 95, 98, 99.5, 99.9])
_STEPS = np.log(_PERCENTS / (100 - _PERCENTS))
_NOTHING = Bag(np.zeros(0, np.int64), keys())


def _encoder(tokens: TokenTable) -> EncoderEvidence:
    if tokens.encoder is None:
        fix = "train with --encoder, or move the template into the family named encoder"
        raise SettingsError("a template asks for scores of an encoder, but there is none", fix)
    return tokens.encoder


def _cumulative_bins(scores: Scores, labels: Keys | None = None) -> Bag:
    rows, label = np.nonzero(scores >= _STEPS[0])
    cell, step = np.nonzero(scores[rows, label, None] >= _STEPS)
    steps = keys(*(f"over {percent:g}%" for percent in _PERCENTS))[step]
    return Bag(rows[cell], steps if labels is None else combine(labels[label[cell]], steps))


def _tagger(layer: int, name: str) -> None:
    @feature("token", name)
    def tags(tokens: TokenTable) -> Bag:
        """The token head's belief in each place within a mention of one layer of nesting."""
        if not len(tokens):
            return _NOTHING
        scores = _encoder(tokens).tags[:, layer : layer + 1, 1:].reshape(len(tokens), -1)
        return _cumulative_bins(scores, keys("first", "inside", "last", "only"))


for _layer, _name in enumerate(("encoded_outer", "encoded_inner", "encoded_middle")):
    _tagger(_layer, _name)


def _span_scores(spans: Spans) -> Scores:
    if not len(spans):
        return np.zeros((0, 1), np.float32)
    if spans.encoded is None:
        spans.encoded = _encoder(spans.tokens).spans(spans.first, spans.end)
    return spans.encoded


@feature("span")
def encoded_mention(spans: Spans) -> Bag:
    """The span head's belief that this is a mention."""
    return _cumulative_bins(_span_scores(spans)[:, :1])


@feature("span")
def encoded_type(spans: Spans) -> Bag:
    """Its belief in each class."""
    scores = _span_scores(spans)[:, 1:]
    return _cumulative_bins(scores, class_keys(spans, np.arange(scores.shape[1])))


def _pair_scores(head: str, mentions: Mentions, source: Ints, target: Ints) -> Scores:
    if not len(source) or not _encoder(mentions.tokens).has(head):
        return np.zeros((len(source), 0), np.float32)
    return _encoder(mentions.tokens).pairs(head, mentions.first, mentions.end, source, target)


@feature("pair")
def encoded_link(pairs: Pairs) -> Bag:
    """The coreference head's belief that the two corefer."""
    return _cumulative_bins(_pair_scores("links", pairs.mentions, pairs.a, pairs.b))


@feature("pair")
def encoded_relation(pairs: Pairs) -> Bag:
    """The relation head's belief in each role of a towards b."""
    ends = np.append(pairs.a, pairs.b), np.append(pairs.b, pairs.a)
    forward, backward = np.split(_pair_scores("relations", pairs.mentions, *ends), 2)
    roles = role_keys(pairs.mentions, np.arange(forward.shape[1]))
    return _cumulative_bins(np.hstack([forward, backward]), roles)


def _fact_scores(pairs: EntityPairs) -> Scores:
    """Log-odds of shape (facts, properties), from the summed odds of the mention pairs."""
    entity, pool = pairs.grouped.entity, pairs.pool
    source, target = np.append(pool.a, pool.b), np.append(pool.b, pool.a)
    rows, found = join(
        (pairs.subject << 32) + pairs.object, (entity[source] << 32) + entity[target]
    )
    scores = _pair_scores("relations", pairs.grouped.mentions, source[found], target[found])
    if not scores.size:
        return np.zeros((len(pairs), 0), np.float32)
    odds = np.add.reduceat(np.exp(scores.clip(-30, 30)), np.flatnonzero(run_starts(rows)))
    return np.asarray(np.log(odds))


@feature("fact")
def encoded_fact(pairs: EntityPairs) -> Bag:
    """The relation head's belief in each property, over the pair's mentions."""
    scores = _fact_scores(pairs)
    return _cumulative_bins(scores, role_keys(pairs.grouped.mentions, np.arange(scores.shape[1])))


@feature("fact")
def encoded_any_fact(pairs: EntityPairs) -> Bag:
    """The strongest of those beliefs."""
    return _cumulative_bins(_fact_scores(pairs).max(axis=1, keepdims=True, initial=-np.inf))
