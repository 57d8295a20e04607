"""Which ontology term each corpus label means, and what the remaining terms are called."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic

from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.schema.terms import DERIVED, AnyTerm, reachable

_Index = Mapping[tuple[str, str], list[str]]


class Naming(Generic[AnyTerm]):
    """Numbers the classes, or the properties: corpus labels first. Equivalent terms share an id.

    A label's *anchor* is the term that it means in the earliest file. Later files never undo that.
    Their term of the same name joins the anchor if `may_join(anchor, namesake)`, and is otherwise
    among the `declined`. `iris` has the term to export for each id, `members` all of its terms,
    and `binding` those whose constraints hold.

    Two labels may mean one term; `id_of_iri` then gives the first.
    """

    def __init__(
        self,
        terms: Mapping[str, AnyTerm],
        labels: Sequence[str],
        default_iris: Sequence[str],
        may_join: Callable[[AnyTerm, AnyTerm], bool] | None = None,
    ) -> None:
        self._terms, self._may_join = terms, may_join
        self._equals = {iri: list(term.equivalents) for iri, term in terms.items()}
        self.names = list(labels)
        self.label_count = len(labels)
        self.iris: list[str] = []
        self.unmapped: list[str] = []
        self.declined: list[tuple[str, str]] = []  # a label, and a term that only shares its name
        self._anchors: list[str] = []
        self._map_labels(default_iris)
        self.id_of_iri: dict[str, int] = {}
        self.groups: list[list[str]] = []
        for iri in self.iris:
            self._claim(iri)
        self._add_other_terms()
        self.members = [[terms[iri] for iri in group if iri in terms] for group in self.groups]
        self.binding = [
            [term for term in members if not term.deprecated] or members for members in self.members
        ]
        for position, anchor in enumerate(self._anchors):
            if anchor in terms and terms[anchor].rank != DERIVED:
                self.binding[position] = [terms[iri] for iri in self._adopted(anchor)]

    def ids(self, iris: Iterable[str]) -> list[int]:
        return [self.id_of_iri[iri] for iri in iris if iri in self.id_of_iri]

    def _group(self, iri: str) -> list[str]:
        return reachable([iri], lambda member: self._equals.get(member, ()))

    def _join(self, one: str, other: str) -> None:
        self._equals[one].append(other)
        self._equals[other].append(one)

    def _claim(self, iri: str) -> None:
        self.groups.append(self._group(iri))
        for member in self.groups[-1]:
            self.id_of_iri.setdefault(member, len(self.groups) - 1)

    def _adopted(self, anchor: str) -> list[str]:
        """The anchor and its equivalents, but for those that were aligned to it unseen: terms of a
        later file than the one that calls them equivalent, which may mean something narrower."""
        terms = self._terms

        def equivalents(iri: str) -> Iterator[str]:
            for other, source in terms[iri].equivalents.items():
                aligned = source <= terms[anchor].home
                known = other in terms and terms[other].declared and terms[other].home <= source
                if other in terms and (known or not aligned):
                    yield other

        derived = [
            iri for iri in self._group(anchor) if iri in terms and terms[iri].rank == DERIVED
        ]
        return reachable([anchor, *derived], equivalents)

    def _map_labels(self, default_iris: Sequence[str]) -> None:
        index: dict[tuple[str, str], list[str]] = defaultdict(list)
        for iri, term in self._terms.items() if self.names else ():
            for key in _keys(iri, term):
                index[key].append(iri)
        for label, default in zip(self.names, default_iris, strict=True):
            derived = index["derived", label] or index["iri", default]
            stated = index["corpus label", label] or index["iri", label]
            stated = sorted(stated, key=lambda iri: -self._terms[iri].rank)[:1]
            namesakes = [] if stated else self._namesakes(label, index)
            anchors = stated or derived or namesakes
            if not anchors:
                self.unmapped.append(label)
                self._anchors.append(default)
                self.iris.append(default)
                continue
            anchor = anchors[0]
            for iri in derived:  # what the corpus showed of its own term holds for the user's
                self._join(iri, anchor)
            if not self._chosen_equivalents(anchor):
                self._join_namesakes(label, anchor, namesakes)
            self._anchors.append(anchor)
            self.iris.append(self._exported(anchor))

    def _namesakes(self, label: str, index: _Index) -> list[str]:
        """From each file in turn, the one term that has the label as its name."""
        terms, found = self._terms, dict[int, str]()
        keys = ("name", label), ("folded name", _fold(label)), ("label", _fold(label))
        for key in keys:
            by_file = defaultdict(list)
            for iri in [iri for iri in index[key] if terms[iri].declared] or index[key]:
                by_file[terms[iri].home].append(iri)
            for home, matches in by_file.items():
                matches = [iri for iri in matches if not terms[iri].deprecated] or matches
                if set(matches) <= set(self._group(matches[0])):
                    found.setdefault(home, matches[0])
        return [found[home] for home in sorted(found)]

    def _join_namesakes(self, label: str, anchor: str, namesakes: list[str]) -> None:
        terms = self._terms
        for iri in namesakes:
            group = [terms[member] for member in self._group(anchor) if member in terms]
            if iri == anchor or any(t.declared and t.home == terms[iri].home for t in group):
                continue  # its file has a term for the label already
            if self._may_join is None or self._may_join(terms[anchor], terms[iri]):
                self._join(anchor, iri)
            else:
                self.declined.append((label, iri))

    def _chosen_equivalents(self, anchor: str) -> dict[str, int]:
        """The terms that a later file declares equivalent to the anchor, with that file."""
        term = self._terms.get(anchor)
        stated = term.equivalents.items() if term else ()
        return {iri: source for iri, source in stated if term and source > term.home}

    def _exported(self, anchor: str) -> str:
        """The user's term: one declared equivalent, else that of the latest file. A vocabulary's
        own term comes before the foreign ones that it aligns to."""
        terms, chosen = self._terms, self._chosen_equivalents(anchor)

        def preference(iri: str) -> tuple[int, ...]:
            term = terms[iri]
            return not term.deprecated, chosen.get(iri, DERIVED - 1), term.home, term.declared

        return max((iri for iri in self._group(anchor) if iri in terms), key=preference)

    def _add_other_terms(self) -> None:
        terms, anchors = self._terms, []
        for iri in sorted(terms, key=lambda iri: (not terms[iri].declared, terms[iri].home, iri)):
            if iri not in self.id_of_iri:
                anchors.append(terms[iri])
                self.iris.append(self._exported(iri) if self._equals[iri] else iri)
                self._claim(iri)
        # A short name goes to the declared term of the earliest file, if only one claims it there.
        # The general ontology comes last, so that a new term there renames none of the user's.
        others = self.iris[self.label_count :]
        claims = defaultdict(list, {label: [(False, False, DERIVED - 1)] for label in self.names})
        ranks = [
            (not anchor.declared, iri.startswith("urn:iobie:general:"), anchor.home)
            for iri, anchor in zip(others, anchors, strict=True)
        ]
        for iri, own in zip(others, ranks, strict=True):
            claims[local_name(iri)].append(own)
        for iri, own in zip(others, ranks, strict=True):
            name = local_name(iri)
            self.names.append(name if sum(claim <= own for claim in claims[name]) == 1 else iri)


def _keys(iri: str, term: AnyTerm) -> Iterator[tuple[str, str]]:
    if term.rank == DERIVED:
        yield from (("derived", label) for label in term.corpus_labels)
        return
    yield from (("corpus label", label) for label in term.corpus_labels)
    yield from (("iri", iri), ("name", local_name(iri)), ("folded name", _fold(local_name(iri))))
    yield from (("label", _fold(label)) for label in term.labels)


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold())) or name
