"""Ontologies as people publish them, added to the bundled model."""

import re
from itertools import pairwise, permutations

import pytest
import rdflib

import iobie_py
from iobie_py import Document, Entity, Relation

EX = "http://example.org/"
OIO = "<http://www.geneontology.org/formats/oboInOwl#hasExactSynonym>"
WORKS = "Anita Dorrell works for Norvale Group, which is based in Leeds."


def stated(model, texts):
    """A property whose name another shares goes by its IRI."""
    return {
        (
            number,
            r.type.removeprefix("urn:iobie:general:"),
            *(document.mentions[m].span for m in r.mentions),
        )
        for number, document in enumerate(model.extract(texts))
        for r in document.relations
        if not r.inferred
    }


def linked(document):
    links = {entity.id: entity.link for entity in document.entities if entity.link}
    return {
        document.text[m.start : m.end]: links[m.entity].removeprefix(EX)
        for m in document.mentions
        if m.entity in links
    }


def test_published_ontologies_keep_the_facts(shared, english):
    lines = (shared / "corpora/biographies/train.txt").read_text("utf-8").splitlines()
    texts = [re.sub("<[^>]+>", "", line) for line in lines if line and line[:4] != "url="][:40]
    before = stated(english, texts)
    assert len(before) > 40
    for path in sorted((shared / "ontologies").iterdir()):
        assert before <= stated(english.with_ontologies(path), texts), path.name


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_schema_org_gets_the_graph_in_its_terms(shared, english, tmp_path, scheme):
    schema = rdflib.Namespace(f"{scheme}://schema.org/")
    turtle = (shared / "ontologies/schemaorg-current-https.ttl").read_text("utf-8")
    (tmp_path / "s.ttl").write_text(turtle.replace("https://schema.org/", schema), "utf-8")
    model = english.with_ontologies(tmp_path / "s.ttl")
    graph = iobie_py.to_graph(model.extract(WORKS), model, evidence="none")
    assert {schema.Person, schema.Organization, schema.Place} <= set(graph.objects())
    assert schema.worksFor in set(graph.predicates())


@pytest.mark.parametrize(
    ("turtle", "term"),
    [
        ("ex:Organization a owl:Class", "Organization"),
        ("ex:employer a owl:ObjectProperty", "employer"),
        ("ex:employer a owl:ObjectProperty ; rdfs:range ex:Farm", None),
        ('ex:n a ex:Company ; rdfs:label "Norvale Group"', "Company"),
        ('ex:l a skos:Concept ; skos:prefLabel "Leeds"', "l"),
        ('ex:a a gen:Person, gen:Place ; rdfs:label "Anita Dorrell"', "a"),
        ("gen:employer rdfs:domain ex:Worker", None),
    ],
)
def test_what_an_ontology_adds_removes_no_fact(english, rules, turtle, term):
    model = english.with_ontologies(rules(turtle + " ."))
    assert stated(model, [WORKS]) >= stated(english, [WORKS]) != set()
    graph = iobie_py.to_graph(model.extract(WORKS), model, evidence="none")
    own = {str(node) for triple in graph for node in triple if node.startswith(EX)}
    assert EX + term in own if term else not own


@pytest.mark.parametrize(
    ("turtle", "text", "links"),
    [
        ('ex:a a ex:T ; rdfs:label "heat pump"', "We fitted two heat pumps.", {"heat pumps": "a"}),
        ('ex:a a skos:Concept ; rdfs:label "Batteries"', "It has a battery.", {"battery": "a"}),
        ('ex:a a ex:T ; rdfs:label "Zoltan"', "We met the Zoltans.", {}),
        (
            'ex:a a ex:T ; rdfs:label "Ménière disease"',
            "He has Meniere disease.",
            {"Meniere disease": "a"},
        ),
        (
            'ex:a a ex:T ; rdfs:label "ciprofloxacin"',
            "He took ciproﬂoxacin daily.",
            {"ciproﬂoxacin": "a"},
        ),
        ('ex:a a skos:Concept ; rdfs:label "Copper"', "Copper is a metal.", {"Copper": "a"}),
        ('ex:a a ex:T ; schema:name "Zorol"', "We use Zorol.", {"Zorol": "a"}),
        (
            'ex:a a owl:Class, ex:Species ; rdfs:label "red kite"',
            "We saw a red kite.",
            {"red kite": "a"},
        ),
        ('ex:a a owl:Class ; rdfs:label "red kite"', "We saw a red kite.", {}),
        (
            'ex:a a ex:T ; rdfs:label "Zorol" ; owl:sameAs ex:b . ex:b rdfs:label "Quixa"',
            "We use Zorol. They use Quixa.",
            {"Zorol": "a", "Quixa": "a"},
        ),
        (
            'ex:old a skos:Concept ; rdfs:label "wireless telegraphy" ; owl:deprecated true ;'
            " <http://purl.org/dc/terms/isReplacedBy> ex:a ."
            ' ex:a a skos:Concept ; rdfs:label "radio"',
            "She studied wireless telegraphy.",
            {"wireless telegraphy": "a"},
        ),
        (
            f'ex:a a owl:Class ; rdfs:label "myocardial infarction" ; {OIO} "heart attack"',
            "He had a myocardial infarction, or heart attack.",
            {"myocardial infarction": "a", "heart attack": "a"},
        ),
    ],
)
def test_names_are_found(english, rules, turtle, text, links):
    assert linked(english.with_ontologies(rules(turtle + " .")).extract(text)) == links


def test_a_hidden_label_is_never_a_name(english, rules):
    turtle = 'ex:a a skos:Concept ; skos:prefLabel "Wasser"@de ; skos:hiddenLabel "watter"@en .'
    document = english.with_ontologies(rules(turtle)).extract("We drank watter.")
    assert [entity.name for entity in document.entities if entity.link] == ["Wasser"]


def test_all_values_from_is_a_range_for_one_class(english, rules, facts):
    turtle = """ex:advises iobie:trigger "advises" . gen:Person rdfs:subClassOf
        [ owl:onProperty ex:advises ; owl:allValuesFrom gen:Organization ] ."""
    model = english.with_ontologies(rules(turtle))
    for subject, target, holds in [
        ("Nora Quill", "France", False),
        ("Nora Quill", "Microsoft", True),
        ("Germany", "France", True),
    ]:
        found = facts(model.extract(f"{subject} advises {target}."))
        assert ((subject, "advises", target) in found) == holds


def test_long_chains_and_transitive_properties_end(english, rules):
    turtle = f"ex:far owl:propertyChainAxiom ({' ex:p' * 6} ) . ex:in a owl:TransitiveProperty ."
    names = list(map(str, range(100)))
    relations = [Relation("p", *pair) for pair in permutations(names[:20], 2)]
    relations += [Relation("in", *pair) for pair in pairwise(names)]
    document = Document(text="", entities=list(map(Entity, names)), relations=relations)
    found = english.with_ontologies(rules(turtle)).knowledge.complete(document).relations
    assert [len(r.premises) for r in found if r.type == "far"] == [6] * (20 * 19)
    assert sum(r.type == "in" for r in found) == 100 * 99 // 2


def test_one_date_under_two_datatypes(english, rules):
    turtle = 'ex:year rdfs:range xsd:gYear ; iobie:trigger "born on" .'
    model = english.with_ontologies(rules(turtle))
    graph = iobie_py.to_graph(model.extract("Nora Quill was born on 2 May 1970."), model)
    properties = EX + "year", "urn:iobie:general:birthDate"
    values = [str(value) for p in properties for value in graph.objects(None, rdflib.URIRef(p))]
    assert values == ["1970", "1970-05-02"]
