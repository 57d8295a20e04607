"""The ontology, as a schema, as rules and as a list of known individuals."""

from iobie_py.knowledge.authoring.checking import Report as OntologyReport
from iobie_py.knowledge.authoring.checking import check
from iobie_py.knowledge.authoring.derive import derive_ontology, derived_file, inherited_properties
from iobie_py.knowledge.authoring.mining import propose_rules
from iobie_py.knowledge.authoring.trial import RuleScore
from iobie_py.knowledge.knowledge import Knowledge
from iobie_py.knowledge.loading.files import OntologyFile, combine, ontology_file, read_ontology
from iobie_py.knowledge.loading.findings import Finding
from iobie_py.knowledge.rules.definitions import Rule
from iobie_py.knowledge.rules.hits import (
    GAZETTEER,
    PATTERN,
    ClassHits,
    MentionHits,
    SpanHits,
    TriggerHits,
)
from iobie_py.knowledge.rules.moods import unasserted
from iobie_py.knowledge.schema.schema import Schema

__all__ = [
    "GAZETTEER",
    "PATTERN",
    "ClassHits",
    "Finding",
    "Knowledge",
    "MentionHits",
    "OntologyFile",
    "OntologyReport",
    "Rule",
    "RuleScore",
    "Schema",
    "SpanHits",
    "TriggerHits",
    "check",
    "combine",
    "derive_ontology",
    "derived_file",
    "inherited_properties",
    "ontology_file",
    "propose_rules",
    "read_ontology",
    "unasserted",
]
