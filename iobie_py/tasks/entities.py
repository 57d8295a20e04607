"""Decide which proposed spans are mentions, and give each mention a type."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, run_starts
from iobie_py.evaluation import Score
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View
from iobie_py.tasks.proposals import without_clashes
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Mentions

_WORTH_TYPING = 0.2
_THRESHOLDS = [0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]


class Found(NamedTuple):
    mentions: Mentions
    span_beliefs: Floats
    type_beliefs: Floats


def find_mentions(views: Sequence[View], learner: Learner, settings: FeatureSet) -> list[Found]:
    selected = [_select(view, learner, settings) for view in views]
    typed = _type_beliefs(views, [mentions for mentions, _ in selected], learner, settings)
    return [
        _decide(view, mentions, span_beliefs, type_beliefs, learner)
        for view, (mentions, span_beliefs), type_beliefs in zip(views, selected, typed, strict=True)
    ]


def _select(view: View, learner: Learner, settings: FeatureSet) -> tuple[Mentions, Floats]:
    """The spans that may well be mentions, and the belief in every span."""
    spans, candidates = view.spans, Mentions.untyped(view.spans, view.previous)
    if view.given:
        return candidates, candidates.confidence
    gold = None
    if view.training:
        annotated = view.gold.has("mentions")[spans.document]
        gold = np.where(annotated, view.gold.rows_of(candidates) >= 0, UNKNOWN)
    alone = np.ones(len(spans), bool)
    [lattice] = learner.lattices(
        [Problem("spans", settings.spans, candidates, alone, 2, spans.first, gold)]
    )
    beliefs = lattice.marginals[:, 1]

    def kept(nesting: float) -> Flags:
        a, b = spans.overlaps
        clash = (spans.end[b] > spans.end[a]) | (not nesting)
        return without_clashes(beliefs >= _WORTH_TYPING, a[clash], b[clash], beliefs)

    def quality(nesting: float) -> float:
        assert gold is not None
        return f1(gold, gold == 1, kept(nesting) & (beliefs > 0.4), len(view.gold.spans))

    nesting = learner.choose("nesting", [0, 1], quality)
    return replace(candidates, confidence=beliefs).only(kept(nesting)), beliefs


def f1(gold: Ints, right: Flags, chosen: Flags, wanted: int) -> float:
    """Of the chosen rows whose gold is known, against `wanted` gold items."""
    hits = int((right & chosen).sum())
    return Score.from_counts(hits, int((chosen & (gold != UNKNOWN)).sum()), hits, wanted).f1


def _type_beliefs(
    views: Sequence[View], tables: Sequence[Mentions], learner: Learner, settings: FeatureSet
) -> list[Floats]:
    """A CRF labels each sentence's mentions. It learns from the gold spans alone."""
    count = views[0].spans.knowledge.trained_classes
    problems = {}
    for view, mentions in zip(views, tables, strict=True):
        if count and view.given in (None, "boundaries"):
            gold = view.gold.type if view.given else np.full(len(mentions), UNKNOWN)
            starts = run_starts(mentions.sentence)
            problems[view] = Problem(
                "types",
                settings.types,
                mentions,
                starts,
                count,
                mentions.first,
                gold if view.training else None,
            )
    lattices = dict(zip(problems, learner.lattices(list(problems.values())), strict=True))
    return [
        lattices[view].marginals
        if view in lattices
        else 1.0 * (_given_types(view, mentions)[:, None] == np.arange(count))
        for view, mentions in zip(views, tables, strict=True)
    ]


def _given_types(view: View, mentions: Mentions) -> Ints:
    return view.gold.type if view.given in ("mentions", "entities") else mentions.type


def _decide(
    view: View, mentions: Mentions, span_beliefs: Floats, type_beliefs: Floats, learner: Learner
) -> Found:
    types, sureness = _given_types(view, mentions), np.ones(len(mentions))
    if type_beliefs.shape[1] and view.given in (None, "boundaries"):
        types, sureness = type_beliefs.argmax(axis=1), type_beliefs.max(axis=1)
    typed = replace(mentions, type=types, confidence=mentions.confidence * sureness, cache={})
    if view.given:
        return Found(typed, span_beliefs, type_beliefs)
    # A doubtful type counts half, as the mention may still be right for coreference and relations.
    merit = mentions.confidence * np.sqrt(sureness)

    def quality(threshold: float) -> float:
        rows = view.gold.rows_of(mentions)
        wanted = np.append(view.gold.type, -2)[rows]
        known = np.where(view.gold.has("mentions")[mentions.document], 0, UNKNOWN)
        right = (wanted == types) | (wanted == UNKNOWN)
        return f1(known, right, merit >= threshold, len(view.gold.spans))

    kept = merit >= learner.choose("mentions", _THRESHOLDS, quality)
    return Found(typed.only(kept), span_beliefs, type_beliefs[kept])


def entity_classes(mentions: Mentions, entity: Ints) -> Ints:
    """For each mention, its entity's class: the vote of the mentions, weighted by confidence."""
    typed = np.flatnonzero(mentions.type >= 0)
    ballots, inverse = np.unique((entity[typed] << 32) + mentions.type[typed], return_inverse=True)
    order = np.argsort(np.bincount(inverse, mentions.confidence[typed]), kind="stable")
    classes = np.full(len(mentions), -1)
    classes[ballots[order] >> 32] = ballots[order] & 0xFFFFFFFF  # the heaviest is written last
    return classes[entity]
