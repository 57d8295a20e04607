"""CoNLL-U without syntax, with mentions in `Entity=` as CorefUD has them."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import BinaryIO

from iobie_py.document import Document, Span
from iobie_py.formats.writers.heads import head
from iobie_py.formats.writers.layout import Layout, brackets, layouts, nesting
from iobie_py.formats.writers.reduction import Losses, chains, links, pieces
from iobie_py.lang import DEFAULT_LANGUAGE, language_of

_META = ("title", "author", "date", "source")
_RESERVED = re.compile(r"[-()|,% \t\n\r]")


def write(documents: Iterable[Document], stream: BinaryIO, lost: Losses) -> None:
    entity_numbers, sentence_numbers = count(1), count(1)  # both run through the whole file
    for layout in layouts(documents, lost, fragments=True, links=True, meta=_META):
        lost["relations"] += len(layout.document.relations)
        marks = brackets(_marks(layout, entity_numbers, lost))
        lines = [*_heading(layout.document), *_sentences(layout, marks, sentence_numbers)]
        stream.write("".join(f"{line}\n" for line in lines).encode())


def _heading(document: Document) -> Iterator[str]:
    yield f"# newdoc id = {' '.join(document.id.split())}"
    if document.mentions:
        linked = "links" in document.layers or links(document)
        yield "# global.Entity = eid-etype-head" + ("-identity" if linked else "")
    for key in _META:
        if key in document.meta:
            yield f"# meta::{key} = {' '.join(str(document.meta[key]).split())}"


def _sentences(
    layout: Layout, marks: dict[int, list[str]], numbers: Iterator[int]
) -> Iterator[str]:
    for sentence in layout.sentences:
        if layout.opens_paragraph(sentence.start):
            yield "# newpar"
        start, end = layout.tokens[sentence[0]][0], layout.tokens[sentence[-1]][1]
        yield f"# sent_id = {next(numbers)}"
        yield f"# text = {' '.join(layout.document.text[start:end].split())}"
        for number, word in enumerate(sentence, start=1):
            misc = [f"Entity={''.join(marks[word])}"] if word in marks else []
            if not layout.gap_after(word) and word + 1 < len(layout.words):
                misc.append("SpaceAfter=No")
            yield "\t".join([str(number), layout.words[word], *"_" * 7, "|".join(misc) or "_"])
        yield ""


def _marks(layout: Layout, numbers: Iterator[int], lost: Losses) -> Iterator[tuple[Span, str, str]]:
    document, linked = layout.document, links(layout.document)
    language = language_of(DEFAULT_LANGUAGE)
    for entity, members in chains(document).items():
        name, reached = f"e{next(numbers)}", 0
        ranges = [layout.ranges[index] for index in members]
        shapes = [bool(document.mentions[index].fragments) for index in members]
        for index, fits in zip(members, nesting(ranges, shapes), strict=True):
            mention = document.mentions[index]
            # The parts of two discontinuous mentions cannot be told apart unless they take turns.
            if not fits or (mention.fragments and mention.start < reached):
                lost["mentions that cross another of their chain"] += 1
                continue
            reached = mention.end if mention.fragments else reached
            spans = pieces(mention)
            words = [word for span in spans for word in layout.words[slice(*layout.range(span))]]
            place = str(head(words, mention.type, language) + 1)
            fields = "-".join(map(_escaped, (mention.type or "", place, linked.get(entity, ""))))
            for part, span in enumerate(spans, start=1):
                whole = f"{name}[{part}/{len(spans)}]" if mention.fragments else name
                yield layout.range(span), f"{whole}-{fields}".rstrip("-"), whole


def _escaped(field: str) -> str:
    return _RESERVED.sub(lambda reserved: f"%{ord(reserved[0]):02X}", field)
