"""All that a set of ontology files says, before any corpus label is known."""

from collections.abc import Sequence

from msgspec import Struct

from iobie_py.knowledge.individuals.register import Register, read_register
from iobie_py.knowledge.loading.cache import cached
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.loading.findings import Finding
from iobie_py.knowledge.loading.graph import Graph
from iobie_py.knowledge.loading.spelling import misspellings
from iobie_py.knowledge.rules.definitions import Rule, RuleReader
from iobie_py.knowledge.rules.negative_facts import NegativeFact, read_negative_facts
from iobie_py.knowledge.schema.terms import Terms, read_terms


class Contents(Struct):
    terms: Terms
    rules: list[Rule]
    max_distances: dict[str, int]
    qualifies: list[tuple[str, str]]
    negative_facts: list[NegativeFact]
    register: Register
    findings: list[Finding]


def read_contents(files: Sequence[OntologyFile]) -> Contents:
    texts = [text for file in files for text in (file.identity, file.name, file.content)]
    return cached(texts, Contents, lambda: _interpret(Graph(files)))


def _interpret(graph: Graph) -> Contents:
    terms = read_terms(graph)
    reader = RuleReader(graph, terms)
    rules, limits, qualifies = reader.rules(), reader.max_distances(), reader.qualifies()
    register = read_register(graph, terms, reader)
    findings = [*misspellings(graph), *reader.findings]
    negative = read_negative_facts(graph, terms, findings)
    return Contents(terms, rules, limits, qualifies, negative, register, findings)
