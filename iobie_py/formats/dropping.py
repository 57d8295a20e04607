"""Documents without the mentions, relations and qualifiers of some types."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from iobie_py.document import Document, Relation
from iobie_py.errors import SettingsError


def types_in(document: Document) -> set[str]:
    """Those of its mentions, entities, relations, claims and qualifiers."""
    found = {mention.type for mention in document.mentions}
    found |= {entity.type for entity in document.entities}
    for relation in document.relations + document.claims:
        found |= {relation.type, *(qualifier.type for qualifier in relation.qualifiers)}
    return {type for type in found if type}


def check_dropped(dropped: Sequence[str], occurring: Collection[str]) -> None:
    for type in dropped:
        if type not in occurring:
            choices = ", ".join(sorted(occurring))
            raise SettingsError(
                f"no mention or relation has the type {type!r}",
                f"give --drop one of {choices}" if choices else "leave out --drop",
            )


def without_types(document: Document, types: Collection[str]) -> Document:
    """An entity that has no other type goes too, with its untyped mentions and its relations.
    Where it only qualifies a relation, that stays without the qualifier.
    """
    typed = [(m.entity, m.type) for m in document.mentions if m.type]
    gone = {entity for entity, type in typed if type in types}
    gone |= {entity.id for entity in document.entities if entity.type in types}
    gone -= {entity for entity, type in typed if type not in types}
    kept = [
        row
        for row, m in enumerate(document.mentions)
        if m.type not in types and m.entity not in gone
    ]
    mention_rows = {old: new for new, old in enumerate(kept)}

    def stays(relation: Relation) -> bool:
        return (
            relation.type not in types
            and gone.isdisjoint((relation.subject, relation.object))
            and all(mention in mention_rows for mention in relation.mentions or ())
        )

    relations = {
        row: relation for row, relation in enumerate(document.relations) if stays(relation)
    }
    while unfounded := [
        row for row, r in relations.items() if any(p not in relations for p in r.premises or ())
    ]:
        for row in unfounded:
            del relations[row]
    relation_rows = {old: new for new, old in enumerate(relations)}

    def founded(relation: Relation) -> bool:
        return stays(relation) and all(row in relations for row in relation.premises or ())

    def renumbered(relation: Relation) -> Relation:
        pair = relation.mentions
        return replace(
            relation,
            mentions=pair and (mention_rows[pair[0]], mention_rows[pair[1]]),
            premises=relation.premises and [relation_rows[row] for row in relation.premises],
            qualifiers=[
                q for q in relation.qualifiers if q.type not in types and q.object not in gone
            ],
        )

    copy = replace(
        document,
        mentions=[document.mentions[row] for row in kept],
        entities=[
            replace(entity, type=None) if entity.type in types else entity
            for entity in document.entities
            if entity.id not in gone
        ],
        relations=list(map(renumbered, relations.values())),
        claims=[renumbered(claim) for claim in document.claims if founded(claim)],
        judged=document.judged and [r for r in document.judged if gone.isdisjoint(r.pair or ())],
        rejected_mentions=[m for m in document.rejected_mentions if m.type not in types],
        rejected_relations=[renumbered(r) for r in document.rejected_relations if founded(r)],
    )
    copy.origin = document.origin
    return copy
