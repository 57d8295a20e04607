"""The triples of an RDF input, after refusing what the RDF parser would not survive."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any
from xml.parsers import expat

from iobie_py.errors import CorpusError
from iobie_py.formats import checks
from iobie_py.formats.files import extension
from iobie_py.formats.source import Source

BASE = "urn:iobie:input/"

_TRIPLE_TERM_BRACKET = re.compile(r"(<<\()|\)>>")
_FIX = "correct the file, or convert it to Turtle; nothing that it refers to is fetched"


def triples(source: Source) -> Iterator[tuple[str, str, str]]:
    """Each subject, predicate and object as its bare value."""
    from pyoxigraph import RdfFormat, parse

    content = source.text(checks.MAX_FILE).lstrip()
    syntax = RdfFormat.TURTLE
    try:
        if extension(source.path) == ".rdf" or content.startswith("<?xml"):
            syntax = RdfFormat.RDF_XML
            _check_depth(_xml_steps(content), source)
        elif re.match(r"\{|\[\s*\{", content):
            syntax = RdfFormat.JSON_LD
            json.loads(content)  # raises on nesting that would overflow the RDF parser's stack
        else:
            _check_depth(
                (1 if b[1] else -1 for b in _TRIPLE_TERM_BRACKET.finditer(content)), source
            )
        # Lenient, as published corpora have spaces and the like in their links.
        quads: Any = parse(content, syntax, base_iri=BASE, lenient=True)
        for subject, predicate, object, _ in quads:
            yield subject.value, predicate.value, getattr(object, "value", "")
    except CorpusError:
        raise
    except (SyntaxError, ValueError, RecursionError, expat.ExpatError) as error:
        problem = f"invalid {syntax.name}: {getattr(error, 'msg', error)}"
        raise source.error(getattr(error, "lineno", None), problem, _FIX) from None


def _check_depth(steps: Iterable[int], source: Source) -> None:
    if any(depth > checks.MAX_NESTING for depth in accumulate(steps)):
        raise source.too_deep()


def _xml_steps(content: str) -> list[int]:
    """1 for each start tag and -1 for each end tag. Expat also notices a file cut short."""
    if "<!ENTITY" in content:  # the RDF parser would expand them without any limit
        raise ValueError("it declares entities, which are not read")
    steps: list[int] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: steps.append(1)
    parser.EndElementHandler = lambda _: steps.append(-1)
    parser.Parse(content, True)
    return steps
