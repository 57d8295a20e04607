import json
import random
import subprocess
import sys
import time
from pathlib import Path

import pyoxigraph
import pytest
import rdflib
from msgspec.structs import replace

import iobie_py
from iobie_py import Document, Store

ADA = Document(id="a", text="Marta Lindqvist was born in Malmö. She married Peter Olsen.")
BOB = Document(id='b "\\u0022\x01', text="Marta Lindqvist, born in Malmö, founded Nordvik Labs.")
BORN = "SELECT ?name ?place { [] :birthPlace ?place ; rdfs:label ?name }"


def quads(folder):
    return set(pyoxigraph.Store.read_only(str(folder)))


def filled(folder, model, *runs, **options):
    for documents in runs:
        with Store(folder, write=True) as store:
            tally = store.add(documents, model, **options)
    return tally


def test_the_union_is_the_exported_graph_with_one_named_graph_per_document(english):
    filled("s", english, [ADA, BOB])
    exported = iobie_py.to_graph(list(english.extract([ADA, BOB])), english).serialize(format="nt")
    wanted = pyoxigraph.Store()
    wanted.load(exported, pyoxigraph.RdfFormat.N_TRIPLES)
    assert {q for q in quads("s") if q.graph_name == pyoxigraph.DefaultGraph()} == set(wanted)
    with Store("s") as store:
        assert len(list(store.query(BORN))) == 1
        assert len(list(store.query("SELECT ?g { GRAPH ?g { [] :birthPlace [] } }"))) == 2


@pytest.mark.parametrize("open", [False, True])
def test_any_history_ends_in_the_store_of_a_fresh_run(english, dev, open):
    documents = [ADA, BOB, *(Document(id=d.id, text=d.text) for d in dev)]
    filled("fresh", english, documents, open=open)
    shuffled = random.Random(0).sample(documents, len(documents))
    extra = replace(BOB, id="extra"), replace(ADA, text=BOB.text + " She lives in Oslo.")
    filled("grown", english, extra, shuffled[:5], shuffled[3:], open=open)
    with Store("grown", write=True) as store:
        store.remove("extra")
    assert quads("grown") == quads("fresh")


def test_a_rerun_redoes_only_what_changed(english, model, rules, monkeypatch):
    assert filled("s", english, [ADA, BOB], [ADA, BOB]) == {"unchanged": 2}
    assert filled("s", english, [replace(ADA, text="Oslo."), BOB]) == {
        "replaced": 1,
        "unchanged": 1,
    }
    edited = english.with_ontologies(rules(""))
    for extractor, options in (edited, {}), (model, {}), (model, {"base": "urn:x:"}):
        assert filled("s", extractor, [BOB], **options) == {"replaced": 1}
    monkeypatch.setattr("iobie_py.runs.job.version", lambda _: "99")
    assert filled("s", model, [BOB], base="urn:x:") == {"replaced": 1}
    assert len(list(pyoxigraph.Store.read_only("s").named_graphs())) == 2


def test_the_commands(iobie):
    Path("a.txt").write_text(ADA.text)
    assert "added (1)" in iobie("extract", "a.txt", "--store", "s").stderr
    assert "Marta Lindqvist" in iobie("query", "s", BORN).stdout
    assert iobie("query", "s", BORN, "--to", "csv").stdout.split()[0] == "name,place"
    answer = json.loads(iobie("query", "s", "-", "--to", "json", stdin=BORN).stdout)
    assert answer["results"]["bindings"][0]["name"]["value"] == "Marta Lindqvist"
    assert (
        len(
            rdflib.Graph().parse(
                data=iobie("query", "s", "CONSTRUCT WHERE { ?a :birthPlace ?b }").stdout
            )
        )
        == 1
    )
    assert "not valid" in iobie("query", "s", "DROP ALL", status=2).stderr
    assert "no document 'b.txt'" in iobie("remove", "s", "a.txt", "b.txt", status=2).stderr
    iobie("remove", "s", "a.txt")
    assert iobie("query", "s", "ASK { ?s ?p ?o }").stdout == "false\n"


def test_a_second_writer_and_a_foreign_folder_are_refused():
    with Store("s", write=True):
        for write in True, False:
            with pytest.raises(iobie_py.IobieError, match="another process"):
                Store("s", write=write)
    with pytest.raises(iobie_py.IobieError, match="holds other files"):
        Store(".", write=True)
    with pytest.raises(iobie_py.IobieError, match="no store"):
        Store("absent")


def test_after_a_kill_the_same_command_finishes_the_job(iobie, corpus):
    lines = (json.dumps({"id": str(n), "text": corpus[n % 60].text}) for n in range(900))
    Path("in.jsonl").write_text("\n".join(lines))
    arguments = "extract", "in.jsonl", "--jobs", "1", "--store"
    iobie(*arguments, "whole")
    for size in 0, 100_000:  # while the database is made, and once it has documents
        process = subprocess.Popen([Path(sys.executable).with_name("iobie"), *arguments, "cut"])
        while process.poll() is None and not any(
            log.stat().st_size >= size for log in Path("cut").glob("*.log" if size else "*.lock")
        ):
            time.sleep(0.01)
        process.kill()
        assert process.wait() == -9
    iobie(*arguments, "cut")
    assert quads("cut") == quads("whole")
