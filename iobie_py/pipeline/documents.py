"""From a round's columns back to documents."""

from dataclasses import replace as changed
from itertools import compress, pairwise

import numpy as np
from msgspec.structs import replace

from iobie_py.arrays import Flags, Ints, rank_in_group
from iobie_py.cleaning import clean_name
from iobie_py.document import Document, Entity, Mention, Relation
from iobie_py.formats import with_pages
from iobie_py.pipeline.parameters import ModelConfig
from iobie_py.pipeline.statements import add_statements
from iobie_py.tables.edges import Edges, Statements
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import View
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.templates.paths import column


def to_documents(
    view: View, results: Results, config: ModelConfig, min_confidence: float = 0.0
) -> list[Document]:
    """The batch's documents with their results, after the ontology's constraints and inferences."""
    results, statements = _wanted(
        results, min_confidence, config.named_only, keep_mentions=view.mode.has_spans
    )
    inputs, mentions, knowledge = view.batch.documents, results.mentions, view.batch.knowledge
    schema = knowledge.schema
    offsets = np.searchsorted(mentions.document, np.arange(len(inputs) + 1))
    leaders = np.flatnonzero(results.entity == np.arange(len(results)))
    entity_offsets = np.searchsorted(leaders, offsets)
    numbers = np.searchsorted(leaders, results.entity) - entity_offsets[mentions.document] + 1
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
        entity = entities[entity_offsets[mentions.document[row]] + numbers[row] - 1]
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
            inputs, pairwise(offsets.tolist()), pairwise(entity_offsets.tolist()), strict=True
        )
    ]
    if view.mode.has_entities:
        for source, output in zip(inputs, outputs, strict=True):
            links = {entity.id: entity.link for entity in source.entities}
            for entity in output.entities:
                entity.link = links.get(entity.id) or entity.link
    add_statements(outputs, results, statements, offsets)
    outputs = [
        _surer_than(knowledge.complete(output, config.language), min_confidence)
        for output in outputs
    ]
    if mentions.inherited.any():
        outputs = list(map(_without_anaphors, outputs, np.split(mentions.inherited, offsets[1:-1])))
    return list(map(with_pages, outputs))


def _without_anaphors(document: Document, inherited: Flags) -> Document:
    """The corpus had no such mentions, so they are given only as the words behind a fact."""
    inherited = np.append(inherited, np.zeros(len(document.mentions) - len(inherited), bool))
    rows, mentions = (np.cumsum(~inherited) - 1).tolist(), document.mentions

    def moved(relation: Relation) -> Relation:
        if relation.mentions is None:
            return relation
        a, b = relation.mentions
        if inherited[a] or inherited[b]:
            return replace(relation, mentions=None, spans=(mentions[a].span, mentions[b].span))
        return replace(relation, mentions=(rows[a], rows[b]))

    relations, claims = list(map(moved, document.relations)), list(map(moved, document.claims))
    kept = list(compress(mentions, ~inherited))
    return replace(document, mentions=kept, relations=relations, claims=claims)


def _surer_than(document: Document, floor: float) -> Document:
    # Inferred facts come last, the surest first, so no premise loses its place.
    while floor and document.relations and (document.relations[-1].confidence or 0) < floor:
        document.relations.pop()
    return document


def _wanted(
    results: Results, floor: float, named_only: bool, *, keep_mentions: bool
) -> tuple[Results, Statements]:
    mentions, statements = (
        results.mentions,
        results.statements or Statements.plain(results.relations),
    )
    statements = statements.only(statements.edges.confidence >= floor)
    kept = mentions.confidence >= floor
    kept &= ~mentions.inherited | np.isin(np.arange(len(kept)), statements.edges[:2])
    anchors = kept & ~mentions.inherited
    if named_only:
        anchors &= mentions.ruled | (column(mentions, "is_anaphor") == 0)
    kept &= np.isin(results.entity, results.entity[anchors])
    if keep_mentions or kept.all():
        return results, statements
    none = Edges.none()
    results = changed(results, antecedents=none, scored_relations=none).only(kept)
    statements = statements.moved(np.where(kept, np.cumsum(kept) - 1, -1))
    # With fewer mentions to vote, an entity may have changed its class.
    classes, (source, target, label, _) = (
        entity_classes(results.mentions, results.entity),
        statements.edges,
    )
    schema = mentions.spans.knowledge.schema
    return results, statements.only(schema.admits(label, classes[source], classes[target]))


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
