"""Markdown: the file with its markup blanked out, so that offsets still point into the file."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from iobie_py.document import Document, Span
from iobie_py.formats import checks
from iobie_py.formats.readers.html import BLOCK
from iobie_py.formats.readers.text import plain_text
from iobie_py.formats.source import Found, Source

if TYPE_CHECKING:
    from markdown_it.token import Token

_LINE_END = re.compile("\r\n|\n|\r")
_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n+(\w[\w-]*:.*?\n)(?:---|\.\.\.)[ \t]*(?![^\n])")
_FIELD = re.compile(r"^(\w[\w-]*):[ \t]+(\S.*)", re.MULTILINE)
_DESTINATION = re.compile(r"\](?:\((?:[^()]|\([^()]*\))*+\)|\[[^\[\]]*\])?")
_HTML = re.compile(r"(?is)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>|&\w+;")
_SEPARATING_TAG = re.compile(rf"(?i)</?(?:{BLOCK.pattern}|br)(?![\w-])")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_PARAGRAPH_SEPARATOR = "\u2029"


def read(source: Source) -> Iterator[Found]:
    from markdown_it import MarkdownIt

    text, meta = plain_text(source), {}
    if front := _FRONT_MATTER.match(text.replace("\r", "\n")):
        meta = {key: value.strip().strip("\"'") for key, value in _FIELD.findall(front[1])}
        text = _blanked(text[: front.end()]) + text[front.end() :]
    parser = MarkdownIt("commonmark", {"maxNesting": checks.MAX_NESTING})
    parser.enable(["table", "strikethrough"]).disable("text_join")
    starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
    blocks: list[list[Span]] = []
    headings: list[slice] = []
    reached, tokens = 0, parser.parse(text)
    if any(token.level >= checks.MAX_NESTING - 1 for token in tokens):  # the parser stops there
        raise source.too_deep()
    for before, token in pairwise([None, *tokens]):
        if token and token.map and token.type in ("inline", "html_block"):
            start, end = max(reached, starts[token.map[0]]), starts[token.map[1]]
            for _, run in groupby(_prose(token, text, start, end), bool):
                if not (pieces := list(filter(None, run))):
                    continue
                blocks.append(pieces)
                reached = pieces[-1][1]
                if before and before.tag == "h1":
                    headings.append(slice(pieces[0][0], reached))
    text = _masked(text, blocks)
    if headings:
        meta.setdefault("title", " ".join(text[headings[0]].split()))
    yield Found(None, Document(text=text, meta=meta))


def _prose(block: "Token", text: str, position: int, end: int) -> Iterator[Span | None]:
    """Where a block's words are, with None where an HTML tag separates them.

    The parser gives only their lines, so they are looked up.
    """
    if block.type == "html_block":
        for markup in _HTML.finditer(text, position, end):
            yield position, markup.start()
            position = markup.end()
            if _SEPARATING_TAG.match(markup[0]):
                yield None
        yield position, end
    for token in block.children or ():
        if token.type == "link_close" and token.markup != "autolink":
            position = _after_destination(text, position, end)
            continue
        if token.type == "html_inline" and _SEPARATING_TAG.match(token.content):
            yield None
        is_prose = token.type in ("text", "code_inline") or token.info == "escape"
        written = token.markup if token.info == "entity" else token.content
        # Code loses its line ends, and a table's cell its backslashes, before they get here.
        for piece in re.findall(r"[^\s|]+|\|", written):
            if (start := text.find(piece, position, end)) >= 0:
                if text[position:start].isspace():
                    yield position, start
                position = start + len(piece)
                if is_prose:
                    yield start, position
                elif token.info == "entity":
                    yield start, start + (token.content == "&")
        if token.type == "image":
            position = _after_destination(text, position, end)


def _after_destination(text: str, position: int, end: int) -> int:
    found = _DESTINATION.search(text, position, end)
    return found.end() if found else position


def _masked(text: str, blocks: list[list[Span]]) -> str:
    parts: list[str] = []
    reached = 0
    for pieces in blocks:
        for number, (start, end) in enumerate(pieces):
            gap = _blanked(text[reached:start])
            # Headings, items and cells must not run on into one sentence.
            if reached and gap and not number and not _BLANK_LINE.search(gap):
                gap = gap[:-1] + _PARAGRAPH_SEPARATOR
            parts += gap, text[start:end]
            reached = end
    return "".join([*parts, _blanked(text[reached:])])


def _blanked(markup: str) -> str:
    return re.sub(r"[^\r\n]", " ", markup)
