import pytest

from iobie_py.document import Document
from iobie_py.knowledge import Knowledge, ontology_file
from iobie_py.knowledge.loading.iris import SKOSXL, STANDARD_PREFIXES
from iobie_py.preprocess.parsing import Preprocessor

PREFIXES = STANDARD_PREFIXES | {
    "": "http://example.org/",
    "other": "http://other.example/",
    "schema": "https://schema.org/",
    "skosxl": SKOSXL,
}
HEADER = " ".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in PREFIXES.items())


@pytest.fixture(scope="session")
def turtle():
    """Make an ontology file whose prefixes are all declared on its first line."""
    return lambda body, name="rules.ttl": ontology_file(name, f"{HEADER} {body}")


@pytest.fixture(scope="session")
def know(turtle):
    return lambda body, classes=(), properties=(): Knowledge([turtle(body)], classes, properties)


@pytest.fixture(scope="session")
def parse():
    return lambda *texts, language="en": Preprocessor(language)([Document(text=t) for t in texts])


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder))
    return folder
