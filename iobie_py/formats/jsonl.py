"""JSON Lines, the native format: one document a line, for input and output."""

from collections import Counter
from collections.abc import Iterable, Sequence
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
_PAIRS = "only the pairs of a record's entities were annotated"
# Records may also have ordinary columns of these names, such as a patent's claims.
_LISTS = ("claims", "judged", "rejected_mentions", "rejected_relations")
_ANNOTATIONS = ("layers", "mentions", "entities", "relations", *_LISTS)


def document(record: Record) -> Found:
    fields, settings = record.fields, record.source.settings
    if type(fields.get("id")) is int:
        fields["id"] = str(fields["id"])
    if settings.text_column in fields:
        fields["text"] = fields.pop(str(settings.text_column))
    columns = {name: fields.pop(name) for name in _LISTS if not _is_objects(fields.get(name, []))}
    for name in () if settings.annotations else _ANNOTATIONS:
        fields.pop(name, None)
    document = record.shaped(Document, _FIX)
    short = "relations" in fields and document.judged is None and _short_form(document)
    if short:
        document.judged = short
    others = plain_fields(fields, without=Document.__struct_fields__)
    document.meta = others | plain_fields(columns, without=()) | document.meta
    undecided = short or ("mentions" in fields and not document.layers)
    return Found(record.line, document, "jsonl" if undecided else None)


def _is_objects(value: object) -> bool:
    if isinstance(value, list):
        return not value or any(isinstance(item, dict) for item in value)
    return isinstance(value, dict)  # one without its list, which gets a message


def _short_form(document: Document) -> list[Judged]:
    """`meta.judged` is short for regions of relations: "pair", or the names of properties."""
    short = document.meta.get("judged")
    if document.layers or not isinstance(short, str) or not short.split():
        return []
    entities = list(dict.fromkeys(m.entity for m in document.mentions if m.entity))
    if short != "pair":
        return [Judged("relations", types=short.split())]
    return [Judged("relations", pair=pair) for pair in combinations(entities, 2)]


def confirm_short_forms(documents: Sequence[Document]) -> Counter[str]:
    """Take `meta.judged` as ordinary metadata where it names none of a file's relation types.

    Counts the documents by how it was read.
    """
    noted = [d for d in documents if d.judged and isinstance(d.meta.get("judged"), str)]
    named = [d for d in noted if d.judged == [Judged("relations", types=d.meta["judged"].split())]]
    names = {name for document in named for name in document.meta["judged"].split()}
    types = {r.type for document in documents for r in document.relations + document.claims}
    pairs = sum(document.meta["judged"] == "pair" for document in noted)
    if types and types.isdisjoint(names):
        for document in named:
            document.judged = None
        return Counter({_PAIRS: pairs, "ordinary metadata, naming no relation": len(named)})
    return Counter({_PAIRS: pairs, "the only relation types that were annotated": len(named)})


def write(documents: Iterable[Document], stream: BinaryIO) -> None:
    """Write one line of UTF-8 per document."""
    write_lines(map(with_pages, documents), stream)
