"""The functions that templates are made of, by table and name.

A *feature* gives each row of a table its values. An *operator* is written in front of a path and
works on that path's values; most are *steps* to the rows of another table, as `head` is in
`head.lemma`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from importlib.metadata import entry_points
from typing import Any, TypeVar

import numpy as np

from iobie_py.arrays import Bag, Ints, Keys, Values, join
from iobie_py.config import Level
from iobie_py.errors import SettingsError
from iobie_py.tables.keys import keys
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Arguments, EntityPairs, Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable

Table = TokenTable | Spans | Mentions | Pairs | Results | EntityPairs | Arguments
Inner = Callable[[Table], Values]  # the rest of the path, on a table of the operator's choosing
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Entry:
    function: Callable[..., Any]
    target: Level | None  # the table on which an operator's path goes on; None for a feature
    iterative: bool  # it reads the previous round, so round 1 goes without it
    base: bool = False  # it reads the model that training built on


_NONE = keys("none")
ENTRIES: dict[tuple[Level, str], Entry] = {}


def register(level: Level, name: str, entry: Entry) -> None:
    known = ENTRIES.setdefault((level, name), entry)
    origin = entry.function.__module__, entry.function.__qualname__
    if origin != (known.function.__module__, known.function.__qualname__):
        raise SettingsError(f"there is already a {level} feature {name!r}", "choose another name")
    ENTRIES[level, name] = entry  # the same definition, run again


def feature(
    level: Level, name: str | None = None, *, iterative: bool = False, base: bool = False
) -> Callable[[Function], Function]:
    """Register a function from a table to one value per row.

    It may return keys, booleans, whole numbers, a list of strings or a `Bag`. Key 0, False and the
    empty string are "no value".
    """
    return operator(level, None, name, iterative=iterative, base=base)


def operator(
    level: Level,
    target: Level | None,
    name: str | None = None,
    *,
    iterative: bool = False,
    base: bool = False,
) -> Callable[[Function], Function]:
    """Register a function of a table and of the rest of the path."""

    def add(function: Function) -> Function:
        register(level, name or function.__name__, Entry(function, target, iterative, base))
        return function

    return add


def step(
    level: Level, target: Level, name: str | None = None, *, iterative: bool = False
) -> Callable[[Function], Function]:
    """Register a function that returns another table and, for each row, a row of that one (-1 for
    none), or any number of them as a pair of arrays."""

    def add(function: Function) -> Function:
        @wraps(getattr(function, "func", function))  # a partial has no module of its own
        def follow(table: Table, inner: Inner) -> Values:
            other, rows = function(table)
            return gather(inner(other), rows)

        operator(level, target, name or function.__name__, iterative=iterative)(follow)
        return function

    return add


def gather(values: Values, rows: Ints | tuple[Ints, Ints]) -> Values:
    if isinstance(rows, tuple):
        owners, members = rows
        found = gather(values, members)
        return Bag(owners[found.rows], found.keys) if isinstance(found, Bag) else Bag(owners, found)
    if isinstance(values, Bag):
        owners, members = join(rows, values.rows)
        return Bag(owners, values.keys[members])
    return np.concatenate((values, _NONE)).take(rows)


def single(values: Values) -> Keys:
    if isinstance(values, Bag):
        raise SettingsError(
            "a path with several values per row stands where one value is needed",
            "use such a path only in a template, or after `same`",
        )
    return values


@cache
def load_plugins() -> None:
    """Import the modules that installed packages list under the entry point `iobie.features`."""
    for plugin in entry_points(group="iobie.features"):
        plugin.load()


def added_by_users() -> dict[tuple[Level, str], Entry]:
    """The functions that a worker process would not have from importing iobie alone."""
    return {
        name: entry
        for name, entry in ENTRIES.items()
        if not entry.function.__module__.startswith("iobie_py.")
    }
