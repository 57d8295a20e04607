"""Documents to a `Report`. Each document counts for the layers that its gold has."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from statistics import fmean
from typing import Any

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.document import Document, Layer, Span
from iobie_py.evaluation.coreference import conll_mean, coreference_scores
from iobie_py.evaluation.items import Items, aligned
from iobie_py.evaluation.report import Report, Score

_Pairs = Sequence[tuple[Items, Items]]
_Sets = Sequence[tuple[Set[Any], Set[Any]]]

_TOKEN = re.compile(r"\w+|[^\w\s]")


def score(gold: Iterable[Document], predicted: Iterable[Document]) -> Report:
    """Match documents by id and score them. One without a prediction counts as all missed."""
    truths = list(gold)
    pairs = [
        (items := Items(truth), Items(guess, items))
        for truth, guess in zip(truths, aligned(truths, predicted), strict=True)
    ]

    def having(layer: Layer) -> _Pairs:
        return [(truth, guess) for truth, guess in pairs if layer in truth.document.layers]

    report = Report(documents=len(pairs))
    _score_mentions(report, having("mentions"))
    _score_coreference(report, having("coreference"))
    _score_relations(report, having("relations"))
    report.links = _micro([(truth.links, guess.links) for truth, guess in having("links")])
    return report


def _score_mentions(report: Report, pairs: _Pairs) -> None:
    sets = [(truth.mentions, guess.mentions) for truth, guess in pairs]
    report.mentions = _micro(sets)
    if report.mentions is None:
        return
    report.boundaries = _micro([(truth.spans, guess.spans) for truth, guess in pairs])
    report.mention_calibration_error = calibration_error(
        (m.confidence, (m.type, m.span) in truth.mentions or (None, m.span) in truth.mentions)
        for truth, guess in pairs
        for m in guess.document.mentions
        if m.span in guess.spans
    )
    report.token_accuracy = _token_accuracy(pairs)
    report.mentions_by_type = _by_type(sets)
    if scores := [score for score in report.mentions_by_type.values() if score.support]:
        report.mentions_macro = Score(
            fmean(score.precision for score in scores),
            fmean(score.recall for score in scores),
            fmean(score.f1 for score in scores),
            sum(score.support for score in scores),
        )
        outcomes = [
            (type, span) in guess.mentions
            for truth, guess in pairs
            for type, span in truth.mentions
            if type is not None and span in guess.spans
        ]
        report.typing_accuracy = fmean(outcomes or [0])


def _token_accuracy(pairs: _Pairs) -> float:
    right = total = 0
    codes: dict[str | None, int] = {}
    for truth, guess in pairs:
        tokens = truth.document.tokens or [m.span() for m in _TOKEN.finditer(truth.document.text)]
        starts = [start for start, _ in tokens]
        same = _innermost_types(truth, codes)[starts] == _innermost_types(guess, codes)[starts]
        right, total = right + int(same.sum()), total + len(same)
    return right / total


def _innermost_types(items: Items, codes: dict[str | None, int]) -> Ints:
    """For each character, a code for the type of the shortest mention over it, or -1."""
    types = np.full(len(items.document.text), -1)
    longest_first = sorted(items.mentions, key=lambda m: (m[1][0] - m[1][1], m[1], m[0] or ""))
    for type, (start, end) in longest_first:
        types[start:end] = codes.setdefault(type, len(codes))
    return types


def _score_coreference(report: Report, pairs: _Pairs) -> None:
    numbers: dict[tuple[int, int, Hashable], int] = {}
    sides: tuple[dict[tuple[int, Span], int], ...] = ({}, {})
    for place, pair in enumerate(pairs):
        for side, items in enumerate(pair):
            for entity, spans in items.chains.items():
                number = numbers.setdefault((place, side, entity), len(numbers))
                for span in spans:  # as in the reference scorer, a span stays in its first chain
                    sides[side].setdefault((place, span), number)
    if sides[0]:
        every_span = sides[0] | sides[1]
        key, response = (np.array([side.get(span, -1) for span in every_span]) for side in sides)
        report.coreference = coreference_scores(key, response)
        report.coreference_f1 = conll_mean(report.coreference)


def _score_relations(report: Report, pairs: _Pairs) -> None:
    # Gold that relates only entities cannot say which pair of mentions is the right one.
    relations = [(t.relations, g.relations) for t, g in pairs if t.relations or not t.facts]
    report.relations = _micro(relations)
    report.relations_by_type = _by_type(relations)
    facts = [(truth.facts.keys(), guess.facts.keys()) for truth, guess in pairs]
    report.facts = _micro(facts)
    report.facts_by_type = _by_type(facts)
    report.fact_calibration_error = calibration_error(
        (relation.confidence, fact in truth.facts)
        for truth, guess in pairs
        for fact, relation in guess.facts.items()
    )
    report.stated_facts = _micro([(t.facts.keys(), g.facts.keys() - g.inferred) for t, g in pairs])
    if any(guess.inferred for _, guess in pairs):
        report.inferred_facts = _micro([(t.facts.keys(), g.inferred) for t, g in pairs])
    qualifiers = [(t.qualifiers.keys(), g.qualifiers.keys()) for t, g in pairs]
    report.qualifiers, report.qualifiers_by_type = _micro(qualifiers), _by_type(qualifiers)
    report.claims = _micro([(t.claims.keys(), g.claims.keys()) for t, g in pairs])
    statuses = [(t.statuses.keys(), g.statuses.keys()) for t, g in pairs]
    report.statuses, report.statuses_by_type = _micro(statuses), _by_type(statuses)


def calibration_error(outcomes: Iterable[tuple[float | None, bool]]) -> float | None:
    """The mean gap between confidence and the share that is right, over ten equal-width bins."""
    scored = [(confidence, right) for confidence, right in outcomes if confidence is not None]
    if not scored:
        return None
    confidence, right = np.array(scored).T
    bins = np.minimum(10 * confidence, 9).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(scored))


def _micro(sets: _Sets) -> Score | None:
    right = sum(len(wanted & found) for wanted, found in sets)
    gold = sum(len(wanted) for wanted, _ in sets)
    predicted = sum(len(found) for _, found in sets)
    return Score.from_counts(right, predicted, right, gold) if gold else None


def _by_type(sets: _Sets) -> dict[str, Score]:
    right = Counter(item[0] for wanted, found in sets for item in wanted & found)
    gold = Counter(item[0] for wanted, _ in sets for item in wanted)
    predicted = Counter(item[0] for _, found in sets for item in found)
    if not any(gold):
        return {}
    return {
        type: Score.from_counts(right[type], predicted[type], right[type], gold[type])
        for type in sorted(filter(None, gold | predicted))
    }
