import pickle

import numpy as np
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from iobie_py.document import Document, Mention, Relation
from iobie_py.knowledge import Knowledge, combine, derived_file, ontology_file, read_ontology

EX = "http://example.org/"


def admits(schema, subject, name, target):
    ids = schema.class_ids | {None: -1}
    return bool(schema.admits(schema.property_ids[name], ids[subject], ids[target]))


def employment(person="PER", company="ORG", works="works for"):
    mentions = [Mention(0, 1, person, "a"), Mention(2, 3, company, "b")]
    return Document(text="a b", mentions=mentions, relations=[Relation(works, "a", "b", (0, 1))])


def test_labels_map_by_corpus_label_then_by_name_then_by_label(know):
    schema = know(
        """:Human a owl:Class ; iobie:corpusLabel "Person" . :Person a owl:Class .
        :Firm a owl:Class ; rdfs:label "société"@fr, "company"@en . :worksFor a rdf:Property .
        :Place a owl:Class . other:Place a owl:Class . :Robot a owl:Class .""",
        ["Person", "COMPANY", "Place"],
        ["WORKS-FOR"],
    ).schema
    assert schema.classes[:3] == ["Person", "COMPANY", "Place"]
    assert {"Robot", EX + "Person", EX + "Place"} < set(schema.classes)
    assert [schema.class_iri(name) for name in schema.classes[:2]] == [EX + "Human", EX + "Firm"]
    assert schema.property_iri("WORKS-FOR") == EX + "worksFor"
    assert schema.unmapped == ["Place"]


def test_the_users_terms_win_over_derived_ones_and_inherit_their_constraints(turtle):
    mine = turtle(""":Human owl:equivalentClass <urn:iobie:corpus:PER> . :Org a owl:Class .
        :Robot a owl:Class . :worksFor rdfs:domain [ owl:unionOf (:Human :Robot) ] .""")
    schema = Knowledge([derived_file([employment()]), mine], ["PER", "ORG"], ["works for"]).schema
    assert list(map(schema.class_iri, schema.classes)) == [EX + "Human", EX + "Org", EX + "Robot"]
    assert schema.property_iri("works for") == EX + "worksFor"
    assert admits(schema, "Robot", "works for", "ORG")
    assert not admits(schema, "PER", "works for", "PER")


def test_an_edited_copy_replaces_the_derived_ontology():
    stored = derived_file([employment()])
    edited = ontology_file("mine.ttl", stored.content.replace("rdfs:range :ORG", "rdfs:range :PER"))
    schema = Knowledge(combine([stored], [edited]), ["PER", "ORG"], ["works for"]).schema
    assert admits(schema, "PER", "works for", "PER")
    assert not admits(schema, "PER", "works for", "ORG")


@given(st.lists(st.tuples(*[st.text(min_size=1, max_size=4)] * 3), min_size=1, max_size=4))
def test_a_derived_ontology_admits_its_corpus_whatever_the_labels(facts):
    classes = sorted({label for fact in facts for label in fact[:2]})
    properties = sorted({fact[2] for fact in facts})
    file = derived_file([employment(*fact) for fact in facts])
    schema = Knowledge([file], classes, properties).schema
    assert (schema.classes, schema.properties, schema.unmapped) == (classes, properties, [])
    assert all(admits(schema, subject, name, target) for subject, target, name in facts)
    graph = rdflib.Graph()
    for iri in [*map(schema.class_iri, classes), *map(schema.property_iri, properties)]:
        graph.add((rdflib.URIRef(EX), rdflib.URIRef(iri), rdflib.URIRef(EX)))
    reread = rdflib.Graph().parse(data=graph.serialize(format="xml"), format="xml")
    assert len(reread) == len(classes) + len(properties)


def test_domains_are_inherited_swapped_and_combined(know):
    schema = know("""
        :Person rdfs:subClassOf :Agent, [ a owl:Restriction ] . :Firm rdfs:subClassOf :Agent .
        :Chef rdfs:subClassOf :Person . :worksFor rdfs:domain :Person ; rdfs:range :Firm .
        :leads rdfs:subPropertyOf :worksFor . :employs owl:inverseOf :worksFor .
        :likes schema:domainIncludes :Chef, :Firm ; rdfs:range owl:Thing .
        :both rdfs:domain :Person, :Firm .""").schema
    assert all(admits(schema, kind, "leads", "Firm") for kind in ("Chef", "Agent", None))
    assert not admits(schema, "Firm", "leads", "Firm")
    assert admits(schema, "Firm", "employs", "Chef")
    assert not admits(schema, "Chef", "employs", "Firm")
    assert admits(schema, "Firm", "likes", "Chef")
    assert admits(schema, "Person", "both", None) and admits(schema, "Firm", "both", None)
    assert schema.parents("Chef") == [EX + "Person", EX + "Agent"]


def test_a_datatype_range_admits_all_but_things(know):
    body = ":born rdfs:domain :Robot ; rdfs:range xsd:date . :knows a owl:ObjectProperty ."
    schema = know(body, ["TIME", "MISC", "PER"]).schema
    admitted = [kind for kind in schema.classes if admits(schema, "Robot", "born", kind)]
    assert admitted == ["TIME", "MISC", "Literal"]
    assert not admits(schema, "PER", "knows", "Literal")


pairs = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=6)


@given(subclasses=pairs, exclusions=pairs)
def test_class_tests_agree_with_matrix_closure(know, subclasses, exclusions):
    body = [f":C{a} rdfs:subClassOf :C{b} ." for a, b in subclasses]
    body += [f":C{a} owl:disjointWith :C{b} ." for a, b in exclusions]
    schema = know(" ".join(body) + ":p rdfs:domain :C0 .", [f"C{n}" for n in range(6)]).schema
    below, apart = np.eye(6, dtype=bool), np.zeros((6, 6), bool)
    for a, b in subclasses:
        below[a, b] = True
    for a, b in exclusions:
        apart[a, b] = apart[b, a] = True
    below = np.linalg.matrix_power(below, 6)
    apart = below @ apart @ below.T
    ids = np.arange(6)
    assert (schema.is_subclass(ids[:, None], ids) == below).all()
    assert (schema.disjoint(ids[:, None], ids) == apart).all()
    assert (schema.admits(0, ids, -1) == (below[:, 0] | below[0]) & ~apart[0]).all()
    assert not (schema.is_subclass(ids, -1) | schema.disjoint(-1, ids)).any()


def test_unresolved_imports_are_named(know):
    schema = know(":o a owl:Ontology ; owl:imports :o, other:gone .").schema
    assert schema.unresolved_imports == ["http://other.example/gone"]


def test_published_ontologies_load_alone_and_together(shared):
    files = {path.name: read_ontology(path) for path in sorted((shared / "ontologies").iterdir())}
    knowledge = Knowledge([files["schemaorg-current-https.ttl"]], ["person", "Organization"])
    schema = pickle.loads(pickle.dumps(knowledge)).schema
    assert schema.class_iri("person") == "https://schema.org/Person"
    assert admits(schema, "person", "worksFor", "Corporation")
    assert not admits(schema, "Organization", "worksFor", "person")
    joint = Knowledge(list(files.values())).schema
    assert len(set(joint.class_terms.names)) == len(joint.class_terms.names) > 1500
    assert joint.admits(np.arange(len(joint.properties)), -1, -1).all()
