import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from iobie_py.document import Document, Mention
from iobie_py.evaluation import conll_f1, coreference_scores, score
from iobie_py.evaluation.matching import heaviest_matching
from iobie_py.formats import read


def test_the_worked_example_of_pradhan_et_al():
    key = np.array([0, 0, 0, 1, 1, 1, 1, -1, -1])
    response = np.array([0, 0, 1, 1, -1, 2, 2, 2, 2])
    scores = coreference_scores(key, response)
    assert {name: (s.recall, s.precision) for name, s in scores.items()} == {
        "muc": pytest.approx((0.4, 0.4)),
        "b3": pytest.approx((35 / 84, 0.5)),
        "ceafm": pytest.approx((4 / 7, 0.5)),
        "ceafe": pytest.approx((0.65, 1.3 / 3)),
        "pairwise": pytest.approx((2 / 9, 2 / 8)),
    }
    assert conll_f1(key, response) == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


@pytest.mark.parametrize("key, response", [([], []), ([0, 0], [-1, -1]), ([-1, -1], [3, 3])])
def test_an_empty_side_scores_zero(key, response):
    scores = coreference_scores(np.array(key, int), np.array(response, int))
    assert {s.f1 for s in scores.values()} == {0}


@given(st.integers(0, 10_000), st.integers(1, 150), st.floats(0.5, 4))
def test_sparse_matching_equals_dense_matching(seed, size, degree):
    random = np.random.default_rng(seed)
    matrix = random.integers(1, 5, (size, size)) / 3 * (random.random((size, size)) < degree / size)
    best = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    assert heaviest_matching(*matrix.nonzero(), matrix[matrix > 0]) == pytest.approx(best)


def by_position(path):
    """The reference scorer compares word numbers, and its cases spell their words freely."""
    (document,) = read(path)
    numbers = {edge: number for number, token in enumerate(document.tokens) for edge in token}
    mentions = [
        Mention(numbers[m.start], numbers[m.end] + 1, entity=m.entity) for m in document.mentions
    ]
    return Document(text="x" * 100, layers=["coreference"], mentions=mentions)


def test_agrees_with_the_reference_scorer(shared):
    folder = shared / "corpora/coreference-scorer-cases"
    with (folder / "expected.tsv").open() as lines:
        cases = list(csv.DictReader(lines, delimiter="\t"))
    names = {"muc": "muc", "bcub": "b3", "ceafm": "ceafm", "ceafe": "ceafe"}
    cases = [case for case in cases if case["metric"] in names]
    assert len(cases) > 100
    for case in cases:
        key, response = (by_position(folder / case[side]) for side in ("key", "response"))
        found = score([key], [response]).coreference[names[case["metric"]]]
        expected = float(case["recall"]), float(case["precision"])
        assert (found.recall, found.precision) == pytest.approx(expected, abs=1e-5), case
