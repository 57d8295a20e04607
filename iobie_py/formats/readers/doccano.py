"""doccano's JSON Lines exports of sequence labelling, with or without relations."""

import re
from itertools import product
from typing import Any

from msgspec import Struct

from iobie_py.document import Document
from iobie_py.formats.readers.counting import COMPOSED, CRLF_AS_ONE, UTF16, Counting
from iobie_py.formats.readers.standoff import Standoff
from iobie_py.formats.records import Record, plain_fields
from iobie_py.formats.source import Found

_SPAN_FIELDS = ("entities", "label", "labels", "annotations")  # it has changed between releases
_INSIDE_WORD = re.compile(r"(?<=[\w\u0300-\u036f])[\w\u0300-\u036f]")
_FIX = (
    "doccano exports `text` with `label` as [start, end, type], or with `entities` (`id`, `label`, "
    "`start_offset`, `end_offset`) and `relations` (`from_id`, `to_id`, `type`)"
)


class _Entity(Struct):
    start_offset: int
    end_offset: int
    label: str | int
    id: int | str | None = None


class _Relation(Struct):
    from_id: int | str
    to_id: int | str
    type: str


class _Record(Struct):
    text: str
    id: int | str = ""
    spans: list[_Entity | tuple[int, int, str]] = []
    relations: list[_Relation] = []
    meta: dict[str, Any] = {}


def resembles(fields: dict[str, Any]) -> bool:
    return bool(_spans(fields)) or ("text" not in fields and isinstance(fields.get("data"), str))


def document(raw: Record) -> Found:
    fields = raw.fields
    if "text" not in fields and "data" in fields:
        fields["text"] = fields.pop("data")
    fields["spans"] = _spans(fields)
    record = raw.shaped(_Record, _FIX)
    meta = plain_fields(fields, without=("id", "text")) | record.meta
    standoff = Standoff(raw.source, Document(id=str(record.id), text=record.text, meta=meta))
    entities = [span if isinstance(span, _Entity) else _Entity(*span) for span in record.spans]
    counting = _counting(record.text, entities)
    for entity in entities:
        span = counting.span(entity.start_offset, entity.end_offset)
        standoff.mention(str(entity.id), [span], str(entity.label), raw.line)
    for relation in record.relations:
        standoff.relate(relation.type, str(relation.from_id), str(relation.to_id))
    # The export does not tell a text in which nothing was found from one that nobody opened.
    return Found(raw.line, standoff.document(), "doccano" if entities else None)


def _spans(fields: dict[str, Any]) -> list[Any]:
    for name in _SPAN_FIELDS:
        match fields.get(name):
            case list([{"start_offset": _} | [_, _, str()], *_] as spans):
                return spans
    return []


def _counting(text: str, entities: list[_Entity]) -> Counting:
    """doccano's editor counts an emoji as two, but imported labels keep their own counting.

    It quotes no words, so the edges of words decide.
    """

    def is_word(start: int, end: int) -> bool:
        if not 0 <= start < end <= len(text) or text[start:end] != text[start:end].strip():
            return False
        return not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, end))

    for widths in product([None, COMPOSED], [None, CRLF_AS_ONE], [UTF16, None]):
        counting = Counting(text, widths)
        if all(is_word(*counting.span(e.start_offset, e.end_offset)) for e in entities):
            return counting
    return Counting(text, [UTF16])
