"""The triples of an RDF input, after refusing what the RDF parser would not survive."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any
from xml.parsers import expat

from pyoxigraph import Literal, RdfFormat, parse

from iobie_py.formats import checks
from iobie_py.formats.files import extension
from iobie_py.formats.source import Source

BASE = "urn:iobie:input/"

_TRIPLE_TERM_BRACKET = re.compile(r"<<\(|\)>>")
_JSON_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|([\[\]{}])')
_STEP = {"<<(": 1, "[": 1, "{": 1, ")>>": -1, "]": -1, "}": -1}
_ENTITY = re.compile(r"<!ENTITY\s*+%?\s*+([^\s<]++)([^<]*+)")
_REFERENCE = re.compile(r"&([^&;]*+);")
_MAX_ENTITY = 2000
_FIX = "correct the file, or convert it to Turtle; nothing that it refers to is fetched"


class Value(str):
    """A literal's lexical form."""

    datatype: str


def triples(source: Source) -> Iterator[tuple[str, str, str]]:
    """Each subject, predicate and object as its bare value."""
    content = source.text(checks.MAX_FILE).lstrip()
    syntax = RdfFormat.JSON_LD if re.match(r"\{|\[\s*\{", content) else RdfFormat.TURTLE
    if extension(source.path) == ".rdf" or content.startswith("<?xml"):
        syntax = RdfFormat.RDF_XML
    try:
        check_shape(content, syntax)
        # Lenient, as published corpora have spaces and the like in their links.
        quads: Any = parse(content, syntax, base_iri=BASE, lenient=True)
        for subject, predicate, object, _ in quads:
            value = getattr(object, "value", "")
            if isinstance(object, Literal):
                value = Value(value)
                value.datatype = object.datatype.value
            yield subject.value, predicate.value, value
    except RecursionError:
        raise source.too_deep() from None
    except (SyntaxError, ValueError, expat.ExpatError) as error:
        problem = f"invalid {syntax.name}: {getattr(error, 'msg', error)}"
        raise source.error(getattr(error, "lineno", None), problem, _FIX) from None


def check_shape(content: str, syntax: RdfFormat) -> None:
    """Raise RecursionError on nesting, and ValueError on entities, that would crash the parser."""
    steps: Iterable[int]
    if syntax == RdfFormat.RDF_XML:
        steps = _xml_steps(content)
    elif syntax == RdfFormat.JSON_LD:
        steps = (_STEP[found[0]] for found in _JSON_BRACKET.finditer(content) if found[1])
    else:
        steps = (_STEP[found[0]] for found in _TRIPLE_TERM_BRACKET.finditer(content))
    if any(depth > checks.MAX_NESTING for depth in accumulate(steps)):
        raise RecursionError(f"it nests more than {checks.MAX_NESTING} levels deep")


def _xml_steps(content: str) -> list[int]:
    """1 for each start tag and -1 for each end tag. Expat also notices a file cut short."""
    sizes: dict[str, int] = {}
    for name, value in _ENTITY.findall(content):  # the RDF parser expands even unused ones
        sizes[name] = len(value) + sum(sizes.get(used, 0) for used in _REFERENCE.findall(value))
        if sizes[name] > _MAX_ENTITY:
            raise ValueError(f"the entity {name} stands for over {_MAX_ENTITY:,} characters")
    steps: list[int] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: steps.append(1)
    parser.EndElementHandler = lambda _: steps.append(-1)
    parser.Parse(content, True)
    return steps
