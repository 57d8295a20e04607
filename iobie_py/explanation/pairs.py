"""Why two mentions are, or are not, linked or related."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from iobie_py.arrays import Flags, locate
from iobie_py.document import Mention, Relation
from iobie_py.explanation.trace import Explanation, Trace
from iobie_py.explanation.unfired import veto_in_words
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Results
from iobie_py.tables.pairs import EntityPairs, Pairs
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations.rules import KNOWN_FACT, ballots
from iobie_py.tasks.relations.vetoes import NO_VETO, vetoes
from iobie_py.templates.paths import column
from iobie_py.templates.registry import Table


class Couple:
    """Two extracted mentions, followed through the rounds by their spans."""

    def __init__(self, trace: Trace, one: Mention, other: Mention) -> None:
        self.trace, self.mentions = trace, (one, other)
        self.spans = np.array([trace.span_row(*mention.span) for mention in self.mentions])
        self.schema = trace.model.knowledge.schema
        self.words = [trace.quoted(*mention.span) for mention in self.mentions]

    def is_pair(self, table: Table) -> Flags:
        assert isinstance(table, Pairs)
        rows = table.mentions.rows
        return np.asarray((rows[table.a] == self.spans.min()) & (rows[table.b] == self.spans.max()))

    def between(self, results: Results, edges: Edges) -> Flags:
        """Which links lead from the first mention's entity to the second's."""
        one, other = np.append(results.entity, -1)[locate(results.mentions.rows, self.spans)]
        sources, targets = results.entity[edges.source], results.entity[edges.target]
        return np.asarray((sources == one) & (targets == other))


def explain_link(couple: Couple) -> Explanation:
    trace, (one, other) = couple.trace, couple.mentions
    verdict = "the same entity" if one.entity == other.entity else "different entities"
    explanation = Explanation(f"link {' = '.join(couple.words)}", verdict)

    def in_round(results: Results) -> str:
        edges, rows = results.antecedents, locate(results.mentions.rows, couple.spans)
        scored = edges.confidence[(edges.source == rows.min()) & (edges.target == rows.max())]
        joined = rows.min() >= 0 and len(set(results.entity[rows])) == 1
        chance = f"probability {scored[0]:.2f}" if len(scored) else "not weighed directly"
        return f"{'one entity' if joined else 'apart'}; {chance}"

    explanation.rounds = trace.by_stage(in_round)
    last = trace.results[-1].mentions
    rows = locate(last.rows, couple.spans)
    individuals, classes = last.individual[rows], last.type[rows]
    if individuals.min() >= 0:
        iris = dict.fromkeys(trace.model.knowledge.individuals.iris[i] for i in individuals)
        explanation.rules.append(f"they name {' and '.join(f'<{iri}>' for iri in iris)}")
    if couple.schema.disjoint(*classes):
        explanation.rules.append(f"{one.type} and {other.type} are disjoint")
    crfs = (crf for own in trace.rounds for crf in own.coreference.crfs)
    if features := trace.heaviest(crfs, couple.is_pair, 1):
        explanation.features["for a link"] = features
    return explanation


def explain_facts(couple: Couple) -> Iterator[Explanation]:
    """Each fact from the first to the second that was extracted, ruled on or fairly likely."""
    trace, (one, other) = couple.trace, couple.mentions
    last, output = trace.results[-1], trace.output
    extracted: dict[int, list[Relation]] = {}
    for r in output.relations + output.claims:
        if (r.subject, r.object) == (one.entity, other.entity):
            extracted.setdefault(couple.schema.property_ids[r.type], []).append(r)
    # With no classes, triggers show even where the domain or range turns them away.
    votes = ballots(last.mentions, last.entity, np.full(len(last), -1), last.scored_relations)
    ruled = couple.between(last, votes.edges)
    scored = last.scored_relations.only(couple.between(last, last.scored_relations))
    likeliest = scored.label[np.argsort(-scored.confidence)[:1]].tolist()
    for label in dict.fromkeys([*extracted, *votes.edges.label[ruled].tolist(), *likeliest]):
        own = ruled & (votes.edges.label == label)
        name, statements = couple.schema.properties[label], extracted.get(label, [])
        denied = own.any() and bool(votes.denied[own].all())
        yield Explanation(
            f"fact {couple.words[0]} {name} {couple.words[1]}",
            _extracted(trace, statements)
            if statements
            else f"not extracted: {_obstacle(couple, label, denied)}",
            trace.by_stage(partial(_in_round, couple, label)),
            [
                "the ontology states this fact"
                if rule == KNOWN_FACT
                else trace.model.knowledge.rules[rule].description
                for rule in dict.fromkeys(votes.rule[own].tolist())
            ],
            _features(couple, label),
            statements=list(filter(None, (_details(trace, r) for r in statements))),
        )


def _details(trace: Trace, relation: Relation) -> str:
    entities = {entity.id: entity for entity in trace.output.entities}
    parts = [f"status: {relation.status}"] if relation.status else []
    for qualifier in relation.qualifiers:
        entity = entities[qualifier.object]
        value = " ".join(filter(None, [entity.value or entity.name, entity.unit]))
        words = f" ({trace.quoted(*qualifier.span)})" if qualifier.span else ""
        parts.append(f"{qualifier.type}: {value}{words}")
    return "; ".join(parts)


def _extracted(trace: Trace, statements: list[Relation]) -> str:
    claims = trace.output.claims
    relation = max(statements, key=lambda r: (r not in claims, r.confidence or 0))
    if relation in claims:
        return f"extracted as a claim ({relation.confidence:.2f}), which is not a fact"
    names = {entity.id: entity.name for entity in trace.output.entities}
    premises = [trace.output.relations[row] for row in relation.premises or ()]
    reasons = " and ".join(f"{names[r.subject]} {r.type} {names[r.object]}" for r in premises)
    return f"extracted ({relation.confidence:.2f})" + (f", inferred from {reasons}" * bool(reasons))


def _obstacle(couple: Couple, label: int, denied: bool) -> str:
    last, schema = couple.trace.results[-1], couple.schema
    rows = locate(last.mentions.rows, couple.spans)
    classes = entity_classes(last.mentions, last.entity)[rows]
    threshold = couple.trace.relation_threshold
    if not schema.admits_one(label, *classes):
        kinds = " to ".join([*schema.classes, "untyped"][kind] for kind in classes)
        return f"its domain and range do not admit {kinds}"
    edge = Edges(rows[:1], rows[1:], np.array([label]), np.ones(1))
    if (veto := vetoes(last.mentions, last.entity, edge)[0]) != NO_VETO:
        return veto_in_words(couple.trace, veto)
    if abs(rows[0] - rows[1]) - 1 > schema.max_distance[label]:
        return f"more than {schema.max_distance[label]} mentions (iobie:maxDistance) lie between"
    if couple.between(last, last.relations.only(last.relations.label == label)).any():
        return "the property is functional, and another value is more confident"
    if denied or column(Pairs.between(last.mentions, rows[:1], rows[1:]), "denied")[0]:
        return "the sentence denies it, or only supposes it"
    return f"with any votes, its probability is below the threshold {threshold}"


def _in_round(couple: Couple, label: int, results: Results) -> str:
    def confidence(edges: Edges) -> float:
        chosen = couple.between(results, edges) & (edges.label == label)
        return float(edges.confidence[chosen].max(initial=0))

    held = confidence(results.relations)
    verdict = f"stated ({held:.2f})" if held else "not stated"
    return f"{verdict}; the model's own probability {confidence(results.scored_relations):.2f}"


def _features(couple: Couple, label: int) -> dict[str, list[tuple[str, float]]]:
    trace = couple.trace
    if label >= trace.model.knowledge.trained_properties:
        return {}

    def is_entity_pair(table: Table) -> Flags:
        assert isinstance(table, EntityPairs)
        ends = Edges(table.subject, table.object, table.subject, table.gate)
        return couple.between(table.grouped, ends)

    directed = 2 * label + 1 + int(couple.spans[0] > couple.spans[1])
    crfs = (crf for own in trace.rounds for crf in own.relations.crfs)
    first, *later = (
        facts.labels if (facts := own.relations.facts) else None for own in trace.rounds
    )
    questions = {
        "for it, against no relation": trace.heaviest(crfs, couple.is_pair, directed),
        "for it, in round 1": trace.heaviest([first], is_entity_pair, label, None),
        "for it, later": trace.heaviest(later, is_entity_pair, label, None),
    }
    return {question: features for question, features in questions.items() if features}
