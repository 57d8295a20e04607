import json
import re
from pathlib import Path

import pytest
import rdflib

TEXT = "Nina Hartwig founded Copperleaf Robotics."


def test_train_then_extract_from_standard_input(iobie, root):
    corpus = root / "examples/corpus"
    trained = iobie(
        "train", corpus / "train.jsonl", "--dev", corpus / "dev.jsonl", "-o", "m", "--no-base"
    )
    assert len(re.findall(r"^[123] +\d", trained.stdout, re.MULTILINE)) == 6
    graph = rdflib.Graph().parse(data=iobie("extract", "-", "-m", "m", stdin=TEXT).stdout)
    [(founder, _)] = graph.subject_objects(rdflib.URIRef("urn:iobie:corpus:founded"))
    assert str(graph.value(founder, rdflib.RDFS.label)) == "Nina Hartwig"


def test_a_model_and_its_predictions_score_alike(iobie, root, model_file):
    dev = root / "examples/corpus/dev.jsonl"
    iobie("extract", dev, "-m", model_file, "-o", "found.jsonl")
    by_model, by_file = (
        json.loads(iobie("evaluate", dev, *source, "--json").stdout)["rounds"]
        for source in (("-m", model_file), ("--predictions", "found.jsonl"))
    )
    assert by_model[-1] == by_file[0]


def test_cross_validation(iobie, root):
    dev = root / "examples/corpus/dev.jsonl"
    done = iobie("evaluate", dev, "--folds", 2, "--rounds", 2, "--json", "--no-base")
    assert [report["documents"] for report in json.loads(done.stdout)["rounds"]] == [15, 15]


def test_evaluate_shows_what_an_edit_changed(iobie, root, model_file, rules):
    edit = rules(":marriedTo a owl:SymmetricProperty . :founded rdfs:range :Place .")
    dev = root / "examples/corpus/dev.jsonl"
    done = iobie("evaluate", dev, "-m", model_file, "--ontology", edit, "--json")
    changes = {(c["kind"], c["type"], c["gained"]) for c in json.loads(done.stdout)["changes"]}
    assert changes >= {("inferred fact", "marriedTo", True), ("fact", "founded", False)}


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", "train in.jsonl -o m", "in.jsonl"),
        ('{"text": "a"}\n{"text": ', "train in.jsonl -o m", "in.jsonl:2"),
        (
            '{"text": "a", "mentions": [{"start": 0, "end": 9}]}',
            "train in.jsonl -o m",
            "in.jsonl:1",
        ),
        ('{"text": "a"}', "train in.jsonl -o m", "annotat"),
        ('{"text": "a"}', "train in.jsonl -o no/folder/m", "no/folder"),
        ('{"text": "a"}', "extract in.jsonl -m in.jsonl", "not an iobie model"),
        ('{"text": "a"}', "extract in.jsonl -o in.jsonl", "in.jsonl"),
        ('{"text": "a"}', "extract in.jsonl --rounds 9", "no round 9"),
    ],
)
def test_a_mistake_gets_a_fix_and_changes_no_file(iobie, content, arguments, message):
    Path("in.jsonl").write_text(content)
    said = iobie(*arguments.split(), status=2).stderr
    assert message in said
    assert "fix:" in said
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("in.jsonl", content)]


def test_check_names_each_mistake_with_its_line(iobie, rules):
    path = rules(':Person iobie:patern "x" .\n:Place iobie:pattern "(" .')
    said = iobie("ontology", "check", path, status=2).stdout
    assert re.search(r"rules.ttl:7: .*patern.*\n  fix: .*iobie:pattern", said)
    assert re.search(r"rules.ttl:8: .*not a regular expression", said)


def test_proposed_rules_pass_the_check_with_their_precision(iobie, root):
    corpus = root / "examples/corpus/train.jsonl"
    iobie("ontology", "init", corpus, "--rules", "-o", "own.ttl")
    said = iobie("ontology", "check", "own.ttl", "--corpus", corpus).stdout
    assert re.search(r'"founded" states founded +\d+ +\d+ +\d+\.\d', said)
