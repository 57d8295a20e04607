"""`extract` and `convert` as a user runs them."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from rdflib import Graph, Literal, URIRef

from iobie_py import Model
from iobie_py.cli.main import main

COMMAND = [sys.executable, "-c", "from iobie_py.cli.main import main; main()"]
CORPUS = Path(__file__).parents[2] / "examples/corpus/train.jsonl"


@pytest.fixture
def iobie(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(os, "environ", os.environ.copy())

    def iobie(*arguments):
        monkeypatch.setattr(sys, "argv", ["iobie", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, capsys.readouterr().err

    return iobie


def test_a_bad_document_is_named_and_the_rest_are_extracted(iobie):
    Path("a.jsonl").write_text('{"text": "Ada"}\n{"text": 7}\n{"text": "So Ada"}\n')
    status, messages = iobie("extract", "a.jsonl", "-o", "b.jsonl")
    assert status == 2
    assert "a.jsonl:2: " in messages
    written = map(json.loads, Path("b.jsonl").read_text().splitlines())
    assert [document["id"] for document in written] == ["a.jsonl#1", "a.jsonl#3"]


def test_earlier_output_stays_when_every_document_is_bad(iobie):
    Path("a.txt").write_bytes(b"caf\xe9")
    Path("b.ttl").write_text("old")
    assert iobie("extract", "a.txt", "-o", "b.ttl")[0] == 2
    assert Path("b.ttl").read_text() == "old"


def test_a_document_without_what_is_given_is_named_and_left_out(iobie):
    Path("a.txt").write_text("Ada")
    Path("b.jsonl").write_text('{"text": "Ada", "mentions": [{"start": 0, "end": 3}]}')
    assert iobie("extract", "a.txt", "--given", "boundaries", "-o", "c.jsonl")[0] == 2
    assert not Path("c.jsonl").exists()
    status, messages = iobie("extract", ".", "--given", "boundaries", "-o", "c.jsonl")
    assert (status, "'a.txt' has no annotated" in messages) == (2, True)
    assert json.loads(Path("c.jsonl").read_text())["id"] == "b.jsonl#1"


def test_columns_and_pages_reach_the_evidence(iobie):
    Path("a.csv").write_text("Title;Date;Desk;Story\nA move;2024-05-06;7;Ada left.\n")
    Path("b.jsonl").write_text('{"text": "It is. Ada Lovelace left.", "pages": [0, 7]}')
    options = "--text-column", "story", "--meta", "desk"
    assert iobie("extract", "a.csv", "b.jsonl", *options, "-o", "c.ttl")[0] == 0
    graph = Graph().parse("c.ttl")
    assert {"A move", "2024-05-06", '{"Desk":"7"}'} <= set(map(str, graph.objects()))
    assert list(graph.objects(None, URIRef("urn:iobie:vocab:page"))) == [Literal(2)]


def test_convert_says_what_the_target_cannot_hold(iobie):
    relations = sum(
        len(json.loads(line).get("relations", []))
        for line in CORPUS.read_text("utf-8").splitlines()
    )
    status, messages = iobie("convert", CORPUS, "-o", "a.conllu")
    assert status == 0
    assert f"conllu cannot hold: relations ({relations})" in messages


def test_a_label_studio_export_is_scored_with_its_own_coreference_relation(iobie):
    export = Path(__file__).parents[1] / "formats/samples/labelstudio.json"
    assert iobie("convert", export, "--coreference", "refersTo", "-o", "a.jsonl")[0] == 0
    scoring = "evaluate", export, "--predictions", "a.jsonl", "--coreference"
    assert iobie(*scoring, "refersTo")[0] == 0
    for command in scoring, ("train", export, "-o", "model", "--coreference"):
        status, messages = iobie(*command, "refres")
        assert (status, "one of refersTo, worksFor" in messages) == (2, True)


def test_annotations_beside_an_input_are_never_overwritten(iobie):
    Path("a.txt").write_text("Ada")
    Path("a.ann").write_text("T1\tP 0 3\tAda")
    status, messages = iobie("convert", "a.txt", "--to", "jsonl", "-o", "a.ann")
    assert (status, "overwrite the input" in messages) == (2, True)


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
def test_ctrl_c_leaves_things_as_they_were(iobie, monkeypatch, target, output):
    def interrupted(self, drafts, *_):
        yield next(iter(drafts)).document
        raise KeyboardInterrupt

    monkeypatch.setattr(Model, "settled", interrupted)
    Path("old").write_text("old")
    assert iobie("extract", CORPUS, "--to", target, "-o", output) == (130, "")
    assert [file.read_text() for file in Path().iterdir()] == ["old"]
