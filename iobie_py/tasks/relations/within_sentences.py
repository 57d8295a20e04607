"""Relations between the mentions of a sentence, as labels on skip-mention sequences.

Label 0 is "unrelated". Property p has label 2p + 1 where the earlier mention is its subject, and
2p + 2 where the later one is.
"""

from collections.abc import Sequence

import numpy as np

from iobie_py.config import PairSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks import skip_mention
from iobie_py.tasks.batch import View

_MIN_PROBABILITY = 0.01


def score_relations(
    view: View, mentions: Mentions, crfs: Sequence[Crf], settings: PairSettings
) -> Edges:
    """Every relation that is at all likely."""
    if not crfs:
        return Edges.none()
    pairs = sentence_pairs(mentions, settings)
    lattices = list(map(view.batch.decode, crfs, skip_mention.pair_chains(pairs, settings)))
    return relation_edges(pairs, lattices, settings)


def sentence_pairs(mentions: Mentions, settings: PairSettings) -> Pairs:
    rows = np.arange(len(mentions))
    return skip_mention.skip_pairs(mentions, rows, mentions.sentence, settings.distance)


def relation_edges(pairs: Pairs, lattices: Sequence[Lattice], settings: PairSettings) -> Edges:
    marginals = skip_mention.probabilities(lattices, settings)[:, 1:]
    rows, label = np.nonzero(marginals >= _MIN_PROBABILITY)
    forward, a, b = label % 2 == 0, pairs.a[rows], pairs.b[rows]
    subject, object_ = np.where(forward, a, b), np.where(forward, b, a)
    return Edges(subject, object_, label // 2, marginals[rows, label])
