"""64-bit keys for strings, numbers and their combinations, the same in every process.

Key 0 means "no value". Keys cannot be inverted, so inside `spelling()` each one that is made is
noted with what it was made of; that is how a feature is printed in words.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from iobie_py.arrays import Ints, Keys, ranges

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(29)
_ZERO = 1 << 32  # the key of the number 0, far from both "no value" and "yes"
YES = 1


class Spelling(dict[int, str | tuple[int, ...]]):
    """What each key was made of."""

    def words(self, value: int) -> str:
        if value <= YES:
            return "yes" if value else "nothing"
        if abs(value - _ZERO) < _ZERO // 2:
            return str(value - _ZERO)
        source = self.get(value, "?")
        return source if isinstance(source, str) else " ".join(map(self.words, source))


_spelling: ContextVar[Spelling | None] = ContextVar("spelling", default=None)


@contextmanager
def spelling() -> Iterator[Spelling]:
    noted = Spelling()
    token = _spelling.set(noted)
    try:
        yield noted
    finally:
        _spelling.reset(token)


def key(text: str) -> int:
    """The key of a string; the empty string has no value."""
    value: int = hash_string(text) if text else 0
    if (noted := _spelling.get()) is not None:
        noted[value] = text
    return value


def keys(*texts: str) -> Keys:
    return np.array([key(text) for text in texts], np.uint64)


@lru_cache(maxsize=1024)
def _sought(texts: tuple[str, ...]) -> list[np.uint64]:
    return list(keys(*texts))


def among(column: Keys, *texts: str) -> np.typing.NDArray[np.bool_]:
    """Where a column holds one of the strings."""
    found = np.zeros(column.shape, bool)
    for value in _sought(texts):  # for so few values, far quicker than np.isin
        found |= column == value
    return found


def number_keys(numbers: np.typing.NDArray[np.integer]) -> Keys:
    """The key of each whole number; 0 too has a value."""
    return (numbers.astype(np.int64, copy=False) + _ZERO).view(np.uint64)


def scramble(values: Keys) -> Keys:
    """A one-to-one mixing of bits that keeps 0."""
    mixed = values * _MULTIPLIER
    mixed ^= mixed >> _SHIFT
    mixed *= _MULTIPLIER
    return mixed


def combine(left: Keys, right: Keys) -> Keys:
    """The key of each ordered pair; it has a value only where both sides have one."""
    both = scramble(left)
    both += right
    both *= (left != 0) & (right != 0)
    if (noted := _spelling.get()) is not None:
        noted.update(
            zip(both.tolist(), zip(left.tolist(), right.tolist(), strict=True), strict=True)
        )
    return both


def sequence_keys(column: Keys, first: Ints, end: Ints) -> Keys:
    """One key for each run `column[first:end]`, leaving out what has no value."""
    present = np.concatenate([[0], np.cumsum(column != 0)])
    column, first, end = column[column != 0], present[first], present[end]
    owner, members = ranges(first, end)
    placed = scramble(column[members] + (members - first[owner]).astype(np.uint64))
    sums = np.zeros(len(first), np.uint64)
    np.add.at(sums, owner, placed)
    if (noted := _spelling.get()) is not None:
        for value, start, stop in zip(sums.tolist(), first, end, strict=True):
            noted[value] = tuple(column[start:stop].tolist())
    return sums
