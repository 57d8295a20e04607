"""CoNLL-2012: a word a line, with chains in the last column, as in OntoNotes and LitBank."""

import re
from collections.abc import Iterator

from iobie_py.document import Document, Mention
from iobie_py.formats.readers.brackets import Brackets
from iobie_py.formats.readers.words import Words
from iobie_py.formats.source import Found, Lines, Source

_BEGIN = re.compile(r"#\s*begin document")
_PART = re.compile(r"\bpart\s+(\d*)\Z")
_END = re.compile(r"#\s*end document")
_COLUMN = re.compile(r"[^ \t]+")
_CHAIN = re.compile(r"\((\w+)(\))?|\b(\w+)\)")
_NAME_START = re.compile(r"\(([^()*]+)")
_WORD_COLUMN, _NAME_COLUMN = 3, 10
_ESCAPED = {"/.": ".", "/?": "?", "/-": "-"}
_FIX = (
    "put each document between '#begin document (name); part 000' and '#end document', a word a "
    "line: document, part, number, word, any other columns, and last the chains, such as (4 or -"
)


def read(source: Source) -> Iterator[Found]:
    return source.blocks(lambda line: _BEGIN.match(line.strip()), lambda run: _block(run, source))


def _block(block: Lines, source: Source) -> Found | None:
    lines, found = iter(block), None
    for number, line in lines:
        if begin := _BEGIN.match(line.strip()):
            heading = line.strip()[begin.end() :]
            part = _PART.search(heading)
            name = heading[: part.start() if part else None].strip().removesuffix(";")
            name = name.removeprefix("(").removesuffix(")")
            if part and (digits := part[1].lstrip("0")):
                name += f"#{digits}"
            found = Found(number, _document(name, number, lines, source), "conll2012")
        elif line.strip() and not line.startswith("#"):
            raise source.error(number, "this line is outside any CoNLL-2012 document", _FIX)
    return found


def _document(name: str, first: int, lines: Iterator[tuple[int, str]], source: Source) -> Document:
    words = Words()
    sentence: list[str] = []
    chains: Brackets[None] = Brackets(source)
    names: Brackets[str] = Brackets(source)
    for number, line in lines:
        line = line.strip()
        if not line or line.startswith("#"):
            words.add_sentence(sentence)
            sentence = []
            if _END.match(line):
                return _annotated(name, words, chains, names)
            continue
        columns = _COLUMN.findall(line)
        if len(columns) == 1:
            raise source.error(number, "this row has only one column", _FIX)
        # Files made for scoring keep only a few columns, the word and the chains coming last.
        column = _WORD_COLUMN if len(columns) > _WORD_COLUMN else len(columns) - 2
        position = len(words) + len(sentence)
        sentence.append(_ESCAPED.get(columns[column], columns[column]))
        if len(columns) > column + 1:
            if _CHAIN.sub("", columns[-1]).strip("|-_*"):
                raise source.error(number, f"{columns[-1]!r} does not mark chains", _FIX)
            for opening, closes_at_once, closing in _CHAIN.findall(columns[-1]):
                if opening:
                    chains.open(opening, position, None, number)
                if closes_at_once or closing:
                    chains.close(opening or closing, position + 1, number)
        if len(columns) > _NAME_COLUMN + 1:
            for type in _NAME_START.findall(columns[_NAME_COLUMN]):
                names.open("*", position, type, number)
            for _ in range(columns[_NAME_COLUMN].count(")")):
                names.close("*", position + 1, number)
    raise source.error(first, f"the document {name!r} has no '#end document'", _FIX)


def _annotated(name: str, words: Words, chains: Brackets[None], names: Brackets[str]) -> Document:
    types = {words.span(start, end): type for _, start, end, type in names.pairs()}
    mentions = [
        Mention(*span, types.get(span), entity)
        for entity, start, end, _ in chains.pairs()
        if (span := words.span(start, end))
    ]
    chained = {mention.span for mention in mentions}
    mentions += [
        Mention(*span, type) for span, type in types.items() if span and span not in chained
    ]
    document = words.document(name, mentions)
    document.layers = ["mentions", "coreference"] if chained else []
    return document
