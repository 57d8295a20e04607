"""The ontology, as a schema, as rules and as a list of known individuals."""

from iobie_py.knowledge.base import Knowledge
from iobie_py.knowledge.checking import Report, check
from iobie_py.knowledge.denial import unasserted
from iobie_py.knowledge.derive import derive_ontology, derived_file, inherited_properties
from iobie_py.knowledge.files import OntologyFile, combine, ontology_file, read_ontology
from iobie_py.knowledge.findings import Finding
from iobie_py.knowledge.hits import (
    GAZETTEER,
    PATTERN,
    ClassHits,
    MentionHits,
    SpanHits,
    TriggerHits,
)
from iobie_py.knowledge.mining import propose_rules
from iobie_py.knowledge.rules import Rule
from iobie_py.knowledge.schema import Schema
from iobie_py.knowledge.trial import RuleScore

__all__ = [
    "GAZETTEER",
    "PATTERN",
    "ClassHits",
    "Finding",
    "Knowledge",
    "MentionHits",
    "OntologyFile",
    "Report",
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
