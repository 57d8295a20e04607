"""What one set of predictions has that another lacks, such as before and after an ontology edit."""

from collections.abc import Container, Iterable, Iterator
from typing import Literal

from msgspec import Struct

from iobie_py.document import Document
from iobie_py.evaluation.items import Items, aligned

Kind = Literal["mention", "fact", "inferred fact", "qualifier", "claim", "status"]


class Change(Struct, frozen=True):
    """A mention, fact, qualifier, claim or status that was gained or lost.

    `words` holds the mention's words, or those of the subject, the object and a qualifier's
    object. `right` says whether the gold has the item, and is None where the gold lacks the layer,
    or has no qualifier, claim or status at all.
    """

    document: str
    kind: Kind
    gained: bool
    right: bool | None
    type: str | None
    words: tuple[str, ...]


def differences(
    gold: Iterable[Document], before: Iterable[Document], after: Iterable[Document]
) -> list[Change]:
    """What `after` gained and lost, in the order of the gold documents."""
    truths = list(gold)
    changes: list[Change] = []
    annotated = _annotated_kinds(truths)
    for truth, *guesses in zip(
        truths, aligned(truths, before), aligned(truths, after), strict=True
    ):
        items = Items(truth)
        old, new = (Items(guess, items) for guess in guesses)
        for own, other, gained in (new, old, True), (old, new, False):
            changes += _only_in(own, other, items, gained=gained)
            for kind, key, type, words in _details(own):
                if key not in _keys(other, kind):
                    judged = kind in annotated and "relations" in truth.layers
                    right = key in _keys(items, kind) if judged else None
                    changes.append(Change(truth.id, kind, gained, right, type, words))
    return changes


def _annotated_kinds(gold: list[Document]) -> set[Kind]:
    found: dict[Kind, bool] = {
        "qualifier": any(r.qualifiers for d in gold for r in d.relations),
        "claim": any(d.claims for d in gold),
        "status": any(r.status for d in gold for r in d.relations + d.claims),
    }
    return {kind for kind, occurs in found.items() if occurs}


def _keys(items: Items, kind: Kind) -> Container[object]:
    if kind == "qualifier":
        return items.qualifiers
    return items.claims if kind == "claim" else items.statuses


def _details(items: Items) -> Iterator[tuple[Kind, object, str, tuple[str, ...]]]:
    for key, (r, qualifier) in items.qualifiers.items():
        yield "qualifier", key, f"{r.type} {qualifier.type}", items.words(r, qualifier)
    for fact, claim in items.claims.items():
        yield "claim", fact, claim.type, items.words(claim)
    for key, r in items.statuses.items():
        yield "status", key, f"{r.type} {r.status}", items.words(r)


def _only_in(items: Items, other: Items, gold: Items, *, gained: bool) -> Iterator[Change]:
    document, layers = items.document, gold.document.layers
    for mention in sorted(items.mentions - other.mentions, key=lambda m: (m[1], m[0] or "")):
        type, (start, end) = mention
        right = mention in gold.mentions if "mentions" in layers else None
        yield Change(document.id, "mention", gained, right, type, (document.text[start:end],))
    for fact, relation in items.facts.items():
        if fact not in other.facts:
            kind: Kind = "inferred fact" if relation.inferred else "fact"
            right = fact in gold.facts if "relations" in layers else None
            yield Change(document.id, kind, gained, right, relation.type, items.words(relation))
