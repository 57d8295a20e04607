from itertools import islice

import pytest

from iobie_py.document import Document, Mention, Relation
from iobie_py.errors import OntologyError
from iobie_py.formats import read
from iobie_py.knowledge import check, derive_ontology, ontology_file, propose_rules, read_ontology
from iobie_py.preprocess.parsing import Preprocessor


def annotated(text, *relations, **types):
    mentions = [
        Mention(text.index(n), text.index(n) + len(n), kind, n) for n, kind in types.items()
    ]
    facts = [Relation(name, subject, target) for subject, name, target in relations]
    return Document(text=text, layers=["mentions", "relations"], mentions=mentions, relations=facts)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (':p iobie:triger "x" .', "write iobie:trigger"),
        (':A iobie:pattern "(x" .', "not a regular expression"),
        (r':A iobie:pattern "\bx" .', "word boundary"),
        (':A a owl:Class ; iobie:trigger "x" .', "not on a property"),
        (':a a :A ; iobie:pattern "x" .', "not on a class"),
        (":A iobie:never :B .", "has no text"),
        (':A iobie:weight "high" .', "not a number"),
        (":p iobie:maxDistance -1 .", "not a count"),
        (
            '@prefix iobie: <urn:iobie:> . :p iobie:trigger "x" .',
            "@prefix iobie: <urn:iobie:vocab:>",
        ),
    ],
)
def test_a_faulty_rule_is_reported_and_stops_extraction(turtle, know, body, words):
    report = check([turtle("\n" + body)])
    assert report.has_errors and words in str(report.findings[0])
    with pytest.raises(OntologyError, match=r"rules\.ttl:2: "):
        know("\n" + body)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (":A rdfs:subclassOf :B .", "write rdfs:subClassOf"),
        (":A owl:subClassOf :B .", "write rdfs:subClassOf"),
        (":p rdfs:range xsd:Date .", "write xsd:date"),
        (":o owl:imports other:gone .", "is not loaded"),
        (":C rdfs:subClassOf :A, :B . :A owl:disjointWith :B .", "nothing can be of class C"),
        (":p rdfs:domain :A, :B . :A owl:disjointWith :B .", "owl:unionOf"),
        (":p a owl:SymmetricProperty ; rdfs:domain :A ; rdfs:range :B .", "is symmetric"),
        (":p a owl:FunctionalProperty, owl:TransitiveProperty .", "can add nothing"),
        (':a rdfs:label "Ada" .', "never looked for"),
        (':a a :A, :B ; rdfs:label "Ada" . :A owl:disjointWith :B .', "disjoint: A, B"),
        (':a a :A ; rdfs:label "Ada" ; :p :a . :p rdfs:range :B .', "violates"),
        (':a a :A ; rdfs:label "Ada" . :A iobie:never "Ada" .', "is overruled"),
        (':A iobie:pattern "^x$" .', "anchored"),
        (':A iobie:pattern "(a|aa)+[bc]" .', "can run away"),
        (':A iobie:never "x" ; iobie:weight 0 .', "no effect"),
    ],
)
def test_a_likely_mistake_gets_one_warning(turtle, body, words):
    (finding,) = check([turtle("\n" + body)]).findings
    assert (finding.severity, finding.line) == ("warning", 2) and words in str(finding)


def test_a_syntax_error_does_not_hide_the_faults_of_other_files(turtle, tmp_path):
    (tmp_path / "bad.ttl").write_text("\n\n<a> <b> .")
    findings = check([tmp_path / "bad.ttl", turtle(':p iobie:triger "x" .')]).findings
    assert [(finding.severity, finding.line) for finding in findings] == [
        ("error", 3),
        ("error", 1),
    ]


def test_rules_are_scored_against_a_corpus(turtle):
    file = turtle(""":joins iobie:trigger "joined", "left" . :Person iobie:precededBy "Dr." .
        :Firm iobie:never "Ada" ; iobie:pattern "Acme|Bob" . :ada a :Person ; rdfs:label "Ada" .
        :flies rdfs:domain :Bird ; iobie:trigger "flew to" .""")
    documents = [
        annotated("Dr. Ada joined Acme.", ("Ada", "joins", "Acme"), Ada="Person", Acme="Firm"),
        annotated("Bob joined Acme with Dr. Xuo.", Bob="Person", Acme="Firm"),
        Document(text="Ada joined Acme."),
    ]
    report = check([file], documents)
    assert {(s.rule.kind, s.rule.text): (s.hits, s.judged, s.correct) for s in report.scores} == {
        ("trigger", "joined"): (3, 2, 1),
        ("trigger", "left"): (0, 0, 0),
        ("trigger", "flew to"): (0, 0, 0),
        ("precededBy", "Dr."): (2, 2, 1),
        ("pattern", "Acme|Bob"): (4, 3, 2),
        ("never", "Ada"): (2, 1, 1),
        ("name", "Ada"): (2, 1, 1),
    }
    finding, unfound = report.findings
    assert "nothing can produce the class Bird" in unfound.problem
    assert "flew to" in finding.problem and "can never fire" in finding.problem


def test_proposed_rules_are_those_that_the_corpus_bears_out():
    facts = ("Ada", "staff", "Acme"), ("Acme", "in", "Paris"), ("Ada", "in", "Paris")
    types = {"Ada": "Person", "Acme": "Firm", "Paris": "Place"}
    documents = [annotated("Acme employs Ada in sunny Paris.", *facts, **types)] * 9
    proposed = propose_rules(documents, Preprocessor()(documents))
    assert (
        '[ owl:inverseOf :staff ] iobie:trigger "employs" .  # support 9, precision 1' in proposed
    )
    assert ':Place iobie:precededBy [ rdf:value "sunny"' in proposed
    assert ":in owl:propertyChainAxiom ( :staff :in ) .  # support 9" in proposed


def test_rules_proposed_from_real_text_score_as_their_comments_say(shared):
    documents = list(islice(read(shared / "corpora/scierc/train.jsonl"), 60))
    proposed = propose_rules(documents, Preprocessor()(documents))
    content = derive_ontology(documents, "https://example.org/science") + proposed
    report = check([ontology_file("proposed.ttl", content)], documents)
    assert not report.findings and len(report.scores) > 3
    for score in report.scores:
        assert f"# support {score.correct}, precision {score.precision:.2f}" in proposed


def test_published_ontologies_have_no_errors_and_a_thesaurus_is_a_gazetteer(shared):
    files = [read_ontology(path) for path in sorted((shared / "ontologies").iterdir())]
    report = check(files, [Document(text="She studies marine biology.")])
    assert not report.has_errors
    assert "Marine biology" in [score.rule.text for score in report.scores]
