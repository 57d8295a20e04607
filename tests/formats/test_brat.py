import gzip
from pathlib import Path

import pytest

from iobie_py.document import Entity
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats import read

THREE = "T1\tP 0 3\tAda\nT2\tP 4 7\tBob\nT3\tP 8 11\tCyd\n"


@pytest.fixture
def annotated(save):
    def annotated(lines, text="Ada Bob Cyd", **options):
        save("a.ann", lines)
        return next(read(save("a.txt", text), **options))

    return annotated


def test_every_kind_of_line(samples, shown, caplog):
    (document,) = read("paired/hire.txt")
    assert shown(document) == (
        [
            ("Zoë", "Person", "e1"),
            ("Acme\nLtd", "Org", "e2"),
            ("She", "Person", "e1"),
            ("Bob", "Person", "e3"),
            ("Acme", "Org", "e2"),
            ("left and right wings", "Part", "e4"),
        ],
        [("Zoë", "WorksFor", "Acme\nLtd")],
    )
    assert [m.fragments for m in document.mentions if m.fragments] == [[(63, 67), (78, 83)]]
    assert document.entities == [Entity("e2", link="Registry:42")]
    assert [(r.type, r.subject, r.object) for r in document.rejected_relations] == [
        ("Left", "e1", "e2")
    ]
    for count in "attributes (1)", "fewer than two arguments (1)", "notes (1)":
        assert count in caplog.text


def test_either_file_or_both_stand_for_one_document(samples):
    text, annotations = "paired/hire.txt", "paired/hire.ann"
    assert list(read(text)) == list(read(annotations)) == list(read(annotations, text))


def test_a1_and_a2_are_read_together_in_any_case_and_gzipped(save, shown):
    save("in/A.TXT", "Ada Bob Cyd")
    save("in/A.A1", THREE)
    save("in/A.a2.gz", gzip.compress(b"R1\tknows Arg1:T1 Arg2:T3"))
    (document,) = read("in")
    assert shown(document)[1] == [("Ada", "knows", "Cyd")]


@pytest.mark.parametrize(
    "text, start",
    [
        ("a\r\nb\r\nAda.", 6),
        ("a\r\nb\r\nAda.", 4),
        ("a\nb\nAda.", 6),
        ("😀😀 Ada.", 3),
        ("😀😀 Ada.", 5),
        ("😀\r\n😀😀 Ada.", 8),
        ("\ufeffa Ada.", 2),
        ("\ufeffa Ada.", 3),
        ("e\u0301\xa0Ada.", 3),
        ("e\u0301\xa0Ada.", 2),
    ],
)
def test_the_quoted_words_show_how_offsets_were_counted(annotated, text, start):
    document = annotated(f"T1\tP {start} {start + 3}\tAda", text)
    assert document.text == text.removeprefix("\ufeff")
    assert document.mentions[0].start == document.text.index("Ada")


def test_a_mention_inside_a_word_keeps_its_span(annotated):
    assert annotated("T1\tP 4 7\tAda", "antiAda").mentions[0].span == (4, 7)


@pytest.mark.parametrize(
    "attribute, kept",
    [
        ("Negation R1", 0),
        ("Negated R1 true", 0),
        ("Polarity R1 NEG", 0),
        ("Assertion R1 absent", 0),
        ("Negated R1 false", 1),
        ("Polarity R1 POS", 1),
        ("Sentiment R1 negative", 1),
    ],
)
def test_a_negated_relation_is_no_fact(annotated, attribute, kept):
    document = annotated(f"{THREE}R1\tknows Arg1:T1 Arg2:T2\nA1\t{attribute}")
    assert (len(document.relations), document.layers) == (kept, ["mentions", "relations"])
    assert len(document.rejected_relations) == 1 - kept


def test_overlapping_equivalences_merge(annotated):
    document = annotated(f"{THREE}*\tEquiv T1 T2\n*\tEquiv T3 T2")
    assert {mention.entity for mention in document.mentions} == {"e1"}


def test_another_symmetric_relation_does_not_make_one_entity(annotated):
    document = annotated(f"{THREE}*\tSibling T1 T2\n*\tSibling T2 T3")
    assert [relation.mentions for relation in document.relations] == [(0, 1), (0, 2), (1, 2)]


def test_users_name_their_coreference_relation(annotated):
    document = annotated(f"{THREE}R1\tRefers-To Arg1:T3 Arg2:T1", coreference="refers_to")
    assert [mention.entity for mention in document.mentions] == ["e1", "e2", "e1"]
    assert document.layers == ["mentions", "coreference"]
    with pytest.raises(SettingsError, match=r"(?s)'refres'.*Refers-To"):
        list(read("a.txt", coreference=["refres"]))


def test_a_second_label_that_names_a_chain_is_no_type(annotated, shown):
    chains = "T4\tAda-1 0 3\tAda\nT5\tBob-2 4 7\tBob\nT6\tAda-1 8 11\tCyd\n"
    assert shown(annotated(chains + THREE))[0] == [
        ("Ada", "P", "e1"),
        ("Bob", "P", "e2"),
        ("Cyd", "P", "e1"),
    ]


@pytest.mark.parametrize("inputs", [["in"], ["in/a.ann", "in/b.ann", "in/c.ann", "in/d.txt"]])
def test_layers_hold_for_the_corpus_and_unannotated_files_are_counted(save, inputs, caplog):
    for name in "abcd":
        save(f"in/{name}.txt", "Ada Bob Cyd")
    save("in/a.ann", THREE)
    save("in/b.ann", f"{THREE}R1\tknows Arg1:T1 Arg2:T2")
    save("in/c.ann", "")
    save("in/annotation.conf", "[entities]")
    save("other/e.txt", "Ada Bob Cyd")
    save("other/e.ann", THREE)
    layers = [document.layers for document in read(*inputs, "other")]
    assert layers == [["mentions", "relations"]] * 2 + [[], [], ["mentions"]]
    assert "skip 2 unannotated" in caplog.text


@pytest.mark.parametrize(
    "line, message",
    [
        ("T4\tP 1 4\tAda", "not 'Ada'"),
        ("T4\tP 9 40", "9-40"),
        ("T4\tP one 3\tAda", "no type and offsets"),
        ("T1\tP 0 3\tAda", "twice"),
        ("R1\tknows Arg1:T1", "no brat annotation"),
    ],
)
def test_a_mistake_is_reported_in_the_annotation_file(annotated, line, message):
    with pytest.raises(CorpusError, match=rf"a\.ann:4: .*{message}"):
        annotated(THREE + line)


def test_annotations_without_their_text_are_refused(samples):
    Path("paired/hire.txt").unlink()
    with pytest.raises(CorpusError, match=r"hire\.ann: .*no text"):
        list(read("paired"))
