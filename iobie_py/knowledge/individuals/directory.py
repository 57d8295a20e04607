"""An index of known entities for linking: by name, by context words and by related entities."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from zlib import crc32

import numpy as np
from msgspec import Struct

from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.loading.columns import Column, Postings

_AFFIX = 5


def variant_block(words: Iterable[str]) -> int:
    return crc32(f"={''.join(sorted(words))}".encode())


def part_block(word: str) -> int:
    return crc32(f"@{word}".encode())


def acronym_block(letters: str) -> int:
    return crc32(f"^{letters}".encode())


def spelling_blocks(words: Iterable[str]) -> set[int]:
    """One typo leaves either the start or the end of a word intact."""
    sizes = ((word, min(_AFFIX, len(word) // 2 + 1)) for word in words)
    ends = (end for word, size in sizes for end in (f"<{word[:size]}", f">{word[-size:]}"))
    return {crc32(end.encode()) for end in ends}


def _blocks(name: str, language: str) -> Iterator[int]:
    words = normaliser_of(language).name_words(name)
    yield variant_block(words)
    yield from spelling_blocks(words)
    if len(words) > 1:
        yield acronym_block("".join(word[0] for word in words))
        if name[0].isupper():
            yield from {part_block(words[0]), part_block(words[-1])}


class Directory(Struct):
    blocks: Postings  # under each blocking key, the rows of the names that have it
    words: Postings  # under each entity, the keys of the words that go with it
    weights: Column  # of those words, by TF-IDF, of unit length for each entity
    ties: Postings  # under each entity, the entities that it is related to
    language: str  # whose `Normaliser` made the keys

    @classmethod
    def of(
        cls,
        names: Iterable[str],
        contexts: Iterable[tuple[int, Mapping[int, int]]],
        ties: Column,
        language: str,
    ) -> "Directory":
        """`contexts` are word counts, in order of entity; `ties` has shape (2, pairs)."""
        blocks, rows, owners, words, counts = (array("I") for _ in range(5))
        for row, name in enumerate(names):
            blocks.extend(_blocks(name, language))
            rows.extend([row] * (len(blocks) - len(rows)))
        for entity, context in contexts:
            owners.extend([entity] * len(context))
            words.extend(context)
            counts.extend(context.values())
        _, word, spread = np.unique(words, return_inverse=True, return_counts=True)
        weights = np.log1p(counts) * np.log((len(set(owners)) + 1) / spread[word])
        weights /= np.sqrt(np.bincount(owners, weights**2))[np.array(owners)]
        both_ways = np.unique(np.hstack([ties, ties[::-1]]), axis=1).astype(np.uint32)
        return cls(
            Postings.of(np.array(blocks), np.array(rows)),
            Postings(np.array(owners), np.array(words)),
            weights.astype(np.float32),
            Postings(*both_ways),
            language,
        )

    def context(self, entity: int) -> dict[int, float]:
        rows = slice(*self.words.bounds(entity))
        return dict(zip(self.words.values[rows].tolist(), self.weights[rows].tolist(), strict=True))
