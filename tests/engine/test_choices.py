from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iobie_py import Document
from iobie_py.crf import choice
from iobie_py.knowledge.rules.phrases import PhraseIndex, fold
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tasks.linking.joint import Variable, marginals

WEIGHTS = {"relation": 1.5, "signature": 0.7}


class RandomSignatures:
    def __init__(self, rng):
        self.table = rng.normal(size=(2, 3, 3))

    def score(self, pattern, subject, target):
        return self.table[int(pattern), subject, target]


@pytest.mark.parametrize("seed", range(10))
def test_the_joint_model_equals_enumeration(seed):
    rng = np.random.default_rng(seed)
    sizes, signatures = rng.integers(1, 4, 4), RandomSignatures(rng)
    variables = {r: Variable(rng.dirichlet(np.ones(n)), [*range(n)]) for r, n in enumerate(sizes)}
    options = ("0", 0.6), ("1", 0.3)
    statements = [(*rng.permutation(4)[:2].tolist(), options) for _ in range(5)]
    wanted = [np.zeros(size) for size in sizes]
    for state, picks in product(product(*map(range, sizes)), product(options, repeat=5)):
        weight = np.prod([variables[row].probabilities[value] for row, value in enumerate(state)])
        for (a, b, _), (pattern, chance) in zip(statements, picks, strict=True):
            weight *= chance**1.5 * np.exp(0.7 * signatures.score(pattern, state[a], state[b]))
        for row, value in enumerate(state):
            wanted[row][value] += weight
    for row, found in marginals(variables, statements, signatures, WEIGHTS).items():
        assert found == pytest.approx(wanted[row] / wanted[row].sum())


def test_a_choice_recovers_the_weights_that_made_it():
    rng, truth = np.random.default_rng(0), np.array([1.5, -1.0])
    features, group = rng.normal(size=(15_000, 2)), np.arange(15_000) // 3
    utility = np.column_stack([(features @ truth).reshape(-1, 3), np.zeros(5000)])
    best = (utility + rng.gumbel(size=utility.shape)).argmax(axis=1)
    chosen = (best[:, None] == np.arange(3)).ravel()
    assert choice.fit(features, group, chosen, np.zeros(2), 0.1) == pytest.approx(truth, abs=0.08)


WORDS = st.lists(
    st.sampled_from(["ab", "AB", "a", "b", "é", "-", ",", "7"]), min_size=1, max_size=4
)


@given(st.lists(WORDS, max_size=6), st.lists(WORDS, max_size=4))
def test_the_phrase_index_finds_what_comparing_every_span_finds(phrases, pieces):
    phrases = [" ".join(words) for words in phrases]
    tokens = Preprocessor("xx")([Document(text=" ".join(sum(pieces, [])))])  # noqa: RUF017
    wanted = [
        (first, end, rows)
        for first in range(len(tokens))
        for end in range(first + 1, len(tokens) + 1)
        if (
            rows := tuple(
                r for r, p in enumerate(phrases) if fold(p) == fold(tokens.text(first, end))
            )
        )
    ]
    assert list(PhraseIndex.of(phrases).find(tokens)) == wanted
