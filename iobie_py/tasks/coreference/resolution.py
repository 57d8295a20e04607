"""Score pairs of mentions for coreference, and cluster the likely ones into entities."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from iobie_py.arrays import Ints, Keys
from iobie_py.config import CoreferenceSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf, KeyIndex
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import combine, number_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks import skip_mention
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.coreference.clustering import cluster
from iobie_py.tasks.coreference.heuristics import apply_heuristics
from iobie_py.tasks.decision import Decision
from iobie_py.templates.paths import column


@dataclass(frozen=True)
class CoreferenceParameters:
    decisions: dict[Mode, Decision]
    crfs: list[Crf] = field(default_factory=list)  # one, one for each skip distance, or none
    # The values of `settings.sieve` that almost never came with coreference; sorted, from key 0.
    sieves: dict[Mode, Keys] = field(default_factory=dict)


def resolve_coreference(
    view: View, mentions: Mentions, parameters: CoreferenceParameters, settings: CoreferenceSettings
) -> tuple[Ints, Edges]:
    """For each mention the row of its entity's first, and every pair that was scored."""
    if view.mode.has_entities:
        return view.batch.annotations.entity, Edges.none()
    decision = parameters.decisions[view.mode]
    if decision.keep_previous:
        edges = previous_antecedents(mentions)
    else:
        edges = score_antecedents(view, mentions, parameters, settings)
    return entities(mentions, edges, decision.threshold, settings), edges


def previous_antecedents(mentions: Mentions) -> Edges:
    previous = mentions.previous
    return Edges.none() if previous is None else mentions.carry(previous.antecedents)


def score_antecedents(
    view: View, mentions: Mentions, parameters: CoreferenceParameters, settings: CoreferenceSettings
) -> Edges:
    if not parameters.crfs:
        return Edges.none()
    pairs = candidate_pairs(mentions, settings)
    if settings.sieve:
        pairs = sieved(pairs, settings.sieve, parameters.sieves[view.mode])
    chains = skip_mention.pair_chains(pairs, settings)
    return antecedent_edges(pairs, list(map(view.batch.decode, parameters.crfs, chains)), settings)


def sieved(pairs: Pairs, template: str, unlikely: Keys) -> Pairs:
    return pairs.only(KeyIndex(unlikely).find(column(pairs, template)) == 0)


def antecedent_edges(
    pairs: Pairs, lattices: Sequence[Lattice], settings: CoreferenceSettings
) -> Edges:
    probability = skip_mention.probabilities(lattices, settings)[:, 1]
    edges = Edges(pairs.a, pairs.b, np.ones(len(probability), np.int64), probability)
    return apply_heuristics(pairs.mentions, edges) if settings.prose_habits else edges


def entities(
    mentions: Mentions, edges: Edges, threshold: float, settings: CoreferenceSettings
) -> Ints:
    likely = edges.only(edges.confidence >= threshold)
    return cluster(mentions, likely, one_antecedent=settings.clustering == "best-antecedent")


def candidate_pairs(mentions: Mentions, settings: CoreferenceSettings) -> Pairs:
    """The skip-mention pairs, then further ones among mentions that share a `far` value."""
    rows = np.arange(len(mentions))
    parts = [skip_mention.skip_pairs(mentions, rows, mentions.document, settings.distance)]
    taken = np.zeros(0, np.int64)
    for template in settings.far:
        values = column(mentions, template)
        groups = combine(number_keys(mentions.document), values).view(np.int64)
        members = np.flatnonzero(values)
        members = members[np.lexsort((values[members], mentions.document[members]))]
        far = skip_mention.skip_pairs(mentions, members, groups[members], settings.far_distance)
        ids = (far.a << 32) + far.b
        new = (far.b - far.a > settings.distance + 1) & ~np.isin(ids, taken)
        far.skip += settings.distance + 1
        parts.append(far.only(new))
        taken = np.append(taken, ids[new])
    a, b, skip = (np.concatenate([getattr(p, name) for p in parts]) for name in ("a", "b", "skip"))
    pairs = Pairs(mentions, a, b, skip)
    if settings.pronoun_antecedents:
        return pairs
    return pairs.only(column(mentions, "head.pronoun")[a] == 0)
