"""The joint factor graph of a batch, built on the beliefs that a round ended with.

Those beliefs are the local factors: of each type, link and relation. The factors that tie a link or
a relation to the two types are learned here, with the local ones as fixed incoming messages.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, run_starts
from iobie_py.crf import factors
from iobie_py.crf.factors import Potentials
from iobie_py.inference.propagation import Factors
from iobie_py.preprocess.keys import combine, key
from iobie_py.tasks.assertion import relation_marks
from iobie_py.tasks.coreference import gold_links
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View
from iobie_py.tasks.settings import FactorSettings, JointSettings
from iobie_py.templates.iterative import role_keys
from iobie_py.templates.tables import Links, Pairs, Results

_WORTH_A_VARIABLE = 0.002  # of a link; no agreement of types lifts a less likely one
_WORTH_LEARNING = 0.02
_LEAST = 1e-6


@dataclass(eq=False)
class Graph:
    """For each task that has factors: its candidates, and a row of factors for each of them."""

    priors: Floats  # mention x type
    candidates: dict[str, Links]
    factors: dict[str, Factors]


def build_graphs(views: Sequence[View], learner: Learner, settings: JointSettings) -> list[Graph]:
    graphs, posed = [], []
    for view in views:
        results = view.previous
        assert results is not None
        graphs.append(graph := Graph(_priors(results), {}, {}))
        if learner.knows("coreference") and view.given != "entities":
            graph.candidates["coreference"], problem = _links(view, results, settings.coreference)
            posed.append((results, graph, "coreference", problem))
        if learner.knows("relations") or learner.knows("facts"):
            graph.candidates["relations"], problem = _relations(
                view, results, settings.relations, exclusive=not learner.knows("facts")
            )
            posed.append((results, graph, "relations", problem))
    lattices = learner.lattices([problem for *_, problem in posed])
    for (results, graph, task, problem), lattice in zip(posed, lattices, strict=True):
        assert problem.offset is not None
        scores = lattice.scores @ _basis(task, graph.priors)
        scores[:, 0] += problem.offset[:, 0]
        graph.factors[task] = _constrained(
            results, task, graph.candidates[task], problem.starts, Potentials.of(scores)
        )
    return graphs


def pinned(results: Results) -> Flags:
    """The mentions whose type is not the model's to change."""
    mentions = results.mentions
    return np.asarray(mentions.ruled | mentions.inherited | (mentions.type < 0))


def _priors(results: Results) -> Floats:
    """Where the model has no belief, as for a class that only rules know, all types are alike."""
    beliefs = results.type_beliefs if results.type_beliefs.shape[1] else np.ones((len(results), 1))
    beliefs = beliefs + ~beliefs.any(axis=1, keepdims=True)
    return np.asarray(beliefs / beliefs.sum(axis=1, keepdims=True))


def _basis(task: str, beliefs: Floats) -> factors.Table:
    # A mention has many links, so any leaning towards one type would be counted many times over.
    return factors.basis(beliefs.shape[1], tied=task == "coreference")


def _links(view: View, results: Results, settings: FactorSettings) -> tuple[Links, Problem]:
    links = results.antecedents.only(results.antecedents.confidence >= _WORTH_A_VARIABLE)
    pairs = Pairs.between(results.mentions, links.source, links.target)
    pairs.claim = np.full(len(pairs), key("link"), np.uint64)
    alone, gold = np.ones(len(pairs), bool), gold_links(view, pairs)
    return links, _problem("coreference", view, results, links, pairs, alone, gold, settings)


def _relations(
    view: View, results: Results, settings: FactorSettings, *, exclusive: bool
) -> tuple[Links, Problem]:
    """`exclusive` relations of one pair share a variable; facts have one each."""
    links, mentions = results.weighed, results.mentions
    ends = np.sort([links.source, links.target], axis=0)
    links = links.only(np.lexsort(ends))
    pairs = Pairs.between(mentions, links.source, links.target)
    as_subject, as_object = np.split(role_keys(mentions, links.label), 2)
    pairs.claim = np.where(links.source == pairs.a, as_subject, as_object)
    if view.given in ("mentions", "entities"):  # the local beliefs then knew the true types
        pairs.claim = combine(pairs.claim, np.full(len(pairs), key("given"), np.uint64))
    starts, gold = run_starts(pairs.a) | run_starts(pairs.b) | (not exclusive), None
    if view.training:
        right, known, _ = relation_marks(view, mentions, results.entity, links)
        factor = np.cumsum(starts) - 1
        gold = np.where(known & (np.bincount(factor, right)[factor] <= 1), right, UNKNOWN)
    return links, _problem("relations", view, results, links, pairs, starts, gold, settings)


def _problem(
    task: str,
    view: View,
    results: Results,
    links: Links,
    pairs: Pairs,
    starts: Flags,
    gold: Ints | None,
    settings: FactorSettings,
) -> Problem:
    beliefs, factor = np.log(_priors(results).clip(_LEAST)), np.cumsum(starts) - 1
    count, related = beliefs.shape[1], np.bincount(factor, links.confidence)[factor]
    odds = np.log(links.confidence / (1 - related).clip(1e-3))
    anchor = results.mentions.first[pairs.b]
    spread = _basis(task, beliefs)
    problem = Problem(f"joint.{task}", settings, pairs, starts, len(spread), anchor, None)
    problem.trainer, problem.offset = partial(factors.train, spread=spread), odds[:, None]
    if gold is not None:
        a, b = beliefs[pairs.a], beliefs[pairs.b]
        problem.offset = factors.channels(odds, a, b, np.zeros_like(a))
        # A mention that gold lacks, or leaves untyped, counts with the type that it was given.
        types = np.append(view.gold.type, -1)[view.gold.rows_of(results.mentions)]
        types = np.where((types >= 0) & (types < count), types, beliefs.argmax(axis=1))
        observed = factors.observed(gold == 1, types[pairs.a], types[pairs.b], count)
        problem.targets = observed @ spread.T > 0
        problem.gold = np.where((gold >= 0) & (related >= _WORTH_LEARNING), 0, UNKNOWN)
    return problem


def _constrained(
    results: Results, task: str, links: Links, starts: Flags, potentials: Potentials
) -> Factors:
    """Multiply in the ontology's hard factors: disjointness, domains and ranges."""
    knowledge, classes = results.mentions.spans.knowledge, np.arange(potentials.left.shape[1])
    a, b = np.sort([links.source, links.target], axis=0)
    differing = 1 - np.eye(len(classes))
    if knowledge.trained_classes and task == "coreference":
        differing *= ~knowledge.schema.disjoint(classes[:, None], classes)
    elif knowledge.trained_classes:
        # A pinned mention's own class may be a finer one, so it is checked on assertion alone.
        subject, object_ = knowledge.schema.fitting(links.label, len(classes))
        forward, exempt = (links.source == a)[:, None], pinned(results)[:, None]
        potentials.left[...] *= np.where(forward, subject, object_) | exempt[a]
        potentials.right[...] *= np.where(forward, object_, subject) | exempt[b]
    return Factors(np.cumsum(starts), a, b, potentials, differing, task == "coreference")
