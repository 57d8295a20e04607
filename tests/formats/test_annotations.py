"""ACE, the annotation tools' JSON, tag columns, spaCy and NIF."""

import json

import pytest

from iobie_py.document import Entity
from iobie_py.errors import CorpusError
from iobie_py.formats import Reader, read
from iobie_py.formats.readers.tags import entities

APF = "paired/news.apf.xml"
ACE_MENTIONS = [("Zoë", "PER", "e1"), ("A&amp;B", "ORG", "e2"), ("She", "PER", "e1")]


def test_ace_2004(samples, shown):
    reader = Reader()
    (document,) = reader.read(APF)
    assert shown(document) == (ACE_MENTIONS, [("Zoë", "EMP-ORG", "A&amp;B")])
    assert (document.id, document.meta) == ("NW.01", {"date": "2004-05-06"})
    assert +reader.unused == {"events": 1, "metonymies": 1}
    assert shown(next(read(APF, format="ace-extents")))[0][0][0] == "The poet Zoë"


def test_ace_2005_skips_time_arguments(samples, shown):
    samples(APF, "rel_mention_arg ENTITYMENTIONID", "relation_mention_argument REFID")
    samples(APF, 'ARGNUM="', 'ROLE="Arg-')
    samples(APF, '"Arg-1"/>', '"Arg-1"/><relation_mention_argument REFID="T" ROLE="Time-Within"/>')
    assert shown(next(read(APF)))[1] == [("Zoë", "EMP-ORG", "A&amp;B")]


def test_ace_offsets_are_verified(samples, shown):
    samples("paired/news.sgm", "She", "So She")
    assert shown(next(read(APF)))[0] == ACE_MENTIONS
    samples("paired/news.sgm", "She", "Bob")
    with pytest.raises(CorpusError, match=r"apf\.xml: .*not 'She'"):
        list(read(APF))


def test_label_studio(samples, shown):
    reader = Reader(coreference=["refersTo"])
    full, nothing_found, not_reviewed = reader.read("labelstudio.json")
    assert shown(full) == (
        [("Zoë", "Person", "e1"), ("Acme", "Org", "e2"), ("She", "Person", "e1")],
        [("Zoë", "worksFor", "Acme")],
    )
    assert (full.id, full.meta) == ("1", {"title": "A move"})
    assert nothing_found.layers == ["mentions", "coreference", "relations"]
    assert (not_reviewed.layers, not_reviewed.mentions) == ([], [])
    assert len(full.rejected_relations) == 1
    assert +reader.unused == {"relations without a label": 1, "attributes": 1}


def test_label_studio_prefers_ground_truth_and_then_the_latest(save):
    def chosen(*extras):
        annotations = [
            {"result": [{"type": "labels", "value": {"start": 0, "end": 3, "labels": [f"t{n}"]}}]}
            | extra
            for n, extra in enumerate(extras)
        ]
        save("a.json", json.dumps([{"data": {"story": "Ada"}, "annotations": annotations}]))
        return next(read("a.json")).mentions[0].type

    assert chosen({"updated_at": "2024-02"}, {"updated_at": "2024-01"}) == "t0"
    assert chosen({"updated_at": "2024-02"}, {"ground_truth": True}) == "t1"


def test_label_studio_json_min_with_a_named_text(save, shown):
    region = {"start": 0, "end": 3, "text": "Ada", "labels": ["P"]}
    save("a.json", json.dumps([{"id": 4, "story": "Ada", "desk": "x", "ner": [region]}]))
    with pytest.raises(CorpusError, match="--text-column; there are: story, desk"):
        list(read("a.json"))
    assert shown(next(read("a.json", text_column="story")))[0] == [("Ada", "P", "e1")]


def test_doccano_counts_an_emoji_either_way(samples, shown):
    unopened, full, imported = read("doccano.jsonl")
    assert shown(full) == (
        [("Zoë", "Person", "e1"), ("Acme", "Org", "e2")],
        [("Zoë", "worksFor", "Acme")],
    )
    assert full.meta == {"title": "A move"}
    assert shown(imported)[0] == [("Bob", "Person", "e1")]
    assert (unopened.layers, imported.layers) == ([], ["mentions", "relations"])


@pytest.mark.parametrize(
    "name", ["doccano.jsonl", "labelstudio.json", "phrases.nif", "paired/hire.txt"]
)
def test_accents_that_were_decomposed_after_annotation_move_no_mention(samples, shown, name):
    before = [shown(document)[0] for document in read(name)]
    after = [shown(document)[0] for document in read(samples(name, "ë", "e\u0308"))]
    assert repr(after) == repr(before).replace("ë", "e\u0308")


def test_spert(samples, shown):
    first, second = read("spert.json")
    assert shown(first)[1] == [("Zoë", "Work_For", "Acme Ltd")]
    assert shown(second)[0] == [("Bob", "Peop", "e1")]


def test_tag_columns(samples, shown):
    first, second = read("news.bio")
    assert first.text == "Zoë joined Acme Ltd # 1"
    assert [m[:2] for m in shown(first)[0]] == [
        ("Zoë", "PER"),
        ("Acme Ltd", "ORG"),
        ("1", "WORK-OF-ART"),
    ]
    assert second.layers == ["mentions"]


@pytest.mark.parametrize(
    "tags, spans",
    [
        ("I-X B-X I-X", [(0, 1), (1, 3)]),
        ("B-X I-Y O I-Y", [(0, 1), (1, 2), (3, 4)]),
        ("B-X L-X I-X U-X U-X", [(0, 2), (2, 3), (3, 4), (4, 5)]),
        ("S-X B-X I-X E-X", [(0, 1), (1, 4)]),
        ("B I O B", [(0, 2), (3, 4)]),
    ],
)
def test_tagging_schemes(tags, spans):
    assert [entity[:2] for entity in entities(tags.split())] == spans


def test_without_document_marks_each_sentence_is_a_document(save):
    save("a.tsv", "# id = 1\n1\tNew York\tB-LOC\n2\tgrew\tO\n\n\n1\tAda\tI-PER\n2\tleft\tO")
    assert [(d.id, d.text) for d in read("a.tsv")] == [
        ("a.tsv#1", "New York grew"),
        ("a.tsv#2", "Ada left"),
    ]


@pytest.mark.parametrize("novelty", ["Novel", "No"])
def test_a_fifth_column_does_not_hide_a_pubtator_relation(samples, novelty):
    samples("trial.pubtator", "CID\tD01\tD03", f"CID\tD01\tD03\t{novelty}")
    assert [relation.type for relation in next(read("trial.pubtator")).relations] == ["CID"]


def test_spacy(save, shown):
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    words = ["Zoë", "left", "\n", "She", "joined", "Acme"]
    doc = Doc(Vocab(), words=words, sent_starts=[word in ("Zoë", "She") for word in words])
    doc.ents = [Span(doc, 0, 1, "PER", kb_id="Q1")]
    doc.spans["sc"] = [Span(doc, 5, 6, "ORG")]
    doc.spans["coref_clusters_1"] = [doc[0:1], doc[3:4]]
    data = DocBin(docs=[doc, Doc(doc.vocab, words=["Raw"])]).to_bytes()
    full, raw = read(save("a.spacy", data))
    assert shown(full)[0] == [("Zoë", "PER", "e1"), ("She", None, "e1"), ("Acme", "ORG", "e2")]
    assert (len(full.tokens), len(full.sentences), full.entities) == (
        5,
        2,
        [Entity("e1", link="Q1")],
    )
    assert raw.layers == []
    with pytest.raises(CorpusError, match="no intact"):
        list(read(save("a.spacy", data[:-9])))


def test_nif(samples, shown):
    (document,) = read("phrases.nif")
    assert shown(document)[0] == [
        ("Zoë", "Person", "e1"),
        ("Acme", "Org", "e2"),
        ("She", None, "e1"),
    ]
    assert document.id == "http://example.org/doc1"
    assert document.entities == [Entity("e1", link="http://example.org/zoe")]
