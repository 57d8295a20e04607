"""Documents with their mentions and facts, round by round."""

from collections.abc import Iterable
from decimal import Decimal
from html import escape
from typing import Any, BinaryIO

from iobie_py.document import Document, Entity
from iobie_py.export.entities import complete_entities, entity_id
from iobie_py.formats.checks import NUMBER
from iobie_py.reports import render, script_json

_DOCUMENTS = "@documents@"


def shown(document: Document) -> dict[str, Any]:
    """What viewer.js draws."""
    document = document.with_anaphors()
    qualifiers = (q for r in document.relations + document.claims for q in r.qualifiers)
    words = {q.object: document.text[slice(*q.span)] for q in qualifiers if q.span}
    return {
        "mentions": [
            (m.start, m.end, m.type, entity_id(m), m.confidence) for m in document.mentions
        ],
        "entities": {
            e.id: (_name(e) or words.get(e.id, e.id), e.type, e.link)
            for e in complete_entities(document)
        },
        "facts": document.relations,
        "claims": document.claims,
    }


def _name(entity: Entity) -> str | None:
    if entity.unit and entity.value and NUMBER.fullmatch(entity.value):
        return f"{Decimal(entity.value):,f}{'' if entity.unit == '%' else ' '}{entity.unit}"
    return entity.value or entity.name


def _record(stages: list[Document]) -> str:
    """A round that changed nothing is null."""
    views, last = list(map(shown, stages)), stages[-1]
    changes = [None if n and view == views[n - 1] else view for n, view in enumerate(views)]
    title = last.meta.get("title")
    return script_json(
        {"id": last.id, "title": title and str(title), "text": last.text, "stages": changes}
    )


def write_report(
    stages: Iterable[list[Document]], stream: BinaryIO, *, joint: bool = False
) -> None:
    before, after = render("report.html", documents=_DOCUMENTS, joint=joint, embedded=False).split(
        _DOCUMENTS
    )
    stream.write(before.encode())
    for number, own in enumerate(stages):
        stream.write(b"," * bool(number) + _record(own).encode())
    stream.write(after.encode())


def notebook_frame(document: Document) -> str:
    """In a frame, which keeps its styles to itself. It has no graph, to stay small."""
    page = render("report.html", documents=_record([document]), joint=False, embedded=True)
    rows = sum(1 + bool(r.qualifiers) for r in document.relations + document.claims)
    height = min(170 + len(document.text) // 3 + 34 * (rows + bool(document.claims)), 640)
    style = f"width: 100%; height: {height}px; border: 0; resize: vertical"
    attributes = f'title="iobie" sandbox="allow-scripts" style="{style}"'
    return f'<iframe {attributes} srcdoc="{escape(page)}"></iframe>'
