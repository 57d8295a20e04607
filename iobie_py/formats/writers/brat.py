"""A brat collection: a text and its annotations for each document, and `annotation.conf`."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import get_args

from iobie_py.document import Document, Qualifier, Relation, Span, Status
from iobie_py.formats.readers.brat import NO_DATABASE
from iobie_py.formats.readers.events import OBJECT, SUBJECT
from iobie_py.formats.readers.standoff import COREFERENCE, UNTYPED, trimmed
from iobie_py.formats.writers.reduction import (
    Losses,
    chains,
    fitted,
    links,
    pieces,
    placed,
    respelt,
)

_WITHIN_LINE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_NOT_IN_LABELS = r"[^\w-]"
_ANY_TWO = "Arg1:<ENTITY>, Arg2:<ENTITY>"
_LONGEST_NAME = 200  # bytes; file systems allow 255
_LONGEST_TRIGGER = 40  # characters


@dataclass
class _Labels:
    """What `annotation.conf` declares."""

    types: set[str] = field(default_factory=set)
    relations: set[str] = field(default_factory=set)
    roles: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))  # by event type


def write(documents: Iterable[Document], folder: Path, lost: Losses) -> None:
    labels = _Labels()
    taken: dict[str, Iterator[int]] = {}
    for document in documents:
        document = fitted(document, lost, fragments=True, links=True, events=True)
        document.text = document.text.replace("\0", "\ufffd")  # which no text file holds
        name = _file_name(document.id, taken)
        lines = "".join(f"{line}\n" for line in _lines(document, labels, lost))
        (folder / f"{name}.txt").write_bytes(document.text.encode())
        (folder / f"{name}.ann").write_bytes(lines.encode())
    configuration = [
        "[entities]",
        *sorted(labels.types),
        "\n[relations]",
        *(f"{type}\t{_ANY_TWO}" for type in sorted(labels.relations - {COREFERENCE})),
        f"{COREFERENCE}\t{_ANY_TWO}, <REL-TYPE>:symmetric-transitive",
        f"<OVERLAP>\t{_ANY_TWO}, <OVL-TYPE>:<ANY>",
        "\n[events]",
        *(
            ", ".join([f"{type}\t{_ANY_TWO}", *(f"{role}*:<ENTITY>" for role in sorted(roles))])
            for type, roles in sorted(labels.roles.items())
        ),
        "\n[attributes]",
        *[f"Status\tArg:<EVENT>, Value:{'|'.join(get_args(Status))}"] * bool(labels.roles),
        "",
    ]
    (folder / "annotation.conf").write_bytes("\n".join(configuration).encode())


def _file_name(document_id: str, taken: dict[str, Iterator[int]]) -> str:
    """Never a path, and distinct even where the file system ignores case."""
    stem = unicodedata.normalize("NFC", document_id.removesuffix(".txt"))
    stem = re.sub(r"[^\w.-]+", "_", stem).strip("._") or "document"
    name = stem = stem.encode()[:_LONGEST_NAME].decode(errors="ignore")
    while name.casefold() in taken:
        name = f"{stem}-{next(taken[stem.casefold()])}"
    taken[name.casefold()] = count(2)
    return name


def _text_bound(name: str, type: str, text: str, extent: list[Span]) -> str:
    lines = (line for piece in extent for line in _WITHIN_LINE.finditer(text, *piece))
    spans = [span for line in lines if (span := trimmed(text, *line.span()))]
    offsets = ";".join(f"{start} {end}" for start, end in spans)
    return f"{name}\t{type} {offsets}\t{' '.join(text[start:end] for start, end in spans)}"


def _lines(document: Document, labels: _Labels, lost: Losses) -> Iterator[str]:
    for number, mention in enumerate(document.mentions, start=1):
        labels.types.add(type := respelt(mention.type or UNTYPED, _NOT_IN_LABELS, lost))
        yield _text_bound(f"T{number}", type, document.text, pieces(mention))
    statements = list(placed(document.relations + document.claims, document, lost))
    plain = dict.fromkeys((r.type, *pair) for r, pair in statements if not _is_event(r))
    for number, (type, subject, object) in enumerate(plain, start=1):
        labels.relations.add(type := respelt(type, _NOT_IN_LABELS, lost))
        yield f"R{number}\t{type} Arg1:T{subject + 1} Arg2:T{object + 1}"
    yield from _events([s for s in statements if _is_event(s[0])], document, labels, lost)
    linked, numbers = links(document), count(1)
    for entity, members in chains(document).items():
        names = [f"T{index + 1}" for index in members]
        if len(names) > 1:
            yield f"*\t{COREFERENCE} {' '.join(names)}"
        if entity in linked:
            link = respelt(linked[entity], r"\s", lost)
            reference = link if re.fullmatch("[^:]+:.+", link) else f"{NO_DATABASE}:{link}"
            yield from (f"N{next(numbers)}\tReference {name} {reference}\t{link}" for name in names)


def _is_event(relation: Relation) -> bool:
    return bool(relation.qualifiers or relation.status)


def _events(
    events: list[tuple[Relation, tuple[int, int]]],
    document: Document,
    labels: _Labels,
    lost: Losses,
) -> Iterator[str]:
    members = chains(document)
    for number, (relation, pair) in enumerate(events, start=1):
        type, trigger = (
            respelt(relation.type, _NOT_IN_LABELS, lost),
            len(document.mentions) + number,
        )
        yield _text_bound(f"T{trigger}", type, document.text, [_trigger(document, pair)])
        fields = [f"{type}:T{trigger}", f"{SUBJECT}:T{pair[0] + 1}", f"{OBJECT}:T{pair[1] + 1}"]
        uses = Counter[str]()
        for qualifier in relation.qualifiers:
            if qualifier.object not in members:
                lost["qualifiers without words"] += 1
                continue
            uses[role := respelt(qualifier.type, _NOT_IN_LABELS, lost)] += 1
            index = _stating(qualifier, members[qualifier.object], pair[1], document)
            fields.append(f"{role}{uses[role] if uses[role] > 1 else ''}:T{index + 1}")
        labels.roles[type].update(uses)
        yield f"E{number}\t{' '.join(fields)}"
        if relation.status:
            yield f"A{number}\tStatus E{number} {relation.status}"


def _trigger(document: Document, pair: tuple[int, int]) -> Span:
    """brat demands one: the few words between the arguments, else the first argument."""
    first, second = sorted(document.mentions[index].span for index in pair)
    near = second[0] - first[1] <= _LONGEST_TRIGGER
    return (trimmed(document.text, first[1], second[0]) if near else None) or first


def _stating(qualifier: Qualifier, chain: list[int], object: int, document: Document) -> int:
    """The mention at the qualifier's words, else the one nearest to the relation's object."""
    start, end = qualifier.span or document.mentions[object].span
    mentions = document.mentions
    return min(chain, key=lambda i: abs(mentions[i].start - start) + abs(mentions[i].end - end))
