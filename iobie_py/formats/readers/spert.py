"""SpERT: a sentence a record, with entities as ranges of its words."""

from msgspec import Struct

from iobie_py.formats.readers import tags
from iobie_py.formats.readers.standoff import Standoff
from iobie_py.formats.readers.words import Words
from iobie_py.formats.records import Record, plain_fields
from iobie_py.formats.source import Found

_FIX = (
    "SpERT has `tokens`, `entities` with `type`, `start` and `end` (from 0, end exclusive), and "
    "`relations` with a `type` whose `head` and `tail` index the entities"
)


class _Entity(Struct):
    start: int
    end: int
    type: str


class _Relation(Struct):
    head: int
    tail: int
    type: str


class _Record(Struct):
    tokens: list[str]
    entities: list[_Entity] = []
    tags: list[str] = []  # TablERT's way to give the entities
    relations: list[_Relation] = []


def document(raw: Record) -> Found:
    record = raw.shaped(_Record, _FIX)
    words = Words()
    words.add_sentence(record.tokens)
    document = words.document("")
    document.meta = plain_fields(raw.fields, without=())
    standoff = Standoff(raw.source, document)
    if not all(map(tags.is_tag, record.tags)):
        raise raw.error("`tags` holds something other than O, B-Type and the like", _FIX)
    entities = record.entities or [_Entity(*entity) for entity in tags.entities(record.tags)]
    for number, entity in enumerate(entities):
        if not (span := words.span(entity.start, entity.end)):
            problem = f"[{entity.start}, {entity.end}] is no range of the {len(words)} words"
            raise raw.error(problem, _FIX)
        standoff.mention(number, [span], entity.type)
    for relation in record.relations:
        if not (0 <= relation.head < len(entities) and 0 <= relation.tail < len(entities)):
            raise raw.error(f"the relation {relation.type} refers to a missing entity", _FIX)
        standoff.relate(relation.type, relation.head, relation.tail)
    return Found(raw.line, standoff.document(), "spert")
