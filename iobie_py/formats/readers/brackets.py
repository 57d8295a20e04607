"""Pairs up the brackets with which the CoNLL formats mark mentions."""

from collections import defaultdict
from itertools import count
from typing import Generic, TypeVar

from iobie_py.formats.source import Source

Label = TypeVar("Label")


class Brackets(Generic[Label]):
    """One stack per name, since a chain's mentions can nest inside each other."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._open: defaultdict[str, list[tuple[int, int, int, Label]]] = defaultdict(list)
        self._closed: dict[int, tuple[str, int, int, Label]] = {}
        self._order = count()

    def open(self, name: str, start: int, label: Label, line: int) -> None:
        self._open[name].append((line, next(self._order), start, label))

    def close(self, name: str, end: int, line: int) -> None:
        if not self._open[name]:
            raise self._source.error(
                line,
                f"'{name})' closes a mention that is not open",
                f"mark its start with '({name}'",
            )
        _, order, start, label = self._open[name].pop()
        self._closed[order] = name, start, end, label

    def pairs(self) -> list[tuple[str, int, int, Label]]:
        """Name, start, end and label of every pair, in the order of opening."""
        for name, stack in self._open.items():
            if stack:
                raise self._source.error(
                    stack[0][0], f"'({name}' is never closed", f"mark its end with '{name})'"
                )
        return [self._closed[order] for order in sorted(self._closed)]
