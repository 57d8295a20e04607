from itertools import pairwise, product

import numpy as np
import pycrfsuite
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit

from iobie_py.arrays import Bag
from iobie_py.crf import crfsuite, logistic
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.training_set import TrainingSet
from iobie_py.crf.weights import KeyIndex
from iobie_py.tasks.mentions.proposals import BEGIN, INSIDE, LAST, UNIT, likely_spans


def random_lattice(seed, lengths, labels):
    random = np.random.default_rng(seed)
    starts = np.isin(np.arange(sum(lengths)), np.cumsum([0, *lengths]))
    scores = 2 * random.normal(size=(len(starts), labels))
    return Lattice(scores, random.normal(size=(labels, labels)), starts)


def enumerated(lattice, first, end):
    """Every labelling of one chain, and its probability."""
    paths = list(product(range(lattice.scores.shape[1]), repeat=end - first))
    weights = np.exp(
        [
            sum(lattice.scores[first + i, y] for i, y in enumerate(path))
            + sum(lattice.transitions[a, b] for a, b in pairwise(path))
            for path in paths
        ]
    )
    return np.array(paths), weights / weights.sum()


@given(st.integers(0, 999), st.lists(st.integers(1, 4), min_size=1, max_size=4), st.integers(1, 3))
def test_batched_decoding_equals_enumeration(seed, lengths, labels):
    lattice = random_lattice(seed, lengths, labels)
    lattice.scores[::2, 1:2] = -np.inf
    for first, end in pairwise(np.cumsum([0, *lengths])):
        paths, chances = enumerated(lattice, first, end)
        assert list(lattice.viterbi()[first:end]) == list(paths[chances.argmax()])
        expected = [np.bincount(column, chances, labels) for column in paths.T]
        assert np.allclose(lattice.marginals[first:end], expected)


@pytest.mark.parametrize("seed", range(3))
def test_span_probabilities_equal_enumeration(seed):
    lattice, expected = random_lattice(seed, [4, 3], 5), {}
    for first, end in (0, 4), (4, 7):
        paths, chances = enumerated(lattice, first, end)
        for a, b in product(range(end - first + 1), repeat=2):
            if a < b:
                tags = [UNIT] if b - a == 1 else [BEGIN, *[INSIDE] * (b - a - 2), LAST]
                expected[first + a, first + b] = chances[(paths[:, a:b] == tags).all(1)].sum()
    found = {(a, b): chance for a, b, chance in zip(*likely_spans(lattice, 1e-3), strict=True)}
    assert found == pytest.approx({span: p for span, p in expected.items() if p >= 1e-3})


@pytest.fixture
def features():
    random = np.random.default_rng(0)
    labels, starts = random.integers(0, 4, 400), random.random(400) < 0.2
    starts[0] = True
    noisy = (labels + random.integers(1, 4, 400)).astype(np.uint64)
    rows = np.sort(random.integers(0, 400, 900))
    bag = Bag(rows, (labels[rows] * random.integers(0, 3, 900)).astype(np.uint64))
    return [("noisy", noisy), ("bag", bag)], labels, starts


def test_compiled_weights_agree_with_the_tagger_of_crfsuite(features, tmp_path):
    values, labels, starts = features
    nowhere = np.zeros(len(labels), np.int64)
    training = TrainingSet(values, labels, 4, starts, nowhere, nowhere)
    data, path = training.without(1), tmp_path / "model"
    crfsuite.train_to_file(data, {"c1": 0.1, "c2": 0.1}, path)
    crf, _ = training.combine([crfsuite.read_weights(path.read_bytes(), data.matrix.shape[1], 4)])
    lattice = crf.lattice(values, starts)

    tagger = pycrfsuite.Tagger()
    tagger.open(str(path))
    items = [list(map(str, data.matrix.indices[a:b])) for a, b in pairwise(data.matrix.indptr)]
    for first, end in pairwise([*np.flatnonzero(starts), len(starts)]):
        assert tagger.tag(items[first:end]) == list(map(str, lattice.viterbi()[first:end]))
        theirs = [[tagger.marginal(str(y), i) for y in range(4)] for i in range(end - first)]
        assert np.allclose(lattice.marginals[first:end], theirs, atol=1e-5)


def test_out_of_fold_scores_cannot_use_what_only_their_fold_shows():
    labels = np.arange(200) // 2 % 2
    memorable = (np.arange(200) // 2 + 1).astype(np.uint64)  # each value gives its label away
    folds, alone = np.arange(200) // 100, np.ones(200, bool)
    training = TrainingSet([("id", memorable)], labels, 2, alone, folds, folds)
    fits = [crfsuite.train(training.without(fold), {"c2": 0.01}) for fold in (0, 1)]
    crf, held_out = training.combine(fits)
    assert np.allclose(held_out.marginals, 0.5, atol=0.02)
    assert (crf.lattice([("id", memorable)], alone).viterbi() == labels).all()


def test_independent_labels_reach_the_optimum_of_their_objective():
    random = np.random.default_rng(0)
    dense = np.column_stack([np.ones(600), random.random((600, 5)) < 0.4]).astype(np.float32)
    offset = random.normal(size=(600, 3))
    targets = random.random((600, 3)) < expit(dense @ random.normal(size=(6, 3)) + offset)
    examples = logistic.Examples(sparse.csr_array(dense), targets, offset, np.ones(600, bool))
    weights, _ = logistic.train(examples, {"c1": 0, "c2": 1, "max_iterations": 200})
    gradient = dense.T @ (expit(dense @ weights + offset) - targets) + 2 * weights
    assert np.abs(gradient).max() < 0.5 < np.abs(weights).max()


@given(st.sets(st.integers(1, 2**64 - 1)), st.lists(st.integers(0, 2**64 - 1)))
def test_keys_are_found_as_a_dictionary_finds_them(known, others):
    keys = [0, *sorted(known)]
    found = KeyIndex(np.array(keys, np.uint64)).find(np.array(keys + others, np.uint64))
    assert found.tolist() == [keys.index(key) if key in keys else 0 for key in keys + others]
