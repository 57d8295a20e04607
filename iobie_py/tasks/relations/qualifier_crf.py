"""Learned qualifiers, as labels on the sequence of mentions around each relation.

Label 0 is "no qualifier", and label q + 1 the corpus's qualifier q.
"""

from dataclasses import dataclass

import numpy as np

from iobie_py.arrays import ranges, run_starts
from iobie_py.config import QualifierSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.tables.edges import Edges, Qualifiers
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Arguments
from iobie_py.tasks.batch import View
from iobie_py.tasks.chains import Chains


@dataclass(frozen=True)
class QualifierParameters:
    crf: Crf
    threshold: float


def label_qualifiers(
    view: View, results: Results, parameters: QualifierParameters, settings: QualifierSettings
) -> Qualifiers:
    table = arguments(results.mentions, results.relations, settings.distance)
    lattice = view.batch.decode(parameters.crf, Chains.of(table, table.starts, settings))
    found = likeliest_labels(table, lattice)
    return found.only(found.confidence >= parameters.threshold)


def arguments(mentions: Mentions, relations: Edges, distance: int) -> Arguments:
    """The mentions between each relation's two, and up to `distance` on either side, that share
    the later one's sentence."""
    low, high = np.sort([relations.source, relations.target], axis=0)
    sentence = mentions.sentence[high]
    start = np.maximum(low - distance, np.searchsorted(mentions.sentence, sentence))
    end = np.minimum(high + distance + 1, np.searchsorted(mentions.sentence, sentence, "right"))
    owner, value = ranges(start, end)
    other = (value != low[owner]) & (value != high[owner])
    owner, value = owner[other], value[other]
    return Arguments(mentions, relations.only(owner), value, run_starts(owner))


def likeliest_labels(table: Arguments, lattice: Lattice) -> Qualifiers:
    """For each row, the likeliest qualifier and its probability."""
    marginals = lattice.marginals[:, 1:]
    labels = table.mentions.spans.knowledge.trained_qualifiers[marginals.argmax(axis=1)]
    return Qualifiers(table.relations, labels, table.value, marginals.max(axis=1))
