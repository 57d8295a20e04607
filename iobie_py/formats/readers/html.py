"""HTML: a page's main text, with a blank line between blocks, and its links."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple
from urllib.parse import urljoin

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import ELEMENT, TEXT, HTMLTree

from iobie_py.document import Document, Entity, Mention
from iobie_py.formats import checks
from iobie_py.formats.readers.css import hidden_elements
from iobie_py.formats.source import Found, Source

BLOCK = re.compile(
    "address|article|aside|blockquote|body|button|caption|center|dd|details|dialog|div|dl|dt|"
    "fieldset|figcaption|figure|footer|form|h[1-6]|header|hr|legend|li|main|menu|nav|ol|p|pre|"
    "section|summary|table|td|th|tr|ul"
)
_MAX_DEPTH = 1000  # finding the main text takes time quadratic in the depth
_UNSHOWN = (
    "script, style, template, noscript, noembed, noframes, title, svg, iframe, select, datalist, "
    "audio, video, dialog:not([open])"
)
# A page without any of these is a plain document, in which even a list of links is content.
_SITE_PARTS = ", ".join(
    [
        "nav, footer, script[src], [role=navigation], [role=contentinfo]",
        *(
            f"[{attribute}*={word} i]"
            for attribute in ("class", "id")
            for word in ("nav", "menu", "footer", "sidebar")
        ),
    ]
)
_META = {
    "author": "author",
    "date": "date",
    "dc.date": "date",
    "dcterms.date": "date",
    "article:published_time": "date",
    "og:url": "source",
}
_SELF_CLOSED = re.compile(r"""<(?!br\b)([a-z]\w*+)((?:\s[^<>]*["'\s]|\s)?)/>""")
_NO_PAGE = re.compile("#|(javascript|mailto|tel|data):", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_MARK = "\ufdd0"  # a noncharacter, which Unicode sets aside for a program's own use


class _Piece(NamedTuple):
    """One line of a text node, with the numbers of its block, line and hyperlink in the page."""

    node: Any
    text: str
    block: int
    line: int
    anchor: tuple[int, str] | None
    depth: int


def read(source: Source, whole: bool = False) -> Iterator[Found]:
    page = _parsed(source.text(checks.MAX_FILE), source, None)
    meta, base = _meta(page), page.query_selector("base[href]")
    address = "" if base is None else base["href"].strip()
    in_site = not whole and page.query_selector(_SITE_PARTS) is not None
    pieces = list(_visible_pieces(page))
    if in_site:
        if any(piece.depth > _MAX_DEPTH for piece in pieces):
            raise source.too_deep(_MAX_DEPTH)
        pieces = _main_content(page, pieces)
    document = Document(text=_text(pieces), meta=meta)
    if source.settings.annotations:
        _add_links(document, pieces, address or meta.get("source", ""))
    yield Found(None, document)


def visible_text(markup: str, source: Source, line: int | None) -> str:
    """All the text of HTML that is embedded at a line of another file."""
    return _text(_visible_pieces(_parsed(markup, source, line)))


def _parsed(markup: str, source: Source, line: int | None) -> Any:
    # XHTML's <script/> would stay open for an HTML parser.
    closed = _SELF_CLOSED.sub(r"<\1\2></\1>", markup.replace(_MARK, ""))
    page: Any = HTMLTree.parse(closed + _MARK).document
    cut_short = markup.rfind("<") > markup.rfind(">")
    framed = page.query_selector("frameset") is not None  # such a page takes no text at all
    if not (cut_short or framed or _MARK in page.document_element.text_content):
        comment = markup.find("<!--", markup.rfind("-->") + 1)
        raise source.error(
            line or (markup.count("\n", 0, comment) + 1 if comment >= 0 else None),
            "a tag or comment is never closed, and hides the rest of the page",
            "close it, or its quotation mark",
        )
    return page


def _meta(page: Any) -> dict[str, str]:
    meta: dict[str, str] = {}
    for element in page.query_selector_all("meta[content]"):
        name = (element.getattr("name") or element.getattr("property") or "").lower()
        if name in _META:
            meta.setdefault(_META[name], element["content"])
    if (title := page.query_selector("title:not(svg title)")) is not None:
        meta["title"] = _collapsed([title.text_content])
    return {key: value for key, value in meta.items() if value}


def _visible_pieces(page: Any) -> Iterator[_Piece]:
    """Removes from the page what a browser would not show."""
    for element in [*hidden_elements(page), *page.query_selector_all(_UNSHOWN)]:
        element.remove()
    block = line = anchors = 0
    # Each node with its hyperlink, its depth and whether it is preformatted; None ends a block.
    stack: list[Any] = [(page.document_element, None, 0, False)]
    while stack:
        if (entry := stack.pop()) is None:
            block += 1
            continue
        node, anchor, depth, preformatted = entry
        if node.type == TEXT:
            for index, text in enumerate(node.text.split("\n") if preformatted else [node.text]):
                line += index > 0
                yield _Piece(node, text.replace(_MARK, ""), block, line, anchor, depth)
        elif node.type == ELEMENT:
            tag = node.tag
            line += tag == "br"
            if BLOCK.fullmatch(tag):
                block += 1
                stack.append(None)
            elif tag == "a":
                anchors += 1
                target = (node.getattr("href") or "").strip()
                anchor = (anchors, target) if target and not _NO_PAGE.match(target) else None
            inherited = anchor, depth + 1, preformatted or tag == "pre"
            child = node.last_child
            while child is not None:
                stack.append((child, *inherited))
                child = child.previous_sibling


def _main_content(page: Any, pieces: list[_Piece]) -> list[_Piece]:
    """The pieces that Resiliparse keeps. It gives only text, so each block is numbered in it."""
    for piece in pieces:
        if piece.text.strip():
            piece.node.text = f"{_MARK}{piece.block}{_MARK}{piece.text}"
    kept = extract_plain_text(
        page.document_element.outer_html,
        main_content=True,
        alt_texts=False,
        comments=False,
        post_meta=False,
    )
    blocks = set(map(int, re.findall(f"{_MARK}([0-9]+){_MARK}", kept)))
    return [piece for piece in pieces if piece.block in blocks] or pieces


def _text(pieces: Iterable[_Piece]) -> str:
    blocks = []
    for _, block in groupby(pieces, lambda piece: piece.block):
        lines = groupby(block, lambda piece: piece.line)
        blocks.append("\n".join(filter(None, (_collapsed(p.text for p in ps) for _, ps in lines))))
    return "\n\n".join(filter(None, blocks))


def _collapsed(texts: Iterable[str]) -> str:
    return _SPACES.sub(" ", "".join(texts)).strip()


def _add_links(document: Document, pieces: list[_Piece], base: str) -> None:
    """Counts the characters that are no spaces, as collapsing leaves those alone."""
    places = [place for place, character in enumerate(document.text) if not character.isspace()]
    ids: dict[str, str] = {}
    end = 0
    for anchor, linked in groupby(pieces, lambda piece: piece.anchor):
        first, end = end, end + sum(len(word) for piece in linked for word in piece.text.split())
        if anchor and first < end:
            with suppress(ValueError):  # a malformed address is no link
                entity = ids.setdefault(urljoin(base, anchor[1]), f"e{len(ids) + 1}")
                document.mentions.append(Mention(places[first], places[end - 1] + 1, None, entity))
    document.entities = [Entity(entity, link=link) for link, entity in ids.items()]
    document.layers = ["links"] if ids else []
