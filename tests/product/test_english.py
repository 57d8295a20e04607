"""The bundled model, on text as people type it."""

from importlib.resources import files
from pathlib import Path

import pytest
import rdflib

import iobie_py

GENERAL = rdflib.Namespace("urn:iobie:general:")
BIOGRAPHY = (
    "Marta Lindqvist (born 4 May 1961) is a Swedish chemist. She was born in Malmö and graduated "
    "from Uppsala University. In 1994 she founded Nordvik Labs. The company is based in Stockholm."
)


def test_a_biography_becomes_a_graph(english, facts):
    document = english.extract(BIOGRAPHY)
    assert facts(document) >= {
        ("Marta Lindqvist", "birthDate", "1961-05-04"),
        ("Marta Lindqvist", "birthPlace", "Malmö"),
        ("Marta Lindqvist", "citizenship", "Sweden"),
        ("Marta Lindqvist", "educatedAt", "Uppsala University"),
        ("Nordvik Labs", "founder", "Marta Lindqvist"),
        ("Nordvik Labs", "headquarters", "Stockholm"),
    }
    [born] = iobie_py.to_graph(document, english).objects(None, GENERAL.birthDate)
    assert born.datatype == rdflib.XSD.date


@pytest.mark.parametrize(
    "text",
    [
        "Marta Lindqvist was not born in Malmö.",
        "Marta Lindqvist never married Peter Olsen.",
        "Marta Lindqvist plans to study at Uppsala University.",
        "If Marta Lindqvist joins the Labour Party, she will move to London.",
        "Was Marta Lindqvist born in Malmö?",
        "Marta Lindqvist may have been educated at Uppsala University.",
    ],
)
def test_what_is_denied_or_only_proposed_is_not_asserted(english, text):
    assert not english.extract(text).relations


def test_a_pronoun_alone_is_no_entity(english):
    assert not english.extract("It rained, so she stayed in. The company was closed.").entities


def test_an_equivalent_ontology_gets_the_graph_in_its_terms(shared, english, rules):
    mapping = rules(
        "org:Organization owl:equivalentClass gen:Organization ."
        "org:memberOf owl:equivalentProperty gen:memberOf ."
    )
    [w3c] = (shared / "ontologies").glob("org.*")
    edited = english.with_ontologies(w3c, mapping)
    graph = iobie_py.to_graph(
        edited.extract("Peter Olsen is a member of the Royal Society."), edited
    )
    [society] = graph.objects(None, rdflib.ORG.memberOf)
    assert (society, rdflib.RDF.type, rdflib.ORG.Organization) in graph


def test_the_users_own_individual_beats_a_bundled_country(english, rules):
    edited = english.with_ontologies(rules('ex:se a gen:Place ; rdfs:label "Sweden" .'))
    [entity] = edited.extract("It snows in Sweden.").entities
    assert entity.link == "http://example.org/se"


def test_the_model_holds_the_published_ontology(english, root):
    [stored] = english.config.ontologies
    assert stored.content == (root / "ontology/general.ttl").read_text("utf-8")


def test_bundled_data_stays_small():
    def megabytes(folder):
        return sum(path.stat().st_size for path in folder.rglob("*")) / 1e6

    data = Path(str(files("iobie_py") / "data"))
    assert megabytes(data) < 30
    assert megabytes(data / "en_slim") < 8
