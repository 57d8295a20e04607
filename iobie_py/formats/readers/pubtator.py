"""PubTator: a title and an abstract, mentions of concepts, and relations between concepts."""

import re
from collections.abc import Iterator
from itertools import product

from iobie_py.document import Document, Entity, Mention, Relation
from iobie_py.formats.readers.words import in_reading_order
from iobie_py.formats.source import Found, Lines, Source

_PASSAGE = re.compile(r"([^\s|]+)\|([ta])\|(.*)")
_TITLE = re.compile(r"[^\s|]+\|t\|")
_OFFSET = re.compile(r"[0-9]{1,12}")
# Variant ids such as c|SUB|C|677|T hold the separator of composite mentions themselves.
_CONCEPT_LIST = re.compile(r"[\w:-]*\d([|,;] ?[\w:-]*\d)+")
_NO_CONCEPT = ("", "-", "-1")
_FIX = (
    "start a document with 'id|t|title' and 'id|a|abstract'; then, with tabs between the columns, "
    "give mentions as id, start, end, words, type, concept and relations as id, type, two concepts"
)


def read(source: Source) -> Iterator[Found]:
    return source.blocks(_TITLE.match, lambda lines: _document(lines, source))


def _document(lines: Lines, source: Source) -> Found:
    document = None
    for number, line in lines:
        if not line.strip():
            continue
        passage = _PASSAGE.fullmatch(line)
        columns = [column.strip() for column in line.rstrip().split("\t")]
        if passage and passage[2] == "t":
            document = Document(id=passage[1], text=passage[3], meta={"title": passage[3]})
        elif not document or document.id != (passage[1] if passage else columns[0]):
            raise source.error(number, "this line does not follow its document's title", _FIX)
        elif passage:
            document.text += " " + passage[3]
        elif len(columns) >= 5 and all(map(_OFFSET.fullmatch, columns[1:3])):
            document.mentions += _mentions(columns, document.text, source, number)
        elif len(columns) >= 4 and not columns[1].lstrip("-").isdigit():
            pairs = product(_concepts(columns[2]), _concepts(columns[3]))
            document.relations += [Relation(columns[1], *pair) for pair in pairs]
            # BioRED's "Novel" or "No" says whether a finding is new, not whether it holds.
            source.unused["attributes"] += len(columns) > 4
        else:
            raise source.error(number, "this is neither a mention nor a relation", _FIX)
    assert document  # a block begins with a line that is not blank
    return Found(lines[0][0], _with_entities(document), "pubtator")


def _mentions(columns: list[str], text: str, source: Source, line: int) -> list[Mention]:
    """A composite such as "renal and hepatic failure" is one mention of each of its concepts."""
    start, end, words, type = int(columns[1]), int(columns[2]), columns[3], columns[4]
    # Corpora drop quotation marks and the like from the column of words.
    if end > len(text) or re.findall(r"\w+", text[start:end]) != re.findall(r"\w+", words):
        raise source.error(
            line,
            f"the text at {start}-{end} is {text[start:end]!r}, not {words!r}",
            "count characters from 0 through the title, one space and the abstract; "
            "spaces after the title count too",
        )
    concepts = _concepts(columns[5] if len(columns) > 5 else "")
    known = [concept for concept in concepts if concept not in _NO_CONCEPT]
    return [Mention(start, end, type, concept) for concept in known] or [Mention(start, end, type)]


def _concepts(listed: str) -> list[str]:
    return re.split("[|,;] ?", listed) if _CONCEPT_LIST.fullmatch(listed) else [listed]


def _with_entities(document: Document) -> Document:
    document.mentions = in_reading_order(document.mentions)
    concepts = [mention.entity for mention in document.mentions if mention.entity]
    concepts += [end for r in document.relations for end in (r.subject, r.object)]
    document.entities = [Entity(concept, link=concept) for concept in dict.fromkeys(concepts)]
    document.layers = ["mentions", "coreference", "links"] if concepts else []
    return document
