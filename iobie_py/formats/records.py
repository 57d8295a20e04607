"""JSON objects, one a line or in one array: the container of all the JSON formats."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec

from iobie_py.document import Document
from iobie_py.errors import CorpusError
from iobie_py.formats.layers import sharing_layers
from iobie_py.formats.source import Located, Source

Shape = TypeVar("Shape")

_SPANS_LINES = re.compile(r"\[|\{[ \t]*[\r\n]")
_SEPARATOR = re.compile(r"[\s,]*")
_FIX = "write one JSON object a line, or one array of objects"


def records(source: Source) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, without its null fields, and the line on which it starts."""
    values = _from_whole_file if _SPANS_LINES.match(source.head) else _from_lines
    for line, value in values(source):
        if not isinstance(value, dict):
            raise source.error(line, "this is not a JSON object", _FIX)
        yield line, {key: field for key, field in value.items() if field is not None}


def shaped(
    record: dict[str, Any], shape: type[Shape], source: Source, line: int, fix: str
) -> Shape:
    try:
        return msgspec.convert(record, shape, strict=False)  # tables export 3 as 3.0 or "3"
    except (msgspec.ValidationError, UnicodeError) as error:
        raise source.error(line, str(error), fix) from None


def annotated_records(
    source: Source, shape: type[Shape], build: Callable[[Shape, Source, int], Document], fix: str
) -> list[Located]:
    """The documents of a corpus format whose records have one shape and state no layers."""
    return sharing_layers(
        (line, build(shaped(record, shape, source, line, fix), source, line))
        for line, record in records(source)
    )


def _from_lines(source: Source) -> Iterator[tuple[int, Any]]:
    for number, line in source.lines():
        if line.strip():
            try:
                yield number, json.loads(line)
            except (ValueError, RecursionError) as error:
                raise _malformed(source, number, error) from None


def _from_whole_file(source: Source) -> Iterator[tuple[int, Any]]:
    text = source.text().rstrip()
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
    cause = (
        f"{error.msg} (column {error.colno})" if isinstance(error, json.JSONDecodeError) else error
    )
    return source.error(line, f"malformed JSON: {cause}", _FIX)
