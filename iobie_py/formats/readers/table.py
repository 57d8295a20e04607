"""CSV and TSV: a document a row, with the other columns as its metadata."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from iobie_py.document import Document
from iobie_py.errors import CorpusError
from iobie_py.formats import checks
from iobie_py.formats.files import extension
from iobie_py.formats.source import Found, Source

Row = tuple[int, list[str]]

_TEXT_COLUMNS = ("text", "body", "content", "abstract", "sentence")
_DELIMITERS = ",;\t|"
_LINES_SEARCHED = 20  # spreadsheets often have a title above the header
_QUOTE_FIX = 'put a cell that holds the delimiter or a line end between "", and double any " in it'


class NoTextColumnError(CorpusError):
    """The table may be something other than documents."""


def read(source: Source) -> Iterator[Found]:
    csv.field_size_limit(max(csv.field_size_limit(), checks.MAX_DOCUMENT))
    header_line, delimiter, names, text_column = _header(source)
    lines: Iterable[str] = islice(source.whole_lines(), header_line, None)
    quoted = True
    if delimiter == "\t":  # spreadsheets quote such cells, and most other programs do not
        lines = list(lines)
        quoted = _is_quoted(lines)
    rows = _rows(lines, header_line, delimiter, quoted, source)
    return source.each(rows, lambda row: _document(row, names, text_column, source))


def _header(source: Source) -> tuple[int, str, list[str], int]:
    """The header's line, the delimiter, the columns' names and the place of the text."""
    chosen = source.settings.text_column
    wanted = [chosen.strip().casefold()] if chosen else _TEXT_COLUMNS
    delimiters = "\t" + _DELIMITERS if extension(source.path) == ".tsv" else _DELIMITERS
    lines = re.split("\r\n|\n|\r", source.beginning)[:_LINES_SEARCHED]
    for number, line in enumerate(lines, start=1):
        source.check_decoded(number, line)
        splits = {
            d: [name.strip() for name in next(csv.reader([line], delimiter=d))] for d in delimiters
        }
        for delimiter, names in sorted(splits.items(), key=lambda split: -len(split[1])):
            folded = [name.casefold() for name in names]
            places = [place for place, name in enumerate(folded) if name in wanted]
            places = [place for place in places if folded[place] == wanted[0]] or places
            if len(places) > 1:
                problem = f"the text could be in {' or '.join(repr(names[p]) for p in places)}"
                raise source.error(number, problem, "name one column with --text-column")
            if places:
                return number, delimiter, names, places[0]
    first = next((line for line in lines if line.strip()), "")
    raise NoTextColumnError(
        f"no column is called {' or '.join(map(repr, wanted))}; the first row is {first[:100]!r}",
        "put the columns' names in the first row, and name the text's with --text-column",
        source.path,
        1,
    )


def _is_quoted(lines: list[str]) -> bool:
    with suppress(csv.Error):
        deque(csv.reader(lines, delimiter="\t", strict=True), maxlen=0)
        return True
    return False


def _rows(
    lines: Iterable[str], before: int, delimiter: str, quoted: bool, source: Source
) -> Iterator[Row]:
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=delimiter != "\t",
        strict=True,
    )
    line = before + 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = before + reader.line_num + 1
    except csv.Error as error:
        # Where the row was meant to end is unknown, so no later one can be trusted.
        raise source.error(line, f"the table is malformed from here: {error}", _QUOTE_FIX) from None


def _document(row: Row, names: list[str], text_column: int, source: Source) -> Found | None:
    line, cells = row
    source.check_decoded(line, "".join(cells))
    if len(cells) <= text_column or any(map(str.strip, cells[len(names) :])):
        problem = f"the row has {len(cells)} cell(s), but the header has {len(names)}"
        raise source.error(line, problem, _QUOTE_FIX)
    if [cell.strip() for cell in cells] == names:  # files joined end to end
        return None
    if not cells[text_column].strip():
        source.settings.skipped["rows without text"] += 1
        return None
    document = Document(text=cells[text_column])
    for place, (name, cell) in enumerate(zip(names, map(str.strip, cells), strict=False)):
        if place == text_column or not cell:
            continue
        if name.casefold() == "id" and not document.id:
            document.id = cell
        else:
            taken = not name or name in document.meta
            document.meta[f"{name or 'column'} {place + 1}" if taken else name] = cell
    return Found(line, document)
