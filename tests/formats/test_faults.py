"""Limits, bad documents among good ones, and files that point at other files."""

import gzip
import io
import json
import socket
import zipfile
import zlib
from pathlib import Path

import docx
import pytest

from iobie_py.document import Document, Mention
from iobie_py.errors import CorpusError
from iobie_py.formats import Reader, checked, checks, read

SECRET = "not for the graph"


@pytest.mark.parametrize(
    "text", ["A sentence of a long book. " * 200_000, "word " * 100_000], ids=["book", "unbroken"]
)
def test_what_people_bring_is_within_the_limits(save, text):
    assert next(read(save("a.txt", text))).text == text


def test_a_sentence_of_100_000_given_tokens_is_within_the_limits(save):
    (document,) = read(save("a.bio", "Wolfeschlegel B-PER\n" * 100_000))
    assert (len(document.sentences), len(document.mentions)) == (1, 100_000)


def test_a_text_over_the_limit_is_refused_without_reading_it_all(save):
    endless = gzip.compress(b"a" * (checks.MAX_DOCUMENT + 3_000_000), 1)[:-8]
    with pytest.raises(CorpusError, match=r"a\.txt\.gz: .*limit of 20,000,000"):
        list(read(save("a.txt.gz", endless)))


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


@pytest.mark.parametrize(
    "limit, document",
    [
        (checks.MAX_DOCUMENT, lambda n: Document(text="a" * n)),
        (checks.MAX_SENTENCE, lambda n: Document(text="a" * n, sentences=[(0, n)])),
        (
            checks.MAX_NESTING,
            lambda n: Document(text="a" * n, mentions=[Mention(i, n) for i in range(n)]),
        ),
        (checks.MAX_NESTING, lambda n: Document(text="a", meta=nested(n))),
    ],
)
def test_each_limit_is_exact(limit, document):
    assert checked(document(limit)).text
    with pytest.raises(CorpusError, match=f"limit of {limit:,}"):
        checked(document(limit + 1))


def zipped(content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", content)
    return stream.getvalue()


@pytest.mark.parametrize(
    "name, pack",
    [
        ("a.jsonl", gzip.compress),
        ("a.pdf", gzip.compress),
        ("a.spacy", zlib.compress),
        ("a.docx", zipped),
    ],
)
def test_a_small_file_that_unpacks_beyond_the_limit_is_refused(save, monkeypatch, name, pack):
    monkeypatch.setattr(checks, "MAX_FILE", 50_000)
    with pytest.raises(CorpusError, match="limit of 50,000"):
        list(read(save(name, pack(b"a" * 100_000))))


@pytest.mark.parametrize("name", ["a.json", "a.jsonld"])
def test_bottomless_json_is_refused(save, name):
    with pytest.raises(CorpusError, match=r"nested (too deeply|over the limit)"):
        list(read(save(name, '{"text":' * 100_000)))


@pytest.mark.parametrize(
    "name, opening, closing",
    [("a.md", "> ", ""), ("a.nif", "<<( <a> <b> ", " )>>"), ("a.rdf", "<a>", "</a>")],
)
def test_bottomless_markup_is_refused(save, name, opening, closing):
    with pytest.raises(CorpusError, match="limit of 100 levels"):
        list(read(save(name, opening * 50_000 + "Hi" + closing * 50_000)))


def test_html_that_is_cut_short_is_read_but_an_open_comment_is_refused(save):
    assert next(read(save("a.html", "<p>R&D" + "<a " * 50_000))).text == "R&D"
    assert next(read(save("a.html", "<p>R&D"))).text == "R&D"
    with pytest.raises(CorpusError, match=r"a\.html:2: .*never closed"):
        list(read(save("a.html", "<p>One\n<!-- <p>Two")))


def test_unclosed_html_elements_are_no_nesting_fault(save):
    save("a.html", "<font>a</b>" * 20_000)
    assert next(read("a.html")).text == "a" * 20_000


@pytest.mark.parametrize(
    "name, old, new, survivors",
    [
        ("native.jsonl", '"d1",', '"d1"', ["d2", "native.jsonl#3"]),
        ("native.jsonl", '"end": 20', '"end": 99', ["d1", "native.jsonl#3"]),
        ("spert.json", '"end": 4', '"end": 9', ["spert.json#2"]),
        ("gum.conllu", "Entity=2)|", "", ["d2"]),
        ("onto.conll", "\n\n#end document", "", ["d#1"]),
        ("trial.pubtator", "48\t53", "47\t52", ["8"]),
        ("news.bio", "joined VBD O", "joined", ["news.bio#2"]),
        ("rows.csv", ",7", ",7,8", ["c"]),
    ],
)
def test_a_bad_document_does_not_take_the_rest_of_its_file(samples, name, old, new, survivors):
    errors = []
    assert [d.id for d in read(samples(name, old, new), on_error=errors.append)] == survivors
    assert [error.path for error in errors] == [Path(name)]


def test_undecodable_bytes_cost_only_their_own_document(save):
    save("in/a.jsonl", b'{"text": "caf\xe9"}\n{"text": "tea"}')
    save("in/b.txt", b"\n\ncaf\xe9")
    save("in/c.txt", "milk")
    errors = []
    assert [document.text for document in read("in", on_error=errors.append)] == ["tea", "milk"]
    assert [(error.path.name, error.line) for error in errors] == [("a.jsonl", 1), ("b.txt", 3)]
    assert all("--encoding" in error.fix for error in errors)


def test_annotations_that_are_ignored_cannot_spoil_a_text(samples):
    samples("paired/hire.ann", "0 3", "0 x")
    samples("native.jsonl", '"end": 20', '"end": "x"')
    documents = Reader(annotations=False).read("paired/hire.txt", "native.jsonl")
    assert [document.mentions for document in documents] == [[]] * 4


@pytest.fixture(params=["file", "server"])
def elsewhere(request, tmp_path):
    """The address of a file, or of a server of this test's own, that must stay untouched."""
    (secret := tmp_path / "secret").write_text(SECRET)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield (
            secret.as_uri()
            if request.param == "file"
            else f"http://127.0.0.1:{server.getsockname()[1]}/"
        )
        with pytest.raises(BlockingIOError):
            server.accept()


def outcome(name):
    try:
        return repr(list(read(name)))
    except CorpusError as error:
        return str(error)


def test_xml_entities_and_dtds_are_not_fetched(samples, save, elsewhere):
    assert "NW.01" in outcome(samples("paired/news.apf.xml", "apf.v4.0.1.dtd", elsewhere))
    entity = f'[<!ENTITY x SYSTEM "{elsewhere}">]'
    assert "declares entities" in outcome(
        samples("paired/news.apf.xml", f'SYSTEM "{elsewhere}"', entity)
    )
    save(
        "a.rdf",
        f'<!DOCTYPE r {entity}><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
        'xmlns="http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#">'
        '<Context r:about="urn:a"><isString>&x;</isString></Context></r:RDF>',
    )
    assert "invalid RDF/XML" in outcome("a.rdf")


def test_a_json_ld_context_is_not_fetched(save, elsewhere):
    save("a.jsonld", json.dumps({"@context": elsewhere, "@id": "urn:a", "isString": "Hi"}))
    assert "invalid JSON-LD" in outcome("a.jsonld")


@pytest.mark.parametrize("name", ["a.html", "a.md"])
def test_pages_include_nothing(save, elsewhere, name):
    tags = f'<!--#include virtual="{elsewhere}" --><iframe src="{elsewhere}"></iframe>'
    assert next(read(save(name, f'{tags}<img src="{elsewhere}">Hi'))).text.strip() == "Hi"


def test_a_word_document_includes_nothing(save, elsewhere):
    file = docx.Document()
    file.add_paragraph("Hi ENTITY")
    file.save(plain := io.BytesIO())
    with zipfile.ZipFile(plain) as original, zipfile.ZipFile("a.docx", "w") as edited:
        for name in original.namelist():
            doctype = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{elsewhere}">]><w:document'.encode()
            content = original.read(name).replace(b"ENTITY", b"&x;")
            edited.writestr(name, content.replace(b"<w:document", doctype))
    assert next(read("a.docx")).text == "Hi"


def test_entities_that_expand_without_end_are_refused(save):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(6))
    save("a.rdf", f'<!DOCTYPE r [<!ENTITY e0 "laugh">{entities}]><r/>')
    assert "entity e3 stands for over" in outcome("a.rdf")


@pytest.mark.parametrize("name", ["a.txt", "a.html", "a.jsonl", "a.csv", "a.eml"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_an_encoding_is_never_guessed(save, name, encoding):
    with pytest.raises(CorpusError, match=r"(?s)zero bytes.*--encoding"):
        list(read(save(name, "Ada left.".encode(encoding))))


def test_a_byte_order_mark_overrides_the_named_encoding(save):
    for encoding in "cp1252", "utf-8-sig", "utf-16":
        save(f"in/{encoding}.txt", "café".encode(encoding))
    assert [document.text for document in read("in", encoding="cp1252")] == ["café"] * 3


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_are_whole_wherever_a_chunk_ends(save, monkeypatch, line_end):
    monkeypatch.setattr("iobie_py.formats.source._CHUNK_SIZE", 7)
    lines = ['{"text": "Zoë"}'] * 2000 + ["{"]
    errors = []
    documents = read(save("a.jsonl", line_end.join(lines)), on_error=errors.append)
    assert [document.text for document in documents] == ["Zoë"] * 2000
    assert [error.line for error in errors] == [2001]
