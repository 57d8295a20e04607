"""A corpus as passages, each with what the encoder's heads are to say of it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Ints, join, ranges, run_starts
from iobie_py.config import FeatureSet
from iobie_py.preprocess.encoder.windows import Splitter, Windows
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.spans import span_ids
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.skip_mention import skip_pairs
from iobie_py.training.proposals import layer_members, layer_tags

_SHORT = 5  # tokens; every span up to this long is an example
_NEIGHBOURS = 4  # mentions, whose ends make wrong spans with one's start


class PairExamples(NamedTuple):
    """A bag has a label if any of its pairs has: gold may relate entities and not say where."""

    source: Ints
    target: Ints
    bag: Ints
    positives: Ints  # rows of (bag, label)


class Passage(NamedTuple):
    """Tokens and mentions count from the passage's own first."""

    fold: int
    windows: Windows
    tags: Ints  # token x layer; negative where unknown
    classes: Ints  # of the innermost mention over each token, from 1; 0 outside; -1 where unknown
    mentions: Ints  # rows of (first, end, class or -1)
    others: Ints  # rows of (first, end) that are known to be no mention
    pairs: dict[str, PairExamples]  # by head


def passages(
    gold: Annotations, folds: Ints, splitter: Splitter, settings: FeatureSet
) -> list[Passage]:
    spans, tokens = gold.spans, gold.spans.tokens
    tags = np.column_stack([layer_tags(gold, members) for members in layer_members(spans)])
    classes = np.where(gold.has("mentions")[tokens.document], 0, -1)
    owner, token = spans.members
    classes[token] = np.where(gold.type < 0, -1, gold.type + 1)[owner]  # inner ones come later
    edges = _edges(tokens, folds, settings.encoder.passage)
    found, everything, stated = [], Mentions.untyped(spans, None), gold.states_relations
    for first, end in pairwise([*edges.tolist(), len(tokens)]):
        rows = np.arange(*np.searchsorted(spans.first, [first, end]))
        rows = rows[spans.end[rows] <= end]
        mentions, document = everything.only(rows), tokens.document[first]
        layers, pairs = gold.documents[document].layers, {}
        if "coreference" in layers:
            pairs["links"] = _links(gold, mentions, settings.coreference.distance)
        if "relations" in layers:
            pairs["relations"] = _relations(gold, mentions, stated[document], settings)
        others = _other_spans(mentions, first, end)
        found.append(
            Passage(
                int(folds[first]),
                splitter.windows(tokens, first, end),
                tags[first:end],
                classes[first:end],
                np.column_stack([mentions.first - first, mentions.end - first, gold.type[rows]]),
                others[: None if "mentions" in layers else 0] - first,
                pairs,
            )
        )
    return found


def _edges(tokens: TokenTable, folds: Ints, most: int) -> Ints:
    """Where passages begin: each document is cut between sentences, into parts of like size."""
    size = np.bincount(tokens.document)[tokens.document]
    place = tokens.sentence_start - np.searchsorted(tokens.document, tokens.document)
    part = place * -(-size // most) // size
    return np.flatnonzero(run_starts(tokens.document) | run_starts(part) | run_starts(folds))


def _other_spans(mentions: Mentions, low: int, high: int) -> Ints:
    starts, count = np.arange(low, high), len(mentions)
    owner, ends = ranges(starts + 1, starts + 1 + _SHORT)
    rows = np.arange(count)
    one, other = ranges((rows - _NEIGHBOURS).clip(0), (rows + _NEIGHBOURS + 1).clip(0, count))
    first = np.concatenate([starts[owner], mentions.first[one]])
    end = np.concatenate([ends, mentions.end[other]])
    for shift in -2, -1, 1, 2:
        first = np.concatenate(
            [first, (mentions.first + shift).clip(low, high - 1), mentions.first]
        )
        end = np.concatenate([end, mentions.end, mentions.end + shift])
    wrong = (first < end) & (end <= mentions.tokens.sentence_end[first])
    wrong &= ~np.isin(span_ids(first, end), span_ids(mentions.first, mentions.end))
    return np.unique(np.column_stack([first, end])[wrong], axis=0)


def _links(gold: Annotations, mentions: Mentions, distance: int) -> PairExamples:
    pairs = skip_pairs(mentions, np.arange(len(mentions)), mentions.document, distance)
    entity = gold.entity[mentions.rows]
    linked: Flags = entity[pairs.a] == entity[pairs.b]
    return PairExamples(pairs.a, pairs.b, np.arange(len(pairs)), np.argwhere(linked[:, None]))


def _relations(
    gold: Annotations, mentions: Mentions, stated: bool, settings: FeatureSet
) -> PairExamples:
    groups = mentions.sentence if stated else mentions.document
    pairs = skip_pairs(mentions, np.arange(len(mentions)), groups, settings.facts.distance)
    unit = mentions.rows if stated else gold.entity[mentions.rows]
    pairs = pairs.only(unit[pairs.a] != unit[pairs.b])
    source, target = np.append(pairs.a, pairs.b), np.append(pairs.b, pairs.a)
    bags, bag = np.unique((unit[source] << 32) + unit[target], return_inverse=True)
    wanted = gold.relations if stated else gold.facts
    found, rows = join(bags, (wanted.source << 32) + wanted.target)
    return PairExamples(source, target, bag, np.column_stack([found, wanted.label[rows]]))
