"""Documents to RDF, and to any other output format."""

from iobie_py.export.rdf import Syntax, syntax_of, to_graph, write_rdf
from iobie_py.export.saving import save, save_report, target_of
from iobie_py.export.triples import Evidence, Terms

__all__ = [
    "Evidence",
    "Syntax",
    "Terms",
    "save",
    "save_report",
    "syntax_of",
    "target_of",
    "to_graph",
    "write_rdf",
]
