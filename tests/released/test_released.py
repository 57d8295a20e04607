"""What an earlier release stored opens whole."""

import json
import shutil
from pathlib import Path

import msgspec
import pyoxigraph
import pytest

import iobie_py

HERE = Path(__file__).parent


def recorded(name):
    lines = (HERE / name).read_bytes().splitlines()
    return [msgspec.json.decode(line, type=iobie_py.Document) for line in lines]


@pytest.mark.parametrize("name", ["model", "on-base", "linked", "encoder"])
def test_a_model_extracts_what_it_did(name, facts, tmp_path):
    iobie_py.load(HERE / f"{name}.iobie").save(tmp_path / "again")
    earlier = recorded(f"{name}.jsonl")
    assert all(document.relations for document in earlier)
    for model in map(iobie_py.load, (HERE / f"{name}.iobie", tmp_path / "again")):
        for inference, documents in ("rounds", earlier[:4]), ("joint", earlier[4:]):
            for then in documents:
                now = model.extract(then.text, inference=inference).with_anaphors()
                assert facts(now) == facts(then)
                assert now.entities[: len(then.entities)] == then.entities  # Then come times.
                assert {(m.span, m.type) for m in now.mentions} == {
                    (m.span, m.type) for m in then.mentions
                }
                # Inherited chains now come after the rounds, and no longer enter their features.
                inherits_chains = name in ("on-base", "linked")
                assert [r.confidence for r in now.relations] == pytest.approx(
                    [r.confidence for r in then.relations], abs=0.15 if inherits_chains else 0.02
                )


def test_json_lines_keep_every_field():
    written = [json.loads(line) for line in (HERE / "documents.jsonl").read_bytes().splitlines()]
    documents = iobie_py.read(HERE / "documents.jsonl")
    assert [json.loads(msgspec.json.encode(document)) for document in documents] == written


def test_a_store_keeps_every_triple(tmp_path):
    shutil.copytree(HERE / "store", tmp_path / "store")
    wanted = {quad.triple for quad in pyoxigraph.parse(path=HERE / "store.nt")}
    for write in False, True, False:
        with iobie_py.Store(tmp_path / "store", write=write) as store:
            assert set(store.query("CONSTRUCT WHERE { ?s ?p ?o }")) == wanted
