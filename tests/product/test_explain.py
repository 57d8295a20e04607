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


def test_noise_in_a_small_corpus_buys_no_unlikely_link(model):
    named = {mention.span: mention.entity for mention in model.extract(TEXT).mentions}
    assert named[0, 12] != named[58, 72]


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


NAMES = """ex:acme a gen:Organization ; rdfs:label "Acme" . ex:ada a gen:Person ; rdfs:label "Ada" .
    ex:globex a gen:Organization ; rdfs:label "Globex" . ex:bob a gen:Person ; rdfs:label "Bob" .
    ex:audits rdfs:domain gen:Person ; rdfs:range gen:Organization ; iobie:trigger "audits" ."""
DENIAL = """[] a owl:NegativePropertyAssertion ; owl:sourceIndividual ex:ada ;
    owl:assertionProperty ex:audits ; owl:targetIndividual ex:acme ."""
TEMPLATE = """ex:client iobie:qualifies ex:audits ; a owl:ObjectProperty ; rdfs:range gen:Person .
    ex:audits iobie:template "{subject} checked {object} for {client}" ."""


@pytest.mark.parametrize(
    ("text", "turtle", "reason"),
    [
        ("Ada has visited Acme.", "", "its words are not in the sentence"),
        (
            "Ada audits the accounts near Acme.",
            "",
            "no mention is in the object's place, which has",
        ),
        ("The clerk of Ada audits Acme.", "", "no mention is in the subject's place, which has"),
        ("Ada audits Bob, who runs Acme.", "", "of class Person, outside the range of audits"),
        ("Ada says that Globex audits Acme.", "", "of class Organization, outside the domain"),
        ("Ada has audited Globex near Acme.", "", 'it joins "Ada" and "Globex" instead'),
        ("Ada has never audited Acme.", "", "the sentence denies it"),
        ("Ada has rarely audited Acme.", 'ex:audits iobie:unless "rarely" .', 'under "rarely"'),
        ("Ada has audited Acme.", DENIAL, "the ontology denies this fact"),
        ("Ada, who met Bob, has audited Acme.", "ex:audits iobie:maxDistance 0 .", "too far apart"),
        ("Ada has audited Acme.", "ex:audits iobie:weight 0.1 .", "weight of 0.1 is too little"),
        ("Ada has checked Acme.", TEMPLATE, '"for" does not go with its other words'),
        ("Ada has checked Acme for Globex.", TEMPLATE, '"Globex", in the place of {client}, is of'),
    ],
)
def test_why_a_rule_did_not_fire_comes_first(english, rules, text, turtle, reason):
    found = iobie_py.explain(english.with_ontologies(rules(NAMES + turtle)), text, "Ada", "Acme")
    first = str(found[0]).splitlines()[0]
    assert first.startswith("your rule") and "for audits did not fire" in first and reason in first


def test_only_the_users_rules_that_failed_are_named(english, rules):
    edited = english.with_ontologies(rules(NAMES + 'ex:Ship iobie:precededBy "aboard" .'))
    found = iobie_py.explain(
        edited, "Ada has audited Acme. Bob has audited a shop. Bob owns a cat."
    )
    assert found[0].unfired == [
        'your rule "audits" for audits did not fire at 30: '
        'no mention is in the object\'s place, which has "shop"'
    ]
    assert not iobie_py.explain(edited, "Ada has audited Acme.", "Ada", "Acme")[0].unfired
    [found] = iobie_py.explain(edited, "Bob went aboard it.", "it")
    assert found.unfired[0].startswith('your rule "aboard" for Ship did not fire: the words beside')


def test_weights_are_printed_on_request(english):
    [brief], [full] = (iobie_py.explain(english, TEXT, "Hartwig", weights=w) for w in (False, True))
    assert brief.features == full.features != {}
    assert all(question in str(full) and question not in str(brief) for question in full.features)


def test_claims_status_and_qualifiers_are_shown(english, rules):
    text = "Ada advised Acme in 2004. Bob plans to audit Globex."
    edited = english.with_ontologies(rules(NAMES + 'ex:audits iobie:trigger "advises" .'))
    found = {e.subject: e for e in iobie_py.explain(edited, text)}
    fact, claim = (own for subject, own in found.items() if " audits " in subject)
    assert '  time: 2004 ("2004" at 20)' in str(fact)
    assert claim.verdict.startswith("extracted as a claim") and "  status: planned" in str(claim)
