"""Reduces a document to what a format can hold, and counts the rest."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from heapq import merge
from itertools import pairwise

from msgspec.structs import replace

from iobie_py.document import Document, Mention, Relation, Span
from iobie_py.formats.checks import checked
from iobie_py.formats.readers.standoff import trimmed

Losses = Counter[str]


def fitted(
    document: Document,
    lost: Losses,
    *,
    fragments: bool = False,
    links: bool = False,
    meta: Collection[str] = (),
) -> Document:
    """A copy with one mention per span. The keywords say what the format has a place for."""
    document = checked(document)
    lost["judged regions"] += len(document.judged or ())
    lost["rejections"] += len(document.rejected_mentions) + len(document.rejected_relations)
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
    """The relations by type and pair of mentions. One between entities takes their closest pair."""
    members = chains(document)
    found: dict[tuple[str, int, int], Relation] = {}
    for relation in document.relations:
        if relation.inferred:  # no words state it, so it would mislead whatever learns from them
            lost["inferred facts"] += 1
        elif relation.mentions:
            found.setdefault((relation.type, *relation.mentions), relation)
        elif relation.subject in members and relation.object in members:
            pair = _closest(members[relation.subject], members[relation.object], document)
            found.setdefault((relation.type, *pair), relation)
            lost["relations between entities, put on their closest mentions instead"] += 1
        else:
            lost["relations of entities without a mention"] += 1
    return found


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
    for number, relation in enumerate(document.relations):
        pair = [places[index] for index in relation.mentions or () if index in places]
        kept = (pair[0], pair[1]) if len(pair) == 2 else None
        document.relations[number] = replace(relation, mentions=kept)


def _closest(subjects: list[int], objects: list[int], document: Document) -> tuple[int, int]:
    in_order = merge(((i, True) for i in subjects), ((i, False) for i in objects))
    neighbours = [
        (a, b) if a_is_subject else (b, a)
        for (a, a_is_subject), (b, b_is_subject) in pairwise(in_order)
        if a_is_subject != b_is_subject
    ]
    mentions = document.mentions
    return min(neighbours, key=lambda pair: abs(mentions[pair[0]].start - mentions[pair[1]].start))
