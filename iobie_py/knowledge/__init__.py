"""The ontology, as a schema, as rules and as a list of known individuals."""

from iobie_py.knowledge.base import Knowledge
from iobie_py.knowledge.derive import derive_ontology, derived_file
from iobie_py.knowledge.files import OntologyFile, combine, ontology_file, read_ontology
from iobie_py.knowledge.schema import Schema

__all__ = [
    "Knowledge",
    "OntologyFile",
    "Schema",
    "combine",
    "derive_ontology",
    "derived_file",
    "ontology_file",
    "read_ontology",
]
