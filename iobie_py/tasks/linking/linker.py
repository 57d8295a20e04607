"""Link each chain to a known entity, or to none, and regroup the mentions by their links."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from iobie_py.arrays import Floats, Ints, locate
from iobie_py.config import OpenSettings
from iobie_py.crf import choice
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tasks.linking import joint
from iobie_py.tasks.linking.candidates import FEATURES, Candidate, CandidateFinder, feature_matrix
from iobie_py.tasks.linking.catalogue import Catalogue
from iobie_py.tasks.linking.weights import Weights
from iobie_py.tasks.open_relations.statements import extract_statements, mention_of_tokens

_LIKELY = 0.4  # for a chain to be linked
_MIN_RATIO = 1.3  # over the next candidate; between equals, no link is better than a guess
_SURE = 0.6  # for a mention to leave its chain for another entity
_MIN_PROBABILITY = 0.01


@dataclass(eq=False)
class Linker:
    catalogues: Callable[[int], Sequence[Catalogue]]  # for each document of the batch
    weights: Weights
    settings: OpenSettings

    def candidates(self, mentions: Mentions, entity: Ints) -> list[Candidate]:
        finder = CandidateFinder(mentions, entity)
        edges = mentions.document.searchsorted(np.arange(len(mentions.tokens.texts) + 1)).tolist()
        return [
            candidate
            for document, rows in enumerate(pairwise(edges))
            for candidate in finder.in_document(range(*rows), self.catalogues(document))
        ]

    def link(self, results: Results, *, regroup: bool, retype: bool) -> Results:
        """`regroup` lets links split and join chains, and `retype` lets them set classes."""
        if not self.catalogues(0):
            return results
        candidates = self.candidates(results.mentions, results.entity)
        scores = feature_matrix(candidates) @ np.array([self.weights[name] for name in FEATURES])
        probabilities = choice.chances(scores, np.array([c.row for c in candidates], np.int64))
        probabilities[[c.certain for c in candidates]] = 1
        scored = np.flatnonzero(probabilities >= _MIN_PROBABILITY)
        candidates = [candidates[place] for place in scored.tolist()]
        probabilities = self._with_relations(results.mentions, candidates, probabilities[scored])
        chosen = dict(_by_chain(results, candidates, probabilities, may_split=regroup))
        return _applied(results, chosen, regroup, retype)

    def _with_relations(
        self, mentions: Mentions, candidates: list[Candidate], probabilities: Floats
    ) -> Floats:
        """Let the type signatures of a sentence's relations decide among candidates."""
        variables, places = {}, {}
        for row, found in groupby(enumerate(candidates), lambda pair: pair[1].row):
            places[row] = [place for place, _ in found]
            own, classes = probabilities[places[row]], [candidates[p].class_id for p in places[row]]
            if len(set(classes)) > 1:
                unknown = -1 if mentions.ruled[row] else mentions.type.item(row)
                variables[row] = joint.Variable(
                    np.append(own, max(1 - own.sum(), 1e-9)), [*classes, unknown]
                )
        if not variables:
            return probabilities
        ambiguous, tokens = set(variables), mentions.tokens
        wanted = np.isin(tokens.sentence, mentions.sentence[list(ambiguous)])
        mention_of = mention_of_tokens(tokens, mentions.first, mentions.end)
        statements = [
            (a, b, options)
            for a, b, _, options in extract_statements(tokens, mention_of, wanted, self.settings)
            if 0 <= a != b >= 0 and ambiguous & {a, b}
        ]
        for row in {row for statement in statements for row in statement[:2]} - ambiguous:
            linked = [candidates[p].class_id for p in places.get(row, ()) if probabilities[p] > 0.5]
            variables[row] = joint.Variable(np.ones(1), linked or [mentions.type.item(row)])
        signatures = mentions.spans.knowledge.signatures.in_language(tokens.language)
        for row, marginal in joint.marginals(
            variables, statements, signatures, self.weights
        ).items():
            if row in ambiguous:
                probabilities[places[row]] = marginal[:-1]
        return probabilities


def _by_chain(
    results: Results, candidates: list[Candidate], probabilities: Floats, *, may_split: bool
) -> Iterator[tuple[int, Candidate]]:
    """A chain takes the entity that its names favour. A name that is surely of another entity
    takes that one, and so do the later mentions of the chain that have no sure candidate."""
    entity = results.entity.tolist()
    votes: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    likely: dict[tuple[int, str], Candidate] = {}
    sure: dict[int, Candidate] = {}
    for candidate, probability in zip(candidates, probabilities.tolist(), strict=True):
        votes[entity[candidate.row]][candidate.link] += probability
        if probability >= _LIKELY:
            likely[entity[candidate.row], candidate.link] = candidate
        if probability >= _SURE and may_split:
            sure[candidate.row] = candidate
    current = {}
    for chain, totals in votes.items():
        if options := [link for link in totals if (chain, link) in likely]:
            best = max(options, key=totals.__getitem__)
            if all(
                _MIN_RATIO * vote <= totals[best] for link, vote in totals.items() if link != best
            ):
                current[chain] = likely[chain, best]
    for row, candidate in sure.items():
        current.setdefault(entity[row], candidate)
    for row in np.flatnonzero(np.isin(results.entity, list(current))).tolist():
        current[entity[row]] = sure.get(row, current[entity[row]])
        yield row, current[entity[row]]


def _applied(
    results: Results, chosen: dict[int, Candidate], regroup: bool, retype: bool
) -> Results:
    mentions, rows = results.mentions, np.array(list(chosen), np.int64)
    known = np.full(len(mentions), None, object)
    known[rows] = [candidate.link for candidate in chosen.values()]
    entity, owners = results.entity.copy(), mentions.document[rows].tolist()
    if regroup:
        leaders: dict[tuple[int, str], int] = {}
        things = zip(chosen, zip(owners, known[rows], strict=True), strict=True)
        entity[rows] = [leaders.setdefault(thing, row) for row, thing in things]
    individual = mentions.individual.copy()
    individual[rows] = [candidate.individual for candidate in chosen.values()]
    mentions = replace(mentions, individual=individual)
    if retype:
        classes = np.array([candidate.class_id for candidate in chosen.values()], np.int64)
        _retype(mentions, rows[individual[rows] >= 0], classes[individual[rows] >= 0])
    return replace(results, mentions=mentions, entity=locate(entity, entity), kb_id=known)


def _retype(mentions: Mentions, rows: Ints, classes: Ints) -> None:
    """The ontology knows an individual's class, unless the mention already has a finer one."""
    knowledge = mentions.spans.knowledge
    other = ~knowledge.schema.is_subclass(mentions.type[rows], classes)
    rows, classes = rows[other], classes[other]
    mentions.type, mentions.trained_type = mentions.type.copy(), mentions.trained_type.copy()
    mentions.ruled, trained_type = mentions.ruled.copy(), knowledge.trained_ancestors[classes]
    mentions.type[rows], mentions.ruled[rows] = classes, True
    mentions.trained_type[rows[trained_type >= 0]] = trained_type[trained_type >= 0]
