"""A document's result is a function of that document alone."""

import pickle
import random

import pytest

import iobie_py

PEOPLE = "Ada Brook", "Tom Hale", "Ines Marsh", "Brook", "She", "He", "Her brother Carl Hale"
PLACES = "Leeds", "Oslo", "Peru", "Lima, Peru", "York and Hull"
FIRMS = "Calder Works", "the University of Oslo", "Hale Shipping", "the company"
FORMS = (
    "{person} was born in {place}.",
    "{person} works for {firm} in {place}.",
    "{person} and {other} founded {firm}.",
    "{person}, of {place}, met {other}, of {place}, and",
    "his wife {other} studied at {firm}.",
    "{place}: {person} ({place}) {other} ({place}) {person}.",
)


def texts(seed, count):
    pick = random.Random(seed).choice

    def sentence():
        person, other = pick(PEOPLE), pick(PEOPLE)
        return pick(FORMS).format(person=person, other=other, place=pick(PLACES), firm=pick(FIRMS))

    return [" ".join(sentence() for _ in range(pick(range(1, 9)))) for _ in range(count)]


def assert_independent(model, documents, **options):
    alone = [model.extract(document, **options) for document in documents]
    assert any(document.relations for document in alone)
    assert list(model.extract(documents, **options)) == alone
    assert list(model.extract(documents[::-1], **options)) == alone[::-1]


@pytest.mark.parametrize("inference", ["rounds", "joint"])
@pytest.mark.parametrize("name", ["english", "model"])
def test_no_document_changes_anothers_result(name, inference, request):
    documents = list(dict.fromkeys(texts(seed=len(name + inference), count=40)))
    assert_independent(request.getfixturevalue(name), documents, inference=inference)


def test_nor_on_real_articles(english, shared):
    articles = list(iobie_py.read(shared / "corpora/redocred/dev.json"))[:60]
    assert_independent(english, [article.text for article in articles])


def test_a_model_survives_pickling(english):
    [text] = texts(seed=0, count=1)
    assert pickle.loads(pickle.dumps(english)).extract(text) == english.extract(text)
