"""Qualifiers, claims and amounts in RDF, as two independent libraries read and query them."""

import json
import re
from decimal import Decimal
from pathlib import Path

import pyoxigraph
import pytest
from msgspec.structs import replace
from rdflib import RDF, RDFS, XSD, BNode, Graph, Literal, Namespace

import iobie_py
from iobie_py.document import Entity, Qualifier, Relation
from iobie_py.server.service import Service

DEALS = Path(__file__).parent.parent / "formats/samples/deals.jsonl"
EX, DOC = Namespace("https://example.org/"), Namespace("urn:iobie:doc:deals#")
IOBIE, SCHEMA = Namespace("urn:iobie:vocab:"), Namespace("https://schema.org/")
ONTOLOGY = """@prefix : <https://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:acquired a owl:ObjectProperty . :price a owl:ObjectProperty . :headOf a owl:ObjectProperty .
:revenue a owl:DatatypeProperty ; rdfs:range xsd:decimal .
"""
TOTALS = {("2019", "USD", 3_500_000_000), ("2021", "EUR", 300_000_000)}
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


@pytest.fixture
def converted(command):
    def convert(*options, name="deals.ttl", more="", source=DEALS):
        Path("terms.ttl").write_text(ONTOLOGY + more)
        command("convert", source, "--ontology", "terms.ttl", "--no-merge", "-o", name, *options)
        return Graph().parse(name)

    return convert


@pytest.fixture(scope="module")
def queries(root):
    return re.findall(r"```sparql\n(.*?)```", (root / "docs/rdf.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("evidence", ["none", "spans"])
@pytest.mark.parametrize("name", ["a.ttl", "a.nt", "a.jsonld", "a.rdf"])
def test_the_manuals_query_sums_the_deals_and_not_the_plan(converted, queries, name, evidence):
    graph, store = converted("--evidence", evidence, name=name), pyoxigraph.Store()
    store.load(path=name)
    assert {(str(y), str(c), total.toPython()) for y, c, total in graph.query(queries[0])} == TOTALS
    rows = store.query(queries[0])
    assert {(y.value, c.value, Decimal(total.value)) for y, c, total in rows} == TOTALS
    assert len(store) == len(graph)
    assert not any(isinstance(node, BNode) for node in graph.all_nodes())


def test_the_manuals_list_of_facts_has_no_claim(queries):
    [deals] = iobie_py.read(DEALS)
    for relation in deals.relations + deals.claims:
        relation.confidence = 0.9
    pairs = {(str(a), str(b)) for a, _, b in iobie_py.to_graph(deals).query(queries[1])}
    assert ("Orbis", "Nadir") in pairs
    assert ("Nadir", "Acme") not in pairs


@pytest.mark.parametrize("evidence", ["none", "spans"])
def test_a_claim_has_a_statement_and_no_triple(converted, evidence):
    graph = converted("--evidence", evidence)
    assert set(graph[: EX.acquired]) == {(DOC.Acme, DOC.Zenith), (DOC.Orbis, DOC.Nadir)}
    assert list(graph[: RDF.type : IOBIE.Claim]) == [DOC.claim_1]
    assert set(graph[: IOBIE.status]) == {
        (DOC.claim_1, Literal("planned")),
        (DOC.fact_4, Literal("former")),
    }
    assert (DOC.Ada, EX.headOf, DOC.Orbis) in graph
    assert str(graph.value(DOC.fact_4, IOBIE.end)) == "2020"
    assert set(graph[: RDF.object : DOC.Zenith]) == {DOC.fact_1, DOC.fact_2}


def test_without_evidence_only_knowledge_is_left(converted):
    graph = converted("--evidence", "none")
    assert not [p for p in graph.predicates() if re.search("nif|prov|[mM]ention|confidence", p)]
    assert Literal("12 tonnes") not in set(graph.objects(None, RDFS.label))
    assert converted().value(DOC["12_tonnes"], SCHEMA.unitCode) == Literal("TNE")
    assert graph.value(DOC["40"], SCHEMA.unitCode) == Literal("%")
    assert (DOC["40"], RDF.type, SCHEMA.QuantitativeValue) in graph
    assert (DOC["1bn"], RDF.type, SCHEMA.MonetaryAmount) in graph


def test_a_datatype_property_keeps_its_literal_and_its_unit(converted):
    more = ":stake a owl:DatatypeProperty ; rdfs:range xsd:decimal ."
    graph = converted("--evidence", "none", more=more)
    assert graph.value(DOC.Acme, EX.revenue) == Literal("4000000", datatype=XSD.decimal)
    assert graph.value(DOC.fact_5, IOBIE.unit) == Literal("GBP")
    assert graph.value(DOC.fact_2, EX.stake).toPython() == 40
    assert set(graph[graph.value(DOC.fact_2, IOBIE.qualifier)]) >= {
        (IOBIE.property, EX.stake),
        (IOBIE.unit, Literal("%")),
    }
    assert Literal("£4m") not in set(graph.objects(None, RDFS.label))


def test_amounts_follow_the_ontologys_spelling_of_schema_org(converted):
    graph = converted(more="@prefix schema: <http://schema.org/> . schema:Person a owl:Class .")
    assert graph.value(DOC["1bn"], Namespace("http://schema.org/").currency) == Literal("USD")


def test_a_corpus_label_named_like_a_built_in_qualifier_wins(converted):
    Path("own.jsonl").write_text(DEALS.read_text().replace('"revenue"', '"end"'))
    graph = converted(source="own.jsonl")
    assert str(graph.value(DOC.fact_4, Namespace("urn:iobie:corpus:").end)) == "2020"
    assert graph.value(DOC.fact_1, IOBIE.time) is not None


def test_a_qualifier_without_a_mention_is_named_by_its_words():
    [deals] = iobie_py.read(DEALS)
    start = deals.text.index("again")
    repeated = Relation("acquired", "acme", "zenith")
    repeated.qualifiers = [Qualifier("manner", "x", (start, start + 5), 0.7)]
    deals = replace(deals, entities=[*deals.entities, Entity("x")], relations=[repeated])
    graph = iobie_py.to_graph(deals)
    assert graph.value(DOC.again, RDFS.label) == Literal("again")
    assert graph.value(DOC.fact_1_1, RDF.value) == DOC.again
    assert graph.value(DOC.fact_1_1, IOBIE.confidence).toPython() == Decimal("0.7")
    assert Literal("again") in set(graph.objects(graph.value(DOC.fact_1_1, IOBIE.mention)))


@pytest.fixture
def finding_deals(english, monkeypatch):
    """The English model, made to find the sample's annotations in any document."""
    [deals] = iobie_py.read(DEALS)

    def run(model, documents, *_, **__):
        terms = model.knowledge.schema.property_terms
        for qualifier in (q for r in deals.relations + deals.claims for q in r.qualifiers):
            if (position := terms.id_of_iri.get(str(EX[qualifier.type]))) is not None:
                qualifier.type = terms.names[position]
        return (replace(deals, id=getattr(document, "id", "")) for document in documents)

    monkeypatch.setattr(type(english), "run", run)
    Path("terms.ttl").write_text(ONTOLOGY)
    Path("note.txt").write_text(deals.text)


def test_a_store_answers_the_manuals_query_and_forgets_a_removed_claim(
    command, finding_deals, queries
):
    command("extract", "note.txt", "--ontology", "terms.ttl", "--evidence", "none", "--store", "s")
    with iobie_py.Store("s", write=True) as store:
        rows = store.query(re.sub(r"PREFIX (?!ex).*", "", queries[0]))
        assert {(y.value, c.value, Decimal(total.value)) for y, c, total in rows} == TOTALS
        assert store.query("ASK { [] a iobie:Claim }")
        store.remove("note.txt")
        assert not store.query("ASK { ?s ?p ?o }")


def test_shards_answer_the_manuals_query(command, finding_deals, queries):
    command("extract", "note.txt", "--ontology", "terms.ttl", "--shards", "out", "--jobs", "1")
    [shard] = Path("out").glob("[!.]*")
    rows = Graph().parse(shard).query(queries[0])
    assert {(str(y), str(c), total.toPython()) for y, c, total in rows} == TOTALS


def test_the_service_gives_them_in_json_and_in_rdf(english, finding_deals):
    service, request = Service(english, "terms.ttl"), iobie_py.Document(id="deals", text="Any.")
    found = json.loads(service.extract(None, request, None, {}, {}))
    assert [(c["status"], len(c["qualifiers"])) for c in found["claims"]] == [("planned", 1)]
    graph = Graph().parse(data=service.extract(None, request, "turtle", {}, {}))
    assert graph.value(DOC.claim_1, IOBIE.status) == Literal("planned")
