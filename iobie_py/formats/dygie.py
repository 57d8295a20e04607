"""DyGIE: words by sentence, and annotations as inclusive word ranges within the document."""

from collections.abc import Iterable
from itertools import chain

from msgspec import Struct

from iobie_py.document import Document, Mention, Relation, Span
from iobie_py.formats.records import annotated_records
from iobie_py.formats.source import Located, Source
from iobie_py.formats.words import Words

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


def read(source: Source) -> Iterable[Located]:
    return annotated_records(source, _Record, _document, _FIX)


def _document(record: _Record, source: Source, line: int) -> Document:
    words = Words()
    for sentence in record.sentences:
        words.add_sentence(sentence)

    def span(first: int, last: int) -> Span:
        if found := words.span(first, last + 1):
            return found
        raise source.error(line, f"[{first}, {last}] is no range of the {len(words)} words", _FIX)

    mentions = [Mention(*span(first, last), type) for first, last, type in chain(*record.ner)]
    clusters = [[span(*member) for member in cluster] for cluster in record.clusters]
    stated = [(row[4], span(*row[:2]), span(*row[2:4])) for row in chain(*record.relations)]
    referred_to = {*chain(*clusters), *chain(*(pair for _, *pair in stated))}
    mentions += [Mention(*untyped) for untyped in referred_to - {m.span for m in mentions}]

    document = words.document(str(record.doc_key), mentions)
    chains = _chains(clusters)
    names: dict[Span | int, str] = {}
    places: dict[Span, tuple[int, str]] = {}
    for index, mention in enumerate(document.mentions):
        group = chains.get(mention.span, index)
        mention.entity = names.setdefault(group, f"e{len(names) + 1}")
        places.setdefault(mention.span, (index, mention.entity))
    for type, first, second in stated:
        (head, subject), (tail, object) = places[first], places[second]
        document.relations.append(Relation(type, subject, object, (head, tail)))
    return document


def _chains(clusters: list[list[Span]]) -> dict[Span, Span]:
    """A representative for each span; clusters that share a span become one."""
    merged: dict[Span, set[Span]] = {}
    for cluster in clusters:
        members = set(cluster).union(*(merged.get(span, ()) for span in cluster))
        merged.update(dict.fromkeys(members, members))
    return {span: min(members) for span, members in merged.items()}
