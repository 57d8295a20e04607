"""All that a set of ontology files says, before any corpus label is known."""

from collections.abc import Sequence

from msgspec import Struct

from iobie_py.knowledge.cache import cached
from iobie_py.knowledge.files import OntologyFile
from iobie_py.knowledge.findings import Finding
from iobie_py.knowledge.graph import Graph
from iobie_py.knowledge.individuals import Register, read_register
from iobie_py.knowledge.rules import Rule, RuleReader
from iobie_py.knowledge.spelling import misspellings
from iobie_py.knowledge.terms import Terms, read_terms


class Contents(Struct):
    terms: Terms
    rules: list[Rule]
    max_distances: dict[str, int]
    register: Register
    findings: list[Finding]


def read_contents(files: Sequence[OntologyFile]) -> Contents:
    texts = [text for file in files for text in (file.identity, file.name, file.content)]
    return cached(texts, Contents, lambda: _interpret(Graph(files)))


def _interpret(graph: Graph) -> Contents:
    terms = read_terms(graph)
    reader = RuleReader(graph, terms)
    rules, max_distances = reader.rules(), reader.max_distances()
    register = read_register(graph, terms, reader)
    return Contents(terms, rules, max_distances, register, [*misspellings(graph), *reader.findings])
