"""Reduces a document to what a format can hold, and counts the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import merge
from itertools import pairwise

from iobie_py.document import Document, Mention, Relation, Span
from iobie_py.formats.checks import checked
from iobie_py.formats.readers.standoff import trimmed

Losses = Counter[str]
PARTIAL = "partial annotation, so what is unmarked will read as false"


def fitted(
    document: Document,
    lost: Losses,
    *,
    fragments: bool = False,
    links: bool = False,
    events: bool = False,
    meta: Collection[str] = (),
) -> Document:
    """A copy with one mention per span. The keywords say what the format has a place for."""
    document = checked(document)
    lost[PARTIAL] += document.judged is not None
    lost["rejections"] += len(document.rejected_mentions) + len(document.rejected_relations)
    if events:
        _mention_qualifiers(document)
    else:
        lost["claims"] += len(document.claims)
        lost["qualifiers"] += sum(len(relation.qualifiers) for relation in document.relations)
        lost["the status of former facts"] += sum(bool(r.status) for r in document.relations)
        document.claims = []
    firsts: dict[tuple[Span, ...], int] = {}
    for index, mention in enumerate(document.mentions):
        pieces = [trimmed(document.text, *span) for span in mention.fragments or ()]
        if not fragments and len(pieces) > 1:
            lost["gaps in discontinuous mentions"] += len(pieces) - 1
        spans = [span for span in pieces if span and fragments]
        spans = spans or [trimmed(document.text, *mention.span) or mention.span]
        mention.start, mention.end = spans[0][0], spans[-1][1]
        mention.fragments = spans if len(spans) > 1 else None
        firsts.setdefault(tuple(spans), index)
    lost["further mentions of one span"] += len(document.mentions) - len(firsts)
    _keep(document, list(firsts.values()))

    mentioned = chains(document)
    for entity in document.entities:
        if entity.link and not (links and entity.id in mentioned):
            lost["links"] += 1
        lost["literal values"] += entity.value is not None
    lost["metadata fields"] += sum(key not in meta for key in document.meta)
    return document


def chains(document: Document) -> dict[str, list[int]]:
    """The indices of each entity's mentions."""
    found = defaultdict(list)
    for index, mention in enumerate(document.mentions):
        found[mention.entity or ""].append(index)
    return dict(found)


def links(document: Document) -> dict[str, str]:
    return {entity.id: entity.link for entity in document.entities if entity.link}


def pieces(mention: Mention) -> list[Span]:
    return mention.fragments or [mention.span]


def arrows(document: Document, lost: Losses) -> dict[tuple[str, int, int], Relation]:
    """The relations by type and pair of mentions."""
    found: dict[tuple[str, int, int], Relation] = {}
    for relation, pair in placed(document.relations, document, lost):
        found.setdefault((relation.type, *pair), relation)
    return found


def placed(
    relations: Iterable[Relation], document: Document, lost: Losses
) -> Iterator[tuple[Relation, tuple[int, int]]]:
    """Each with its pair of mentions. One between entities takes their closest pair."""
    members = chains(document)
    for relation in relations:
        if relation.inferred:  # no words state it, so it would mislead whatever learns from them
            lost["inferred facts"] += 1
        elif relation.mentions:
            yield relation, relation.mentions
        elif relation.subject in members and relation.object in members:
            lost["relations between entities, put on their closest mentions instead"] += 1
            yield relation, _closest(members[relation.subject], members[relation.object], document)
        else:
            lost["relations of entities without a mention"] += 1


def _mention_qualifiers(document: Document) -> None:
    """An event's arguments are mentions, so the words of a qualifier that has none become one."""
    spans = {mention.span for mention in document.mentions}
    types = {entity.id: entity.type for entity in document.entities}
    for relation in document.relations + document.claims:
        for q in relation.qualifiers:
            if q.span and q.span not in spans and trimmed(document.text, *q.span):
                spans.add(q.span)
                document.mentions.append(Mention(*q.span, types.get(q.object), q.object))


def respelt(label: str, forbidden: str, lost: Losses) -> str:
    """The label with an underscore for each run of characters that match `forbidden`."""
    spelling = re.sub(f"(?:{forbidden})+", "_", label)
    lost["labels as spelt, given underscores instead"] += spelling != label
    return spelling


def _keep(document: Document, indices: list[int]) -> None:
    """Keep these mentions, in reading order."""
    indices.sort(key=lambda i: (document.mentions[i].start, -document.mentions[i].end))
    places = {old: new for new, old in enumerate(indices)}
    document.mentions = [document.mentions[index] for index in indices]
    for relation in document.relations + document.claims:
        pair = [places[index] for index in relation.mentions or () if index in places]
        relation.mentions = (pair[0], pair[1]) if len(pair) == 2 else None


def _closest(subjects: list[int], objects: list[int], document: Document) -> tuple[int, int]:
    in_order = merge(((i, True) for i in subjects), ((i, False) for i in objects))
    neighbours = [
        (a, b) if a_is_subject else (b, a)
        for (a, a_is_subject), (b, b_is_subject) in pairwise(in_order)
        if a_is_subject != b_is_subject
    ]
    mentions = document.mentions
    return min(neighbours, key=lambda pair: abs(mentions[pair[0]].start - mentions[pair[1]].start))
