"""DocRED, whose relations join entities and name the sentences that support them."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, BinaryIO

from iobie_py.document import Document
from iobie_py.formats.readers.standoff import UNTYPED
from iobie_py.formats.records import write_array
from iobie_py.formats.writers.layout import Layout, layouts
from iobie_py.formats.writers.reduction import Losses, chains


def write(documents: Iterable[Document], stream: BinaryIO, lost: Losses) -> None:
    write_array((_record(layout, lost) for layout in layouts(documents, lost)), stream)


def _record(layout: Layout, lost: Losses) -> dict[str, Any]:
    document = layout.document
    record = {"title": document.id, "sents": layout.by_sentence()}
    if not document.layers:
        return record
    members = chains(document)
    numbers = {entity: number for number, entity in enumerate(members)}
    vertices = [_vertex(layout, index) for index in range(len(document.mentions))]
    evidence: defaultdict[tuple[int, int, str], set[int]] = defaultdict(set)
    for relation in document.relations:
        if relation.subject in numbers and relation.object in numbers:
            fact = numbers[relation.subject], numbers[relation.object], relation.type
            evidence[fact].update(vertices[index]["sent_id"] for index in relation.mentions or ())
            lost["mention pairs of relations, given as sentences instead"] += bool(
                relation.mentions
            )
        else:
            lost["relations of entities without a mention"] += 1
    return record | {
        "vertexSet": [[vertices[index] for index in chain] for chain in members.values()],
        "labels": [
            {"h": head, "t": tail, "r": type, "evidence": sorted(sentences)}
            for (head, tail, type), sentences in evidence.items()
        ],
    }


def _vertex(layout: Layout, index: int) -> dict[str, Any]:
    mention, (first, end) = layout.document.mentions[index], layout.ranges[index]
    sentence = layout.sentence_of(first)
    offset = layout.sentences[sentence].start
    return {
        "name": " ".join(layout.document.text[mention.start : mention.end].split()),
        "sent_id": sentence,
        "pos": [first - offset, end - offset],
        "type": mention.type or UNTYPED,
    }
