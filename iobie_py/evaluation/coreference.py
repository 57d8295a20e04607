"""Coreference measures over arrays, as the reference scorer (Pradhan et al. 2014) defines them.

`key` and `response` give, for each distinct span in a corpus, the number of its entity, or -1
where that side lacks the span. Entities are numbered through the whole corpus.
"""

from collections.abc import Mapping

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.evaluation.matching import heaviest_matching
from iobie_py.evaluation.report import Score


def coreference_scores(key: Ints, response: Ints) -> dict[str, Score]:
    """MUC, B-cubed, CEAF-m, CEAF-e and pairwise scores, singletons included."""
    table = _Contingency(key, response)
    return {
        "muc": table.muc(),
        "b3": table.b_cubed(),
        "ceafm": table.ceaf_mentions(),
        "ceafe": table.ceaf_entities(),
        "pairwise": table.pairwise(),
    }


def conll_f1(key: Ints, response: Ints) -> float:
    """The mean F1 of MUC, B-cubed and CEAF-e, without computing the other measures."""
    table = _Contingency(key, response)
    return conll_mean({"muc": table.muc(), "b3": table.b_cubed(), "ceafe": table.ceaf_entities()})


def conll_mean(scores: Mapping[str, Score]) -> float:
    return (scores["muc"].f1 + scores["b3"].f1 + scores["ceafe"].f1) / 3


class _Contingency:
    """How many spans each key entity (row) shares with each response entity (column)."""

    def __init__(self, key: Ints, response: Ints) -> None:
        self.key_sizes = np.bincount(key[key >= 0])
        self.response_sizes = np.bincount(response[response >= 0])
        both = (key >= 0) & (response >= 0)
        width = max(len(self.response_sizes), 1)
        codes = key[both].astype(np.int64) * width + response[both]
        cells, self.shared = np.unique(codes, return_counts=True)
        self.rows, self.columns = np.divmod(cells, width)

    def muc(self) -> Score:
        links = np.sum(self.shared - 1)
        predicted, gold = (np.sum(s[s > 0] - 1) for s in (self.response_sizes, self.key_sizes))
        return Score.from_counts(links, predicted, links, gold)

    def b_cubed(self) -> Score:
        return Score.from_counts(
            np.sum(self.shared**2 / self.response_sizes[self.columns]),
            self.response_sizes.sum(),
            np.sum(self.shared**2 / self.key_sizes[self.rows]),
            self.key_sizes.sum(),
        )

    def ceaf_mentions(self) -> Score:
        aligned = heaviest_matching(self.rows, self.columns, self.shared.astype(float))
        return Score.from_counts(aligned, self.response_sizes.sum(), aligned, self.key_sizes.sum())

    def ceaf_entities(self) -> Score:
        likeness = 2 * self.shared / (self.key_sizes[self.rows] + self.response_sizes[self.columns])
        aligned = heaviest_matching(self.rows, self.columns, likeness)
        predicted, gold = (np.sum(s > 0) for s in (self.response_sizes, self.key_sizes))
        return Score.from_counts(aligned, predicted, aligned, gold)

    def pairwise(self) -> Score:
        right, predicted, gold = (
            np.sum(n * (n - 1) // 2) for n in (self.shared, self.response_sizes, self.key_sizes)
        )
        return Score.from_counts(right, predicted, right, gold)
