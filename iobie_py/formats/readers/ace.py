"""ACE 2004 and 2005: a `.sgm` text, and its annotations in the `.apf.xml` beside it."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from iobie_py.document import Document, Span
from iobie_py.formats import checks
from iobie_py.formats.files import annotation_files, extension
from iobie_py.formats.readers.counting import Counting, Quote, mismatch, quoted_counting
from iobie_py.formats.readers.standoff import Standoff
from iobie_py.formats.readers.text import plain_text
from iobie_py.formats.source import Found, Source, opened

_TAG = re.compile(r"<[^<>]*>")
_HEADER = re.compile(r"<(DOCID|DOCNO|DATETIME|DATE_TIME|HEADLINE)>([^<]*)<", re.IGNORECASE)
_META = {"DATETIME": "date", "DATE_TIME": "date", "HEADLINE": "title"}
_ROLES = {"1": 0, "Arg-1": 0, "2": 1, "Arg-2": 1}
_UNUSED = {"event": "events", "value": "values", "timex2": "time expressions"}
_FURTHEST_DRIFT = 40
_FIX = "use the .sgm and .apf.xml files as the LDC distributes them"


def read(source: Source, span: str) -> Iterator[Found]:
    """`span` is the element that delimits a mention: its `head` or its whole `extent`."""
    if extension(source.path) == ".apf.xml":
        raise source.error(None, "these annotations have no text", "put their .sgm beside them")
    markup = plain_text(source)
    header = {name.upper(): " ".join(value.split()) for name, value in _HEADER.findall(markup)}
    document = Document(
        id=header.get("DOCID") or header.get("DOCNO") or "",
        text=_TAG.sub("", markup),  # offsets count everything else, even the five of "&amp;"
        meta={_META[name]: value for name, value in header.items() if name in _META and value},
    )
    for path in annotation_files(source.path) if source.settings.annotations else ():
        with opened(path, source.settings) as file:
            document = _annotated(document, _parse(file), span, file)
    yield Found(None, document, "ace")


def _parse(file: Source) -> Element:
    from defusedxml import DefusedXmlException  # type: ignore[import-untyped]
    from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]

    try:
        root: Element = fromstring(file.text(checks.MAX_FILE).lstrip())
    except ParseError as error:
        raise file.error(error.position[0], f"malformed XML: {error}", _FIX) from None
    except DefusedXmlException:
        raise file.error(None, "the XML declares entities, which are not read", _FIX) from None
    return root


def _annotated(document: Document, root: Element, span: str, file: Source) -> Document:
    standoff = Standoff(file, document)
    entities = list(root.iter("entity"))
    quotes = {m: _quote(m, span, file) for e in entities for m in e.iter("entity_mention")}
    counting = quoted_counting(document.text, list(quotes.values()))
    for entity in entities:
        mentions = list(entity.iter("entity_mention"))
        for mention in mentions:
            place = _located(quotes[mention], counting, document.text, file)
            standoff.mention(mention.get("ID"), [place], entity.get("TYPE"))
        standoff.chain(mention.get("ID") for mention in mentions)
    for relation in root.iter("relation"):
        type, statements = relation.get("TYPE", ""), list(relation.iter("relation_mention"))
        if type == "METONYMY" or not statements:
            file.unused["metonymies" if type == "METONYMY" else "relations without mentions"] += 1
            continue
        for statement in statements:
            arguments = {
                _ROLES.get(a.get("ARGNUM") or a.get("ROLE", "")): a.get("ENTITYMENTIONID")
                or a.get("REFID")
                for a in statement
            }
            standoff.relate(type, arguments.get(0, ""), arguments.get(1, ""))
    for tag, name in _UNUSED.items():
        file.unused[name] += sum(1 for _ in root.iter(tag))
    document.layers = ["mentions", "coreference", "relations"] if quotes else []
    return standoff.document()


def _quote(mention: Element, span: str, file: Source) -> Quote:
    for characters in (*mention.iterfind(f"{span}/charseq"), *mention.iterfind("extent/charseq")):
        start, last = characters.get("START", ""), characters.get("END", "")
        if re.fullmatch("[0-9]{1,12} [0-9]{1,12}", f"{start} {last}"):
            return Quote([(int(start), int(last) + 1)], characters.text or "")
    raise file.error(None, f"the mention {mention.get('ID')} has no START and END", _FIX)


def _located(quote: Quote, counting: Counting, text: str, file: Source) -> Span:
    """Where the quoted words are: at their offsets, or close by if those have drifted."""
    start, end = counting.span(*quote.spans[0])
    spellings = dict.fromkeys([quote.words.replace("&", "&amp;"), quote.words])
    if any(counting.confirms(quote._replace(words=words)) for words in spellings):
        return start, end
    nearby = sorted(range(-min(start, _FURTHEST_DRIFT), _FURTHEST_DRIFT), key=abs)
    for drift in nearby if quote.words.strip() else ():
        for words in spellings:
            if text.startswith(words, start + drift):
                file.unused["offsets that missed their quoted words nearby"] += 1
                return start + drift, start + drift + len(words)
    raise file.error(None, *mismatch(counting, quote))
