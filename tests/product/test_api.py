"""The names at the top of the package."""

import ast
import re
from importlib.metadata import version

import pytest
import rdflib

import iobie_py
from iobie_py import Document, Mention, Relation

TEXT = "Marie Curie was born in Warsaw. She married Pierre Curie."
GENERAL = rdflib.Namespace("urn:iobie:general:")


def test_a_fact_has_names_words_and_evidence(english):
    facts = {str(fact): fact for fact in english.extract(TEXT).facts}
    fact = facts["Marie Curie spouse Pierre Curie"]
    assert (fact.subject.type, fact.subject.words) == ("Person", "She")
    assert TEXT[slice(*fact.object.span)] == "Pierre Curie"
    assert fact.evidence == "She married Pierre Curie"


def test_an_inferred_fact_has_the_evidence_of_its_premises():
    mentions = [Mention(0, 3, "Person", "a"), Mention(8, 11, "Person", "b")]
    stated = Relation("met", "a", "b", (0, 1))
    inferred = Relation("knows", "b", "a", inferred=True, premises=[0, 1])
    _, fact = Document(text="Ada met Bob.", mentions=mentions, relations=[stated, inferred]).facts
    assert (str(fact), fact.inferred, fact.evidence) == ("Bob knows Ada", True, "Ada met Bob")


def test_objects_show_what_they_are(english):
    document = english.extract(Document(id="curie", text=TEXT))
    assert re.fullmatch(r"<Document 'curie': 'Marie .*', 4 mentions, \d relations>", repr(document))
    assert repr(document.facts[0]).startswith("<Fact Marie Curie birthPlace Warsaw, 0.")
    assert repr(Mention(0, 3)) == "Mention(start=0, end=3)"
    assert repr(english).startswith("<Model en: ")


def test_a_graph_is_in_the_terms_of_the_model_that_extracted(english, model, caplog):
    document = english.extract(TEXT)
    assert set(iobie_py.to_graph(document)) == set(iobie_py.to_graph(document, english))
    assert GENERAL.birthPlace in set(iobie_py.to_graph(english.extract([TEXT])).predicates())
    assert not caplog.text
    with pytest.raises(iobie_py.SettingsError, match="different ontologies"):
        iobie_py.to_graph([document, model.extract("Nina Hartwig lives in Leeds.")])

    iobie_py.write(document, "saved.jsonl")
    assert GENERAL.birthPlace not in set(
        iobie_py.to_graph(iobie_py.read("saved.jsonl")).predicates()
    )
    assert "urn:iobie:corpus:" in caplog.text


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.conllu", "a.ttl", "a.rdf"])
def test_write_gives_what_streaming_does(english, name, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    iobie_py.write(english.extract(iobie_py.read("a.txt")), name)
    iobie_py.extract_files(english, "a.txt", output=f"streamed-{name}")
    assert (tmp_path / name).read_bytes() == (tmp_path / f"streamed-{name}").read_bytes()


def test_write_counts_what_a_format_cannot_hold(english):
    assert iobie_py.write(english.extract(TEXT), "a.conllu")["relations"] > 0


def test_the_version_is_the_packages():
    assert iobie_py.__version__ == version("iobie-py")


def test_the_reference_lists_every_public_name(root):
    manual = (root / "docs/python.md").read_text("utf-8")
    for name in iobie_py.__all__:
        assert getattr(iobie_py, name).__doc__
        assert re.search(rf"`{name}\b", manual), name


def test_the_commands_call_only_the_api(root):
    """Beside it they set up their process, open an output early, and serve the application."""
    allowed = {"iobie_py", "iobie_py.evaluation", "iobie_py.document", "iobie_py.errors"}
    allowed |= {"iobie_py.parallel", "iobie_py.output", "iobie_py.server.app"}
    imported = {
        node.module
        for path in (root / "iobie_py/cli").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and re.match(r"iobie_py(?!\.cli)", node.module)
    }
    assert imported <= allowed
