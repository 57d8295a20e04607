import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iobie_py.document import Document, Entity, Relation
from iobie_py.knowledge.literals import typed_value
from iobie_py.knowledge.loading.iris import XSD


def document(*facts, **types):
    """Facts are (subject, property, object, confidence); an entity's id is its name."""
    names = dict.fromkeys(name for fact in facts for name in (fact[0], fact[2]))
    return Document(
        text="",
        entities=[Entity(name, types.get(name), name) for name in names],
        relations=[Relation(name, a, b, confidence=sure) for a, name, b, sure in facts],
    )


def triples(completed):
    return {f"{r.subject} {r.type} {r.object}" for r in completed.relations}


def test_axioms_build_on_each_other_and_cite_their_premises(know):
    knowledge = know(""":leads rdfs:subPropertyOf :worksFor . :employs owl:inverseOf :worksFor .
        :colleague owl:propertyChainAxiom ( :worksFor [ owl:inverseOf :worksFor ] ) .
        :wed a owl:SymmetricProperty .""")
    stated = document(
        ("a", "leads", "x", 0.5), ("b", "worksFor", "x", 0.8), ("a", "wed", "c", None)
    )
    completed = knowledge.complete(stated)
    assert triples(completed) - triples(stated) == {
        *("a worksFor x", "x employs a", "x employs b"),
        *("a colleague b", "b colleague a", "c wed a"),
    }
    chained = next(r for r in completed.relations if (r.subject, r.type) == ("a", "colleague"))
    assert chained.inferred and chained.confidence == pytest.approx(0.4)
    assert [completed.relations[row].subject for row in chained.premises] == ["a", "b"]
    assert len(stated.relations) == 3 and knowledge.complete(completed) == completed


def test_nothing_is_inferred_against_a_domain(know):
    knowledge = know(":near a owl:SymmetricProperty ; rdfs:domain :Town . :River a owl:Class .")
    stated = document(("a", "near", "b", 1), a="Town", b="River")
    assert triples(knowledge.complete(stated)) == {"a near b"}


def test_a_functional_property_keeps_its_most_confident_value(know):
    knowledge = know(""":bornIn a owl:FunctionalProperty . :cradleOf owl:inverseOf :bornIn .
        :owns a owl:InverseFunctionalProperty .""")
    stated = document(
        *[("a", "bornIn", "x", 0.6), ("a", "bornIn", "y", 0.9), ("a", "bornIn", "y", 0.2)],
        *[("z", "cradleOf", "a", 0.7), ("a", "owns", "k", 0.4), ("b", "owns", "k", 0.5)],
    )
    completed = knowledge.complete(stated)
    assert triples(completed) == {"a bornIn y", "y cradleOf a", "b owns k"}
    assert [relation.confidence for relation in completed.relations] == [0.9, 0.2, 0.5, 0.9]


@given(st.dictionaries(st.tuples(*[st.integers(0, 4)] * 2), st.floats(0.1, 1), max_size=8))
def test_transitive_closure_finds_the_most_confident_path(know, edges):
    edges = {(a, b): sure for (a, b), sure in edges.items() if a != b}
    best = np.zeros((5, 5))
    for pair, sure in edges.items():
        best[pair] = sure
    stated = best > 0
    for _ in range(5):
        through = (best[:, :, None] * best[None]).max(axis=1) * ~np.eye(5, dtype=bool)
        best = np.where(stated, best, through)
    facts = [(str(a), "in", str(b), sure) for (a, b), sure in edges.items()]
    relations = know(":in a owl:TransitiveProperty .").complete(document(*facts)).relations
    found = {(int(r.subject), int(r.object)): r.confidence for r in relations}
    assert found == pytest.approx({(a, b): best[a, b] for a, b in np.argwhere(best)})
    assert all(max(r.premises) < row for row, r in enumerate(relations) if r.inferred)


def test_objects_become_literals_but_things_stay_things(know):
    knowledge = know(""":born a owl:FunctionalProperty ; rdfs:range xsd:date .
        :alias a owl:DatatypeProperty . :at schema:rangeIncludes :Town, schema:Text .""")
    stated = document(
        *[("a", "born", "2 May 1990", 0.9), ("a", "born", "1990-05-02", 0.8)],
        *[("a", "born", "1991", 0.7), ("a", "alias", "b", 1), ("b", "at", "Rome", 1)],
        Rome="Town",
    )
    completed = knowledge.complete(stated)
    values = {entity.id: (entity.value, entity.datatype) for entity in completed.entities}
    day = ("1990-05-02", XSD + "date")
    assert [values[r.object] for r in completed.relations] == [day, day, ("b", None), (None, None)]
    assert values["b"] == (None, None)


@pytest.mark.parametrize(
    ("text", "wanted", "value", "datatype"),
    [
        ("March 4 , 2020", "date", "2020-03-04", "date"),
        ("the 4th of Sept. 2020", "date", "2020-09-04", "date"),
        ("25/04/2020", "date", "2020-04-25", "date"),
        ("04/25/2020", "date", "2020-04-25", "date"),
        ("June 1990", "date", "1990-06", "gYearMonth"),
        ("1990", "date", "1990", "gYear"),
        ("2 May 1990", "gYear", "1990", "gYear"),
        ("2020-01-02T09:30Z", "dateTime", "2020-01-02T09:30:00Z", "dateTime"),
        ("$5.5 million", "decimal", "5500000", "decimal"),
        ("−0.25", "double", "-0.25", "double"),
        ("1,200 people", "integer", "1200", "integer"),
        ("two hundred thousand", "decimal", "200000", "decimal"),
        ("half a million", "decimal", "500000", "decimal"),
        ("twenty-five", "decimal", "25", "decimal"),
        ("$3 bn", "decimal", "3000000000", "decimal"),
        ("twelve", "int", "12", "int"),
        ("Yes", "boolean", "true", "boolean"),
    ],
)
def test_values_are_typed(text, wanted, value, datatype):
    assert typed_value(text, [XSD + wanted]) == (value, XSD + datatype)


@pytest.mark.parametrize(
    ("wanted", "texts"),
    [
        ("date", ["03/04/2020", "25/04/20", "31 February 2020", "4 May", "1990 or 1991", "1990s"]),
        ("decimal", ["1,5", "3-4", "1.2.3", "many", "two thirds", "5m", "5 pesos"]),
        ("nonNegativeInteger", ["-3", "2.5"]),
    ],
)
def test_an_unclear_value_stays_a_string(wanted, texts):
    assert [typed_value(text, [XSD + wanted]) for text in texts] == [(t, None) for t in texts]


@given(st.dates(), st.integers(-(10**40), 10**40))
def test_dates_and_integers_survive_being_written_out(day, number):
    written = f"{day:%B} {day.day}, {day.year:04}"
    assert typed_value(written, [XSD + "date"])[0] == day.isoformat()
    assert typed_value(f"{number:,}", [XSD + "integer"])[0] == str(number)
