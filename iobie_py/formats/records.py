"""JSON objects, one a line or in one array: the container of all the JSON formats."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeVar

import msgspec

from iobie_py.errors import CorpusError
from iobie_py.formats import checks
from iobie_py.formats.source import Found, Source

Shape = TypeVar("Shape")
Values = Iterator[tuple[int, Any]]
"""JSON values, each with the line on which it starts."""

_SPANS_LINES = re.compile(r"\[|\{[ \t]*[\r\n]")
_SEPARATOR = re.compile(r"[\s,]*")
_FIX = "write one JSON object a line, or one array of objects"


@dataclass
class Record:
    """One object, without its null fields."""

    fields: dict[str, Any]
    source: Source
    line: int

    def shaped(self, shape: type[Shape], fix: str) -> Shape:
        try:
            # Tables export 3 as 3.0 or "3".
            return msgspec.convert(self.fields, shape, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise self.error(str(error), fix) from None

    def error(self, problem: str, fix: str) -> CorpusError:
        return self.source.error(self.line, problem, fix)


def records(
    source: Source, build: Callable[[Record], Found], select: Callable[[Values], Values]
) -> Iterator[Found]:
    """`select` chooses among the values of an array."""

    def from_value(line: int, value: Any) -> Found:
        if not isinstance(value, dict):
            raise source.error(line, "this is not a JSON object", _FIX)
        if isinstance(name := value.get("id"), float) and name.is_integer():
            value["id"] = int(name)
        return build(Record({k: v for k, v in value.items() if v is not None}, source, line))

    def from_line(number: int, line: str) -> Found:
        source.check_decoded(number, line)
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise _malformed(source, number, error) from None
        return from_value(number, value)

    if _SPANS_LINES.match(source.head):
        return source.each(select(_values(source)), lambda located: from_value(*located))
    lines = ((number, line) for number, line in source.lines() if line.strip())
    return source.each(lines, lambda located: from_line(*located))


def plain_fields(fields: dict[str, Any], *, without: Collection[str]) -> dict[str, Any]:
    """The strings and numbers among a record's other fields, which describe its document."""
    return {
        key: value
        for key, value in fields.items()
        if key not in without and isinstance(value, str | int | float) and value != ""
    }


def write_lines(values: Iterable[Any], stream: BinaryIO) -> None:
    encoder = msgspec.json.Encoder()
    for value in values:
        stream.write(encoder.encode(value) + b"\n")


def write_array(values: Iterable[Any], stream: BinaryIO) -> None:
    stream.write(b"[")
    for number, value in enumerate(values):
        stream.write((b",\n" if number else b"\n") + msgspec.json.encode(value))
    stream.write(b"\n]\n")


def _values(source: Source) -> Values:
    text = source.text(checks.MAX_FILE).rstrip()
    in_array = source.head.startswith("[")
    position = text.index("[") + 1 if in_array else 0
    decoder, line, counted = json.JSONDecoder(), 1, 0
    while True:
        if gap := _SEPARATOR.match(text, position):
            position = gap.end()
        if text[position : position + 2] == ("]" if in_array else ""):
            return
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise _malformed(source, getattr(error, "lineno", line), error) from None
        yield line, value


def _malformed(source: Source, line: int, error: Exception) -> CorpusError:
    if isinstance(error, RecursionError):
        return source.error(line, "the JSON is nested too deeply", "flatten it")
    cause = (
        f"{error.msg} (column {error.colno})" if isinstance(error, json.JSONDecodeError) else error
    )
    return source.error(line, f"malformed JSON: {cause}", _FIX)
