"""Train the token CRFs, one for each layer of nesting that the corpus has."""

import functools

import numpy as np

from iobie_py.arrays import Flags, Ints, ranges, without_clashes
from iobie_py.config import TokenSettings
from iobie_py.crf import partial
from iobie_py.crf.weights import Crf
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.spans import Spans
from iobie_py.tasks.batch import Batch
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.mentions.proposals import (
    BEGIN,
    INSIDE,
    LAST,
    OUTSIDE,
    TAGS,
    UNIT,
    proposed_spans,
    token_chains,
)
from iobie_py.training.cross_fitting import UNKNOWN, CrossFitter, Labelled

_MIN_LAYER_SHARE = 0.05  # of all mentions, that a further layer must add to be worth its time
_OPEN = np.isin(np.arange(TAGS), [BEGIN, INSIDE])  # tags after which a mention goes on
_IMPOSSIBLE = _OPEN[:, None] != np.isin(np.arange(TAGS), [INSIDE, LAST])


def fit_proposals(
    batch: Batch, settings: TokenSettings, fitter: CrossFitter
) -> tuple[list[Crf], Spans]:
    """The CRFs, outermost layer first, and the spans that they propose out of fold."""
    chains, spans = token_chains(batch, settings), batch.annotations.spans
    layers = [[_labelled(batch, chains, members)] for members in layer_members(spans)]
    trainer = functools.partial(partial.train, impossible=_IMPOSSIBLE)
    fits = fitter.fit_many("tokens", settings, TAGS, layers, trainer)
    return [fit.crf for fit in fits], proposed_spans(batch, [fit.lattices[0] for fit in fits])


def _labelled(batch: Batch, chains: Chains, members: Flags) -> Labelled:
    gold, tokens = batch.annotations, batch.tokens
    tags = layer_tags(gold, members)
    if not batch.coverage.is_weighted:
        return Labelled(chains, tokens.index, tags)
    # An unannotated mention pays once, where it starts; none runs over a sentence's edge.
    ruled_out, coverage = np.zeros((len(tokens), TAGS)), batch.coverage.tokens
    judged, closes = coverage == 1, tokens.index + 1 == tokens.sentence_end
    ruled_out[:, [BEGIN, UNIT]] = coverage[:, None]
    ruled_out[np.ix_(judged | tokens.opens_sentence & (coverage > 0), [INSIDE, LAST])] = 1
    ruled_out[np.ix_(closes & (coverage > 0), [BEGIN, INSIDE])] = 1
    first, end = gold.spans.first[members], gold.spans.end[members]
    span, token = ranges(first, end)
    doubt = (1 - gold.weight[members]) ** (1 / (end - first))
    ruled_out[token] = 1 - doubt[span, None]
    return Labelled.weighted(chains, tokens.index, tags, ruled_out)


def layer_members(spans: Spans) -> list[Flags]:
    """The outermost spans; if the corpus nests, the innermost; then the longest of the rest."""
    sentence = spans.tokens.sentence
    usable = sentence[spans.first] == sentence[spans.end - 1]
    lengths = spans.end - spans.first
    outer, inner = _flat(spans, usable, -lengths), _flat(spans, usable, lengths)
    layers = [outer]
    for layer in (inner, _flat(spans, usable & ~outer & ~inner, -lengths)):
        if (layer & ~outer).sum() <= _MIN_LAYER_SHARE * len(spans):
            break
        layers.append(layer)
    return layers


def _flat(spans: Spans, usable: Flags, priority: Ints) -> Flags:
    return without_clashes(usable, *spans.overlaps, -priority.astype(np.float64))


def layer_tags(gold: Annotations, members: Flags) -> Ints:
    first, end = gold.spans.first[members], gold.spans.end[members]
    tags = np.where(gold.has("mentions")[gold.spans.tokens.document], OUTSIDE, UNKNOWN)
    tags[ranges(first, end)[1]] = INSIDE
    tags[first] = BEGIN
    tags[end - 1] = np.where(end - first == 1, UNIT, LAST)
    return tags
