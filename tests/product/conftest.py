import subprocess
import sys
from pathlib import Path

import pytest

PREFIXES = """@prefix : <urn:iobie:corpus:> . @prefix ex: <http://example.org/> .
@prefix iobie: <urn:iobie:vocab:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> . @prefix gen: <urn:iobie:general:> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <https://schema.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix org: <http://www.w3.org/ns/org#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def rules(tmp_path):
    """Write rules.ttl, with the usual prefixes."""

    def write(turtle):
        (tmp_path / "rules.ttl").write_text(PREFIXES + turtle)
        return tmp_path / "rules.ttl"

    return write


@pytest.fixture
def extract(model, rules):
    return lambda text, turtle="": model.with_ontologies(rules(turtle)).extract(text)


@pytest.fixture(scope="session")
def iobie():
    """Run the installed command."""

    def run(*arguments, status=0, stdin=None):
        command = [Path(sys.executable).with_name("iobie"), *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
