"""Skip-mention sequences, shared by relations and coreference.

At distance d, every (d + 1)th mention is taken, which gives d + 1 interleaved chains. A position
of a chain is labelled with how its mention relates to the one before it.
"""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, run_starts
from iobie_py.config import PairSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.chains import Chains


def skip_pairs(mentions: Mentions, rows: Ints, groups: Ints, distance: int) -> Pairs:
    """Neighbours at distances 0 to `distance` among the rows, chain by chain.

    No chain leaves a group, such as a sentence; the rows of a group must be consecutive.
    """
    index = np.arange(len(rows))
    # Counted within the group, so that no other document changes the order of its pairs.
    place, parts = index - np.maximum.accumulate(index * run_starts(groups)), []
    for skip in range(distance + 1):
        stride = skip + 1
        left = np.flatnonzero(place >= stride) - stride
        left = left[np.argsort((place[left] % stride).astype(np.uint16), kind="stable")]
        parts.append((rows[left], rows[left + stride], np.full(len(left), skip)))
    a, b, skips = (np.concatenate(column) for column in zip(*parts, strict=True))
    return Pairs(mentions, a, b, skips)


def by_distance(pairs: Pairs, settings: PairSettings) -> list[Flags]:
    """The pairs of each CRF: one for all skip distances, or one for each."""
    if not settings.per_distance:
        return [np.ones(len(pairs), bool)]
    distances = np.minimum(pairs.skip, settings.distance)  # far sequences join the last
    return [distances == distance for distance in range(settings.distance + 1)]


def pair_chains(pairs: Pairs, settings: PairSettings) -> list[Chains]:
    """The input of each CRF. Their rows, end to end, are the pairs."""
    parts = map(pairs.only, by_distance(pairs, settings)) if settings.per_distance else [pairs]
    return [Chains.of(part, part.starts, settings) for part in parts]


def probabilities(lattices: Sequence[Lattice], settings: PairSettings) -> Floats:
    """Marginals, of shape (pairs, labels). With Viterbi, labels off the best path get none."""
    marginals = np.concatenate([lattice.marginals for lattice in lattices])
    if settings.decoding == "viterbi":
        best = np.concatenate([lattice.viterbi() for lattice in lattices])
        marginals *= best[:, None] == np.arange(marginals.shape[1])
    return marginals
