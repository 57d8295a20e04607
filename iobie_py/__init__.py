"""Documents in, an RDF knowledge graph in your own ontology out. docs/python.md lists the API."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iobie_py.document import Document, Entity, Judged, Mention, Qualifier, Relation
from iobie_py.errors import (
    CorpusError,
    IobieError,
    ModelError,
    OntologyError,
    OutputError,
    SettingsError,
)
from iobie_py.fact import Argument, Fact

if TYPE_CHECKING:
    from iobie_py.api.extraction import extract_files
    from iobie_py.api.ontologies import check_ontology, derive_ontology, mine_patterns
    from iobie_py.api.querying import write_answer
    from iobie_py.api.scoring import compare, evaluate
    from iobie_py.api.writing import to_graph, write
    from iobie_py.evaluation import Change, Report, Score
    from iobie_py.explanation import Explanation, explain
    from iobie_py.formats import read
    from iobie_py.knowledge import Finding, OntologyReport, RuleScore
    from iobie_py.model import Model, load
    from iobie_py.runs.store import Store
    from iobie_py.templates.registry import feature
    from iobie_py.training.trainer import train

__version__ = "0.2.0"
__all__ = [
    "Argument", "Change", "CorpusError", "Document", "Entity", "Explanation", "Fact", "Finding",
    "IobieError", "Judged", "Mention", "Model", "ModelError", "OntologyError", "OntologyReport",
    "OutputError", "Qualifier", "Relation", "Report", "RuleScore", "Score", "SettingsError",
    "Store", "check_ontology", "compare", "derive_ontology", "evaluate", "explain",
    "extract_files", "feature", "load", "mine_patterns", "read", "to_graph", "train",
    "write", "write_answer",
]  # fmt: skip
# Imported on first use: `iobie --help` and training workers should not have to wait for spaCy.
_MODULES = {
    "api.extraction": ["extract_files"],
    "api.ontologies": ["check_ontology", "derive_ontology", "mine_patterns"],
    "api.querying": ["write_answer"],
    "api.scoring": ["compare", "evaluate"],
    "api.writing": ["to_graph", "write"],
    "evaluation": ["Change", "Report", "Score"],
    "explanation": ["Explanation", "explain"],
    "formats": ["read"],
    "knowledge": ["Finding", "OntologyReport", "RuleScore"],
    "model": ["Model", "load"],
    "runs.store": ["Store"],
    "templates.registry": ["feature"],
    "training.trainer": ["train"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"iobie_py.{module}"), name)
        raise AttributeError(f"module 'iobie_py' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def _notebook_view(document: Document) -> str:
    from iobie_py.reports.extraction import notebook_frame

    return notebook_frame(document)


# Notebooks ask a document for its page. It gets that method here, above both it and the reports.
Document._repr_html_ = _notebook_view  # type: ignore[attr-defined]

# In a checkout's root, Python takes this folder for the installed package, where ontology/ and
# features/ lie beside it and not within.
if (_checkout := Path(__file__).parent.parent).joinpath("ontology", "vocabulary.ttl").exists():
    __path__.append(str(_checkout))
