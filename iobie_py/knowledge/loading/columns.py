"""Containers that load as a few blocks of bytes, however many names they hold."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

import numpy as np
from msgspec import Struct

Column = np.ndarray[Any, Any]


class Strings(Sequence[str]):
    def __init__(self, blob: bytes = b"", edges: Column | None = None) -> None:
        self.blob, self.edges = blob, np.zeros(1, np.int64) if edges is None else edges

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Strings":
        encoded = [text.encode() for text in texts]
        return cls(b"".join(encoded), np.cumsum([0, *map(len, encoded)]))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @overload
    def __getitem__(self, row: int) -> str: ...

    @overload
    def __getitem__(self, row: slice) -> list[str]: ...

    def __getitem__(self, row: int | slice) -> str | list[str]:
        if isinstance(row, slice):
            return self.at(np.arange(len(self))[row])
        return self.blob[self.edges.item(row) : self.edges.item(row + 1)].decode()

    def at(self, rows: Column) -> list[str]:
        spans = zip(self.edges[rows].tolist(), self.edges[rows + 1].tolist(), strict=True)
        return [self.blob[start:end].decode() for start, end in spans]

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])


class Postings(Struct):
    """Any number of values under each key, in the order in which they were given."""

    keys: Column
    values: Column

    @classmethod
    def of(cls, keys: Column, values: Column) -> "Postings":
        order = np.argsort(keys, kind="stable")
        return cls(keys[order], values[order])

    def bounds(self, keys: Any) -> tuple[Any, Any]:
        keys = np.asarray(keys, self.keys.dtype)  # else NumPy would convert the whole index
        return self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")

    def under(self, key: int) -> Column:
        return self.values[slice(*self.bounds(key))]


def to_plain(value: Any) -> Any:
    """msgspec's `enc_hook`."""
    if isinstance(value, Strings):
        return value.blob, value.edges
    return value.dtype.str, value.tobytes()


def from_plain(kind: Any, plain: Any) -> Any:
    """msgspec's `dec_hook`."""
    if kind is Strings:
        return Strings(plain[0], from_plain(Column, plain[1]))
    return np.frombuffer(plain[1], plain[0])
