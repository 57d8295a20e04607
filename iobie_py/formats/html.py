"""HTML: the text that a browser shows, with a blank line between blocks."""

import re
from collections import Counter
from collections.abc import Iterator
from html.parser import HTMLParser

from iobie_py.document import Document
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
    meta = {
        key: value
        for key, value in (page.meta | {"title": _collapsed(page.title)}).items()
        if value
    }
    yield Found(None, Document(text="\n\n".join(filter(None, blocks)), meta=meta))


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
        if not _VOID.fullmatch(tag):
            styled_away = _HIDING_STYLE.search(attributes.get("style") or "") is not None
            hidden = self._hidden or tag in _UNSHOWN or "hidden" in attributes or styled_away
            self._open.append((tag, hidden))
            self._open_count[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        self._break_at(tag)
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
        elif self._open[-1][0] == "title" and not self._open_count["svg"]:
            self.title.append(data)

    def _break_at(self, tag: str) -> None:
        if self._hidden:
            return
        if tag == "br":
            self.blocks[-1].append([])
        elif _BLOCK.fullmatch(tag):
            self.blocks.append([[]])
