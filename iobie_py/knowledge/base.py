"""Everything that extraction asks of an ontology."""

from collections.abc import Sequence

from iobie_py.knowledge.files import OntologyFile
from iobie_py.knowledge.graph import Graph
from iobie_py.knowledge.schema import Schema
from iobie_py.knowledge.terms import read_terms


class Knowledge:
    """Ontology files, joined to the labels of the corpus on which a model was trained."""

    def __init__(
        self,
        files: Sequence[OntologyFile],
        class_labels: Sequence[str] = (),
        property_labels: Sequence[str] = (),
    ) -> None:
        self.files = list(files)
        self.schema = Schema(read_terms(Graph(self.files)), class_labels, property_labels)
