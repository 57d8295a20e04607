"""Where a PDF page's paragraphs, headings, list items and table cells end."""

import ctypes
import re
from itertools import pairwise
from statistics import median_low
from typing import Any, NamedTuple

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_SPACE = re.compile(r"\s+")
_BULLET = re.compile("[•◦▪▫■□●○‣⁃∙·►➢✓\uf020-\uf0ff]")  # symbol fonts use the private range
_MARKER = re.compile(r"([-–*o]|\(?(\d{1,2}|[a-z])[.)])\s")  # prose can start a line with these too
_PARAGRAPH_GAP = 1.25  # times the page's usual step from line to line
_WIDEST_STEP = 2.2  # times a line's height: a little over double spacing
_CELL_GAP = 1.3  # times a line's height
_HEADING_SIZE = 1.15  # times the height of the neighbouring line


class _Line(NamedTuple):
    """A hyphenated line runs on into the next, so its two ends can be at different heights."""

    cells: list[str]
    first_y: float
    last_y: float
    height: float
    bold: set[bool]


def laid_out(characters: str, page: Any, pdfium: Any) -> str:
    """The page's characters, each at the index of its box, with a blank line between blocks."""
    found = list(_LINE.finditer(characters))
    lines = [_line(line, page, pdfium) for line in found]
    steps = [above.last_y - below.first_y for above, below in pairwise(lines)]
    usual = median_low([step for step in steps if step > 0] or [0])
    marked = [bool(_MARKER.match(line[0])) for line in found]
    parts = ["\n\n".join(line.cells) for line in lines[:1]]
    for index, (above, line) in enumerate(pairwise(lines), start=1):
        spaced = steps[index - 1] > min(_PARAGRAPH_GAP * usual, _WIDEST_STEP * line.height)
        in_list = marked[index] and sum(marked[max(index - 3, 0) : index + 4]) > 1
        item = in_list or _BULLET.match(line.cells[0])
        row = len(above.cells) > 1 or len(line.cells) > 1
        apart = spaced or item or row or _differ_in_type(above, line)
        parts += "\n\n" if apart else "\n", "\n\n".join(line.cells)
    return "".join(parts)


def _differ_in_type(above: _Line, below: _Line) -> bool:
    smaller, larger = sorted([above.height, below.height])
    return larger > _HEADING_SIZE * smaller or not above.bold & below.bold


def _line(line: re.Match[str], page: Any, pdfium: Any) -> _Line:
    text, (start, end) = line.string, line.span()
    samples = [i for i in (start, (start + end) // 2, end - 1) if not text[i].isspace()]
    boxes = [page.get_charbox(index, loose=True) for index in samples]
    height = median_low(top - bottom for _, bottom, _, top in boxes)
    marker = _MARKER.match(text, start) or _BULLET.match(text, start)
    cells, cell_start = [], start
    for space in _SPACE.finditer(text, start, end):
        if not marker or space.start() > marker.end():
            before = page.get_charbox(space.start() - 1, loose=True)
            if page.get_charbox(space.end(), loose=True)[0] - before[2] > _CELL_GAP * height:
                cells.append(text[cell_start : space.start()])
                cell_start = space.end()
    bold = {_is_bold(index, page, pdfium) for index in samples}
    return _Line([*cells, text[cell_start:end]], boxes[0][1], boxes[-1][1], height, bold)


def _is_bold(index: int, page: Any, pdfium: Any) -> bool:
    font = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(page, index, font, len(font), None)
    return b"bold" in font.value.lower()
