"""Qualifiers, claims and amounts through the readers and writers."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from iobie_py.document import Entity, Judged, Mention, Qualifier, Relation
from iobie_py.errors import CorpusError
from iobie_py.formats import Reader, checked, read
from iobie_py.knowledge import Knowledge
from iobie_py.saving import save as save_as

DEALS = Path(__file__).parent / "samples/deals.jsonl"
TEXT = "Acme bought Zenith from Orbis in 2019"
BOUND = """T1\tOrg 0 4\tAcme\nT2\tOrg 12 18\tZenith\nT3\tOrg 24 29\tOrbis
T4\tDate 33 37\t2019\nT5\tBuy 5 11\tbought\n"""
FULL = "E1\tBuy:T5 Time:T4 Target:T2 Seller:T3 Buyer:T1\n"


@pytest.fixture
def deals():
    return next(read(DEALS))


def told(document, relations):
    def words(entity, span=None):
        span = span or next(m.span for m in document.mentions if m.entity == entity)
        return document.text[slice(*span)]

    return [
        (
            words(r.subject),
            r.type,
            words(r.object),
            r.status,
            sorted((q.type, words(q.object, q.span)) for q in r.qualifiers),
        )
        for r in relations
    ]


def written(document, target, name="out"):
    return save_as([document], Path(name), Knowledge([]).schema, to=target, evidence="text")


@pytest.fixture
def events(save):
    def events(lines, reader=None):
        save("a.ann", BOUND + lines)
        return next((reader or Reader()).read(save("a.txt", TEXT)))

    return events


@pytest.mark.parametrize(
    ("roles", "qualifiers"),
    [
        ("Time:T4 Target:T2 Seller:T3 Buyer:T1", [("Seller", "Orbis"), ("time", "2019")]),
        ("Theme:T2 Theme2:T3 Cause:T1", [("Theme", "Orbis")]),
        ("Theme:T1 Theme:T2 Site:T3", [("Site", "Orbis")]),
        ("Employee:T2 Employer:T1", []),
        ("Place:T2 Person:T1", []),
        ("Agent:T3 Arg2:T2 Arg1:T1", [("Agent", "Orbis")]),
    ],
)
def test_roles_give_the_subject_the_object_and_the_qualifiers(events, roles, qualifiers):
    document = events(f"E1\tBuy:T5 {roles}")
    assert told(document, document.relations) == [("Acme", "Buy", "Zenith", None, qualifiers)]


def test_a_seller_is_no_buyer_even_where_only_another_file_has_buyers(events, save):
    save("b.ann", BOUND + FULL + "E2\tBuy:T5 Buyer:T1 Target:T3")
    [relation] = events("E1\tBuy:T5 Seller:T3 Target:T2").relations
    assert relation.type == "Buy_Seller_Target"


@pytest.mark.parametrize(
    ("attributes", "field", "status"),
    [
        ("M1\tNegation E1", "rejected_relations", None),
        ("M1\tNegation E1\nM2\tSpeculation E1", "rejected_relations", None),
        ("M1\tSpeculation E1", "claims", "alleged"),
        ("A1\tSpeculation E1 false", "relations", None),
        ("A1\tStatus E1 Planned", "claims", "planned"),
        ("A1\tFormer E1", "relations", "former"),
    ],
)
def test_attributes_decide_whether_an_event_is_a_fact(events, attributes, field, status):
    document = events(FULL + attributes)
    [relation] = document.relations + document.claims + document.rejected_relations
    assert (getattr(document, field), relation.status) == ([relation], status)
    assert "relations" in document.layers


def test_a_denial_does_not_reject_what_is_also_stated(events):
    document = events(f"{FULL}E2\tBuy:T5 Buyer:T1 Target:T2\nA1\tNegation E2")
    assert (len(document.relations), document.rejected_relations) == (1, [])


def test_nested_events_and_those_of_one_argument_are_counted(events):
    reader = Reader()
    document = events(f"{FULL}E2\tBlock:T5 Cause:T3 Theme:E1\nE3\tBuy:T5 Buyer:T1", reader)
    list(reader.read("a.txt"))
    assert not document.relations
    assert +reader.unused == {"nested events": 2, "events of fewer than two arguments": 1}


def test_bionlp_events(save):
    save("d.a1", BOUND[: BOUND.index("T5")])
    save("d.a2", "T5\tRegulation 5 11\tbought\nE1\tRegulation:T5 Theme:T2 Cause:T1 \n")
    [document] = read(save("d.txt", TEXT))
    assert told(document, document.relations) == [("Acme", "Regulation", "Zenith", None, [])]


@pytest.mark.parametrize("target", ["jsonl", "brat", "turtle", "ntriples", "jsonld", "rdfxml"])
def test_qualifiers_and_claims_read_back(save, deals, target):
    deals.relations[0].qualifiers.append(Qualifier("seller", "nadir"))
    written(deals, target)
    [back] = read("out", format=None if target in ("jsonl", "brat") else "nif")
    assert sorted(told(back, back.relations)) == sorted(told(deals, deals.relations))
    assert told(back, back.claims) == told(deals, deals.claims)
    values = [{(e.value, e.unit, e.datatype) for e in d.entities if e.value} for d in (deals, back)]
    assert values[1] == (set() if target == "brat" else values[0])


@pytest.mark.parametrize("target", ["labelstudio", "dygie", "docred", "conllu", "conll2012"])
def test_other_formats_count_their_losses_and_make_no_fact_of_a_claim(save, deals, target):
    lost = written(deals, target)
    assert (lost["claims"], lost["qualifiers"], lost["the status of former facts"]) == (1, 9, 1)
    [back] = read("out", format=target)
    assert ("Nadir", "acquired", "Acme") not in [fact[:3] for fact in told(back, back.relations)]


@pytest.mark.parametrize("target", ["jsonl", "brat", "labelstudio", "conllu", "turtle"])
def test_writers_say_that_partial_annotation_is_lost(save, deals, target, caplog):
    said = " ".join(written(replace(deals, judged=[]), target)) + caplog.text
    assert ("partial annotation" in said) == (target != "jsonl")


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"claims": [Relation("x", "acme", "ada")]}, "neither planned nor alleged"),
        ({"claims": [Relation("x", "acme", "ada", status="former")]}, "neither planned"),
        ({"claims": [Relation("x", "acme", "eve", status="planned")]}, "unknown entity 'eve'"),
        ({"relations": [Relation("x", "acme", "ada", status="planned")]}, "only planned"),
        ({"qualifiers": [Qualifier("time", "e1")]}, "unknown entity 'e1'"),
        ({"qualifiers": [Qualifier(" ", "ada")]}, "empty type"),
        ({"qualifiers": [Qualifier("time", "ada", (5, 999))]}, "outside the text"),
        ({"qualifiers": [Qualifier("time", "ada", confidence=2)]}, "confidence 2"),
        ({"entities": [Entity("p1", unit="USD")]}, "has the unit"),
        ({"entities": [Entity("p1", value="2,500", unit="USD")]}, "has the unit"),
    ],
)
def test_mistakes_are_named(deals, fields, problem):
    if "qualifiers" in fields:
        fields = {"relations": [Relation("x", "acme", "ada", **fields)]}
    with pytest.raises(CorpusError, match=problem):
        checked(replace(deals, mentions=[*deals.mentions, Mention(0, 2)], **fields))


def test_dropping_reaches_qualifiers_and_claims():
    [document] = read(DEALS, drop=["Date", "seller"])
    assert told(document, document.relations[:1] + document.claims) == [
        ("Acme", "acquired", "Zenith", None, [("price", "$2.5 billion")]),
        ("Nadir", "acquired", "Acme", "planned", [("price", "$9bn")]),
    ]
    assert checked(document) == document
    assert not next(read(DEALS, drop="acquired")).claims


def test_claims_alone_are_a_layer_of_relations(deals):
    assert "relations" in checked(replace(deals, layers=[], relations=[])).layers


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_yes_or_no_answers_are_partial_annotation(save):
    span = {"start": 0, "end": 4, "label": "ORG"}
    task = {"text": TEXT, "spans": [span], "_view_id": "ner"}
    yes, no = read(save("a.jsonl", lines(task | {"answer": "accept"}, task | {"answer": "reject"})))
    assert (yes.judged, no.judged, yes.layers, no.layers) == ([], [], ["mentions"], ["mentions"])
    assert (yes.mentions, yes.rejected_mentions) == ([Mention(0, 4, "ORG", "e1")], [])
    assert (no.mentions, no.rejected_mentions) == ([], [Mention(0, 4, "ORG")])


def test_partial_marks_only_annotated_documents_that_do_not_say(save):
    marked = {"text": TEXT, "mentions": [{"start": 0, "end": 4}]}
    save("a.jsonl", lines(marked, {"text": TEXT}, marked | {"judged": [{"layer": "mentions"}]}))
    assert [d.judged for d in read("a.jsonl", partial=True)] == [[], None, [Judged("mentions")]]


def test_columns_named_judged_or_claims_stay_metadata(save, caplog):
    mentions = [{"start": 0, "end": 4, "entity": "a"}, {"start": 12, "end": 18, "entity": "z"}]
    record = {"text": TEXT, "mentions": mentions, "relations": []}
    bought = {"relations": [{"type": "bought", "subject": "a", "object": "z"}]}
    column, meta = {"judged": "yes", "claims": "1. A lamp."}, {"meta": {"judged": "by Ada"}}
    documents = list(read(save("a.jsonl", lines(record | column, record | meta, record | bought))))
    assert [(d.judged, d.meta) for d in documents] == [
        (None, column),
        (None, meta["meta"]),
        (None, {}),
    ]
    assert "ordinary metadata" in caplog.text
    [short] = read(save("b.jsonl", lines(record | bought | {"meta": {"judged": "bought sold"}})))
    assert short.judged == [Judged("relations", types=["bought", "sold"])]
    assert "the only relation types that were annotated (1)" in caplog.text
