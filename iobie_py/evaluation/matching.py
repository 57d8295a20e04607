"""The heaviest one-to-one matching in a sparse bipartite graph."""

from itertools import pairwise

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, run_starts

# Components are solved a bundle at a time, as a call costs more than a small matrix does.
_BUNDLE_EDGES = 64


def heaviest_matching(rows: Ints, columns: Ints, weights: Floats) -> float:
    """The greatest total weight of edges that share no row and no column. Weights are positive."""
    total = 0.0
    while len(weights):
        row_best, row_rival = _leaders(rows, weights)
        column_best, column_rival = _leaders(columns, weights)
        # An edge that outweighs the two it could displace is part of a best matching.
        sure = row_best & column_best & (weights >= row_rival + column_rival)
        total += weights[sure].sum()
        free = _untouched(rows, sure) & _untouched(columns, sure)
        rows, columns, weights = rows[free], columns[free], weights[free]
        if free.mean() > 0.9:
            return float(total + _by_component(rows, columns, weights))
    return float(total)


def _leaders(nodes: Ints, weights: Floats) -> tuple[Flags, Floats]:
    """Mark one heaviest edge at each node; give each edge the runner-up's weight at its node."""
    size = nodes.max() + 1
    top = np.zeros(size)
    np.maximum.at(top, nodes, weights)
    tied = np.flatnonzero(weights == top[nodes])
    chosen = np.zeros(size, np.int64)
    chosen[nodes[tied]] = tied
    best = chosen[nodes] == np.arange(len(nodes))
    rival = np.zeros(size)
    np.maximum.at(rival, nodes[~best], weights[~best])
    return best, rival[nodes]


def _untouched(nodes: Ints, taken: Flags) -> Flags:
    free = np.ones(nodes.max() + 1, bool)
    free[nodes[taken]] = False
    return free[nodes]


def _by_component(rows: Ints, columns: Ints, weights: Floats) -> float:
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    offset = rows.max() + 1
    size = offset + columns.max() + 1
    graph = coo_array((weights, (rows, columns + offset)), shape=(size, size))
    component = connected_components(graph, directed=False)[1][rows]
    order = np.argsort(component, kind="stable")
    starts = np.flatnonzero(run_starts(component[order]))
    total = 0.0
    for start, end in pairwise([*starts[run_starts(starts // _BUNDLE_EDGES)], len(order)]):
        edges = order[start:end]
        row, column = (np.unique(side[edges], return_inverse=True)[1] for side in (rows, columns))
        matrix = np.zeros((row.max() + 1, column.max() + 1))
        matrix[row, column] = weights[edges]
        total += matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    return total
