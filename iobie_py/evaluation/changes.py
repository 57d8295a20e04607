"""What one set of predictions has that another lacks, such as before and after an ontology edit."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from iobie_py.document import Document, Relation
from iobie_py.evaluation.items import Items, aligned

Kind = Literal["mention", "fact", "inferred fact"]


class Change(Struct, frozen=True):
    """A mention or fact that was gained or lost.

    `words` holds the mention's words, or those of the subject and the object. `right` says
    whether the gold has the item, and is None where the gold lacks the layer.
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
    """The mentions and facts that `after` gained and lost, in the order of the gold documents."""
    truths = list(gold)
    changes: list[Change] = []
    for truth, *guesses in zip(
        truths, aligned(truths, before), aligned(truths, after), strict=True
    ):
        items = Items(truth)
        old, new = (Items(guess, items) for guess in guesses)
        changes += _only_in(new, old, items, gained=True)
        changes += _only_in(old, new, items, gained=False)
    return changes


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
            yield Change(document.id, kind, gained, right, relation.type, _words(items, relation))


def _words(items: Items, relation: Relation) -> tuple[str, ...]:
    names = {entity.id: entity.name for entity in items.document.entities}

    def words(entity: str) -> str:
        start, end = min(items.chains.get(entity, ()), default=(0, 0))
        return names.get(entity) or items.document.text[start:end] or entity

    return words(relation.subject), words(relation.object)
