"""Ontology files: reading, parsing, and telling which one replaces which."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from urllib.parse import quote
from xml.parsers import expat

import webencodings  # type: ignore[import-untyped]
from msgspec import Struct
from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from iobie_py.errors import OntologyError
from iobie_py.formats.readers.graphs import check_shape
from iobie_py.knowledge.loading.cache import cached
from iobie_py.knowledge.loading.iris import OWL, RDF

# Relative IRIs resolve here, so that no output holds a local path.
_BASE = "http://example.org/"
_XML_START = re.compile(r"\s*<(\?xml\s|!|[\w.:-]+\s+[\w.:-]+\s*=)")
_XML_ENCODING = re.compile(r"""\A(\s*<\?xml[^>]*?)\s+encoding\s*=\s*["']([\w.-]+)["']""")
_XML_ROOT = re.compile(r"<!--.*?-->|<(?:[\w.-]+:)?([A-Za-z][\w.-]*)[\s>][^>]*", re.DOTALL)
_JSON_START = re.compile(r"\s*(\{|\[\s*\{)")
_OBO_START = re.compile(r"^(format-version:|\[Term\]\s*$)", re.MULTILINE)
_OTHER_OWL_START = re.compile(r"^(Prefix|Ontology)(\(|: )", re.MULTILINE)


class OntologyFile(Struct, frozen=True):
    """An ontology as a model stores it. `identity` is its ontology IRI, else its file name."""

    identity: str
    name: str
    content: str


def read_ontology(path: str | PathLike[str]) -> OntologyFile:
    """Read Turtle, N-Triples, RDF/XML or JSON-LD, and check its syntax."""
    try:
        return ontology_file(Path(path).name, _decode(Path(path).read_bytes()))
    except OSError as error:
        problem = f"cannot read the ontology: {error.strerror}"
        raise OntologyError(problem, "give the path of an ontology file", path) from None
    except OntologyError as error:
        raise OntologyError(error.problem, error.fix, path, error.line) from None


def ontology_file(name: str, content: str) -> OntologyFile:
    """Identify an ontology that is already in memory, and check its syntax."""
    identity = cached([name, content], str, lambda: _identity(name, content))
    return OntologyFile(identity, name, content)


def combine(stored: Iterable[OntologyFile], given: Iterable[OntologyFile]) -> list[OntologyFile]:
    """The stored files, then the given ones. One that replaces another takes its place."""
    newer = list(dict.fromkeys(given))
    kept = (
        file
        for old in stored
        for file in [new for new in newer if new.identity == old.identity] or [old]
    )
    return list(dict.fromkeys([*kept, *newer]))


def statements(name: str, content: str, prefixes: dict[str, str]) -> Iterator[Quad]:
    """Parse a file, adding the prefixes that it declares to `prefixes`."""
    syntax = _syntax(name, content)
    parser = parse(content, syntax, base_iri=_BASE + quote(name), rename_blank_nodes=True)
    if syntax == RdfFormat.RDF_XML:
        _check_xml(name, content, prefixes)
    try:
        check_shape(content, syntax)
    except (RecursionError, ValueError) as error:
        raise OntologyError(str(error), "write the ontology as plain Turtle", name) from None
    try:
        yield from parser
    except SyntaxError as error:
        raise _syntax_error(name, syntax, error) from None
    prefixes.update(parser.prefixes)


def is_turtle(file: OntologyFile) -> bool:
    return _syntax(file.name, file.content) == RdfFormat.TURTLE


def _identity(name: str, content: str) -> str:
    ontology, has_type = NamedNode(OWL + "Ontology"), NamedNode(RDF + "type")
    declared = [
        quad.subject.value
        for quad in statements(name, content, {})
        if quad.object == ontology
        and quad.predicate == has_type
        and isinstance(quad.subject, NamedNode)
    ]
    return declared[0] if declared else name


def _decode(data: bytes) -> str:
    try:
        return _XML_ENCODING.sub(r"\1", webencodings.decode(data, "utf-8", "strict")[0])
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        problem = f"the file is not {error.encoding.upper()} text"
        raise OntologyError(problem, "save it, uncompressed, as UTF-8", line=line) from None


def _syntax(name: str, content: str) -> RdfFormat:
    """Judge by content, because `.owl` is used for every syntax."""
    opening = content[:20_000]
    if _JSON_START.match(opening):
        return RdfFormat.JSON_LD
    if _XML_START.match(opening):
        root = next((tag for tag in _XML_ROOT.finditer(opening) if tag[1]), None)
        if root and root[1] == "Ontology" and ":about" not in root[0]:
            raise _needs_conversion(name, "OWL/XML")
        return RdfFormat.RDF_XML
    if name.lower().endswith(".obo") or _OBO_START.match(opening):
        raise _needs_conversion(name, "OBO")
    if _OTHER_OWL_START.match(opening):
        raise _needs_conversion(name, "OWL functional or Manchester syntax")
    return RdfFormat.TURTLE


def _needs_conversion(name: str, syntax: str) -> OntologyError:
    command = f"robot convert --input {name} --output {Path(name).stem}.ttl"
    fix = f"convert it to Turtle with `{command}`, or with File > Save as in Protégé"
    return OntologyError(f"this is {syntax}, which is not an RDF syntax", fix, name)


def _check_xml(name: str, content: str, prefixes: dict[str, str]) -> None:
    """The RDF parser gives no line numbers for XML, and accepts a file that is cut short."""

    def declare(prefix: str | None, namespace: str | None) -> None:
        if namespace:
            prefixes.setdefault(prefix or "", namespace)

    parser = expat.ParserCreate(namespace_separator=" ")
    parser.StartNamespaceDeclHandler = declare
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        problem = f"malformed XML: {expat.ErrorString(error.code)}"
        raise OntologyError(problem, "mend the markup on this line", name, error.lineno) from None


def _syntax_error(name: str, syntax: RdfFormat, error: SyntaxError) -> OntologyError:
    problem = re.sub(r"^Parser error .*?: ", "", error.msg)
    if "remote context" in problem:
        problem = "the @context is remote, and nothing is downloaded"
        fix = "paste the context into the file, or convert the file to Turtle"
    elif prefix := re.search(r"prefix (\S*:) has not been declared", problem):
        fix = f"add a line `@prefix {prefix[1]} <...> .` at the top"
    elif "escape" in problem:
        fix = r'double each backslash inside quotes, as in "\\d+"'
    elif syntax == RdfFormat.TURTLE:
        fix = "look for a missing '.', ';' or quote on this line or the one before"
    else:
        fix = f"correct the file so that it is valid {syntax.name}"
    return OntologyError(f"invalid {syntax.name}: {problem}", fix, name, error.lineno)
