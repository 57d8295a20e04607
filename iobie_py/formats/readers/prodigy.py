"""Prodigy's JSON Lines: spans, tokens and relations, with the annotator's answer."""

from typing import Any, Literal

from msgspec import Struct

from iobie_py.document import Document, Mention
from iobie_py.formats.readers.counting import Counting, Quote, mismatch, quoted_counting
from iobie_py.formats.readers.standoff import Standoff, trimmed
from iobie_py.formats.records import Record, plain_fields
from iobie_py.formats.source import Found

_Answer = Literal["accept", "reject", "ignore"]

_ANNOTATIONS = ("spans", "relations", "label", "accept", "answer")
_MANUAL_VIEWS = ("ner_manual", "spans_manual", "relations")
_BINARY_VIEWS = ("ner", "spans")  # these ask about one span, and say nothing of the others
_FIX = (
    "Prodigy's db-out writes `text`, `spans` (`start`, `end`, `label`) and `relations` "
    "(`head_span`, `child_span`, `label`), with an `answer` of accept, reject or ignore"
)


class _Span(Struct):
    start: int
    end: int
    label: str | None = None
    text: str | None = None
    answer: _Answer = "accept"

    @property
    def quote(self) -> Quote:
        return Quote([(self.start, self.end)], self.text or "")


class _Relation(Struct):
    head_span: _Span
    child_span: _Span
    label: str


class _Task(Struct, rename={"view": "_view_id"}):
    text: str
    id: int | str = ""
    meta: dict[str, Any] = {}
    tokens: list[_Span] = []
    spans: list[_Span] | None = None
    relations: list[_Relation] | None = None
    answer: _Answer = "accept"
    view: str = ""


def resembles(fields: dict[str, Any]) -> bool:
    match fields:
        case {"_task_hash": _} | {"_input_hash": _} | {"answer": "accept" | "reject" | "ignore"}:
            return True
        case {"spans": [{"start": _}, *_]} | {"tokens": [{"start": _}, *_]}:
            return True
    return False


def document(raw: Record) -> Found:
    fields, settings, unused = raw.fields, raw.source.settings, raw.source.unused
    if settings.text_column in fields:
        fields["text"] = fields.pop(str(settings.text_column))
    for name in () if settings.annotations else _ANNOTATIONS:
        fields.pop(name, None)
    task = raw.shaped(_Task, _FIX)
    bookkeeping = [name for name in fields if name.startswith("_")]
    meta = plain_fields(fields, without=("id", "text", *_ANNOTATIONS, *bookkeeping))
    document = Document(id=str(task.id), text=task.text, meta=meta | task.meta)
    quotes = [span.quote for span in (*task.tokens, *(task.spans or ())) if span.text]
    counting = quoted_counting(task.text, quotes)
    tokens = (trimmed(task.text, *counting.span(token.start, token.end)) for token in task.tokens)
    document.tokens = list(filter(None, tokens))
    unused["text categories"] += "label" in fields or "accept" in fields
    if task.view in _BINARY_VIEWS and task.answer != "ignore" and task.spans:
        if task.answer == "reject" and len(task.spans) > 1:  # any one of them may be the wrong one
            unused["annotations of rejected or ignored tasks"] += 1
            return Found(raw.line, document)
        if task.answer == "reject":
            task.spans[0].answer = "reject"
        document.judged = []
        return Found(raw.line, _annotated(document, task, counting, raw))
    if task.answer != "accept":
        unused["annotations of rejected or ignored tasks"] += 1
    elif task.view in _BINARY_VIEWS:
        unused["yes-or-no answers without a span"] += 1
    elif task.spans is not None or task.relations is not None or task.view in _MANUAL_VIEWS:
        return Found(raw.line, _annotated(document, task, counting, raw), "prodigy")
    return Found(raw.line, document)


def _annotated(document: Document, task: _Task, counting: Counting, raw: Record) -> Document:
    spans = [span for span in task.spans or () if span.answer == "accept"]
    rejected = [span for span in task.spans or () if span.answer == "reject"]
    raw.source.unused["ignored spans"] += len(task.spans or ()) - len(spans) - len(rejected)
    relations = task.relations or []
    # An argument may be a bare token, which `spans` does not list.
    spans += [end for relation in relations for end in (relation.head_span, relation.child_span)]
    standoff = Standoff(raw.source, document)
    for quote in (span.quote for span in spans + rejected):
        if quote.words and not counting.confirms(quote):
            raise raw.error(*mismatch(counting, quote))
    accepted = {(span.start, span.end) for span in spans}
    for span in spans:
        place = span.start, span.end
        standoff.mention(place, [counting.span(*place)], span.label, raw.line)
    document.rejected_mentions = [
        Mention(*counting.span(span.start, span.end), span.label)
        for span in rejected
        if (span.start, span.end) not in accepted
    ]
    for relation in relations:
        head, child = relation.head_span, relation.child_span
        standoff.relate(relation.label, (head.start, head.end), (child.start, child.end))
    document.layers.append("mentions")
    return standoff.document()
