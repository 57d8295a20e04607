"""Documents to RDF."""

from iobie_py.export.rdf import Syntax, syntax_of, to_graph, write_rdf
from iobie_py.export.triples import Evidence
from iobie_py.export.vocabulary import Terms

__all__ = [
    "Evidence",
    "Syntax",
    "Terms",
    "syntax_of",
    "to_graph",
    "write_rdf",
]
