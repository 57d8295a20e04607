"""Amounts and dates, from text to entities."""

import pytest

from iobie_py.document import Document

DECIMAL = "http://www.w3.org/2001/XMLSchema#decimal"
DEALS = """ex:dealValue a owl:DatatypeProperty ; rdfs:domain gen:Organization ;
    rdfs:range xsd:decimal ; iobie:trigger "for" ."""


def values(document):
    return [(e.type, e.name, e.value, e.unit) for e in document.entities if e.value]


def test_amounts_are_entities_with_a_value_and_a_unit(english):
    document = english.extract("The firm paid US$ 2.5 billion for 20% of a 300 MW plant in 2019.")
    assert values(document) == [
        ("Money", "US$ 2.5 billion", "2500000000", "USD"),
        ("Percentage", "20%", "20", "%"),
        ("Quantity", "300 MW", "300", "MW"),
        ("Date", "2019", "2019", None),
    ]
    assert {entity.datatype for entity in document.entities if entity.unit} == {DECIMAL}


def test_no_mention_stays_inside_an_amount(english):
    text = "The fare is US $39, the fee NZ$41 million, and the rent €1200."
    found = [text[m.start : m.end] for m in english.extract(text).mentions]
    assert found == ["US $39", "NZ$41 million", "€1200"]


def test_an_ambiguous_value_keeps_its_words(english):
    document = english.extract("It was sold on 03/04/1980 for 5 million pesos.")
    assert [(e.type, e.name, e.value) for e in document.entities] == [
        ("Date", "03/04/1980", None),
        ("Money", "5 million pesos", None),
    ]


def test_each_end_of_a_range_is_an_entity(english):
    document = english.extract("The fair of 3–5 March 2021 cost $5-6 million; a ticket cost $5.")
    found = [value for _, _, value, _ in values(document)]
    assert found == ["2021-03-03", "2021-03-05", "5000000", "6000000", "5"]


def test_a_date_without_a_year_takes_that_of_the_document(english, facts):
    text = "Mary Smith died on 2 February in Leeds."
    document = english.extract(Document(text=text, meta={"date": "2021-03-10"}))
    assert ("Mary Smith", "deathDate", "2021-02-02") in facts(document)


def test_amounts_leave_the_other_facts_alone(english, facts):
    text = "Mary Smith, who was born in Leeds, earns {} at Microsoft, which is based in Redmond."
    plain, priced = (facts(english.extract(text.format(pay))) for pay in ("well", "£90,000"))
    assert plain == priced != set()


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("$11bn", [("11000000000", "USD")]),
        ("CHF 5 million", [("5000000", "CHF")]),
        ("340 million euros", [("340000000", "EUR")]),
        ("20% of Ostrand Holdings", []),
    ],
)
def test_a_decimal_property_keeps_the_currency(english, rules, words, kept):
    model = english.with_ontologies(rules(DEALS))
    document = model.extract(f"Norvale Group bought Kelmar Stores for {words}.")
    objects = {r.object for r in document.relations if r.type == "dealValue"}
    assert [(e.value, e.unit) for e in document.entities if e.id in objects] == kept


def test_a_trained_model_finds_the_kinds_that_its_ontology_asks_for(extract, facts):
    turtle = """ex:Sum a owl:Class ; owl:equivalentClass gen:Money .
        ex:earns a owl:ObjectProperty ; rdfs:range ex:Sum ; iobie:trigger "earns" ."""
    text = "Mary Smith earns €1,200, or 20% more."
    document = extract(text, turtle)
    assert values(document) == [("Sum", "€1,200", "1200", "EUR")]
    assert ("Mary Smith", "earns", "1200") in facts(document)
    assert values(extract(text)) == []


def test_the_pattern_of_a_users_class_comes_first(english, rules):
    model = english.with_ontologies(rules(r'ex:Dose a owl:Class ; iobie:pattern "\\d+ mg" .'))
    document = model.extract("Take 300 mg with 200 ml of water.")
    assert [(e.type, e.name) for e in document.entities] == [
        ("Dose", "300 mg"),
        ("Quantity", "200 ml"),
    ]


def test_dates_of_different_values_are_different_entities(english):
    text = "Broncos won on September 29, 2006. The 2006 final was in Sydney. It ended 2006 well."
    document = english.extract(text)
    value = {entity.id: entity.value for entity in document.entities if entity.type == "Date"}
    found = {
        (text[m.start : m.end], value[m.entity]) for m in document.mentions if m.entity in value
    }
    assert found == {("September 29, 2006", "2006-09-29"), ("2006", "2006")}


def test_relative_dates_are_entities_where_the_document_has_a_date(english):
    text = "The firm grew last year, and said yesterday that it will move in May."
    dated = english.extract(Document(text=text, meta={"date": "2021-03-10"}))
    assert [(name, value) for _, name, value, _ in values(dated)] == [
        ("last year", "2020"),
        ("yesterday", "2021-03-09"),
        ("May", "2021-05"),
    ]
    assert values(english.extract(text)) == []


def test_a_users_class_keeps_its_name_beside_a_general_one(english, rules):
    model = english.with_ontologies(rules('ex:Money a owl:Class ; iobie:pattern "cash" .'))
    assert [entity.type for entity in model.extract("They paid cash.").entities] == ["Money"]
