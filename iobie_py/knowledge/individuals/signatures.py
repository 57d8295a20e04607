"""Type signatures: how well two classes suit the words of a relation, over the class hierarchy."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import product

import numpy as np

from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.individuals.register import Individuals
from iobie_py.knowledge.loading.iris import local_name, words_of
from iobie_py.knowledge.rules.hits import Bound
from iobie_py.knowledge.schema.schema import DOMAIN, RANGE, Schema
from iobie_py.lang import DEFAULT_LANGUAGE

Signature = tuple[int, int]  # the classes of subject and object; -1 is any
PatternCount = tuple[str, Signature, float]  # a pattern, and how often it came with the signature

_BACKOFF = 1.0, 0.5, 0.2  # the weights of the whole pattern, of its first word and of any
_IF_BROADER, _IF_COMMON_ANCESTOR, _IF_UNRELATED = 0.4, 0.03, 0.01
_MOST_SIGNATURES = 40
_STATED = 3.0  # a domain and range count as much as so many facts


class Signatures:
    def __init__(
        self,
        schema: Schema,
        pattern_counts: Iterable[PatternCount],
        language: str = DEFAULT_LANGUAGE,
    ) -> None:
        self._schema, self._pattern_counts = schema, list(pattern_counts)
        self._lineages = schema.hierarchy.lineages
        self._stems = normaliser_of(language).matching.pattern_stems
        self._share, self._fit = cache(self._share_at), cache(self._fit_of)
        self.in_language = cache(self._in_language)

    def _in_language(self, language: str) -> "Signatures":
        return Signatures(self._schema, self._pattern_counts, language)

    def _levels(self, pattern: str) -> tuple[str, str, str]:
        """The keys to back off through: all the stems, the first, and none."""
        stems = self._stems(pattern.lower())
        return " ".join(stems) + ".", "".join(stems[:1]) + "...", ""

    @cached_property
    def _counts(self) -> dict[str, dict[Signature, float]]:
        counts: dict[str, dict[Signature, float]] = defaultdict(lambda: defaultdict(float))
        for pattern, signature, count in self._pattern_counts:
            for level in self._levels(pattern):
                counts[level][signature] += count
        return counts

    def score(self, pattern: str, subject: int, target: int) -> float:
        """The logarithm of the share of the pattern's uses that the two classes would fit."""
        known = [
            (at, w)
            for at, w in zip(self._levels(pattern), _BACKOFF, strict=True)
            if at in self._counts
        ]
        shares = sum(weight * self._share(level, subject, target) for level, weight in known)
        return math.log(shares / sum(weight for _, weight in known)) if known else 0.0

    def _share_at(self, level: str, subject: int, target: int) -> float:
        ranked = sorted(self._counts[level].items(), key=lambda item: (-item[1], item[0]))
        fitting = sum(
            count * self._fit(subject, domain) * self._fit(target, range_)
            for (domain, range_), count in ranked[:_MOST_SIGNATURES]
        )
        return fitting / sum(count for _, count in ranked[:_MOST_SIGNATURES])

    def _fit_of(self, found: int, wanted: int) -> float:
        if wanted < 0 or found < 0:
            return 1.0 if wanted == found else _IF_BROADER
        if wanted in self._lineages[found]:
            return 1.0
        if found in self._lineages[wanted]:
            return _IF_BROADER
        return (
            _IF_COMMON_ANCESTOR
            if {*self._lineages[found]} & {*self._lineages[wanted]}
            else _IF_UNRELATED
        )


def stated_sightings(
    schema: Schema, individuals: Individuals, triggers: Iterable[Bound]
) -> Iterator[PatternCount]:
    """Each property's name and triggers, with its domain, range and facts."""
    naming = schema.property_terms
    seen: dict[int, Counter[Signature]] = defaultdict(Counter)
    for iri, ends in individuals.register.facts.items():
        classes = individuals.classes[ends]
        pairs, counts = np.unique((classes[::2] << 32) + classes[1::2], return_counts=True)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            seen[naming.id_of_iri[iri]][divmod(pair, 1 << 32)] += count
    wordings = {(bound.target, bound.rule.text, bound.rule.inverse) for bound in triggers}
    for position, terms in enumerate(naming.members):
        names = [words_of(local_name(naming.iris[position])), *(n for t in terms for n in t.labels)]
        wordings |= {(position, name.lower(), False) for name in names}

    def classes_at(position: int, side: int) -> list[int]:
        stated = (iri for bound in schema.restrictions(position, side) for iri in bound.classes)
        return schema.class_terms.ids(stated) or [-1]

    for position, words, inverse in sorted(wordings):
        admitted = list(product(classes_at(position, DOMAIN), classes_at(position, RANGE)))
        stated = [(pair, _STATED / len(admitted)) for pair in admitted if pair != (-1, -1)]
        for (subject, target), count in [*stated, *seen[position].items()]:
            yield words, (target, subject) if inverse else (subject, target), count
