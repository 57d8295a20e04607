import pytest

import iobie_py

TEXT = "Nina Hartwig founded Copperleaf Robotics. She did not sue Mersey Savings. It rained."


def test_a_mention_is_explained_by_features_in_words(model):
    [found] = iobie_py.explain(model, TEXT, "Nina Hartwig")
    assert found.verdict.startswith("extracted as Person")
    assert len(found.rounds) == 3
    spelt = [text for features in found.features.values() for text, _ in features]
    assert any("Person" in text for text in spelt)
    assert not any("?" in text for text in spelt)


def test_a_missed_mention_is_explained(model, rules):
    [found] = iobie_py.explain(model, TEXT, "rained")
    assert "neither the token CRFs nor a rule" in found.verdict
    edited = model.with_ontologies(rules(':Person iobie:never "Nina Hartwig" .'))
    [found] = iobie_py.explain(edited, TEXT, "Nina Hartwig")
    assert found.verdict == "not extracted: a rule forbids it"
    assert found.rules == ['"Nina Hartwig" is never of class Person']


def test_a_link_is_explained(model):
    [found] = iobie_py.explain(model, TEXT, "Nina Hartwig", "She")
    assert found.verdict == "the same entity"
    assert found.features["for a link"]


@pytest.mark.parametrize(
    ("turtle", "words", "verdict"),
    [
        ("", ("Nina Hartwig", "Copperleaf Robotics"), "extracted ("),
        (
            ":founded rdfs:range :Place .",
            ("Nina Hartwig", "Copperleaf"),
            "do not admit Person to Org",
        ),
        ('ex:sued iobie:trigger "sues" .', ("She", "Mersey Savings"), "the sentence denies it"),
        (
            "ex:by owl:inverseOf :founded .",
            ("Copperleaf", "Nina"),
            "inferred from Nina Hartwig founded",
        ),
    ],
)
def test_a_fact_is_explained(model, rules, turtle, words, verdict):
    found = iobie_py.explain(model.with_ontologies(rules(turtle)), TEXT, *words)
    assert verdict in found[0].verdict


def test_every_fact_of_the_bundled_model_is_explained(english):
    text = "Ada Byron (1815 – 1852) was an English writer. She was born in London."
    found = iobie_py.explain(english, text)
    assert len(found) == len(
        {(r.subject, r.type, r.object) for r in english.extract(text).relations}
    )
    assert all(explanation.features or explanation.rules for explanation in found)


def test_absent_words_are_named(model):
    with pytest.raises(iobie_py.IobieError, match="no 'Nin'"):
        iobie_py.explain(model, TEXT, "Nin")
