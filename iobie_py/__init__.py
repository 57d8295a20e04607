"""Documents in, an RDF knowledge graph in your own ontology out."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from iobie_py.api import evaluate, explain, feature, mine_patterns, to_graph
    from iobie_py.document import Document, Entity, Mention, Relation
    from iobie_py.errors import IobieError
    from iobie_py.formats import read
    from iobie_py.model import Model, load
    from iobie_py.runs.store import Store
    from iobie_py.training.trainer import train

__all__ = [
    "Document",
    "Entity",
    "IobieError",
    "Mention",
    "Model",
    "Relation",
    "Store",
    "evaluate",
    "explain",
    "feature",
    "load",
    "mine_patterns",
    "read",
    "to_graph",
    "train",
]
# Lightest first: `iobie --help` and training workers should not have to import spaCy.
_HOMES = ("document", "errors", "formats", "api", "model", "training.trainer", "runs.store")


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"iobie_py.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module 'iobie_py' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


# In a checkout's root, Python takes this folder for the installed package, where ontology/ and
# features/ lie beside it and not within.
if (_checkout := Path(__file__).parent.parent).joinpath("ontology", "vocabulary.ttl").exists():
    __path__.append(str(_checkout))
