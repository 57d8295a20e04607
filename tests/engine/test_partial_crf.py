"""Marginal likelihood, against enumeration and against CRFsuite."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp

from iobie_py.crf import crfsuite, logistic, partial
from iobie_py.crf.crfsuite import Sequences
from iobie_py.crf.lattice import Lattice

SETTINGS = {"c1": 0.0, "c2": 1.0, "max_iterations": 100}


@pytest.mark.parametrize("seed", range(5))
def test_the_partition_and_expected_transitions_are_those_of_all_paths(seed):
    random = np.random.default_rng(seed)
    scores, moves = random.normal(size=(6, 3)), random.normal(size=(3, 3))
    starts = np.append(True, random.random(5) < 0.3)
    paths = np.array(list(product(range(3), repeat=6)))
    inner = np.flatnonzero(~starts)
    totals = scores[np.arange(6), paths].sum(axis=1)
    totals += moves[paths[:, inner - 1], paths[:, inner]].sum(axis=1)
    counts, chances = np.zeros((3, 3)), np.exp(totals - logsumexp(totals))
    np.add.at(counts, (paths[:, inner - 1], paths[:, inner]), chances[:, None])
    lattice = Lattice(scores, moves, starts)
    assert lattice.log_partition == pytest.approx(logsumexp(totals))
    assert lattice.transition_counts == pytest.approx(counts)


def noisy_words(size=4000):
    """Word w has label 1 with probability w / 5. Attribute 0 is the bias."""
    random = np.random.default_rng(0)
    words = random.integers(0, 5, size)
    dense = np.column_stack([np.ones(size), np.eye(5)[words]]).astype(np.float32)
    return sparse.csr_array(dense), words, random.random(size) < words / 5, random


def test_nearly_full_labels_give_crfsuites_marginals():
    matrix, _, positive, _ = noisy_words()
    data = Sequences(matrix, 1 * positive, np.arange(len(positive)) % 10 == 0, 2)
    nearly = data._replace(ruled_out=np.column_stack([positive, ~positive]) * (1 - 1e-6))
    (a, b), (c, d) = crfsuite.train(data, SETTINGS), partial.train(nearly, SETTINGS)
    theirs, ours = Lattice(matrix @ a, b, data.starts), Lattice(matrix @ c, d, data.starts)
    assert ours.marginals == pytest.approx(theirs.marginals, abs=0.02)


def test_true_rates_are_recovered_where_half_the_positives_are_hidden():
    matrix, words, positive, random = noisy_words()
    seen, alone = positive & (random.random(len(words)) < 0.5), np.ones(len(words), bool)
    ruled_out = np.column_stack([seen, 0.5 * ~seen])
    weights, moves = partial.train(Sequences(matrix, 1 * seen, alone, 2, ruled_out), SETTINGS)
    assert Lattice(matrix @ weights, moves, alone).marginals[:, 1] == pytest.approx(
        words / 5, abs=0.08
    )
    examples = logistic.Examples(matrix, seen[:, None], None, alone, ruled_out.max(1)[:, None])
    odds = (matrix @ logistic.train(examples, SETTINGS)[0])[:, 0]
    assert 1 / (1 + np.exp(-odds)) == pytest.approx(words / 5, abs=0.08)
