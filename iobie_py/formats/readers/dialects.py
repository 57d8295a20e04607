"""The formats that are written in JSON, told apart by each record's fields."""

from collections.abc import Callable, Iterator

from iobie_py.formats import jsonl
from iobie_py.formats.readers import doccano, docred, dygie, labelstudio, prodigy, spert
from iobie_py.formats.records import Record, records
from iobie_py.formats.source import Found, Source

DIALECTS: dict[str, Callable[[Record], Found]] = {
    "jsonl": jsonl.document,
    "dygie": dygie.document,
    "docred": docred.document,
    "spert": spert.document,
    "labelstudio": labelstudio.document,
    "doccano": doccano.document,
    "prodigy": prodigy.document,
}


def read(source: Source, dialect: str | None = None) -> Iterator[Found]:
    return records(
        source,
        lambda record: DIALECTS[dialect or _dialect(record)](record),
        lambda values: labelstudio.one_row_per_task(values, source),
    )


def _dialect(record: Record) -> str:
    fields = record.fields
    if "mentions" in fields or "layers" in fields:
        return "jsonl"
    if labelstudio.resembles(fields):
        return "labelstudio"
    if doccano.resembles(fields):
        return "doccano"
    if prodigy.resembles(fields):
        return "prodigy"
    if "vertexSet" in fields or _starts_with_word(fields.get("sents"), depth=2):
        return "docred"
    if _starts_with_word(fields.get("sentences"), depth=2):
        return "dygie"
    only_words = "text" not in fields and _starts_with_word(fields.get("tokens"), depth=1)
    return "spert" if only_words else "jsonl"


def _starts_with_word(value: object, depth: int) -> bool:
    if not depth:
        return isinstance(value, str)
    return isinstance(value, list) and _starts_with_word(next(filter(None, value), None), depth - 1)
