"""Known entities, from an ontology or from a corpus's links, and the ones that a name may mean."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from rapidfuzz import fuzz, process, utils
from rapidfuzz.distance import OSA

from iobie_py.arrays import Ints
from iobie_py.knowledge import Knowledge, Schema
from iobie_py.knowledge.individuals.directory import (
    Directory,
    acronym_block,
    part_block,
    spelling_blocks,
    variant_block,
)
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.loading.columns import Column, Strings
from iobie_py.knowledge.rules.phrases import fold
from iobie_py.lang.lexicon import Lexicon

_MAX_CANDIDATES = 30
_MIN_TYPO_LENGTH = 9  # letters
_MOST_COMPARED, _MOST_NEAR, _LEAST_NEAR = 150, 6, 55


class Concept(Struct):
    """What a training corpus says of one link."""

    link: str
    type: str | None
    names: dict[str, tuple[int, int]]  # in how many documents it meant this; in how many it came
    words: dict[int, int]  # the count of each context word, by its key
    ties: list[int]  # the concepts that most often share its documents


class NameMatch(NamedTuple):
    """The features of a candidate that follow from the two names."""

    bias: float
    label: float  # it is spelt as a name of the ontology
    variant: float  # the same words, but for case, accents, plurals and order
    prior: float  # the log-odds that the corpus links this name to it
    support: float
    popularity: float
    similarity: float
    near: float
    slip: float  # one letter of a long name is wrong
    runner_up: float  # how much more similar another candidate is
    person_part: float
    acronym: float
    shorter: float  # the mention's words are all in the name
    longer: float
    same_head: float
    other_number: float
    lost_capital: float
    other_words: float
    same_stems: float
    covered: float  # the share of the mention's stems that any of the entity's names has
    all_covered: float
    many_names: float


@dataclass(eq=False)
class Catalogue:
    """`links` and `classes` have a row per entity, and `text` and `owner` one per name.

    `counts`, of shape (names, 2), is as in `Concept.names`; an ontology has none.
    """

    schema: Schema
    links: Sequence[str]
    classes: Ints
    text: Strings
    owner: Column
    directory: Directory
    counts: Ints | None = None

    def __post_init__(self) -> None:
        self.normaliser = normaliser_of(self.directory.language)
        self.matches = lru_cache(1 << 16)(self._matches)
        self._vocabulary = lru_cache(1 << 14)(self._stems_of)
        self.context = lru_cache(1 << 14)(self.directory.context)

    @classmethod
    def of_ontology(cls, knowledge: Knowledge) -> "Catalogue":
        known, classes = knowledge.individuals.register, knowledge.individuals.classes
        return cls(knowledge.schema, known.iris, classes, known.text, known.owner, known.directory)

    @classmethod
    def of_corpus(cls, concepts: Sequence[Concept], schema: Schema, language: str) -> "Catalogue":
        names = [name for concept in concepts for name in concept.names]
        ties = [(row, other) for row, concept in enumerate(concepts) for other in concept.ties]
        contexts = enumerate(concept.words for concept in concepts)
        return cls(
            schema,
            [concept.link for concept in concepts],
            np.array([schema.class_ids.get(c.type or "", -1) for c in concepts], np.int64),
            Strings.of(names),
            np.arange(len(concepts)).repeat([len(concept.names) for concept in concepts]),
            Directory.of(names, contexts, np.array(ties, np.int64).reshape(-1, 2).T, language),
            np.array([n for c in concepts for n in c.names.values()], np.int64).reshape(-1, 2),
        )

    def _matches(self, text: str) -> dict[int, NameMatch]:
        """Each entity that the text may name, with the closest of its names."""
        words, found = self.normaliser.name_words(text), dict[int, NameMatch]()
        for row in dict.fromkeys(self._rows(text, words) if words else ()):
            entity, match = self.owner.item(row), self._compare(text, words, row)
            if self.counts is None and not _may_be_meant(
                text, match, self.normaliser.language.lexicon
            ):
                continue
            if entity not in found or _closeness(match) > _closeness(found[entity]):
                found[entity] = match
        best = max((match.similarity for match in found.values()), default=0)
        return {
            e: m if m.person_part or m.acronym else m._replace(runner_up=best - m.similarity)
            for e, m in found.items()
        }

    def _rows(self, text: str, words: tuple[str, ...]) -> Iterator[int]:
        blocks = self.directory.blocks
        keys = [variant_block(words), part_block(words[0]), acronym_block("".join(words))]
        low, high = blocks.bounds([*keys, *sorted(spelling_blocks(words))])
        variants, parts, acronyms, *spellings = map(slice, low.tolist(), high.tolist())
        yield from self._likeliest(blocks.values[variants])
        if len(words) == 1 and text[0].isupper() and parts.stop - parts.start <= _MOST_COMPARED:
            rows = blocks.values[parts]
            yield from self._likeliest(rows[self.schema.is_person[self.classes[self.owner[rows]]]])
        if (
            text.isupper()
            and 1 < len(text) < 8
            and acronyms.stop - acronyms.start < _MAX_CANDIDATES
        ):
            yield from blocks.values[acronyms].tolist()
        if variants.start == variants.stop and (rows := _rarest(blocks.values, spellings)).size:
            near = process.extract(
                text,
                self.text.at(rows),
                scorer=fuzz.token_sort_ratio,
                processor=utils.default_process,
                limit=_MOST_NEAR,
                score_cutoff=_LEAST_NEAR,
            )
            yield from (rows.item(place) for _, _, place in near)

    def _stems_of(self, entity: int) -> tuple[set[str], int]:
        first, end = self.owner.searchsorted(np.array([entity, entity + 1], self.owner.dtype))
        names = self.text.at(np.arange(first, min(end, first + _MOST_COMPARED)))
        words = tuple(word for name in names for word in self.normaliser.name_words(name))
        return self.normaliser.stems(words), len(names)

    def _likeliest(self, rows: Column) -> list[int]:
        if len(rows) > _MAX_CANDIDATES:
            low, high = self.directory.ties.bounds(self.owner[rows])
            rows = rows[np.argsort(low - high, kind="stable")[:_MAX_CANDIDATES]]
        return list(rows.tolist())

    def _compare(self, text: str, words: tuple[str, ...], row: int) -> NameMatch:
        name, entity = self.text[row], self.owner.item(row)
        theirs, spelt = self.normaliser.name_words(name), fold(name) == fold(text)
        these, those = set(words), set(theirs)
        variant = variant_block(words) == variant_block(theirs)
        pairs = (words, theirs), (sorted(words), sorted(theirs))
        similarity = max(variant, *(fuzz.ratio(" ".join(a), " ".join(b)) / 100 for a, b in pairs))
        uses, seen = (0, 0) if self.counts is None else self.counts[row].tolist()
        person = self.schema.is_person[self.classes[entity]] and text[0].isupper()
        part = person and len(words) == 1 < len(theirs) and words[0] in (theirs[0], theirs[-1])
        acronym = text.isupper() and "".join(words) == "".join(word[0] for word in theirs)
        low, high = self.directory.ties.bounds(entity)
        vocabulary, name_count = self._vocabulary(entity) if uses and not variant else (set(), 1)
        stems = self.normaliser.stems(words)
        covered = len(stems & vocabulary) / len(stems)
        return NameMatch(
            bias=1,
            label=spelt and not uses,
            variant=variant,
            prior=math.log((uses + 0.5) / (seen - uses + 0.5)) * variant,
            support=math.log1p(uses) * variant,
            popularity=math.log1p(min(high - low, 20)) * (not uses),
            similarity=0.8 if part or acronym else similarity,
            near=max(similarity - 0.85, 0) / 0.15,
            slip=not variant
            and len(name) >= _MIN_TYPO_LENGTH
            and OSA.distance(fold(name), fold(text)) == 1,
            runner_up=0,
            person_part=part,
            acronym=acronym,
            shorter=these < those and not part,
            longer=these > those,
            same_head=words[-1] == theirs[-1] and not variant and not part,
            other_number=_numbers(words) != _numbers(theirs),
            lost_capital=text.islower() and not name.islower() and not uses,
            other_words=_word_distance(these, those) * (not acronym),
            same_stems=not variant and stems == self.normaliser.stems(theirs),
            covered=covered,
            all_covered=covered == 1,
            many_names=math.log(name_count),
        )


def _may_be_meant(text: str, match: NameMatch, lexicon: Lexicon) -> bool:
    """An ontology names things exactly: "New Mexico" is not Mexico, nor "Indiana" India."""
    misspelt = match.near and (match.variant or text not in lexicon.clusters)
    return (
        bool(misspelt or match.person_part or match.acronym or match.shorter) and not match.longer
    )


def _closeness(match: NameMatch) -> tuple[float, ...]:
    return match.label, match.variant, match.similarity, match.prior


def _rarest(rows: Column, blocks: Iterable[slice]) -> Ints:
    taken = np.zeros(0, np.int64)
    for block in sorted(blocks, key=lambda block: block.stop - block.start):
        if 0 < block.stop - block.start <= _MOST_COMPARED - len(taken):
            taken = np.append(taken, rows[block])
    return np.unique(taken) if len(taken) else taken


@lru_cache(1 << 14)
def _numbers(words: tuple[str, ...]) -> Counter[str]:
    return Counter(word for word in words if word.isdecimal() or not word.strip("ivx"))


def _word_distance(these: set[str], those: set[str]) -> float:
    """How far apart the words are in which two names differ: "Jane Smith" is no "John Smith"."""
    own, other = (" ".join(sorted(words)) for words in (these - those, those - these))
    return 1 - fuzz.ratio(own, other) / 100 if own and other and these & those else 0
