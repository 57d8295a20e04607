"""What a corpus shows of its classes, whatever they are called."""

import pytest

import iobie_py
from iobie_py import Document, Mention
from iobie_py.knowledge import Knowledge
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.schema.natures import observed_natures

MENTIONS = {
    "K1": ["Anna Berg", "she", "Mr. Hale", "Berg", "Peter Olsen", "they"],
    "K2": ["Leeds", "Georgia", "Victoria", "New Mexico", "the town", "it"],
    "K3": ["1990", "3 May 1970", "Monday", "$5", "last week"],
    "K4": ["2010 general election", "2015 local elections", "1997 vote", "1983 poll", "a ballot"],
    "K5": ["Anna Berg"],
}
BORN = """
<urn:iobie:corpus:born> <http://www.w3.org/2000/01/rdf-schema#range>
    <http://www.w3.org/2001/XMLSchema#date> .
"""


@pytest.fixture(scope="module")
def natures():
    documents = [
        Document(text=text, mentions=[Mention(0, len(text), label)])
        for label, texts in MENTIONS.items()
        for text in texts
    ]
    return observed_natures(documents, "en")


def test_mentions_tell_persons_things_and_values(natures):
    assert natures == {"K1": "person", "K2": "thing", "K3": "value"}


def test_a_date_property_admits_no_person_or_thing(natures):
    files = [OntologyFile("urn:born", "born.ttl", BORN)]
    schema = Knowledge(files, list(MENTIONS), ["born"], natures=natures).schema
    assert [schema.admits_one(0, 0, kind) for kind in range(4)] == [False, False, True, True]
    assert [schema.nature(label) for label in ("K1", "K2", "K3")] == ["person", "thing", "value"]


def test_a_model_keeps_them(tmp_path):
    names = "Anna Berg", "Peter Olsen", "Tom Reed", "Rosa Vega", "Ben Hale", "Nina Holt"
    corpus = [Document(text=f"{n} sang.", mentions=[Mention(0, len(n), "K1")]) for n in names]
    iobie_py.train(corpus, base=False, rounds=1, jobs=1).save(tmp_path / "model")
    assert iobie_py.load(tmp_path / "model").knowledge.schema.nature("K1") == "person"
