"""Array types and the few ragged-array operations that the whole engine shares."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]


class Bag(NamedTuple):
    """Any number of keys per row, in order of row. A repeated key counts that many times."""

    rows: Ints
    keys: Keys

    @staticmethod
    def joined(*bags: "Bag") -> "Bag":
        rows, keys = (np.concatenate(column) for column in zip(*bags, strict=True))
        order = np.argsort(rows, kind="stable")
        return Bag(rows[order], keys[order])


Values = Keys | Bag  # what a feature gives a table: one key per row, or a bag of them


def ranges(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Expand half-open ranges: for every member, which range it is in, and its value."""
    sizes = np.maximum(ends - starts, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(sizes) - sizes))[owner]


def run_starts(values: NDArray[np.generic]) -> Flags:
    """Mark the first element of every run of equal values."""
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first


def rank_in_group(groups: NDArray[np.generic], priority: NDArray[np.generic]) -> Ints:
    """Each element's place in its group, from 0, lowest priority first; ties keep their order."""
    order = np.lexsort((priority, groups))
    place = np.arange(len(order))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = place - np.maximum.accumulate(np.where(run_starts(groups[order]), place, 0))
    return ranks


def locate(haystack: NDArray[np.integer], needles: NDArray[np.integer]) -> Ints:
    """Where each needle first occurs in an unsorted haystack, or -1."""
    if not len(haystack):
        return np.full(len(needles), -1)
    order = np.argsort(haystack, kind="stable")
    found = order.take(np.searchsorted(haystack[order], needles), mode="clip")
    return np.where(haystack[found] == needles, found, -1)


def join(left: NDArray[np.integer], right: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """Every pair of positions at which the two arrays hold the same value."""
    order = np.argsort(right, kind="stable")
    ordered = right[order]
    rows, places = ranges(np.searchsorted(ordered, left), np.searchsorted(ordered, left, "right"))
    return rows, order[places]


def without_clashes(usable: Flags, a: Ints, b: Ints, strength: Floats) -> Flags:
    """Take the usable rows, strongest first, passing over any that clashes with one taken."""
    stronger = np.where(strength[a] >= strength[b], a, b)
    weaker, kept = a + b - stronger, usable
    while True:
        survivors = usable.copy()
        survivors[weaker[kept[stronger]]] = False
        if np.array_equal(survivors, kept):
            return kept
        kept = survivors
