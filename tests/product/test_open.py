import dataclasses
import random
from pathlib import Path

import pytest
import rdflib
from msgspec.structs import replace

import iobie_py
from iobie_py.model import Model


def open_facts(document):
    names = {entity.id: entity.name for entity in document.entities}
    return {
        f"{names[r.subject]} | {r.type} | {names[r.object]}" for r in document.relations if r.open
    }


def with_settings(model, **settings):
    features = replace(model.config.features, open=replace(model.config.features.open, **settings))
    return Model(dataclasses.replace(model.data, config=replace(model.config, features=features)))


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("Marta Lindqvist visited Oslo.", "visit | Oslo"),
        ("Marta Lindqvist played for Arsenal.", "play for | Arsenal"),
        ("Marta Lindqvist was raised in Oslo.", "raised in | Oslo"),
        (
            "Marta Lindqvist received a degree from Yale University.",
            "receive degree from | Yale University",
        ),
        ("They met Marta Lindqvist, the daughter of Peter Olsen.", "be daughter of | Peter Olsen"),
        ("They met Marta Lindqvist's son, Peter Olsen.", "have son | Peter Olsen"),
        ("Marta Lindqvist is a Swedish chemist.", "be | Swedish chemist"),
        ("Marta Lindqvist is a chemist who moved to Oslo.", "move to | Oslo"),
        ("Marta Lindqvist sang. Then she visited Oslo.", "visit | Oslo"),
    ],
)
def test_each_kind_of_pattern(english, text, fact):
    assert f"Marta Lindqvist | {fact}" in open_facts(english.extract(text, open=True))
    assert not open_facts(english.extract(text))


@pytest.mark.parametrize(
    "words", ["did not visit", "hopes to visit", "might visit", "never visited"]
)
def test_what_is_denied_or_hypothetical_is_not_asserted(english, words):
    assert not open_facts(english.extract(f"Marta Lindqvist {words} Oslo.", open=True))


def test_a_pronoun_falls_back_on_the_subject_of_the_page(english):
    page = iobie_py.Document(text="In 1990 she visited Oslo.", meta={"title": "Marta Lindqvist"})
    assert "Marta Lindqvist | visit | Oslo" in open_facts(english.extract(page, open=True))
    for other in replace(page, meta={}), replace(page, meta={"title": "Travel news"}):
        assert not open_facts(english.extract(other, open=True))


TEXTS = [f"Marta Lindqvist visited {city}." for city in ("Oslo", "Leeds", "Berlin")]
TEXTS += ["Peter Olsen defeated Marta Lindqvist."]


def test_rare_patterns_are_dropped_whatever_the_order(english):
    model = with_settings(english, min_count=2)
    found = list(model.extract(TEXTS, open=True))
    assert [len(open_facts(document)) for document in found] == [1, 1, 1, 0]
    shuffled = model.extract(random.Random(1).sample(TEXTS, 4), open=True)
    assert sorted(shuffled, key=lambda document: TEXTS.index(document.text)) == found


def test_patterns_are_properties_of_their_own_namespace(iobie):
    done = iobie("extract", "-", "--open", stdin="Marta Lindqvist played for Arsenal.")
    graph = rdflib.Graph().parse(data=done.stdout)
    [club] = graph.objects(None, rdflib.URIRef("urn:iobie:open:play_for"))
    assert str(graph.value(club, rdflib.RDFS.label)) == "Arsenal"


def test_mined_patterns_are_rules_to_adopt(iobie, english, facts):
    Path("trips.txt").write_text("\n\n".join(TEXTS))
    iobie("ontology", "init", "trips.txt", "--open", "-o", "mined.ttl")
    assert "# 3 Person to Place" in Path("mined.ttl").read_text()
    iobie("ontology", "check", "mined.ttl")
    document = english.with_ontologies("mined.ttl").extract("Peter Olsen has visited Rome.")
    assert ("Peter Olsen", "visit", "Rome") in facts(document)
