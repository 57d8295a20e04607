"""CoNLL-U, with mentions and chains in `Entity=` as CorefUD and GUM write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from urllib.parse import unquote

from iobie_py.document import Document, Entity, Mention, Span
from iobie_py.formats.layers import evident_layers
from iobie_py.formats.readers.brackets import Brackets
from iobie_py.formats.readers.words import Words
from iobie_py.formats.source import Found, Lines, Source

_DEFAULT_FIELDS = ["eid", "etype", "head", "other"]
_META = {
    "meta::title": "title",
    "meta::author": "author",
    "meta::date": "date",
    "meta::dateCreated": "date",
    "meta::source": "source",
    "meta::sourceURL": "source",
}
_NOT_IDENTITY = {"Bridge": "bridging links", "SplitAnte": "split antecedents"}
_ROW_ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_BRACKET = re.compile(r"\(([^()]+)(\))?|(?<![^()])([^()]+)\)")
_NEW_DOCUMENT = re.compile(r"\s*#\s*newdoc(?:[ _]id)?\s*(?:=(.*))?")
_PART = re.compile(r"(.+)\[(\d+)/\d+\]")
_ESCAPE = re.compile("%(2[D89C05]|7C|0[9AD])")


@dataclass
class _Row:
    line: int
    form: str
    misc: dict[str, str]
    size: int  # in words: 0 for an empty node, and more than 1 for a multiword token


def read(source: Source) -> Iterator[Found]:
    fields = list(_DEFAULT_FIELDS)  # a declaration holds for the documents after it too
    return source.blocks(_NEW_DOCUMENT.fullmatch, lambda lines: _document(lines, fields, source))


def _document(lines: Lines, fields: list[str], source: Source) -> Found | None:
    builder = _Builder(source, fields)
    for number, line in lines:
        line = line.strip()
        if not line:
            builder.end_sentence()
        elif not line.startswith("#"):
            builder.rows.append(_row(line, number, source))
        else:
            builder.end_sentence()
            key, _, value = (part.strip() for part in line[1:].partition("="))
            if key in ("newpar", "newpar id"):
                builder.gap = "\n\n"
            elif key == "global.Entity":
                fields[:] = value.split("-")
            elif key in _META:
                builder.meta[_META[key]] = value
    builder.end_sentence()
    if not len(builder.words):
        return None
    start = _NEW_DOCUMENT.fullmatch(lines[0][1])
    document = builder.document((start[1] or "").strip() if start else "")
    return Found(lines[0][0] if start else None, document, "conllu")


def _row(line: str, number: int, source: Source) -> _Row:
    columns = line.split("\t")
    row_id = _ROW_ID.fullmatch(columns[0])
    if len(columns) != 10 or not row_id:
        raise source.error(
            number,
            f"this is no CoNLL-U row: it has {len(columns)} column(s) and starts {line[:20]!r}",
            "write ten columns with tabs between them, the first being the word's number",
        )
    first, mark, last = row_id.groups()
    size = max(int(last) - int(first) + 1, 2) if mark == "-" else 0 if mark else 1
    misc = dict(item.partition("=")[::2] for item in columns[9].split("|"))
    return _Row(number, columns[1], misc, size)


class _Builder:
    """Collects one document."""

    def __init__(self, source: Source, fields: list[str]) -> None:
        self.source, self.fields = source, fields
        self.meta: dict[str, str] = {}
        self.rows: list[_Row] = []
        self.gap = " "
        self.words = Words()
        self.brackets: Brackets[dict[str, str]] = Brackets(source)

    def end_sentence(self) -> None:
        rows, self.rows = self.rows, []
        position = len(self.words)
        for index, row in enumerate(rows):
            if row.size and position == len(self.words):  # else a multiword token gave its text
                following = range(index + 1, len(rows) if row.size > 1 else 0)
                self._add_token(row, map(rows.__getitem__, following))
            if row.size <= 1:
                if "Entity" in row.misc:
                    self._add_brackets(row, position)
                for key in _NOT_IDENTITY.keys() & row.misc.keys():
                    self.source.unused[_NOT_IDENTITY[key]] += row.misc[key].count("<")
                position += row.size
        self.words.end_sentence()

    def _add_token(self, token: _Row, following: Iterator[_Row]) -> None:
        forms = list(islice((row.form for row in following if row.size == 1), token.size))
        if "".join(forms) == token.form:
            for index, form in enumerate(forms):
                self.words.add(form, "" if index else self.gap)
        else:
            self.words.add(token.form, self.gap, count=len(forms) or 1)
        self.gap = "" if token.misc.get("SpaceAfter") == "No" else " "

    def _add_brackets(self, row: _Row, position: int) -> None:
        value = row.misc["Entity"]
        if _BRACKET.sub("", value):
            raise self.source.error(
                row.line,
                f"Entity={value} is not made of brackets",
                "open a mention with (e1-person, close it with e1), or write (e1-person)",
            )
        for opening, closes_at_once, name in _BRACKET.findall(value):
            if opening:
                values = [_ESCAPE.sub(lambda m: unquote(m[0]), v) for v in opening.split("-")]
                fields = dict(zip(self.fields, values, strict=False))
                name = fields.get("eid") or fields.get("GRP") or values[0]
                self.brackets.open(name, position, fields, row.line)
            if closes_at_once or not opening:
                self.brackets.close(name, position + row.size, row.line)

    def document(self, document_id: str) -> Document:
        found: list[tuple[str, dict[str, str], list[Span]]] = []
        unfinished: dict[str, list[Span]] = {}
        for name, start, end, fields in self.brackets.pairs():
            entity, part = match.groups() if (match := _PART.fullmatch(name)) else (name, None)
            if part in (None, "1") or entity not in unfinished:
                spans: list[Span] = []
                found.append((entity, fields, spans))
                if part:
                    unfinished[entity] = spans
            else:
                spans = unfinished[entity]
            if span := self.words.span(start, end):  # empty nodes have no text to point at
                spans.append(span)

        mentions, links = [], {}
        for entity, fields, spans in found:
            if spans:
                type = fields.get("etype") or fields.get("entity") or None
                fragments = spans if len(spans) > 1 else None
                mentions.append(Mention(spans[0][0], spans[-1][1], type, entity, None, fragments))
                if fields.get("identity"):
                    links[entity] = fields["identity"]
            else:
                self.source.unused["mentions of empty nodes"] += 1
        document = self.words.document(document_id, mentions)
        document.meta = dict(self.meta)
        document.entities = [Entity(entity, link=link) for entity, link in links.items()]
        document.layers = evident_layers([document])
        if mentions and "identity" in self.fields:
            document.layers.append("links")
        return document
