"""The results of an evaluation. Every figure is a fraction from 0 to 1."""

from collections.abc import Sequence
from typing import Self, SupportsFloat

from msgspec import Struct

from iobie_py.document import Document


class Score(Struct, frozen=True):
    """`support` is the denominator of recall: for most measures, the number of gold items."""

    precision: float
    recall: float
    f1: float
    support: int = 0

    @classmethod
    def from_counts(
        cls,
        right: SupportsFloat,
        predicted: SupportsFloat,
        found: SupportsFloat,
        gold: SupportsFloat,
    ) -> Self:
        """Precision is `right` of `predicted`, and recall is `found` of `gold`."""
        precision = float(right) / float(predicted) if predicted else 0.0
        recall = float(found) / float(gold) if gold else 0.0
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return cls(precision, recall, f1, int(float(gold)))


class Report(Struct, kw_only=True):
    """A measure is None, and a breakdown empty, where the gold has nothing to measure it by."""

    documents: int = 0
    joint: bool = False  # it scores joint inference, which follows the rounds
    mentions: Score | None = None
    mentions_macro: Score | None = None
    mentions_by_type: dict[str, Score] = {}
    boundaries: Score | None = None
    token_accuracy: float | None = None
    typing_accuracy: float | None = None
    coreference: dict[str, Score] | None = None
    coreference_f1: float | None = None
    relations: Score | None = None
    relations_by_type: dict[str, Score] = {}
    facts: Score | None = None
    facts_by_type: dict[str, Score] = {}
    stated_facts: Score | None = None
    inferred_facts: Score | None = None
    qualifiers: Score | None = None
    qualifiers_by_type: dict[str, Score] = {}
    claims: Score | None = None
    statuses: Score | None = None
    statuses_by_type: dict[str, Score] = {}
    links: Score | None = None
    mention_calibration_error: float | None = None
    fact_calibration_error: float | None = None

    def headline(self) -> dict[str, float]:
        """The F1 of mentions, coreference, relations, facts and links, where they were measured."""
        figures = {
            "mentions": self.mentions.f1 if self.mentions else None,
            "coreference": self.coreference_f1,
            "relations": self.relations.f1 if self.relations else None,
            "facts": self.facts.f1 if self.facts else None,
            "links": self.links.f1 if self.links else None,
        }
        return {name: figure for name, figure in figures.items() if figure is not None}


class Evaluation(Struct):
    """The predictions of each round, and its report."""

    gold: list[Document]
    stages: list[list[Document]]
    reports: list[Report]


def error_reduction(reports: Sequence[Report]) -> list[dict[str, float]]:
    """For each round, the share of the first round's error (1 - F1) that is gone, by measure.

    The measures are those of `Report.headline`, and "tokens" for token accuracy. A share is
    negative where the round is worse, and absent where the first round made no error.
    """
    rounds = [
        report.headline()
        | ({} if report.token_accuracy is None else {"tokens": report.token_accuracy})
        for report in reports
    ]
    return [
        {
            name: (figure - rounds[0][name]) / (1 - rounds[0][name])
            for name, figure in figures.items()
            if rounds[0].get(name, 1) < 1
        }
        for figures in rounds
    ]
