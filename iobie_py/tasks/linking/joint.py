"""Choose entities and relations together, with a factor over two mentions for each statement.

The relation of each statement is summed out, and the mentions that statements connect are then
enumerated, which is exact. A statement that would make such a group too large is left out.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Floats
from iobie_py.knowledge.individuals.signatures import Signatures
from iobie_py.tasks.linking.weights import Weights
from iobie_py.tasks.open_relations.patterns import Options

_MOST_STATES = 50_000
_MOST_MENTIONS = 16


class Variable(NamedTuple):
    """The values of a mention, "not in the knowledge base" among them."""

    probabilities: Floats  # of shape (values,)
    classes: list[int]


def _relation_scores(
    options: Options, subject: int, target: int, signatures: Signatures, weights: Weights
) -> list[float]:
    return [
        weights["relation"] * math.log(probability)
        + weights["signature"] * signatures.score(pattern, subject, target)
        for pattern, probability in options
    ]


def marginals(
    variables: dict[int, Variable],
    statements: Sequence[tuple[int, int, Options]],
    signatures: Signatures,
    weights: Weights,
) -> dict[int, Floats]:
    """For each mention's row, its marginals given all the statements, of shape (values,)."""
    groups = {row: ([row], variable.probabilities) for row, variable in variables.items()}
    for a, b, options in statements:
        table = np.array(
            [
                [
                    sum(map(math.exp, _relation_scores(options, s, t, signatures, weights)))
                    for t in variables[b].classes
                ]
                for s in variables[a].classes
            ]
        )
        (rows, joint), (others, theirs) = groups[a], groups[b]
        if theirs.size == 1 or joint.size == 1:  # a certain mention connects nothing
            row = a if theirs.size == 1 else b
            rows, joint = groups[row]
            joint = joint * _along(table.ravel(), [rows.index(row)], joint.ndim)
        else:
            if b not in rows:
                if joint.size * theirs.size > _MOST_STATES or len(rows + others) > _MOST_MENTIONS:
                    continue
                rows, joint = rows + others, np.multiply.outer(joint, theirs)
            joint = joint * _along(table, [rows.index(a), rows.index(b)], joint.ndim)
        groups |= dict.fromkeys(rows, (rows, joint / joint.sum()))
    return {
        row: joint.sum(axis=tuple(axis for axis, other in enumerate(rows) if other != row))
        for row, (rows, joint) in groups.items()
    }


def _along(table: Floats, axes: list[int], dimensions: int) -> Floats:
    padded = table.reshape(table.shape + (1,) * (dimensions - table.ndim))
    return np.moveaxis(padded, range(table.ndim), axes)
