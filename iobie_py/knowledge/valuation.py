"""Giving a document's entities their values."""

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Mention, Relation
from iobie_py.knowledge.literals import typed_value
from iobie_py.knowledge.schema.schema import Schema


def with_values(document: Document, schema: Schema) -> Document:
    """Give the objects of datatype properties their values."""
    entities = {entity.id: entity for entity in document.entities}
    texts = {m.entity: document.text[m.start : m.end] for m in reversed(document.mentions)}
    relations = [relation for relation in document.relations if not relation.inferred]
    mentions = list(document.mentions)
    values: dict[int, tuple[str, str | None]] = {}
    for row, relation in enumerate(relations):
        position, entity = schema.property_ids.get(relation.type), entities.get(relation.object)
        if position is None or entity is None or entity.value is not None:
            continue
        if schema.takes_literal(position, schema.class_ids.get(entity.type or "", -1)):
            text, span = entity.name or texts.get(entity.id, ""), None
            if relation.mentions:
                text, span = document.text, document.mentions[relation.mentions[1]].span
            values[row] = typed_value(text, schema.datatypes[position], span)
    things = {relation.subject for relation in relations}
    things |= {relation.object for row, relation in enumerate(relations) if row not in values}
    things |= {entity.id for entity in document.entities if entity.link}
    for row, (value, datatype) in values.items():
        entity = entities[relations[row].object]
        taken = entity.value is not None and (entity.value, entity.datatype) != (value, datatype)
        if taken or entity.id in things:
            entity = Entity(f"{entity.id}-value{row}", entity.type, value)
            relations[row] = _with_object(relations[row], entity.id, mentions)
        entities[entity.id] = replace(entity, value=value, datatype=datatype)
    for entity in list(entities.values()):
        literal = schema.literal_class >= 0 and entity.type == schema.classes[schema.literal_class]
        if literal and entity.value is None:
            entities[entity.id] = replace(entity, value=entity.name or texts.get(entity.id, ""))
    return replace(
        document, mentions=mentions, entities=list(entities.values()), relations=relations
    )


def _with_object(relation: Relation, entity: str, mentions: list[Mention]) -> Relation:
    """The relation to another entity. The words that state it become a mention of that one too."""
    if relation.mentions is None:
        return replace(relation, object=entity)
    mentions.append(replace(mentions[relation.mentions[1]], entity=entity))
    return replace(relation, object=entity, mentions=(relation.mentions[0], len(mentions) - 1))
