"""DocRED: words by sentence, entities as lists of mentions, and relations between entities."""

from msgspec import Struct, field

from iobie_py.document import Mention, Relation
from iobie_py.formats.readers.standoff import UNTYPED
from iobie_py.formats.readers.words import Words
from iobie_py.formats.records import Record
from iobie_py.formats.source import Found

_FIX = (
    "DocRED has `sents` of words, a `vertexSet` of mention lists with `sent_id` and `pos` "
    "(from 0, end exclusive), and `labels` whose `h` and `t` index the `vertexSet`"
)


class _Vertex(Struct):
    sent_id: int
    pos: tuple[int, int]
    type: str | None = None


class _Label(Struct):
    h: int
    t: int
    r: str


class _Record(Struct):
    sents: list[list[str]]
    title: str = ""
    entities: list[list[_Vertex]] = field(default_factory=list, name="vertexSet")
    labels: list[_Label] = []


def document(raw: Record) -> Found:
    record = raw.shaped(_Record, _FIX)
    words = Words()
    sentences: dict[int, tuple[int, int]] = {}
    for number, sentence in enumerate(record.sents):
        sentences[number] = len(words), len(sentence)
        words.add_sentence(sentence)

    mentions = []
    for number, vertices in enumerate(record.entities):
        for vertex in vertices:
            offset, size = sentences.get(vertex.sent_id, (0, 0))
            start, end = vertex.pos
            if not 0 <= start < end <= size:
                problem = f"[{start}, {end}] is no range of words in sentence {vertex.sent_id}"
                raise raw.error(f"document {record.title!r}: {problem}", _FIX)
            if span := words.span(offset + start, offset + end):
                type = None if vertex.type == UNTYPED else vertex.type
                mentions.append(Mention(*span, type, f"e{number}"))

    document = words.document(record.title, mentions)
    facts = dict.fromkeys((label.r, f"e{label.h}", f"e{label.t}") for label in record.labels)
    document.relations = [Relation(*fact) for fact in facts]
    return Found(raw.line, document, "docred" if "vertexSet" in raw.fields else None)
