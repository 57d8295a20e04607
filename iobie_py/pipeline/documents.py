"""From a round's columns back to documents."""

from dataclasses import replace as changed
from itertools import compress, pairwise

import numpy as np
from msgspec.structs import replace

from iobie_py.arrays import Flags, Ints, rank_in_group
from iobie_py.cleaning import clean_name
from iobie_py.document import Document, Entity, Mention, Qualifier, Relation
from iobie_py.formats import with_pages
from iobie_py.pipeline.parameters import ModelConfig
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import View
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.templates.paths import column


def to_documents(
    view: View, results: Results, config: ModelConfig, min_confidence: float = 0.0
) -> list[Document]:
    """The batch's documents with their results, after the ontology's constraints and inferences."""
    results = _wanted(results, min_confidence, config.named_only, keep_mentions=view.mode.has_spans)
    inputs, mentions, knowledge = view.batch.documents, results.mentions, view.batch.knowledge
    schema = knowledge.schema
    edges = np.searchsorted(mentions.document, np.arange(len(inputs) + 1))
    leaders = np.flatnonzero(results.entity == np.arange(len(results)))
    entity_edges = np.searchsorted(leaders, edges)
    numbers = np.searchsorted(leaders, results.entity) - entity_edges[mentions.document] + 1
    ids = [f"e{number}" for number in numbers.tolist()]
    class_names = [*schema.classes, None]
    types = [class_names[number] for number in mentions.type.tolist()]
    starts, ends = view.spans.characters[mentions.rows].T.tolist()
    found = list(map(Mention, starts, ends, types, ids, mentions.confidence.round(4).tolist()))
    if view.mode.has_spans:
        found = _with_given(found, view)

    classes = entity_classes(mentions, results.entity)[leaders].tolist()
    named = _naming_mentions(results)[leaders]
    entities = [
        Entity(m.entity or "", class_names[c] or m.type, clean_name(text[m.start : m.end]))
        for c, row, owner in zip(
            classes, named.tolist(), mentions.document[named].tolist(), strict=True
        )
        for m, text in [(found[row], inputs[owner].text)]
    ]
    for row in np.flatnonzero(mentions.individual >= 0).tolist():
        entity = entities[entity_edges[mentions.document[row]] + numbers[row] - 1]
        if entity.link is None:
            individual = int(mentions.individual[row])
            entity.link = knowledge.individuals.iris[individual]
            entity.name = knowledge.individuals.name(individual, mentions.tokens.language)
    for entity, link in zip(
        entities, () if results.kb_id is None else results.kb_id[leaders], strict=False
    ):
        entity.link = entity.link or link
    outputs = [
        replace(
            document.unannotated(),
            layers=list(config.layers),
            mentions=found[slice(*rows)],
            entities=entities[slice(*entity_rows)],
        )
        for document, rows, entity_rows in zip(
            inputs, pairwise(edges.tolist()), pairwise(entity_edges.tolist()), strict=True
        )
    ]
    if view.mode.has_entities:
        for source, output in zip(inputs, outputs, strict=True):
            links = {entity.id: entity.link for entity in source.entities}
            for entity in output.entities:
                entity.link = links.get(entity.id) or entity.link
    _add_relations(outputs, results, edges)
    outputs = [_surer_than(knowledge.complete(output), min_confidence) for output in outputs]
    if mentions.inherited.any():
        outputs = list(map(_without_anaphors, outputs, np.split(mentions.inherited, edges[1:-1])))
    return list(map(with_pages, outputs))


def _without_anaphors(document: Document, inherited: Flags) -> Document:
    """The corpus had no such mentions, so they are given only as the words behind a fact."""
    rows, mentions = (np.cumsum(~inherited) - 1).tolist(), document.mentions

    def moved(relation: Relation) -> Relation:
        if relation.mentions is None:
            return relation
        a, b = relation.mentions
        if inherited[a] or inherited[b]:
            return replace(relation, mentions=None, spans=(mentions[a].span, mentions[b].span))
        return replace(relation, mentions=(rows[a], rows[b]))

    kept = list(compress(mentions, ~inherited))
    return replace(document, mentions=kept, relations=list(map(moved, document.relations)))


def _surer_than(document: Document, floor: float) -> Document:
    # Inferred facts come last, the surest first, so no premise loses its place.
    while floor and document.relations and (document.relations[-1].confidence or 0) < floor:
        document.relations.pop()
    return document


def _wanted(results: Results, floor: float, named_only: bool, *, keep_mentions: bool) -> Results:
    mentions, links = results.mentions, results.relations
    links = links.only(links.confidence >= floor)
    kept = mentions.confidence >= floor
    kept &= ~mentions.inherited | np.isin(np.arange(len(kept)), [links.source, links.target])
    anchors = kept & ~mentions.inherited
    if named_only:
        anchors &= mentions.ruled | (column(mentions, "is_anaphor") == 0)
    kept &= np.isin(results.entity, results.entity[anchors])
    results = changed(
        results, relations=links, antecedents=Edges.none(), scored_relations=Edges.none()
    )
    if keep_mentions or kept.all():
        return results
    results = results.only(kept)
    # With fewer mentions to vote, an entity may have changed its class.
    classes, links = entity_classes(results.mentions, results.entity), results.relations
    schema = mentions.spans.knowledge.schema
    results.relations = links.only(
        schema.admits(links.label, classes[links.source], classes[links.target])
    )
    return results


def _with_given(found: list[Mention], view: View) -> list[Mention]:
    """The input's own mentions, with what was not given filled in."""
    return [
        replace(
            source,
            type=source.type if view.mode.has_types else new.type,
            entity=source.entity if view.mode.has_entities else new.entity,
            confidence=new.confidence,
        )
        for new, source in zip(found, view.batch.annotations.sources, strict=True)
    ]


def _naming_mentions(results: Results) -> Ints:
    """For each entity's first row: its fullest name, else its first phrase, else a pronoun."""
    kinds, capitals = column(results, "kind"), column(results, "capitals")
    pronoun = among(kinds, "PRON", "DET") | (column(results, "head.pronoun") != 0)
    start, end = results.mentions.spans.characters[results.mentions.rows].T
    name = among(kinds, "PROPN", "untagged") & ~among(capitals, "none")
    # A capital alone proves nothing at the start of a sentence.
    name |= among(capitals, "all") & ~results.mentions.tokens.opens_sentence[results.mentions.head]
    bare = name & among(capitals, "all")
    merit = ~pronoun * (1 + name + among(kinds, "NOUN", "PROPN") + bare * (end - start))
    rows = np.flatnonzero(rank_in_group(results.entity, -merit) == 0)
    best = np.zeros(len(results), np.int64)
    best[results.entity[rows]] = rows
    return best


def _add_relations(outputs: list[Document], results: Results, edges: Ints) -> None:
    names, links = results.mentions.spans.knowledge.schema.properties, results.relations
    links = links.only(np.lexsort((links.label, links.target, links.source)))
    owner = results.mentions.document[links.source]
    columns = owner, links.source - edges[owner], links.target - edges[owner], links.label
    statements: dict[tuple[int, ...], Relation] = {}
    for number, a, b, label, confidence in zip(
        *(values.tolist() for values in columns), links.confidence.round(4).tolist(), strict=True
    ):
        document = outputs[number]
        subject, object_ = document.mentions[a].entity, document.mentions[b].entity
        relation = Relation(names[label], subject or "", object_ or "", (a, b), confidence)
        document.relations.append(statements.setdefault((number, a, b, label), relation))
    qualified, label, value, confidence = results.qualifiers
    owner = results.mentions.document[value]
    rows = (own - edges[owner] for own in (qualified.source, qualified.target, value))
    found = np.column_stack([owner, *rows, qualified.label, label]).tolist()
    for (number, a, b, row, of, kind), sure in zip(
        found, confidence.round(4).tolist(), strict=True
    ):
        if statement := statements.get((number, a, b, of)):
            mention = outputs[number].mentions[row]
            statement.qualifiers.append(
                Qualifier(names[kind], mention.entity or "", mention.span, sure)
            )
