"""Label Studio tasks. A model's output becomes predictions, which an annotator then corrects."""

import logging
from collections.abc import Iterable
from html import escape
from itertools import pairwise
from typing import Any, BinaryIO

from iobie_py.document import Document
from iobie_py.formats.readers.labelstudio import ID_FIELD
from iobie_py.formats.readers.standoff import COREFERENCE, UNTYPED
from iobie_py.formats.records import plain_fields, write_array
from iobie_py.formats.writers.reduction import Losses, arrows, chains, fitted

logger = logging.getLogger(__name__)


def write(documents: Iterable[Document], stream: BinaryIO, lost: Losses) -> None:
    types: set[str] = set()
    relations: set[str] = set()
    write_array((_task(document, types, relations, lost) for document in documents), stream)
    logger.warning("note: the project's labelling interface is %s", interface(types, relations))


def interface(types: Iterable[str], relations: Iterable[str]) -> str:
    """The project's configuration, without which Label Studio shows none of the labels."""

    def values(tag: str, labels: Iterable[str]) -> str:
        return "".join(f'<{tag} value="{escape(label)}"/>' for label in sorted(labels))

    return (
        f"<View><Relations>{values('Relation', {*relations, COREFERENCE})}</Relations>"
        f'<Labels name="label" toName="text">{values("Label", types)}</Labels>'
        '<Text name="text" value="$text"/></View>'
    )


def _task(document: Document, types: set[str], relations: set[str], lost: Losses) -> dict[str, Any]:
    meta = plain_fields(document.meta, without=("text", ID_FIELD))
    document = fitted(document, lost, meta=meta)
    task = {"data": {"text": document.text, ID_FIELD: document.id, **meta}}
    if not document.layers:
        return task
    results: list[dict[str, Any]] = []
    for index, mention in enumerate(document.mentions):
        types.add(label := mention.type or UNTYPED)
        words = document.text[mention.start : mention.end]
        value = {"start": mention.start, "end": mention.end, "text": words, "labels": [label]}
        region = {"id": f"m{index}", "type": "labels", "from_name": "label", "to_name": "text"}
        score = {} if mention.confidence is None else {"score": mention.confidence}
        results.append({**region, "value": value, **score})
    # Label Studio keeps one arrow between two regions in each direction, with any number of labels.
    labels: dict[tuple[int, int], list[str]] = {}
    for type, subject, object in arrows(document, lost):
        labels.setdefault((subject, object), []).append(type)
        relations.add(type)
    for chain in chains(document).values():
        for antecedent, anaphor in pairwise(chain):
            labels.setdefault((anaphor, antecedent), []).append(COREFERENCE)
    results += [
        {
            "type": "relation",
            "from_id": f"m{a}",
            "to_id": f"m{b}",
            "direction": "right",
            "labels": names,
        }
        for (a, b), names in labels.items()
    ]
    confidences = [m.confidence for m in document.mentions] + [
        r.confidence for r in document.relations
    ]
    is_gold = results and set(confidences) == {None}
    return {**task, "annotations" if is_gold else "predictions": [{"result": results}]}
