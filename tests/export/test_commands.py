"""`extract` and `convert` as a user runs them."""

import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from rdflib import Graph, Literal, URIRef

import iobie_py
from iobie_py import Model

COMMAND = [sys.executable, "-c", "from iobie_py.cli.main import main; main()"]
CORPUS = Path(__file__).parents[2] / "examples/corpus/train.jsonl"


def test_a_bad_document_is_named_and_the_rest_are_extracted(command):
    Path("a.jsonl").write_text('{"text": "Ada"}\n{"text": 7}\n{"text": "So Ada"}\n')
    messages = command("extract", "a.jsonl", "-o", "b.jsonl", status=2).err
    assert "a.jsonl:2: " in messages
    written = map(json.loads, Path("b.jsonl").read_text().splitlines())
    assert [document["id"] for document in written] == ["a.jsonl#1", "a.jsonl#3"]


def test_earlier_output_stays_when_every_document_is_bad(command):
    Path("a.txt").write_bytes(b"caf\xe9")
    Path("b.ttl").write_text("old")
    command("extract", "a.txt", "-o", "b.ttl", status=2)
    assert Path("b.ttl").read_text() == "old"


def test_a_document_without_what_is_given_is_named_and_left_out(command):
    Path("a.txt").write_text("Ada")
    Path("b.jsonl").write_text('{"text": "Ada", "mentions": [{"start": 0, "end": 3}]}')
    command("extract", "a.txt", "--given", "boundaries", "-o", "c.jsonl", status=2)
    assert not Path("c.jsonl").exists()
    assert (
        "'a.txt' has no annotated"
        in command("extract", ".", "--given", "boundaries", "-o", "c.jsonl", status=2).err
    )
    assert json.loads(Path("c.jsonl").read_text())["id"] == "b.jsonl#1"


def test_columns_and_pages_reach_the_evidence(command):
    Path("a.csv").write_text("Title;Date;Desk;Story\nA move;2024-05-06;7;Ada left.\n")
    Path("b.jsonl").write_text('{"text": "It is. Ada Lovelace left.", "pages": [0, 7]}')
    options = "--text-column", "story", "--meta", "desk"
    command("extract", "a.csv", "b.jsonl", *options, "-o", "c.ttl")
    graph = Graph().parse("c.ttl")
    assert {"A move", "2024-05-06", '{"Desk":"7"}'} <= set(map(str, graph.objects()))
    assert list(graph.objects(None, URIRef("urn:iobie:vocab:page"))) == [Literal(2)]


def test_convert_says_what_the_target_cannot_hold(command):
    relations = sum(
        len(json.loads(line).get("relations", []))
        for line in CORPUS.read_text("utf-8").splitlines()
    )
    messages = command("convert", CORPUS, "-o", "a.conllu").err
    assert f"conllu cannot hold: relations ({relations})" in messages


def test_a_label_studio_export_is_scored_with_its_own_coreference_relation(command):
    export = Path(__file__).parents[1] / "formats/samples/labelstudio.json"
    command("convert", export, "--coreference", "refersTo", "-o", "a.jsonl")
    scoring = "evaluate", export, "--predictions", "a.jsonl", "--coreference"
    command(*scoring, "refersTo")
    for arguments in scoring, ("train", export, "-o", "model", "--coreference"):
        assert "one of owns, refersTo, worksFor" in command(*arguments, "refres", status=2).err


def test_annotations_beside_an_input_are_never_overwritten(command):
    Path("a.txt").write_text("Ada")
    Path("a.ann").write_text("T1\tP 0 3\tAda")
    assert (
        "overwrite the input"
        in command("convert", "a.txt", "--to", "jsonl", "-o", "a.ann", status=2).err
    )


@pytest.mark.parametrize("target, output", [("jsonl", "old"), ("brat", "new")])
def test_a_full_disk_leaves_things_as_they_were(tmp_path, target, output):
    (tmp_path / "old").write_text("old")
    ended = subprocess.run(
        [*COMMAND, "convert", CORPUS, "--to", target, "-o", tmp_path / output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (ended.returncode, "cannot be written" in ended.stderr) == (2, True)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("target, output", [("turtle", "old"), ("brat", "new")])
def test_ctrl_c_leaves_things_as_they_were(command, monkeypatch, target, output):
    def interrupted(self, documents, *_):
        yield next(iter(documents))
        raise KeyboardInterrupt

    monkeypatch.setattr(Model, "run", interrupted)
    Path("old").write_text("old")
    assert command("extract", CORPUS, "--to", target, "-o", output, status=130).err == ""
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


PRIVATE = "Title,SSN,desk,text\nA move,078-05-1120,night,Nina Hartwig was born in Oslo.\n"


@pytest.mark.parametrize(
    "arguments",
    [
        "extract -o out/a.ttl",
        "extract -o out/a.jsonld --evidence none",
        "convert -o out/a.nt --evidence text",
        "extract --shards out --jobs 1",
        "extract --store out",
    ],
)
def test_only_dublin_core_and_the_named_columns_are_exported(command, arguments):
    def exported(*options):
        said = command(*arguments.split(), "a.csv", *options).err
        return said, b"".join(file.read_bytes() for file in Path("out").iterdir())

    Path("a.csv").write_text(PRIVATE)
    Path("out").mkdir()
    _, chosen = exported("--meta", "Desk")
    assert (b"A move" in chosen, b"night" in chosen, b"078-05" in chosen) == (True, True, False)
    _, usual = exported()
    assert (b"A move" in usual, b"night" in usual, b"078-05" in usual) == (True, False, False)


def test_no_other_column_reaches_a_report_or_a_graph_in_python(command, english):
    Path("a.csv").write_text(PRIVATE)
    assert "fields: dsk" in command("extract", "a.csv", "-o", "a.html", "--meta", "dsk").err
    assert "078-05" not in Path("a.html").read_text("utf-8")
    [document] = iobie_py.read("a.csv")
    assert "night" not in iobie_py.to_graph(document).serialize()
    wanted = Literal('{"desk":"night"}')
    assert wanted in set(iobie_py.to_graph(document, meta="desk").objects())
    with iobie_py.Store("s", write=True) as store:
        store.add([document], english, meta="desk")
        assert [row[0].value for row in store.query("SELECT ?m { [] iobie:meta ?m }")] == [
            str(wanted)
        ]


def stated(document):
    """Its typed spans, and its relations between spans."""
    mentions = [(m.span, m.type) for m in document.mentions]
    return mentions, [(r.type, *(mentions[row] for row in r.mentions)) for r in document.relations]


def test_dropping_a_type_keeps_all_else(command, corpus):
    command("convert", CORPUS, "--drop", "Place", "--drop", "marriedTo", "-o", "a.jsonl")
    found = list(iobie_py.read("a.jsonl"))
    assert found == list(iobie_py.read(CORPUS, drop=["Place", "marriedTo"]))
    for before, after in zip(corpus, found, strict=True):
        mentions, relations = stated(before)
        assert stated(after) == (
            [mention for mention in mentions if mention[1] != "Place"],
            [r for r in relations if r[0] != "marriedTo" and "Place" not in (r[1][1], r[2][1])],
        )


def test_a_dropped_relation_takes_what_was_inferred_from_it():
    relations = [("a", None), ("b", [0]), ("c", [1]), ("d", None), ("e", [3])]
    record = {
        "text": "Ada",
        "entities": [{"id": "x"}],
        "relations": [
            {"type": type, "subject": "x", "object": "x", "premises": premises}
            for type, premises in relations
        ],
    }
    Path("a.jsonl").write_text(json.dumps(record))
    [document] = iobie_py.read("a.jsonl", drop="a")
    assert [(r.type, r.premises) for r in document.relations] == [("d", None), ("e", [0])]


def test_a_dropped_type_is_neither_learnt_nor_scored(command, dev):
    small = CORPUS.with_name("dev.jsonl")
    command("train", small, "--drop", "Place", "--no-base", "--rounds", 1, "--jobs", 1, "-o", "m")
    types = {m.type for found in iobie_py.load("m").extract(dev) for m in found.mentions}
    assert "Person" in types and "Place" not in types
    command("convert", small, "--drop", "Place", "-o", "fewer.jsonl")
    for gold, predictions in (small, "fewer.jsonl"), ("fewer.jsonl", small):
        scoring = "evaluate", gold, "--json", "--predictions"
        perfect = command("evaluate", "fewer.jsonl", "--json", "--predictions", "fewer.jsonl").out
        assert command(*scoring, predictions, "--drop", "Place").out == perfect
        assert command(*scoring, predictions).out != perfect


@pytest.mark.parametrize("arguments", ["convert -o a.jsonl", "train -o m", "evaluate --folds 2"])
def test_a_type_that_does_not_occur_cannot_be_dropped(command, arguments):
    said = command(*arguments.split(), CORPUS, "--drop", "Plcae", status=2).err
    assert "'Plcae'" in said and "Person, Place" in said
