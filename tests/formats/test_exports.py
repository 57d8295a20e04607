"""What annotation tools and shared tasks write, beyond the samples."""

import io
import json
import zipfile

import pytest

from iobie_py import read
from iobie_py.errors import CorpusError

ADA, ACME = {"start": 0, "end": 3, "label": "PER"}, {"start": 11, "end": 15, "label": "ORG"}
TASK = {"text": "Ada joined Acme", "_input_hash": 1, "_annotator_id": "x", "answer": "accept"}


def test_prodigy_gives_spans_tokens_and_relations(save, shown):
    tokens = [(0, 3), (4, 10), (11, 15)]
    task = TASK | {
        "tokens": [{"start": start, "end": end, "id": 0} for start, end in tokens],
        "spans": [ADA, ACME, {"start": 4, "end": 10, "label": "ORG", "answer": "reject"}],
        "relations": [{"head_span": ADA, "child_span": ACME, "label": "JOINED"}],
        "meta": {"source": "wire"},
    }
    full, empty = read(save("a.jsonl", f"{json.dumps(task)}\n{json.dumps(TASK | {'spans': []})}"))
    assert shown(full) == (
        [("Ada", "PER", "e1"), ("Acme", "ORG", "e2")],
        [("Ada", "JOINED", "Acme")],
    )
    assert (full.tokens, full.meta) == (tokens, {"source": "wire"})
    assert empty.layers == ["mentions", "relations"]


@pytest.mark.parametrize(
    "fields, note",
    [
        ({"answer": "reject"}, "rejected or ignored tasks (1)"),
        ({"answer": "ignore"}, "rejected or ignored tasks (1)"),
        ({"_view_id": "ner", "answer": "ignore"}, "rejected or ignored tasks (1)"),
    ],
)
def test_only_an_accepted_whole_prodigy_task_is_gold(save, caplog, fields, note):
    (document,) = read(save("a.jsonl", json.dumps(TASK | {"spans": [ADA]} | fields)))
    assert (document.mentions, document.layers) == ([], [])
    assert note in caplog.text


def test_json_min_gives_a_task_once_with_its_latest_annotation(save, caplog):
    def row(task, day, span):
        region = {"start": span["start"], "end": span["end"], "labels": [span["label"]]}
        about = {"id": task, "annotation_id": day, "updated_at": f"2024-05-0{day}"}
        return {"text": TASK["text"], "label": [region]} | about

    save("a.json", json.dumps([row(1, 3, ACME), row(1, 2, ADA), row(2, 1, ADA)]))
    found = [(d.id, [mention.type for mention in d.mentions]) for d in read("a.json")]
    assert found == [("1", ["ORG"]), ("2", ["PER"])]
    assert "further annotations of one task (1)" in caplog.text


def test_bionlp_normalisations_are_links(save):
    save("d.txt", "Listeria grows in milk.")
    save("d.a1", "T1\tMicroorganism 0 8\tListeria\nT2\tHabitat 18 22\tmilk")
    save("d.a2", "N1\tTaxa Annotation:T1 Referent:1637\nN2\tOnto Referent:OBT:16 Annotation:T2")
    assert [entity.link for entity in next(read("d.txt")).entities] == ["Taxa:1637", "OBT:16"]


@pytest.mark.parametrize(
    "second, arrows, entities",
    [
        ("Id2", ["31", "32"], 3),
        ("Id2", ["13", "23"], 3),
        ("Id2", ["31", "32", "21"], 1),
        ("Id2", ["12", "13"], 1),
        ("Id1", ["31", "32"], 1),
    ],
)
def test_an_anaphor_does_not_merge_distinct_antecedents(save, caplog, second, arrows, entities):
    save("d.txt", f"Id1 and {second}: these")
    mentions = f"T1\tProtein 0 3\tId1\nT2\tProtein 8 11\t{second}\nT3\tAnaphora 13 18\tthese\n"
    lines = (f"R{a}{b}\tCoreference Subject:T{a} Object:T{b}\n" for a, b in arrows)
    save("d.ann", mentions + "".join(lines))
    (document,) = read("d.txt")
    assert len({mention.entity for mention in document.mentions}) == entities
    assert ("split antecedents (2)" in caplog.text) == (entities == 3)


@pytest.mark.parametrize(
    "concept, links",
    [("672;675", ["672", "675"]), ("tmVar:p|SUB|V|6|E;Gene:673", ["tmVar:p|SUB|V|6|E;Gene:673"])],
)
def test_pubtator_lists_genes_with_semicolons(save, concept, links):
    save("a.pubtator", f"1|t|BRCA1/2\n1|a|\n1\t0\t7\tBRCA1/2\tGene\t{concept}\n")
    assert [entity.link for entity in next(read("a.pubtator")).entities] == links


def test_a_nif_error_names_its_document(save):
    lines = ["@prefix : <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> ."]
    for name, words in ("good", "Ada"), ("bad", "Bob"):
        lines += [
            f'<urn:{name}#char=0,8> :isString "Ada left" .',
            f'<urn:{name}#char=0,3> a :Phrase ; :anchorOf "{words}" ;',
            f":referenceContext <urn:{name}#char=0,8> .",
        ]
    errors = []
    documents = list(read(save("a.ttl", "\n".join(lines)), on_error=errors.append))
    assert [document.id for document in documents] == ["urn:good"]
    assert [error.problem.partition(": ")[0] for error in errors] == ["document <urn:bad>"]


def zipped(member):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(member, "Hi")
    return stream.getvalue()


@pytest.mark.parametrize(
    "name, data, message",
    [
        ("a.tsv", b"#FORMAT=WebAnno TSV 3.3\n\n#Text=Hi\n1-1\t0-2\tHi\t_", "WebAnno TSV"),
        ("a.zip", zipped("a.txt"), r"(?s)ZIP archive.*unpack"),
        ("a.xlsx", zipped("xl/workbook.xml"), r"(?s)Excel.*CSV"),
        ("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1", r"(?s)Outlook.*\.eml"),
    ],
)
def test_a_format_that_is_not_read_is_named(save, name, data, message):
    with pytest.raises(CorpusError, match=message):
        list(read(save(name, data)))


def test_prodigy_s_tokens_show_how_it_counted(save, shown):
    task = {"text": "Zoe\u0308 joined Acme", "tokens": [ADA | {"text": "Zoë"}], "spans": [ACME]}
    (document,) = read(save("a.jsonl", json.dumps(task)))
    assert (document.tokens, shown(document)[0]) == ([(0, 4)], [("Acme", "ORG", "e1")])
