"""DyGIE, whose relations stay inside a sentence."""

from collections.abc import Iterable
from typing import Any, BinaryIO

from iobie_py.document import Document
from iobie_py.formats.readers.standoff import UNTYPED
from iobie_py.formats.records import write_lines
from iobie_py.formats.writers.layout import Layout, layouts
from iobie_py.formats.writers.reduction import Losses, arrows, chains


def write(documents: Iterable[Document], stream: BinaryIO, lost: Losses) -> None:
    write_lines((_record(layout, lost) for layout in layouts(documents, lost)), stream)


def _record(layout: Layout, lost: Losses) -> dict[str, Any]:
    document = layout.document
    record = {"doc_key": document.id, "sentences": layout.by_sentence()}
    if not document.layers:
        return record
    ranges = [(first, end - 1) for first, end in layout.ranges]
    sentences = [layout.sentence_of(first) for first, _ in ranges]
    ner: list[list[Any]] = [[] for _ in layout.sentences]
    relations: list[list[Any]] = [[] for _ in layout.sentences]
    for mention, words, sentence in zip(document.mentions, ranges, sentences, strict=True):
        ner[sentence].append([*words, mention.type or UNTYPED])
    for type, subject, object in arrows(document, lost):
        if sentences[subject] == sentences[object]:
            relations[sentences[subject]].append([*ranges[subject], *ranges[object], type])
        else:
            lost["relations across sentences"] += 1
    clusters = [[ranges[i] for i in chain] for chain in chains(document).values() if len(chain) > 1]
    return record | {"ner": ner, "relations": relations, "clusters": clusters}
