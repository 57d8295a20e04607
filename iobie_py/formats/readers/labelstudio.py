"""Label Studio's JSON and JSON-MIN exports of text with labels and relations."""

from itertools import groupby
from typing import Any

from msgspec import Struct, ValidationError, convert

from iobie_py.document import Document
from iobie_py.formats.readers.counting import Quote, mismatch, quoted_counting
from iobie_py.formats.readers.standoff import Standoff, is_negation
from iobie_py.formats.records import Record, Values, plain_fields
from iobie_py.formats.source import Found, Source

ID_FIELD = "document_id"
"""Label Studio numbers tasks anew on import, so a document's id travels in the task's data."""

_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_FIX = "export the project as JSON, from a labelling interface with <Text> and <Labels>"


class _Value(Struct):
    start: Any = None  # a number in text, but an XPath in HTML
    end: Any = None
    text: Any = None
    labels: list[str] = []


class _Result(Struct):
    type: str = ""
    id: str | int | None = None
    value: _Value | None = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    direction: str | None = None
    labels: list[str] | None = None


class _Annotation(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False
    updated_at: str | int | None = None


class _Task(Struct):
    data: dict[str, Any]
    id: str | int = ""
    annotations: list[_Annotation] = []


def resembles(fields: dict[str, Any]) -> bool:
    full = isinstance(fields.get("data"), dict) and "text" not in fields
    return full or bool(_minimal_regions(fields)) or fields.keys() >= set(_BOOKKEEPING)


def one_row_per_task(rows: Values, source: Source) -> Values:
    """JSON-MIN repeats a task for each annotation. One without regions may be a skipped one."""

    def task(row: tuple[int, Any]) -> Any:
        return row[1].get("id") if isinstance(row[1], dict) and "annotation_id" in row[1] else None

    def rank(row: tuple[int, Any]) -> tuple[bool, str]:
        return bool(_minimal_regions(row[1])), str(row[1].get("updated_at") or "")

    for name, group in groupby(rows, task):
        if name is None:
            yield from group
        else:
            annotations = list(group)
            source.unused["further annotations of one task"] += len(annotations) - 1
            yield max(reversed(annotations), key=rank)


def document(raw: Record) -> Found:
    task = Record(_as_task(raw.fields), raw.source, raw.line).shaped(_Task, _FIX)
    key = _text_key(task.data, raw)
    document = Document(
        id=str(task.data.get(ID_FIELD, task.id)),
        text=task.data[key],
        meta=plain_fields(task.data, without=(key, ID_FIELD)),
    )
    submitted = [annotation for annotation in task.annotations if not annotation.was_cancelled]
    if not (submitted and raw.source.settings.annotations):
        return Found(raw.line, document)
    raw.source.unused["further annotations of one task"] += len(submitted) - 1
    chosen = max(reversed(submitted), key=lambda a: (a.ground_truth, str(a.updated_at or "")))
    standoff = Standoff(raw.source, document)
    _add_mentions(standoff, document.text, chosen.result, raw)
    for result in chosen.result:
        if result.from_id is not None:
            _add_relation(standoff, result, raw)
        elif result.type != "labels":
            raw.source.unused["attributes"] += 1
    document.layers.append("mentions")
    return Found(raw.line, standoff.document(), "labelstudio")


def _minimal_regions(fields: dict[str, Any]) -> list[Any]:
    """JSON-MIN puts the regions under the name that the project gave its <Labels>."""
    regions = []
    for value in fields.values():
        match value:
            case [{"start": _, "end": _, "labels": _}, *_]:
                regions += value
    return regions


def _as_task(fields: dict[str, Any]) -> dict[str, Any]:
    if "data" not in fields:
        results = [{"type": "labels", "value": region} for region in _minimal_regions(fields)]
        data = plain_fields(fields, without=("id", *_BOOKKEEPING))
        annotations = [{"result": results}] if results else []
        return {"id": fields.get("id", ""), "data": data, "annotations": annotations}
    # An export always has one of the first two, so unreviewed predictions never pass for gold.
    names = "annotations", "completions", "predictions"
    return fields | {"annotations": next((fields[name] for name in names if name in fields), [])}


def _text_key(data: dict[str, Any], raw: Record) -> str:
    strings = [key for key, value in data.items() if isinstance(value, str) and key != ID_FIELD]
    named = raw.source.settings.text_column
    key = named or (strings[0] if len(strings) == 1 else "text")
    if key not in strings:
        raise raw.error(
            f"the task's data has no text called {key!r}",
            f"name the field with --text-column; there are: {', '.join(strings) or 'none'}",
        )
    return key


def _add_mentions(standoff: Standoff, text: str, results: list[_Result], raw: Record) -> None:
    regions = [(r.id, r.value) for r in results if r.type == "labels" and r.value]
    quotes = []
    for _, value in regions:
        try:
            span = convert((value.start, value.end), tuple[int, int], strict=False)
        except (ValidationError, UnicodeError):
            raise raw.error("a region has no character offsets", _FIX) from None
        words = value.text if isinstance(value.text, str) else ""
        quotes.append(Quote([span], words))
    counting = quoted_counting(text, [quote for quote in quotes if quote.words])
    for (key, value), quote in zip(regions, quotes, strict=True):
        if quote.words and not counting.confirms(quote):
            raise raw.error(*mismatch(counting, quote))
        for label in value.labels or [""]:
            standoff.mention(str(key), counting.spans(quote.spans), label, raw.line)


def _add_relation(standoff: Standoff, result: _Result, raw: Record) -> None:
    forward = str(result.from_id), str(result.to_id)
    pairs = {"left": [forward[::-1]], "bi": [forward, forward[::-1]]}
    types = [label for label in result.labels or () if not is_negation(label)]
    if not result.labels:
        raw.source.unused["relations without a label"] += 1
    elif not types:
        standoff.negated()
    for type in types:
        for pair in pairs.get(result.direction or "", [forward]):
            standoff.relate(type, *pair, modality=None if types == result.labels else "negated")
