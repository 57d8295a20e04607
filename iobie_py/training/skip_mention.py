"""Train the CRFs of skip-mention sequences, for coreference and relations alike."""

from typing import NamedTuple

from iobie_py.arrays import Floats, Ints
from iobie_py.config import PairSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.batch import View
from iobie_py.tasks.skip_mention import by_distance, pair_chains
from iobie_py.training.cross_fitting import CrossFitter, Labelled


class PairLabels(NamedTuple):
    pairs: Pairs
    labels: Ints
    ruled_out: Floats | None = None  # (pairs, labels)


def fit_pairs(
    task: str,
    gold: dict[View, PairLabels],
    label_count: int,
    settings: PairSettings,
    fitter: CrossFitter,
) -> tuple[list[Crf], dict[View, list[Lattice]]]:
    """From each view's pairs and their labels: the CRFs, and each view's lattice for each."""
    views = [_parts(own, settings) for own in gold.values()]
    fits = fitter.fit_many(task, settings, label_count, list(zip(*views, strict=True)))
    lattices = {view: [fit.lattices[n] for fit in fits] for n, view in enumerate(gold)}
    return [fit.crf for fit in fits], lattices


def _parts(gold: PairLabels, settings: PairSettings) -> list[Labelled]:
    pairs, labels, ruled_out = gold
    anchor = pairs.mentions.first[pairs.b]
    return [
        Labelled(chains, anchor[rows], labels[rows])
        if ruled_out is None
        else Labelled.weighted(chains, anchor[rows], labels[rows], ruled_out[rows])
        for chains, rows in zip(
            pair_chains(pairs, settings), by_distance(pairs, settings), strict=True
        )
    ]
