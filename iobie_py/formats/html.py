"""HTML: the text that a browser shows, with a blank line between blocks, and its links."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from urllib.parse import urljoin

from iobie_py.document import Document, Entity, Mention
from iobie_py.formats import checks
from iobie_py.formats.source import Found, Source

_UNSHOWN = {"script", "style", "template", "noscript", "title", "svg", "iframe", "select"}
_VOID = re.compile("area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_BLOCK = re.compile(
    "address|article|aside|blockquote|body|caption|dd|details|div|dl|dt|fieldset|figcaption|figure|"
    "footer|form|h[1-6]|header|hr|li|main|nav|ol|p|pre|section|summary|table|td|th|tr|ul"
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_META = {
    "author": "author",
    "date": "date",
    "dc.date": "date",
    "dcterms.date": "date",
    "article:published_time": "date",
    "og:url": "source",
}
_NO_PAGE = re.compile("#|(javascript|mailto|tel|data):", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f]+")


def read(source: Source) -> Iterator[Found]:
    page = _VisibleText()
    markup = source.text(checks.MAX_FILE)
    try:
        # The line end flushes the last text. `close` would take quadratic time on open tags.
        page.feed(markup + "\n")
    except (AssertionError, ValueError) as error:  # how html.parser refuses broken markup
        raise source.error(page.getpos()[0], f"malformed HTML: {error}", "mend the tag") from None
    if page.rawdata.startswith("<") and ">" in page.rawdata:  # else the page was only cut short
        problem = "a tag or comment is never closed, and hides the rest of the page"
        raise source.error(page.getpos()[0], problem, "close it, or its quotation mark")
    blocks = ("\n".join(filter(None, map(_collapsed, block))) for block in page.blocks)
    text = "\n\n".join(filter(None, blocks))
    meta = {
        key: value
        for key, value in (page.meta | {"title": _collapsed(page.title)}).items()
        if value
    }
    document = Document(text=text, meta=meta)
    if source.settings.annotations and page.anchors:
        _add_links(document, page.anchors, page.base or page.meta.get("source", ""))
    yield Found(None, document)


def _add_links(document: Document, anchors: list[tuple[int, int, str]], base: str) -> None:
    """Anchors count the characters that are no spaces, as collapsing leaves those alone."""
    places = [place for place, character in enumerate(document.text) if not character.isspace()]
    ids: dict[str, str] = {}
    for first, end, target in anchors:
        with suppress(ValueError):  # a malformed address is no link
            entity = ids.setdefault(urljoin(base, target), f"e{len(ids) + 1}")
            document.mentions.append(Mention(places[first], places[end - 1] + 1, None, entity))
    document.entities = [Entity(entity, link=link) for link, entity in ids.items()]
    document.layers = ["links"] if ids else []


def _collapsed(pieces: list[str]) -> str:
    return _SPACES.sub(" ", "".join(pieces)).strip()


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.blocks: list[list[list[str]]] = [[[]]]  # blocks of lines of pieces
        self.title: list[str] = []
        self._open: list[tuple[str, bool]] = []  # each element, and whether it is hidden
        self._open_count: Counter[str] = Counter()
        self.meta: dict[str, str] = {}
        self.base, self.anchors = "", list[tuple[int, int, str]]()
        self._shown, self._anchor = 0, (0, "")  # characters so far; where the open link began

    @property
    def _hidden(self) -> bool:
        return bool(self._open) and self._open[-1][1]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("p", "li", "td", "option") and self._open and self._open[-1][0] == tag:
            self._close(tag)  # their end tags are optional
        self._break_at(tag)
        attributes = dict(attrs)
        if tag == "meta":
            name = (attributes.get("name") or attributes.get("property") or "").lower()
            if name in _META:
                self.meta.setdefault(_META[name], attributes.get("content") or "")
        target = (attributes.get("href") or "").strip()
        if tag == "base":
            self.base = self.base or target
        elif tag == "a":
            self._anchor = self._shown, "" if _NO_PAGE.match(target) else target
        if not _VOID.fullmatch(tag):
            styled_away = _HIDING_STYLE.search(attributes.get("style") or "") is not None
            hidden = self._hidden or tag in _UNSHOWN or "hidden" in attributes or styled_away
            self._open.append((tag, hidden))
            self._open_count[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        self._break_at(tag)
        if tag == "a":
            if self._anchor[1] and self._anchor[0] < self._shown:
                self.anchors.append((self._anchor[0], self._shown, self._anchor[1]))
            self._anchor = 0, ""
        if self._open_count[tag]:
            self._close(tag)

    def _close(self, tag: str) -> None:
        """Close the innermost such element, and any that were left open inside it."""
        closed = None
        while closed != tag:
            closed, _ = self._open.pop()
            self._open_count[closed] -= 1

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.blocks[-1][-1].append(data)
            self._shown += sum(map(len, data.split()))
        elif self._open[-1][0] == "title" and not self._open_count["svg"]:
            self.title.append(data)

    def _break_at(self, tag: str) -> None:
        if self._hidden:
            return
        if tag == "br":
            self.blocks[-1].append([])
        elif _BLOCK.fullmatch(tag):
            self.blocks.append([[]])
