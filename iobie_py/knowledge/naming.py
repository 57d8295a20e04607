"""Which ontology term each corpus label means, and what the remaining terms are called."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Generic

from iobie_py.knowledge.iris import local_name
from iobie_py.knowledge.terms import DERIVED, AnyTerm, reachable


class Naming(Generic[AnyTerm]):
    """Numbers the classes, or the properties: corpus labels first. Equivalent terms share an id.

    Two labels may mean one term; `id_of_iri` then gives the first.
    """

    def __init__(
        self, terms: Mapping[str, AnyTerm], labels: Sequence[str], default_iris: Sequence[str]
    ) -> None:
        self._terms = terms
        self._equals = {iri: list(term.equivalents) for iri, term in terms.items()}
        self.names = list(labels)
        self.label_count = len(labels)
        self.iris: list[str] = []
        self.unmapped: list[str] = []
        self._map_labels(default_iris)
        self.id_of_iri: dict[str, int] = {}
        for position, iri in enumerate(self.iris):
            self._claim(iri, position)
        self._add_other_terms()
        self.members = [
            [terms[member] for member in self._group(iri) if member in terms] for iri in self.iris
        ]

    def ids(self, iris: Iterable[str]) -> list[int]:
        return [self.id_of_iri[iri] for iri in iris if iri in self.id_of_iri]

    def _group(self, iri: str) -> list[str]:
        return reachable([iri], lambda member: self._equals.get(member, ()))

    def _claim(self, iri: str, position: int) -> None:
        for member in self._group(iri):
            self.id_of_iri.setdefault(member, position)

    def _map_labels(self, default_iris: Sequence[str]) -> None:
        index: dict[tuple[str, str], list[str]] = defaultdict(list)
        for iri, term in self._terms.items():
            for key in _keys(iri, term):
                index[key].append(iri)
        for label, default in zip(self.names, default_iris, strict=True):
            derived = index["derived", label] or index["iri", default]
            chosen = self._choose(label, derived, index)
            if chosen is None:
                self.unmapped.append(label)
            for iri in derived:
                # What the corpus showed about its own term now holds for the user's.
                self._equals[iri].append(chosen or iri)
                self._equals[chosen or iri].append(iri)
            self.iris.append(chosen or default)

    def _choose(
        self, label: str, derived: list[str], index: Mapping[tuple[str, str], list[str]]
    ) -> str | None:
        if stated := index["corpus label", label] or index["iri", label]:
            return self._newest_equivalent(max(stated, key=lambda iri: self._terms[iri].rank))
        for iri in derived:
            if (equivalent := self._newest_equivalent(iri)) != iri:
                return equivalent
        for key in (("name", label), ("folded name", _fold(label)), ("label", _fold(label))):
            matches = [iri for iri in index[key] if self._terms[iri].declared] or index[key]
            if matches and set(matches) <= set(self._group(matches[0])):
                return self._newest_equivalent(matches[0])
        return derived[0] if derived else None

    def _newest_equivalent(self, iri: str) -> str:
        """Later files are the user's, so theirs is the term to export."""
        terms = self._terms
        stated = reachable(
            [iri], lambda member: terms[member].equivalents if member in terms else ()
        )
        return max((member for member in stated if member in terms), key=lambda m: terms[m].rank)

    def _add_other_terms(self) -> None:
        terms = self._terms
        for iri in sorted(terms, key=lambda iri: (not terms[iri].declared, -terms[iri].rank, iri)):
            if iri not in self.id_of_iri:
                self._claim(iri, len(self.iris))
                self.iris.append(iri)
        others = self.iris[len(self.names) :]
        uses = Counter(self.names) + Counter(map(local_name, others))
        # A term that is only alluded to does not cost a declared one its short name.
        declared_uses = Counter(self.names)
        declared_uses.update(local_name(iri) for iri in others if terms[iri].declared)
        for iri in others:
            rivals = declared_uses if terms[iri].declared else uses
            self.names.append(local_name(iri) if rivals[local_name(iri)] == 1 else iri)


def _keys(iri: str, term: AnyTerm) -> Iterator[tuple[str, str]]:
    if term.rank == DERIVED:
        yield from (("derived", label) for label in term.corpus_labels)
        return
    yield from (("corpus label", label) for label in term.corpus_labels)
    yield from (("iri", iri), ("name", local_name(iri)), ("folded name", _fold(local_name(iri))))
    yield from (("label", _fold(label)) for label in term.labels)


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name
