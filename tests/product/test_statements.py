"""Time, qualifiers and status, from text to facts and claims."""

import random

import pytest

import iobie_py
from iobie_py import Document, Mention, Qualifier, Relation

FIRMS = """ex:Firm rdfs:subClassOf gen:Organization ; iobie:pattern "[A-Z]\\\\w+ (?:Works|Mills)" .
ex:acquired iobie:trigger "bought", "takeover of" ; rdfs:domain ex:Firm ; rdfs:range ex:Firm .
"""


@pytest.fixture
def stated(english, rules):
    """The facts and the claims of one property, as they print."""

    def run(text, property, turtle="", **meta):
        model = english.with_ontologies(rules(FIRMS + turtle))
        document = model.extract(Document(text=text, meta=meta))
        lists = document.facts, document.claimed_facts
        return tuple([str(fact) for fact in own if fact.property == property] for own in lists)

    return run


@pytest.mark.parametrize(
    ("words", "details"),
    [
        ("works for Calder Works", ""),
        ("worked for Calder Works in 1999", " (time: 1999)"),
        ("has worked for Calder Works since June 1999", " (start: 1999-06)"),
        ("worked for Calder Works until 2004", " (former, end: 2004)"),
        ("worked for Calder Works from 1999 to 2004", " (former, start: 1999, end: 2004)"),
        ("worked for Calder Works between 1999 and 2004", " (former, start: 1999, end: 2004)"),
        ("no longer works for Calder Works", " (former)"),
        ("used to work for Calder Works", " (former)"),
        ("formerly worked for Calder Works", " (former)"),
        ("works for Calder Works, which was founded in 1950", ""),
    ],
)
def test_any_fact_has_its_time(stated, words, details):
    wanted = [f"Ada Brook employer Calder Works{details}"]
    assert stated(f"Ada Brook {words}.", "employer") == (wanted, [])


def test_someone_who_resigns_leaves_the_role(stated):
    text = "Ada Brook, the chairman of Calder Works, resigned on Monday."
    [fact], _ = stated(text, "headOf", date="2021-03-03")
    assert fact == "Ada Brook headOf Calder Works (former, end: 2021-03-01)"


def test_an_end_after_the_documents_date_is_yet_to_come(stated):
    [fact], _ = stated(
        "Ada Brook works for Calder Works until 2030.", "employer", date="2021-03-03"
    )
    assert fact == "Ada Brook employer Calder Works (end: 2030)"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("Calder Works is to buy Hale Mills.", "planned"),
        ("Calder Works will buy Hale Mills.", "planned"),
        ("Calder Works has agreed to buy Hale Mills.", "planned"),
        ("The board said Calder Works would buy Hale Mills.", "planned"),
        ("Calder Works allegedly bought Hale Mills.", "alleged"),
        ("Some believe that Calder Works bought Hale Mills.", "alleged"),
        ("There is speculation that Calder Works bought Hale Mills.", "alleged"),
        ("Reports that Calder Works bought Hale Mills are untrue.", None),
        ("The board dismissed claims that Calder Works bought Hale Mills.", None),
        ("Calder Works never agreed to buy Hale Mills.", None),
        ("Calder Works might buy Hale Mills.", None),
        ("Will Calder Works buy Hale Mills?", None),
    ],
)
def test_a_plan_or_allegation_is_a_claim_and_a_denial_is_nothing(stated, text, status):
    claims = [f"Calder Works acquired Hale Mills ({status})"] if status else []
    assert stated(text, "acquired") == ([], claims)


@pytest.mark.parametrize("words", ["will speak", "did not speak", "allegedly spoke"])
def test_a_title_holds_whatever_its_clause_says(stated, words):
    turtle = '[ owl:inverseOf gen:headOf ] iobie:trigger "boss" .'
    wanted = ["Ada Brook headOf Calder Works"], []
    assert stated(f"Calder Works boss Ada Brook {words} today.", "headOf", turtle) == wanted
    assert not stated(f"Incoming Calder Works boss Ada Brook {words}.", "headOf", turtle)[0]
    apposed, fact = "governor of Vermont, Ada Brook,", "Vermont headOfGovernment Ada Brook"
    assert stated(f"The {apposed} {words} today.", "headOfGovernment") == ([fact], [])
    assert not stated(f"The future {apposed} {words} today.", "headOfGovernment")[0]


@pytest.mark.parametrize("words", ["is to buy", "agreed to buy", "plans to buy"])
def test_a_trigger_that_names_a_plan_states_its_own_property(stated, words):
    turtle = f'ex:bidFor iobie:trigger "{words}" .'
    wanted = ["Calder Works bidFor Hale Mills"], []
    assert stated(f"Calder Works {words} Hale Mills.", "bidFor", turtle) == wanted


def test_two_events_stay_two_statements(stated):
    text = "Calder Works bought Hale Mills for $5m in 2001."
    text += " Calder Works bought Hale Mills for €9m in 2010."
    assert stated(text, "acquired")[0] == [
        "Calder Works acquired Hale Mills (price: 5000000 USD, time: 2001)",
        "Calder Works acquired Hale Mills (price: 9000000 EUR, time: 2010)",
    ]
    assert stated("Calder Works bought Hale Mills in 2001 and again in 2010.", "acquired")[0] == [
        "Calder Works acquired Hale Mills (time: 2001)",
        "Calder Works acquired Hale Mills (time: 2010)",
    ]


def test_a_year_does_not_take_the_month_of_another_date(stated):
    text = "Calder Works bought Hale Mills in March 2019. In 2019, Orrin Works bought Dale Mills."
    assert stated(text, "acquired")[0][1] == "Orrin Works acquired Dale Mills (time: 2019)"


@pytest.mark.parametrize(
    ("declared", "text", "details"),
    [
        (
            'ex:vendor iobie:qualifies ex:acquired ; rdfs:range ex:Firm ; iobie:trigger "from" .',
            "Calder Works bought Hale Mills from Orrin Works for about $5m.",
            "vendor: Orrin Works, price: 5000000 USD",
        ),
        (
            """ex:acquired iobie:template "{vendor} sold {object} to {subject}" .
            ex:vendor iobie:qualifies ex:acquired ; rdfs:range ex:Firm .""",
            "Orrin Works sold Hale Mills to Calder Works in 2001.",
            "vendor: Orrin Works, time: 2001",
        ),
        (
            'ex:use iobie:qualifies ex:acquired ; rdfs:range xsd:string ; iobie:trigger "as" .',
            "Calder Works bought Hale Mills as a second factory.",
            "use: second factory",
        ),
        (
            'ex:Sum iobie:pattern "\\\\$\\\\d+m" .',
            "Calder Works bought Hale Mills for $5m.",
            "price: 5000000 USD",
        ),
        ("", "Calder Works completed its $5m takeover of Hale Mills.", "price: 5000000 USD"),
    ],
)
def test_declared_qualifiers(stated, declared, text, details):
    facts, _ = stated(text, "acquired", declared)
    assert facts == [f"Calder Works acquired Hale Mills ({details})"]


def test_a_dose_qualifies_a_treatment(stated):
    turtle = """ex:Drug iobie:pattern "[A-Z]\\\\w+inib" .
    ex:took iobie:trigger "took" ; rdfs:domain gen:Person ; rdfs:range ex:Drug .
    ex:dose iobie:qualifies ex:took ; rdfs:range gen:Quantity ; iobie:trigger "at" ."""
    [fact], _ = stated("Ada Brook took Corvinib at 300 mg.", "took", turtle)
    assert fact.startswith("Ada Brook took Corvinib (dose: 300 ")


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("is based in Leeds", "is based in York", 1),
        ("was formerly based in Leeds", "is based in York", 2),
        ("was based in Leeds from 1990 to 2000", "was based in York from 2000 to 2010", 2),
        ("was based in Leeds from 1990 to 2005", "was based in York from 2000 to 2010", 1),
        ("was based in Leeds in 1990", "was based in York in 1990", 1),
    ],
)
def test_a_functional_property_has_one_value_at_a_time(stated, first, second, count):
    turtle = "gen:headquarters a owl:FunctionalProperty ."
    facts, _ = stated(f"Calder Works {first}. Calder Works {second}.", "headquarters", turtle)
    assert len(facts) == count


def test_what_follows_from_a_former_fact_is_former_and_from_a_claim_nothing(stated):
    turtle = "ex:staff owl:inverseOf gen:employer ."
    wanted = ["Calder Works staff Ada Brook (former)"], []
    assert stated("Ada Brook no longer works for Calder Works.", "staff", turtle) == wanted
    assert stated("Ada Brook will work for Calder Works.", "staff", turtle) == ([], [])


def test_qualifiers_are_learned_from_a_corpus(tmp_path):
    pick = random.Random(0).choice
    people, towns = ["Ada", "Bob", "Cleo", "Dev"], ["Leeds", "Oslo", "Lima", "Cork", "Bern"]
    roles = {"via": "stop", "from": "origin", "unlike": None}

    def document(number):
        names, marker = [pick(people), pick(towns[:2]), pick(towns[2:])], pick(list(roles))
        text = f"{names[0]} flew to {names[1]} {marker} {names[2]}."
        mentions = [Mention(text.index(n), text.index(n) + len(n), "Name", n) for n in names]
        qualifiers = [Qualifier(roles[marker], names[2])] if roles[marker] else []
        flight = Relation("flewTo", *names[:2], (0, 1), qualifiers=qualifiers)
        return Document(id=str(number), text=text, mentions=mentions, relations=[flight])

    iobie_py.train(map(document, range(90)), base=False, rounds=1, jobs=1).save("model")
    found = iobie_py.load("model").extract(f"Bob flew to Oslo {word} Cork." for word in roles)
    assert [str(fact) for document in found for fact in document.facts] == [
        "Bob flewTo Oslo (stop: Cork)",
        "Bob flewTo Oslo (origin: Cork)",
        "Bob flewTo Oslo",
    ]
