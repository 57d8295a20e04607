"""Belief propagation and piecewise training, against enumeration."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy import sparse

from iobie_py.crf import factors
from iobie_py.crf.factors import Potentials
from iobie_py.crf.logistic import Examples
from iobie_py.pipeline.joint.propagation import Factors, propagate

TYPES = 3


def family(rng, edges, labels, spread=1.0, transitive=False):
    a, b = np.repeat(edges, labels, axis=0).T
    scores = rng.normal(0, spread, (len(a), 1 + 3 * TYPES))
    factor = np.arange(len(a)) // labels
    return Factors(factor, a, b, Potentials.of(scores), 1 - np.eye(TYPES), transitive)


def table(family, row):
    left, right, same = (part[row] for part in family.potentials)
    return np.outer(left, right) * (family.differing + np.diag(same))


def enumerated(priors, families):
    """Given all the types, the labels of different factors are independent."""
    types, total = np.zeros_like(priors), 0
    rows = [np.zeros(len(f.a)) for f in families]
    for state in product(range(TYPES), repeat=len(priors)):
        weight, shares = priors[range(len(priors)), state].prod(), []
        for f in families:
            own = np.array([table(f, r)[state[f.a[r]], state[f.b[r]]] for r in range(len(f.a))])
            sums = 1 + np.bincount(f.factor, own)
            weight *= sums.prod()
            shares.append(own / sums[f.factor])
        types[range(len(priors)), state] += weight
        rows = [found + weight * share for found, share in zip(rows, shares, strict=True)]
        total += weight
    return types / total, [found / total for found in rows]


def textbook(priors, f, iterations):
    """Flooding sum-product, one factor at a time."""
    tables = [1 + table(f, row) for row in range(len(f.a))]
    sent = np.ones((len(tables), 2, TYPES))
    beliefs = priors
    for _ in range(iterations):
        incoming = np.stack([beliefs[f.a], beliefs[f.b]], axis=1) / sent
        sent = np.array([[t @ b, a @ t] for t, (a, b) in zip(tables, incoming, strict=True)])
        beliefs = priors.copy()
        for row, (to_a, to_b) in enumerate(sent):
            beliefs[f.a[row]] *= to_a
            beliefs[f.b[row]] *= to_b
        beliefs /= beliefs.sum(axis=1, keepdims=True)
    return beliefs


def assert_close(found, wanted, tolerance):
    for own, theirs in zip([found[0], *found[1]], [wanted[0], *wanted[1]], strict=True):
        np.testing.assert_allclose(own, theirs, atol=tolerance)


@pytest.mark.parametrize("seed", range(8))
def test_marginals_are_exact_on_trees_with_hard_factors(seed):
    rng = np.random.default_rng(seed)
    edges = [(rng.integers(node), node) for node in range(1, 6)]
    priors = rng.dirichlet(np.ones(TYPES), 6)
    links, relations = family(rng, edges[:2], 1, transitive=True), family(rng, edges[2:], 3)
    links.differing[0, 1] = links.differing[1, 0] = relations.potentials.left[0, 0] = 0
    graph = priors, [links, relations]
    assert_close(propagate(*graph, iterations=6, threshold=1), enumerated(*graph), 1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_on_loops_a_threshold_of_one_is_plain_propagation_and_close(seed):
    rng = np.random.default_rng(seed)
    priors = rng.dirichlet(np.ones(TYPES), 4)
    links = family(rng, list(combinations(range(4), 2)), 1, spread=0.6, transitive=True)
    for iterations in 1, 2, 5:
        found = propagate(priors, [links], iterations, 1)
        np.testing.assert_allclose(found[0], textbook(priors, links, iterations), atol=1e-9)
    assert_close(found, enumerated(priors, [links]), 0.03)


def links_with_odds(odds):
    (a, b), scores = np.array(list(odds)).T, np.zeros((len(odds), 1 + 3 * TYPES))
    scores[:, 0] = np.log(list(odds.values()))
    return Factors(np.arange(len(a)), a, b, Potentials.of(scores), 1 - np.eye(TYPES), True)


@pytest.mark.parametrize(("far_odds", "carried"), [(1.0, 0.8), (0.01, 0.5)])
def test_positive_links_are_carried_unless_a_negative_one_objects(far_odds, carried):
    links = links_with_odds({(0, 1): 19, (1, 2): 19, (2, 3): 19, (0, 2): 1, (0, 3): far_odds})
    _, [chances] = propagate(np.full((4, TYPES), 1 / TYPES), [links], 4, 0.8)
    assert chances[:4] == pytest.approx([0.95, 0.95, 0.95, carried])
    assert (chances[4] > 0.5) == (far_odds == 1)


def test_a_fixed_type_is_conditioned_on_and_keeps_its_marginal():
    priors = np.array([[0.9, 0.05, 0.05], [1 / 3] * 3])
    links = links_with_odds({(0, 1): 1000})._replace(differing=np.zeros((TYPES, TYPES)))
    links.potentials.left[...] = 3  # as likely as not, so the link stays open
    types, _ = propagate(priors, [links], 3, 0.8)
    assert types[0] == pytest.approx(priors[0])
    assert types[1] == pytest.approx([4 / 6, 1 / 6, 1 / 6])


def test_piecewise_training_recovers_the_factor_that_made_the_data():
    rng, size = np.random.default_rng(0), 20_000
    truth = np.exp(-1 + np.add.outer([1.5, 0, 0], [0, 0, -1]) + np.diag([0, 2, 1]))
    a, b = rng.dirichlet(np.ones(TYPES), (2, size))
    joint = (a[:, None, :, None] * b[:, None, None] * [np.ones_like(truth), truth]).reshape(
        size, -1
    )
    drawn = (joint.cumsum(1) < rng.random((size, 1)) * joint.sum(1, keepdims=True)).sum(axis=1)
    holds, s, t = np.unravel_index(drawn, (2, TYPES, TYPES))
    matrix = np.column_stack([np.ones(size), holds == 0])  # the second is never supported
    matrix[:, 1] *= np.arange(size) < 5
    data = Examples(
        sparse.csr_array(matrix.astype(np.float32)),
        factors.observed(holds == 1, s, t, TYPES),
        factors.channels(np.zeros(size), np.log(a), np.log(b), 0 * a),
        np.ones(size, bool),
    )
    weights, _ = factors.train(
        data, {"c1": 0, "c2": 0.01, "max_iterations": 100}, factors.basis(TYPES, tied=False)
    )
    learned = Factors([0], [0], [1], Potentials.of(weights[:1]), 1 - np.eye(TYPES))
    np.testing.assert_allclose(np.log(table(learned, 0)), np.log(truth), atol=0.15)
    assert not weights[1].any()
