"""The joint factor graph of a batch, built on the beliefs that a round ended with.

Those beliefs are the local factors: of each type, coreference edge and relation. Learned factors
tie each edge to the types of its two mentions, with the local ones as fixed incoming messages.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, run_starts
from iobie_py.crf import factors
from iobie_py.crf.factors import Potentials
from iobie_py.crf.lattice import Lattice
from iobie_py.pipeline.joint.propagation import Factors
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import combine, key
from iobie_py.tables.mentions import Results
from iobie_py.tables.pairs import Pairs
from iobie_py.tasks.batch import Mode
from iobie_py.tasks.chains import Chains
from iobie_py.templates.iterative import role_keys

Task = Literal["coreference", "relations"]
_WORTH_A_VARIABLE = 0.002  # of a coreference edge; no agreement of types lifts a less likely one


class FactorRows(NamedTuple):
    """One task's candidate edges. The rows of a factor exclude one another."""

    task: Task
    edges: Edges
    pairs: Pairs
    starts: Flags  # (rows,): where a factor begins

    @property
    def chains(self) -> Chains:
        return Chains(self.pairs, self.starts)

    @property
    def related(self) -> Floats:
        """For each row, the local belief that some row of its factor holds."""
        factor = np.cumsum(self.starts) - 1
        return np.asarray(np.bincount(factor, self.edges.confidence)[factor])

    @property
    def odds(self) -> Floats:
        """For each row, the local log-odds against none holding."""
        return np.asarray(np.log(self.edges.confidence / (1 - self.related).clip(1e-3)))

    def basis(self, type_count: int) -> factors.Table:
        # A mention has many antecedents, so a leaning towards one type would count many times over.
        return factors.basis(type_count, tied=self.task == "coreference")


@dataclass(eq=False)
class Graph:
    """For each task that has factors: its candidates, and a row of factors for each of them."""

    priors: Floats  # (mentions, types)
    candidates: dict[Task, Edges]
    factors: dict[Task, Factors]


def build_graph(results: Results, scored: list[tuple[FactorRows, Lattice]]) -> Graph:
    graph = Graph(type_priors(results), {}, {})
    for rows, lattice in scored:
        scores = lattice.scores @ rows.basis(graph.priors.shape[1])
        scores[:, 0] += rows.odds
        graph.candidates[rows.task] = rows.edges
        graph.factors[rows.task] = _constrained(results, rows, Potentials.of(scores))
    return graph


def pinned(results: Results) -> Flags:
    """The mentions whose type is not the model's to change."""
    return np.asarray(results.mentions.ruled | (results.mentions.type < 0))


def type_priors(results: Results) -> Floats:
    """Where the model has no belief, as for a class that only rules know, all types are alike."""
    beliefs = results.type_beliefs if results.type_beliefs.shape[1] else np.ones((len(results), 1))
    beliefs = beliefs + ~beliefs.any(axis=1, keepdims=True)
    return np.asarray(beliefs / beliefs.sum(axis=1, keepdims=True))


def coreference_rows(results: Results) -> FactorRows:
    edges = results.antecedents.only(results.antecedents.confidence >= _WORTH_A_VARIABLE)
    pairs = Pairs.between(results.mentions, edges.source, edges.target)
    pairs.claim = np.full(len(pairs), key("link"), np.uint64)
    return FactorRows("coreference", edges, pairs, np.ones(len(pairs), bool))


def relation_rows(results: Results, mode: Mode, exclusive: bool) -> FactorRows:
    """`exclusive` relations of one pair share a factor; facts have one each."""
    edges, mentions = results.scored_relations, results.mentions
    edges = edges.only(np.lexsort(np.sort([edges.source, edges.target], axis=0)))
    pairs = Pairs.between(mentions, edges.source, edges.target)
    as_subject, as_object = np.split(role_keys(mentions, edges.label), 2)
    pairs.claim = np.where(edges.source == pairs.a, as_subject, as_object)
    if mode.has_types:  # the local beliefs then knew the true types
        pairs.claim = combine(pairs.claim, np.full(len(pairs), key("given"), np.uint64))
    starts = run_starts(pairs.a) | run_starts(pairs.b) | (not exclusive)
    return FactorRows("relations", edges, pairs, starts)


def _constrained(results: Results, rows: FactorRows, potentials: Potentials) -> Factors:
    """Multiply in the ontology's hard factors: disjointness, domains and ranges."""
    task, edges, _, starts = rows
    knowledge, classes = results.mentions.spans.knowledge, np.arange(potentials.left.shape[1])
    a, b = np.sort([edges.source, edges.target], axis=0)
    differing = 1 - np.eye(len(classes))
    if knowledge.trained_classes and task == "coreference":
        differing *= ~knowledge.schema.disjoint(classes[:, None], classes)
    elif knowledge.trained_classes:
        # A pinned mention's own class may be a finer one, so it is checked on assertion alone.
        subject, object_ = knowledge.schema.fitting(edges.label, len(classes))
        forward, exempt = (edges.source == a)[:, None], pinned(results)[:, None]
        potentials.left[...] *= np.where(forward, subject, object_) | exempt[a]
        potentials.right[...] *= np.where(forward, object_, subject) | exempt[b]
    return Factors(np.cumsum(starts), a, b, potentials, differing, task == "coreference")
