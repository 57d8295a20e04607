"""Skip-mention sequences, shared by relations and coreference.

At distance d, every (d + 1)th mention is taken, which gives d + 1 interleaved chains. A position
of a chain is labelled with how its mention relates to the one before it.
"""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Floats, Ints, run_starts
from iobie_py.crf.lattice import Lattice
from iobie_py.tasks.learning import Problem
from iobie_py.tasks.settings import PairSettings
from iobie_py.templates.tables import Mentions, Pairs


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


def problems(
    name: str, pairs: Pairs, settings: PairSettings, label_count: int, gold: Ints | None
) -> list[Problem]:
    """One problem, or one per distance; their rows, end to end, are the pairs."""

    def problem(name: str, part: Pairs, labels: Ints | None) -> Problem:
        anchor = part.mentions.first[part.b]
        return Problem(name, settings, part, part.starts, label_count, anchor, labels)

    if not settings.per_distance:
        return [problem(name, pairs, gold)]
    distances = np.minimum(pairs.skip, settings.distance)  # far sequences join the last
    return [
        problem(f"{name}.{distance}", pairs.only(chosen), None if gold is None else gold[chosen])
        for distance in range(settings.distance + 1)
        for chosen in [distances == distance]
    ]


def probabilities(lattices: Sequence[Lattice], settings: PairSettings) -> Floats:
    """Each pair's label marginals. With Viterbi decoding, labels off the best path get none."""
    marginals = np.concatenate([lattice.marginals for lattice in lattices])
    if settings.decoding == "viterbi":
        best = np.concatenate([lattice.viterbi() for lattice in lattices])
        marginals *= best[:, None] == np.arange(marginals.shape[1])
    return marginals


def thresholds(settings: PairSettings) -> list[float]:
    if settings.decoding == "viterbi":
        return [1e-9]
    return [0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6]
