import subprocess
import sys

import spacy
from spacy.tokens import Doc

import iobie_py
from iobie_py.export.entities import complete_entities

TEXT = "Marta Lindqvist is a chemist. She was born in Malmö."


def test_the_component_fills_spans_chains_and_relations():
    nlp = spacy.blank("en")
    nlp.add_pipe("iobie")
    first, empty, again = nlp.pipe([TEXT, "", TEXT])
    for doc in nlp(TEXT), first, Doc(nlp.vocab).from_bytes(again.to_bytes()):
        assert [span.label_ for span in doc.ents] == ["Person", "Person", "Place"]
        assert [span.text for span in doc.spans["coref_clusters_1"]] == ["Marta Lindqvist", "She"]
        [fact] = doc._.relations
        assert (fact["subject"], fact["type"]) == ("Marta Lindqvist", "birthPlace")
        assert [doc.spans["iobie"][row].text for row in fact["spans"]] == ["She", "Malmö"]
    assert not empty._.relations


def test_spacy_finds_it_without_an_import():
    program = "import spacy; spacy.blank('en').add_pipe('iobie', config={'min_confidence': 0.5})"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_pipe_runs_on_spawned_processes():
    program = f"""import multiprocessing, spacy
multiprocessing.set_start_method("spawn")
nlp = spacy.blank("en")
nlp.add_pipe("iobie")
docs = nlp.pipe([{TEXT!r}] * 2, n_process=2, batch_size=1)
print(*(fact["type"] for doc in docs for fact in doc._.relations))"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["birthPlace"] * 2, done.stderr


def test_qualifiers_amounts_and_claims_reach_the_doc(root, monkeypatch):
    [deals] = iobie_py.read(root / "tests/formats/samples/deals.jsonl")
    deals.entities = complete_entities(deals)
    nlp = spacy.blank("en")
    monkeypatch.setattr(type(nlp.add_pipe("iobie").model), "extract", lambda *_, **__: deals)
    doc = Doc(nlp.vocab).from_bytes(nlp(deals.text).to_bytes())
    assert [fact["status"] for fact in doc._.relations] == [None, None, None, "former", None]
    assert (doc._.relations[4]["object"], doc._.relations[4]["unit"]) == ("4000000", "GBP")
    [claim] = doc._.claims
    assert (claim["subject"], claim["object"], claim["status"]) == ("Nadir", "Acme", "planned")
    [price] = claim["qualifiers"]
    assert (price["type"], price["object"], price["unit"]) == ("price", "9000000000", "USD")
    assert doc.text[slice(*price["offsets"])] == "$9bn"
