"""DyGIE: words by sentence, and annotations as inclusive word ranges within the document."""

from itertools import chain

from msgspec import Struct

from iobie_py.document import Span
from iobie_py.formats.readers.standoff import Standoff
from iobie_py.formats.readers.words import Words
from iobie_py.formats.records import Record
from iobie_py.formats.source import Found

_FIX = (
    "DyGIE has `sentences` of words and, for each sentence, `ner` as [first, last, type] and "
    "`relations` as [first, last, first, last, type], counting words through the document from 0"
)


class _Record(Struct):
    sentences: list[list[str]]
    doc_key: str | int = ""
    ner: list[list[tuple[int, int, str]]] = []
    relations: list[list[tuple[int, int, int, int, str]]] = []
    clusters: list[list[tuple[int, int]]] = []
    events: list[list[object]] = []


def document(raw: Record) -> Found:
    record = raw.shaped(_Record, _FIX)
    words = Words()
    for sentence in record.sentences:
        words.add_sentence(sentence)
    standoff = Standoff(raw.source, words.document(str(record.doc_key)))

    def mention(first: int, last: int, type: str | None = None) -> Span:
        if not (span := words.span(first, last + 1)):
            raise raw.error(f"[{first}, {last}] is no range of the {len(words)} words", _FIX)
        standoff.mention(span, [span], type)
        return span

    for named in chain(*record.ner):
        mention(*named)
    for cluster in record.clusters:
        standoff.chain([mention(*member) for member in cluster])
    for row in chain(*record.relations):
        standoff.relate(row[4], mention(*row[:2]), mention(*row[2:4]))
    raw.source.unused["events"] += sum(map(len, record.events))
    annotated = raw.fields.keys() & {"ner", "relations", "clusters"}
    return Found(raw.line, standoff.document(), "dygie" if annotated else None)
