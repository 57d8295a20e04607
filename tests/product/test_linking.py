from pathlib import Path

import pytest
import rdflib

import iobie_py
from iobie_py import Document, Entity, Mention

EX = rdflib.Namespace("http://example.org/")
KNOWLEDGE_BASE = """
ex:Singer rdfs:subClassOf gen:Person . ex:Character rdfs:subClassOf gen:Person .
ex:Film rdfs:subClassOf gen:Work . ex:University rdfs:subClassOf gen:Organization .
ex:FilmAward rdfs:subClassOf gen:NamedThing . ex:MusicAward rdfs:subClassOf gen:NamedThing .
ex:film a ex:Film ; rdfs:label "Amy" .
ex:winehouse a ex:Singer ; rdfs:label "Amy Winehouse" .
ex:fowler a ex:Character ; rdfs:label "Amy Farrah Fowler" .
ex:oscar a ex:FilmAward ; rdfs:label "Oscar" . ex:grammy a ex:MusicAward ; rdfs:label "Grammy" .
ex:harvard a ex:University ; rdfs:label "Harvard University" ; skos:altLabel "Harvard" .
"""
SIGNATURES = """
ex:filmPrize rdfs:label "received" ; rdfs:domain ex:Film ; rdfs:range ex:FilmAward .
ex:musicPrize rdfs:label "received" ; rdfs:domain ex:Singer ; rdfs:range ex:MusicAward .
ex:receivedDegreeFrom rdfs:domain gen:Person ; rdfs:range ex:University .
"""
CONTEXTS = """
ex:film rdfs:comment "A documentary of 2015." .
ex:winehouse rdfs:comment "An English recording artist." .
ex:fowler rdfs:comment "A scientist in a sitcom, whose field is neurobiology." .
"""
AMYS = {
    "Amy received the Oscar for the best documentary.": "film",
    "Amy received the Grammy for the best new artist.": "winehouse",
    "Amy received her degree in neurobiology from Harvard.": "fowler",
}


def links(document, words):
    link = {entity.id: (entity.link or "").removeprefix(EX) for entity in document.entities}
    return [link[m.entity] for m in document.mentions if document.text[m.start : m.end] == words]


def test_the_papers_amys_are_three_individuals(english, rules):
    model = english.with_ontologies(rules(KNOWLEDGE_BASE + SIGNATURES + CONTEXTS))
    for text, individual in AMYS.items():
        assert links(model.extract(text), "Amy") == [individual]
    assert links(model.extract(" ".join(AMYS)), "Amy") == list(AMYS.values())


def test_a_type_signature_alone_tells_namesakes_apart(english, rules):
    text = "Amy received the Grammy."
    for turtle, wanted in (SIGNATURES, True), ("", False):
        document = english.with_ontologies(rules(KNOWLEDGE_BASE + turtle)).extract(text)
        assert (links(document, "Amy") == ["winehouse"]) == wanted
    assert document.entities[-1].type == "MusicAward"


PEOPLE = """
ex:ada a gen:Person ; rdfs:label "Ada Lovelace" . ex:j a gen:Person ; rdfs:label "John Smith" .
ex:wto a gen:Organization ; rdfs:label "World Trade Organization" .
ex:m1 a gen:Place ; rdfs:label "Marston" ; ex:near ex:oxford .
ex:m2 a gen:Place ; rdfs:label "Marston" .
ex:oxford a gen:Place ; rdfs:label "Oxford" .
"""


@pytest.mark.parametrize(
    ("text", "words", "individual"),
    [
        ("In 1843 Lovelace published her notes.", "Lovelace", "ada"),
        ("In 1843 Lovelace published her notes.", "her", "ada"),
        ("The notes were written by Ada Lovelase.", "Ada Lovelase", "ada"),
        ("She worked for the WTO in Geneva.", "WTO", "wto"),
        ("He moved from Oxford to Marston.", "Marston", "m1"),
        ("He lives in Marston.", "Marston", ""),
        ("Jane Smith is a chemist. Smith lives in Leeds.", "Smith", ""),
        ("He was born in Indiana and lives in New Mexico.", "Indiana", ""),
        ("He left Mexico and lives in New Mexico.", "New Mexico", ""),
    ],
)
def test_candidates_and_not_in_the_knowledge_base(english, rules, text, words, individual):
    assert links(english.with_ontologies(rules(PEOPLE)).extract(text), words) == [individual]


def test_a_link_brings_its_known_facts(english, rules, facts):
    model = english.with_ontologies(rules(PEOPLE + "ex:ada ex:admired ex:oxford ."))
    found = facts(model.extract("In 1843 Lovelace spoke of Oxford."))
    assert ("Ada Lovelace", "admired", "Oxford") in found


def test_a_corpus_teaches_its_links(corpus):
    def linked(document):
        texts = {m.entity: document.text[m.start : m.end] for m in reversed(document.mentions)}
        places = {m.entity for m in document.mentions if m.type == "Place"}
        entities = [Entity(key, link=f"geo:{texts[key]}") for key in places]
        return Document(
            **{f: getattr(document, f) for f in ("id", "text", "mentions")},
            entities=entities,
            layers=["mentions", "coreference", "links"],
        )

    documents = list(map(linked, corpus))
    iobie_py.train(documents, rounds=1, base=False, jobs=1).save("model")
    place = documents[0].entities[0].link
    found = iobie_py.load("model").extract(f"Nina Hartwig lives in {place[4:]}.")
    assert [entity.link for entity in found.entities] == [None, place]


def test_hyperlinks_alone_teach_the_bundled_model_to_link():
    Path("a.html").write_text(
        '<base href="http://example.org/"><p>She saw <a href="ada"> Ada\n<b>Lovelace</b></a>'
        ' <a href="#top">in</a> <a href="leeds">Leeds</a>.<a href="x"></a>'
    )
    [page] = iobie_py.read("a.html")
    assert [page.text[m.start : m.end] for m in page.mentions] == ["Ada Lovelace", "Leeds"]
    found = iobie_py.train([page]).extract("Ada Lovelace was born in London.")
    assert (links(found, "Ada Lovelace"), links(found, "London")) == (["ada"], [""])


def nodes(english, name, *texts, **options):
    graph = iobie_py.to_graph(list(english.extract(texts)), english, **options)
    return set(graph.subjects(rdflib.RDFS.label, rdflib.Literal(name)))


@pytest.mark.parametrize(
    ("name", "one", "other", "count"),
    [
        ("Berlin", "Berlin is cold.", "She moved to Berlin, Germany.", 1),
        ("Paris", "She lives in Paris.", "He was born in Paris, Texas.", 2),
        ("Marta Lindqvist", "Marta Lindqvist sang.", "They met Marta Lindqvist.", 1),
        ("Lindqvist", "They met Lindqvist.", "Then Lindqvist left.", 2),
        ("John Smith", "John Smith lives in Leeds.", "John Smith was born in Leeds.", 2),
        ("Wei Zhang", "They met Wei Zhang.", "Then Wei Zhang left.", 2),
        (
            "John Smith",
            "John Smith was born on 4 May 1961.",
            "John Smith (born 4 May 1961) sings.",
            1,
        ),
        (
            "John Smith",
            "John Smith was born on 4 May 1961.",
            "John Smith (born 5 May 1970) sings.",
            2,
        ),
        ("Senate", "She left the Senate.", "He was elected to the Senate.", 2),
        ("Supreme Court", "She joined the Supreme Court.", "He left the Supreme Court.", 2),
    ],
)
def test_only_what_is_evidently_the_same_gets_one_node(english, name, one, other, count):
    assert len(nodes(english, name, one, other)) == count
    assert len(nodes(english, name, one, other, merge=False)) == 2


def test_a_fact_found_twice_is_one_triple_with_both_statements(english):
    texts = "Marta Lindqvist was born in Malmö.", "Marta Lindqvist, born in Malmö, is a chemist."
    graph = iobie_py.to_graph(list(english.extract(texts)), english)
    born = rdflib.URIRef("urn:iobie:general:birthPlace")
    assert len(list(graph.subject_objects(born))) == 1
    assert len(list(graph.subjects(rdflib.RDF.predicate, born))) == 2


def test_an_identifier_is_one_node_in_every_document():
    documents = [
        Document(
            id=text,
            text=text,
            mentions=[Mention(0, 3, "Drug", "e")],
            entities=[Entity("e", link="MESH:D1")],
        )
        for text in ("ASA", "asp")
    ]
    assert (
        len(
            set(
                iobie_py.to_graph(documents).subjects(
                    rdflib.DCTERMS.identifier, rdflib.Literal("MESH:D1")
                )
            )
        )
        == 1
    )
