"""Decide which proposed spans are mentions, and give each mention a type."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, run_starts, without_clashes
from iobie_py.tasks import mention_rules
from iobie_py.tasks.learning import UNKNOWN, Learner, Marks, Problem, View, settle
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Mentions

_WORTH_TYPING = 0.2
_THRESHOLDS = [0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]


class Found(NamedTuple):
    mentions: Mentions
    span_beliefs: Floats
    type_beliefs: Floats
    merit: Floats  # what the threshold applies to

    def only(self, kept: Flags) -> "Found":
        return Found(
            self.mentions.only(kept), self.span_beliefs, self.type_beliefs[kept], self.merit[kept]
        )


def find_mentions(views: Sequence[View], learner: Learner, settings: FeatureSet) -> list[Found]:
    active = [view for view in views if not learner.keeps(view.setting("mentions"))]
    selected = [_select(view, learner, settings) for view in active]
    typed = _type_beliefs(active, [mentions for mentions, _, _ in selected], learner, settings)
    fresh = {
        view: _typed(view, *selection, type_beliefs)
        for view, selection, type_beliefs in zip(active, selected, typed, strict=True)
    }
    return [_decide(view, fresh.get(view), learner) for view in views]


def _select(view: View, learner: Learner, settings: FeatureSet) -> tuple[Mentions, Floats, bool]:
    """The spans that may well be mentions, the belief in every span, and whether mentions nest."""
    spans, candidates = view.spans, Mentions.untyped(view.spans, view.previous)
    if view.given:
        return candidates, candidates.confidence, True
    marks = mention_marks(view, candidates) if view.training else None
    gold = np.where(marks.known, marks.right, UNKNOWN) if marks else None
    alone = np.ones(len(spans), bool)
    [lattice] = learner.lattices(
        [Problem("spans", settings.spans, candidates, alone, 2, spans.first, gold)]
    )
    beliefs = lattice.marginals[:, 1].copy()

    def kept(nesting: float) -> Flags:
        return without_clashes(beliefs >= _WORTH_TYPING, *spans.clashes(bool(nesting)), beliefs)

    def quality(nesting: float) -> float:
        assert marks is not None
        return marks.f1(kept(nesting) & (beliefs > 0.4))

    nesting = learner.choose("nesting", [0, 1], quality)
    worth_typing = kept(nesting)
    worth_typing[spans.votes.row[spans.votes.proposes]] = True
    return replace(candidates, confidence=beliefs).only(worth_typing), beliefs, bool(nesting)


def mention_marks(view: View, mentions: Mentions) -> Marks:
    gold = view.gold
    annotated, wanted = gold.has("mentions"), np.append(gold.type, -2)[gold.rows_of(mentions)]
    right = (wanted == mentions.type) | (wanted == UNKNOWN) | (mentions.type < 0) & (wanted >= 0)
    return Marks(right, annotated[mentions.document], annotated[gold.spans.document].sum())


def _type_beliefs(
    views: Sequence[View], tables: Sequence[Mentions], learner: Learner, settings: FeatureSet
) -> list[Floats]:
    """A CRF labels each sentence's mentions. It learns from the gold spans alone."""
    problems, count = {}, 0
    for view, mentions in zip(views, tables, strict=True):
        count = view.spans.knowledge.trained_classes
        if count and view.given in (None, "boundaries"):
            gold = np.full(len(mentions), UNKNOWN) if view.training else None
            problems[view] = Problem(
                "types",
                settings.types,
                mentions,
                run_starts(mentions.sentence),
                count,
                mentions.first,
                view.gold.type if view.teaches("boundaries") else gold,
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


def _typed(
    view: View, mentions: Mentions, span_beliefs: Floats, nesting: bool, type_beliefs: Floats
) -> Found:
    types, sureness = _given_types(view, mentions), np.ones(len(mentions))
    open_types = view.given in (None, "boundaries")
    if type_beliefs.shape[1] and open_types:
        types, sureness = type_beliefs.argmax(axis=1), type_beliefs.max(axis=1)
    mentions = replace(mentions, type=types, likeness=types, cache={})
    if len(view.spans.votes.row):
        if open_types:
            mentions, type_beliefs, sureness = mention_rules.apply(
                mentions, type_beliefs, sureness, nesting=nesting, given=view.given is not None
            )
            span_beliefs = span_beliefs.copy()
            span_beliefs[mentions.rows] = mentions.confidence
        mentions = mention_rules.with_individuals(mentions)
    # A doubtful type counts half, as the mention may still be right for coreference and relations.
    merit = np.ones(len(mentions)) if view.given else mentions.confidence * np.sqrt(sureness)
    mentions = replace(mentions, confidence=mentions.confidence * sureness, cache={})
    return Found(mentions, span_beliefs, type_beliefs, merit)


def _decide(view: View, fresh: Found | None, learner: Learner) -> Found:
    name, previous = view.setting("mentions"), view.previous

    def earlier() -> Found:
        assert previous is not None
        mentions = replace(previous.mentions, previous=previous, cache={})
        certain = np.ones(len(mentions))
        whole = Found(mentions, previous.span_beliefs, previous.type_beliefs, certain)
        return whole.only(~mentions.inherited)

    found, threshold = settle(
        learner,
        name,
        fresh,
        None if previous is None else earlier,
        _THRESHOLDS,
        lambda found, threshold: mention_marks(view, found.mentions).f1(found.merit >= threshold),
    )
    if found is not fresh:
        return found
    found = found.only(found.merit >= threshold)
    mentions = found.mentions
    if view.given in (None, "boundaries"):
        calibrated = learner.calibrate(
            name, mentions.confidence, partial(mention_marks, view, mentions)
        )
        mentions.confidence = np.where(mentions.ruled, mentions.confidence, calibrated)
    return found


def entity_classes(mentions: Mentions, entity: Ints) -> Ints:
    """For each mention, its entity's class: the vote of the mentions, weighted by confidence.

    Rules outvote the model, and a subclass refines the winner.
    """
    typed = np.flatnonzero(mentions.type >= 0)
    ballots, inverse = np.unique((entity[typed] << 32) + mentions.type[typed], return_inverse=True)
    weights = np.bincount(inverse, (mentions.confidence * (1 + 1000 * mentions.ruled))[typed])
    barred_rows, barred = mention_rules.forbidden(mentions)
    ballots = ballots[np.argsort(weights, kind="stable")]
    ballots = ballots[~np.isin(ballots, (entity[barred_rows] << 32) + barred)]
    voters, choices = ballots >> 32, ballots & 0xFFFFFFFF
    classes = np.full(len(mentions), -1)
    classes[voters] = choices  # the heaviest is written last
    schema = mentions.spans.knowledge.schema
    finer = ~schema.is_subclass(classes[voters], choices)
    finer &= schema.is_subclass(choices, classes[voters])
    classes[voters[finer]] = choices[finer]
    return classes[entity]
