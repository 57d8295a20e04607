"""Choose thresholds and other options by their scores out of fold."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from iobie_py.arrays import Flags, Floats
from iobie_py.config import PairSettings
from iobie_py.crf.calibration import Calibration, fit_calibration
from iobie_py.evaluation import Score
from iobie_py.tasks.decision import Decision

WORTH_A_ROUND = 0.001  # of F1
_Option = TypeVar("_Option")
_Scores = TypeVar("_Scores")


class Outcomes(NamedTuple):
    """Predictions held against gold. Where only a share of the true items is annotated, each that
    is stands for the others too (Elkan and Noto 2008)."""

    right: Flags  # (predictions,)
    coverage: Floats  # (predictions,): that share; 0 where gold cannot judge
    wanted: float  # true items, counted likewise

    @property
    def hits(self) -> Floats:
        return self.right * standing_for(self.coverage)

    def f1(self, chosen: Flags | bool = True) -> float:
        guesses = ((self.coverage > 0) & chosen).sum()
        hits = min((self.hits * chosen).sum(), guesses)
        return Score.from_counts(hits, guesses, hits, self.wanted).f1

    def calibration(self, confidence: Floats, chosen: Flags | bool = True) -> Calibration:
        rows = (self.coverage > 0) & chosen
        return fit_calibration(confidence[rows], self.hits[rows])


def standing_for(coverage: Floats) -> Floats:
    """How many true items an annotated one stands for."""
    return np.divide(1, coverage, np.zeros(len(coverage)), where=coverage > 0)


def best(options: Sequence[_Option], quality: Callable[[_Option], float]) -> _Option:
    # A small corpus gives many ties, and the middle of them is the safest.
    qualities = np.array([quality(option) for option in options])
    ties = np.flatnonzero(qualities == qualities.max())
    return options[int(ties[(len(ties) - 1) // 2])]


def select_threshold(
    fresh: _Scores,
    previous: _Scores | None,
    thresholds: Sequence[float],
    quality: Callable[[_Scores, float], float],
    margin: float = WORTH_A_ROUND,
) -> tuple[_Scores, Decision]:
    """This round's scores if they beat the previous round's by the margin, else those; and the
    best threshold for them."""
    rivals = [fresh] if previous is None else [fresh, previous]
    measured = cache(lambda keep, threshold: quality(rivals[keep], threshold))
    keep = best(
        range(len(rivals)), lambda keep: max(measured(keep, t) for t in thresholds) + margin * keep
    )
    return rivals[keep], Decision(bool(keep), best(thresholds, partial(measured, keep)))


def pair_thresholds(settings: PairSettings) -> list[float]:
    if settings.decoding == "viterbi":
        return [1e-9]
    return [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6]
