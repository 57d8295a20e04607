"""The input of one CRF: the rows of a table, cut into label chains."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from iobie_py.arrays import Flags
from iobie_py.config import CrfSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.templates.paths import evaluate
from iobie_py.templates.registry import Table


@dataclass(frozen=True, eq=False)
class Chains:
    table: Table
    starts: Flags  # (rows,): where a chain begins

    @classmethod
    def of(cls, table: Table, starts: Flags, settings: CrfSettings) -> "Chains":
        return cls(table, starts) if settings.chains else cls.singly(table)

    @classmethod
    def singly(cls, table: Table) -> "Chains":
        return cls(table, np.ones(len(table), bool))


Decoder = Callable[[Crf, Chains], Lattice]


def decode(crf: Crf, chains: Chains) -> Lattice:
    """Evaluate the CRF's templates on the table, and score every label of every row."""
    features = ((template, evaluate(chains.table, template)) for template in crf.templates)
    return crf.lattice(features, chains.starts)
