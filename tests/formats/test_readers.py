import codecs
import gzip
import io
import json
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from iobie_py.document import Entity, Relation
from iobie_py.errors import CorpusError
from iobie_py.formats import FORMATS, jsonl, read
from iobie_py.saving import TARGETS

SAMPLES = Path(__file__).parent / "samples"
NAMES = sorted(path.name for path in SAMPLES.iterdir() if path.is_file())
each_sample = pytest.mark.parametrize("name", NAMES)


def mentions(document):
    return [(document.text[m.start : m.end], m.type, m.entity) for m in document.mentions]


def words(document, spans):
    return [document.text[start:end] for start, end in spans]


def contents(path):
    return [replace(document, id="") for document in read(path)]


def test_the_manual_has_every_format_and_says_which_are_written():
    manual = (SAMPLES.parents[2] / "docs/formats.md").read_text("utf-8")
    table = manual.partition("## Formats and layers")[2].split("\n\n")[1].splitlines()[2:]
    rows = {name: row for row in table for name in re.findall(r"`(\w+)`", row.split("|")[1])}
    assert rows.keys() == FORMATS.keys() - {"json", "ace-extents", "html-whole"}
    assert {name for name, row in rows.items() if row.endswith("yes |")} == rows.keys() & TARGETS


def test_native_layers_are_decided_for_the_whole_file():
    sparse, full, raw = read(SAMPLES / "native.jsonl")
    assert sparse.layers == full.layers == ["mentions", "coreference", "relations"]
    assert raw.layers == []
    assert raw.id.endswith("samples/native.jsonl#3")


def test_dygie():
    empty, full = read(SAMPLES / "dygie.jsonl")
    assert words(full, full.sentences) == ["Zoë left", "She joined ( Acme Ltd )"]
    assert mentions(full) == [("Zoë", "PER", "e1"), ("She", "PER", "e1"), ("Acme Ltd", "ORG", "e2")]
    assert full.relations == [Relation("WORKS", "e1", "e2", (1, 2))]
    assert empty.layers == full.layers == ["mentions", "coreference", "relations"]


def test_dygie_clusters_that_share_a_span_are_one_untyped_chain(tmp_path):
    clusters = [[[0, 0], [1, 1]], [[2, 2], [1, 1]]]
    (tmp_path / "a.json").write_text(json.dumps({"sentences": [list("abc")], "clusters": clusters}))
    (document,) = read(tmp_path)
    assert mentions(document) == [(word, None, "e1") for word in "abc"]


def test_docred_drops_blank_words_and_repeated_mentions():
    (document,) = read(SAMPLES / "docred.json")
    assert (document.id, document.text) == ("Zoë", "Zoë left Zoë joined Acme")
    assert mentions(document) == [("Zoë", "PER", "e0")] * 2 + [("Acme", "ORG", "e1")]
    assert document.relations == [Relation("P108", "e0", "e1")]


def test_pubtator():
    trial, empty = read(SAMPLES / "trial.pubtator")
    assert mentions(trial) == [
        ("Zorol", "Chemical", "D01"),
        ("Renal and hepatic failure", "Disease", "D02"),
        ("Renal and hepatic failure", "Disease", "D03"),
        ("Zorol", "Chemical", "D01"),
        ("rash", "Disease", "e1"),
    ]
    assert trial.entities == [Entity(concept, link=concept) for concept in ("D01", "D02", "D03")]
    assert trial.relations == [Relation("CID", "D01", "D03")]
    assert empty.layers == ["mentions", "coreference", "relations", "links"]


def test_conllu():
    full, empty = read(SAMPLES / "gum.conllu")
    assert full.text == "Zoë's firm.\n\nElla uno del par"
    assert words(full, full.tokens) == ["Zoë", "'s", "firm", ".", "Ella", "uno", "del", "par"]
    assert mentions(full) == [
        ("Zoë's firm", "org", "2"),
        ("Zoë", "person", "1"),
        ("Ella", "person", "1"),
        ("uno del par", "thing", "4"),
    ]
    assert words(full, full.mentions[-1].fragments) == ["uno", "del par"]
    assert full.entities == [Entity("1", link="Zoë_(poet)")]
    assert empty.layers == ["mentions", "coreference", "links"]


def test_conll2012():
    first, second = read(SAMPLES / "onto.conll")
    assert (first.id, second.id) == ("d", "d#1")
    assert words(first, first.sentences) == ["Zoë left Acme Ltd .", "She herself"]
    assert mentions(first) == [
        ("Zoë", "PERSON", "1"),
        ("Acme Ltd", "ORG", "e1"),
        ("She herself", None, "1"),
        ("She", None, "1"),
    ]


def test_html_is_its_visible_text():
    (page,) = read(SAMPLES / "story.html")
    assert page.text == "Zoë\n\nShe joined Acme\xa0Ltd.\nThen she left.\n\nThe end."
    assert page.meta == {"title": "News & views"}


def test_plain_text_keeps_its_line_ends_so_that_offsets_fit_the_file(tmp_path):
    (tmp_path / "a.txt").write_bytes(codecs.BOM_UTF8 + b"[1] One\r\n\r\n two ")
    assert next(read(tmp_path)).text == "[1] One\r\n\r\n two "


@each_sample
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_or_gzip_changes_nothing(name, encoding, tmp_path):
    data = (SAMPLES / name).read_text("utf-8").encode(encoding)
    (tmp_path / name.upper()).write_bytes(data)
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(data))
    assert list(map(contents, tmp_path.iterdir())) == [contents(SAMPLES / name)] * 2


@pytest.mark.parametrize("name", [n for n in NAMES if not n.endswith((".txt", ".md", ".csv"))])
@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_content_decides_whatever_the_line_ends(name, line_end, tmp_path):
    data = b"\n\n" + (SAMPLES / name).read_bytes().rstrip()
    (tmp_path / "corpus.txt").write_bytes(data.replace(b"\n", line_end))
    assert contents(tmp_path) == contents(SAMPLES / name)


@each_sample
def test_json_lines_hold_everything_that_was_read(name, tmp_path):
    documents, stream = list(read(SAMPLES / name)), io.BytesIO()
    jsonl.write(documents, stream)
    (tmp_path / "copy.jsonl").write_bytes(stream.getvalue())
    assert list(read(tmp_path)) == documents


@pytest.mark.parametrize(
    "name, old, new, line, message",
    [
        ("native.jsonl", '"d2",', '"d2"', 2, "malformed JSON"),
        ("native.jsonl", '"end": 20', '"end": 99', 2, "outside the text"),
        ("native.jsonl", '{"text"', '{"body"', 3, "`text`"),
        ("native.jsonl", '"d2"', '"d1"', 2, "already read"),
        ("dygie.jsonl", "[5, 6, ", "[5, 9, ", 2, "no range"),
        ("docred.json", "[3, 4]", "[3, 5]", 2, "no range"),
        ("docred.json", '"t": 1', '"t": 2', 2, "unknown entity"),
        ("docred.json", "\n]", "", 2, "malformed JSON"),
        ("trial.pubtator", "48\t53", "47\t52", 5, "not 'Zorol'"),
        ("trial.pubtator", "8|a|", "9|a|", 10, "title"),
        ("gum.conllu", "Entity=2)|", "", 4, "never closed"),
        ("gum.conllu", "(2-org", "", 6, "not open"),
        ("gum.conllu", "firm\t", "firm ", 6, "9 column"),
        ("onto.conll", "(1|(1)", "(1|x", 8, "chains"),
        ("onto.conll", "\n\n#end document", "", 1, "#end document"),
        ("news.bio", "joined VBD O", "joined VBD", 4, "no word and tag"),
        ("spert.json", '"head": 1', '"head": -1', 2, "missing entity"),
        ("doccano.jsonl", "[2, 5,", "[2, 50,", 3, "no span"),
        ("labelstudio.json", '"start": 14', '"start": 9', 2, "not 'Acme'"),
        ("phrases.nif", "nif:beginIndex 0 ;", "nif:beginIndex 0", 9, "invalid Turtle"),
        ("story.txt", "She", "\0", 3, "not plain text"),
    ],
)
def test_a_mistake_is_reported_with_its_line(name, old, new, line, message, tmp_path):
    (tmp_path / name).write_text((SAMPLES / name).read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(CorpusError, match=message) as caught:
        list(read(tmp_path))
    assert (caught.value.path, caught.value.line) == (tmp_path / name, line)
