import io
from datetime import date
from decimal import Decimal
from importlib.resources import files
from urllib.parse import quote

import pyoxigraph
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace
from rdflib import RDF, RDFS, Graph, Literal, Namespace, URIRef

from iobie_py.document import Document, Entity, Mention, Qualifier, Relation
from iobie_py.errors import CorpusError, OntologyError, OutputError, SettingsError
from iobie_py.export import syntax_of, to_graph, write_rdf
from iobie_py.export.notation import NAMESPACES
from iobie_py.runs.catalogue import NOTES

EX, DOC = Namespace("https://example.org/"), Namespace("urn:iobie:doc:d1#")
IOBIE, NIF, ITS, DCTERMS, PROV, XSD = (
    Namespace(NAMESPACES[prefix]) for prefix in ("iobie", "nif", "itsrdf", "dcterms", "prov", "xsd")
)
PARSERS = {
    "turtle": ("turtle", pyoxigraph.RdfFormat.TURTLE),
    "ntriples": ("nt", pyoxigraph.RdfFormat.N_TRIPLES),
    "jsonld": ("json-ld", pyoxigraph.RdfFormat.JSON_LD),
    "rdfxml": ("xml", pyoxigraph.RdfFormat.RDF_XML),
}
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


class Terms:
    def __init__(self, **prefixes):
        self.class_ids = self.property_ids = {}
        self.prefixes = prefixes or {"ex": str(EX)}

    def class_iri(self, label):
        return EX + quote(label, safe="")

    property_iri = class_iri

    def nature(self, label):
        return "value" if label else "thing"  # so that nothing is merged between documents


STORY = Document(
    id="d1",
    text="She is Ada. Ada joined Acme in 1843.",
    mentions=[
        Mention(0, 3, "Person", "a"),
        Mention(7, 10, "Person", "a", 0.98),
        Mention(23, 27, "Company", "b"),
    ],
    relations=[Relation("worksFor", "a", "b", (1, 2), 0.91)],
)
EVERYTHING = replace(
    STORY,
    meta={"title": "Ada", "date": "1843-07-10", "author": ["A", "B"], "desk": 7},
    mentions=[
        *STORY.mentions,
        Mention(31, 35, "Date", "c", page=2),
        Mention(12, 27, "Event", "d", fragments=[(12, 15), (23, 27)]),
    ],
    entities=[Entity("b", link=EX + "Acme"), Entity("c", value="1843", datatype=str(XSD.integer))],
    relations=[
        *STORY.relations,
        Relation("employs", "b", "a", inferred=True, premises=[0]),
        Relation("joinedIn", "a", "c", (1, 3)),
    ],
    claims=[
        Relation(
            "owns",
            "a",
            "b",
            status="planned",
            qualifiers=[Qualifier(type, "c", (31, 35)) for type in ("time", "start", "end")],
        )
    ],
)


def written(documents, terms=None, **options):
    stream = io.BytesIO()
    write_rdf(documents, stream, terms or Terms(), **options)
    return stream.getvalue()


def assert_one_graph(documents, terms, **options):
    expected, by_oxigraph = set(to_graph(documents, terms, **options)), []
    for syntax, (rdflib_name, oxigraph_name) in PARSERS.items():
        data = written(documents, terms, syntax=syntax, **options)
        assert set(Graph().parse(io.BytesIO(data), format=rdflib_name)) == expected, syntax
        by_oxigraph.append(set(pyoxigraph.parse(data, oxigraph_name)))
        assert by_oxigraph[-1] == by_oxigraph[0], syntax
    assert len(by_oxigraph[0]) == len(expected)


def test_turtle_is_grouped_and_declares_only_the_prefixes_it_uses():
    assert written([STORY], evidence="none").decode() == (
        "@prefix doc: <urn:iobie:doc:d1#> .\n"
        "@prefix ex: <https://example.org/> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n\n"
        'doc:Ada a ex:Person ;\n    rdfs:label "Ada" ;\n    ex:worksFor doc:Acme .\n\n'
        'doc:Acme a ex:Company ;\n    rdfs:label "Acme" .\n\n'
    )


def test_a_fact_leads_to_the_words_that_state_it():
    graph = to_graph([STORY], Terms())
    statement = graph.value(None, RDF.predicate, EX.worksFor)
    assert graph.value(statement, IOBIE.confidence).value == Decimal("0.91")
    assert graph.value(statement, PROV.wasDerivedFrom) == URIRef("urn:iobie:doc:d1")
    mention = graph.value(statement, IOBIE.subjectMention)
    details = NIF.anchorOf, NIF.beginIndex, NIF.endIndex, ITS.taConfidence
    assert [graph.value(mention, term).value for term in details] == ["Ada", 7, 10, Decimal("0.98")]
    assert graph.value(mention, ITS.taIdentRef) == DOC.Ada


@pytest.mark.parametrize("evidence", ["none", "spans", "text"])
def test_the_source_text_is_exported_only_on_request(evidence):
    assert (STORY.text.encode() in written([STORY], evidence=evidence)) == (evidence == "text")


def test_links_literals_inferences_and_metadata():
    graph = to_graph([EVERYTHING], Terms(), meta=["desk"])
    source = URIRef("urn:iobie:doc:d1")
    assert {
        (DOC.Ada, EX.worksFor, EX.Acme),
        (DOC.Ada, EX.joinedIn, Literal(1843)),
        (DOC.fact_2, IOBIE.inferred, Literal(True)),
        (DOC.fact_2, IOBIE.premise, DOC.fact_1),
        (DOC.offset_31_35, IOBIE.page, Literal(2)),
        (DOC.offset_12_27, IOBIE.fragment, DOC.offset_12_15),
        (source, DCTERMS.date, Literal(date(1843, 7, 10))),
        (source, DCTERMS.creator, Literal("B")),
        (source, IOBIE.meta, Literal('{"desk":7}')),
    } <= set(graph)


def test_the_evidence_vocabulary_defines_exactly_the_terms_in_use():
    vocabulary = Graph().parse(data=(files("iobie_py.ontology") / "evidence.ttl").read_text())
    used = {
        term
        for term in to_graph([EVERYTHING], Terms(), meta=["desk"]).predicates()
        if term in IOBIE
    }
    used |= {IOBIE.Claim, IOBIE.unit}  # a class, and a term that needs a datatype property
    used |= {URIRef(note.value) for note in NOTES}  # only in stores
    assert used == {term for term in vocabulary.subjects() if term in IOBIE}


@pytest.mark.parametrize("link", ["D003920", "MESH:D003920", "Mission:_Impossible", "http://a b"])
def test_a_link_that_is_no_iri_is_an_identifier(link):
    graph = to_graph([replace(STORY, entities=[Entity("b", link=link)])], Terms())
    node = graph.value(DOC.Ada, EX.worksFor)
    assert node.startswith("urn:iobie:entity:id:")
    assert graph.value(node, DCTERMS.identifier) == Literal(link)


def test_a_literal_that_is_a_subject_gets_a_node():
    graph = to_graph([replace(STORY, entities=[Entity("a", value="x")])], Terms())
    assert {(DOC.Ada, RDF.value, Literal("x")), (DOC.Ada, EX.worksFor, DOC.Acme)} <= set(graph)


def test_namesakes_and_untyped_mentions_stay_apart():
    document = Document(id="d1", text="Ada Ada", mentions=[Mention(0, 3), Mention(4, 7)])
    graph = to_graph([document], Terms(), evidence="none")
    assert set(graph) == {(DOC[name], RDFS.label, Literal("Ada")) for name in ("Ada", "Ada-2")}


@pytest.mark.parametrize(
    "base, entity",
    [
        ("https://example.org/kg", "https://example.org/kg/d1#Ada"),
        ("https://example.org/kg#", "https://example.org/kg#d1:Ada"),
    ],
)
def test_base(base, entity):
    assert (URIRef(entity), RDF.type, EX.Person) in to_graph([STORY], Terms(), base=base)


@pytest.mark.parametrize(
    "documents", [[], [Document(text="")], [EVERYTHING, replace(STORY, id="")]]
)
@pytest.mark.parametrize("evidence", ["none", "text"])
def test_every_syntax_holds_the_same_graph(documents, evidence):
    awkward = {"": str(EX), "doc": str(EX), "rdf": str(EX), "1 x": str(EX)}
    assert_one_graph(documents, Terms(**awkward), evidence=evidence)


HOSTILE = st.text(
    st.sampled_from("\"'\\ %#/.:<>&?[]\0\r\n\t\f\x85\u2028\uffff😀éµn1")
    | st.characters(codec="utf-8"),
    min_size=1,
    max_size=8,
)


@given(
    st.lists(HOSTILE, min_size=2, max_size=2, unique=True),
    st.lists(HOSTILE, min_size=2, max_size=3),
    HOSTILE,
    st.sampled_from([None, "https://example.org/kg/", "https://example.org/kg#"]),
)
@example(["a/../b", "b"], ["offset 0 1", "fact 1", "fact_1"], "123", "https://example.org/")
@example(["a b", "a%20b"], [" ", '\n\\"', "\\n"], "a\r\n", None)
def test_hostile_names_give_one_graph_and_distinct_nodes(ids, names, label, base):
    documents = [
        Document(
            id=id,
            text="".join(names),
            meta={"title": id, label: id},
            mentions=[Mention(0, 1, label, "0"), Mention(1, 2, label, "1")],
            entities=[Entity(str(n), label, name) for n, name in enumerate(names)]
            + [Entity("v", value=label)],
            relations=[Relation("knows", "0", "1", (0, 1)), Relation("says", "0", "v")],
        )
        for id in ids
    ]
    assert_one_graph(documents, Terms(), evidence="text", base=base, meta=[label])
    graph = to_graph(documents, Terms(), base=base)
    assert len(set(graph.subjects())) == 2 * (len(names) + 5)


@pytest.mark.parametrize("syntax", ["turtle", "ntriples", "jsonld", "rdfxml"])
def test_output_is_streamed_and_repeatable(syntax):
    stream = io.BytesIO()
    documents = [replace(EVERYTHING, id=str(number)) for number in range(30)]

    def lazily():
        yield from documents
        assert stream.tell() > 0

    write_rdf(lazily(), stream, Terms(), syntax=syntax)
    assert stream.getvalue() == written(documents, syntax=syntax)


@pytest.mark.parametrize("options", [{"base": "my graph"}, {"syntax": "n3"}, {"evidence": "all"}])
def test_bad_options_are_refused(options):
    with pytest.raises(SettingsError, match=next(iter(options))):
        written([STORY], **options)


@pytest.mark.parametrize("syntax", ["turtle", "jsonld"])
def test_two_documents_with_one_id_are_refused(syntax):
    with pytest.raises(CorpusError, match="d1"):
        written([STORY, STORY], syntax=syntax)


def test_an_invalid_term_is_refused():
    terms = Terms()
    terms.class_iri = lambda label: f"{EX}a {label}"
    with pytest.raises(OntologyError, match="a Person"):
        written([STORY], terms)


def test_a_property_that_xml_cannot_name_is_refused():
    with pytest.raises(OutputError, match="Turtle"):
        written([replace(STORY, relations=[Relation("123", "a", "b")])], syntax="rdfxml")


def test_extensions_name_syntaxes():
    assert [syntax_of(name) for name in ("a.TTL", "a.nt", "a.jsonl")] == [
        "turtle",
        "ntriples",
        None,
    ]
