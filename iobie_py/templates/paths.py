"""Check and evaluate templates: dotted paths, joined by `&` into conjunctions."""

import difflib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from iobie_py.arrays import Bag, Keys, Values, join
from iobie_py.config import Level
from iobie_py.errors import SettingsError
from iobie_py.tables.keys import combine, keys, number_keys
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Arguments, EntityPairs, Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates.registry import ENTRIES, Entry, Table, gather, single

_LEVELS: dict[type, Level] = {
    TokenTable: "token",
    Spans: "span",
    Mentions: "mention",
    Pairs: "pair",
    Results: "result",
    EntityPairs: "fact",
    Arguments: "argument",
}
# A result is a mention and a mention is a span, so each has the other's functions too.
_INHERITS: dict[Level, Level] = {"result": "mention", "mention": "span"}


def evaluate(table: Table, template: str) -> Values:
    first, *others = _paths(template)
    values = _path(table, first)
    for path in others:
        values = conjoin(values, _path(table, path))
    return values


@cache
def _paths(template: str) -> list[str]:
    return [path.strip() for path in template.split("&")]


def column(table: Table, template: str) -> Keys:
    """Evaluate a template that has at most one value per row."""
    return single(evaluate(table, template))


def _path(table: Table, path: str) -> Values:
    if path not in table.cache:
        table.cache[path] = _compute(table, path)
    return table.cache[path]


def _compute(table: Table, path: str) -> Values:
    name, _, rest = path.partition(".")
    entry = ENTRIES.get((_LEVELS[type(table)], name))
    if entry is None:
        if isinstance(table, Results):
            return _path(table.mentions, path)
        assert isinstance(table, Mentions)
        return gather(_path(table.spans, path), table.rows)
    if entry.target is None:
        return _as_values(entry.function(table), table, name)
    return _as_values(entry.function(table, lambda other: _path(other, rest)), table, name)


def _as_values(result: Any, table: Table, name: str) -> Values:
    if isinstance(result, Bag):
        return result
    array: Keys = keys(*result) if isinstance(result, list) else result
    if getattr(array, "shape", None) != (len(table),) or array.dtype.kind not in "biu":
        raise SettingsError(
            f"the feature {name!r} did not give one value for each of {len(table)} rows",
            "return an array of keys, booleans or whole numbers, or a list of strings",
        )
    return number_keys(array) if array.dtype.kind == "i" else array.astype(np.uint64, copy=False)


def conjoin(left: Values, right: Values) -> Values:
    if isinstance(left, Bag) and isinstance(right, Bag):
        these, those = join(left.rows, right.rows)
        return Bag(left.rows[these], combine(left.keys[these], right.keys[those]))
    if isinstance(left, Bag):
        return Bag(left.rows, combine(left.keys, single(right)[left.rows]))
    if isinstance(right, Bag):
        return Bag(right.rows, combine(left[right.rows], right.keys))
    return combine(left, right)


@cache
def functions_at(level: Level, registered: int) -> dict[str, Entry]:
    """Everything that a path may go on with at a level, given so many registered functions."""
    inherited = functions_at(_INHERITS[level], registered) if level in _INHERITS else {}
    return inherited | {name: entry for (at, name), entry in ENTRIES.items() if at == level}


def entries(level: Level, template: str) -> Iterator[Entry]:
    """The functions that a template names. Raises a SettingsError if it is not well formed."""
    for path in template.split("&"):
        at: Level | None = level
        for name in path.strip().split("."):
            if at is None:
                raise SettingsError(
                    f"in the template {template!r}, {name!r} follows a feature",
                    "end each path at its feature, and join paths with &",
                )
            known = functions_at(at, len(ENTRIES))
            if name not in known:
                choices = difflib.get_close_matches(name, known) or sorted(known)
                raise SettingsError(
                    f"the template {template!r} names {name!r}, which no {at} has",
                    f"register it with @iobie_py.feature, or use one of: {', '.join(choices)}",
                )
            yield known[name]
            at = known[name].target
        if at is not None:
            example = {"token": "lemma", "pair": "path"}.get(at, "text")
            raise SettingsError(
                f"in the template {template!r}, a path ends at a {at}",
                f"add one of its features, as in {path.strip()}.{example}",
            )
