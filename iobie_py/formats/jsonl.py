"""JSON Lines, the native format: one document a line, for input and output."""

from collections.abc import Iterable
from itertools import combinations
from typing import BinaryIO

from iobie_py.document import Document, Judged
from iobie_py.formats.pages import with_pages
from iobie_py.formats.records import Record, plain_fields, write_lines
from iobie_py.formats.source import Found

_FIX = (
    'write documents like {"id": "d1", "text": "Ada left.", '
    '"mentions": [{"start": 0, "end": 3, "type": "Person", "entity": "e1"}]}, '
    "or name the field that holds the text with --text-column"
)
_ANNOTATIONS = (
    "layers",
    "mentions",
    "entities",
    "relations",
    "judged",
    "rejected_mentions",
    "rejected_relations",
)


def document(record: Record) -> Found:
    fields, settings = record.fields, record.source.settings
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    if settings.text_column in fields:
        fields["text"] = fields.pop(str(settings.text_column))
    for name in () if settings.annotations else _ANNOTATIONS:
        fields.pop(name, None)
    document = record.shaped(Document, _FIX)
    document.meta = plain_fields(fields, without=Document.__struct_fields__) | document.meta
    if "relations" in fields and document.judged is None:
        document.judged = _judged(document)
    undecided = "mentions" in fields and not document.layers
    return Found(record.line, document, "jsonl" if undecided else None)


def _judged(document: Document) -> list[Judged] | None:
    """`meta.judged` is short for one region of relations: "pair", or the names of properties."""
    short = document.meta.get("judged")
    if document.layers or not isinstance(short, str) or not short.split():
        return None
    entities = list(dict.fromkeys(m.entity for m in document.mentions if m.entity))
    if short != "pair":
        return [Judged("relations", types=short.split())]
    return [Judged("relations", pair=pair) for pair in combinations(entities, 2)]


def write(documents: Iterable[Document], stream: BinaryIO) -> None:
    """Write one line of UTF-8 per document."""
    write_lines(map(with_pages, documents), stream)
