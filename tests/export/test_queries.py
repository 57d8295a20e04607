"""Queries that are unsafe or cannot run, and stores that are damaged."""

import csv
import io
import json
import select
import shutil
import socket
from pathlib import Path

import pytest
import rdflib

from iobie_py import Document, IobieError, Store

TITLES = ['=HYPERLINK("x")', "+1+1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-5", "a,\r\n=b", "é\rz"]
SORTED = "SELECT * { GRAPH ?g { ?s ?p ?o } } ORDER BY ?o"


@pytest.fixture(scope="module")
def folder(english, tmp_path_factory):
    folder, text = tmp_path_factory.mktemp("store"), "Nina Hartwig was born in Oslo."
    with Store(folder, write=True) as store:
        store.add([Document(text=text, meta={"title": title}) for title in TITLES], english)
    return folder


@pytest.mark.parametrize(
    "form",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { service silent <URL> { ?s ?p ?o } }",
        "ASK { ?s ?p ?o .SeRvIcE#\n<URL>{ ?s ?p ?o } }",
        "ASK { ?s ?p ?o FILTER EXISTS { SERVICE <URL> { ?s ?p ?o } } }",
        "ASK { BIND(<URL> AS ?u) SERVICE ?u { ?s ?p ?o } }",
        "PREFIX : <URL> ASK { SERVICE:x { ?s ?p ?o } }",
        "ASK { \\u0053ERVICE <URL> { ?s ?p ?o } }",
        "ASK { SER\\u0056ICE <URL> { ?s ?p ?o } }",
    ],
)
def test_service_is_refused_without_a_connection(folder, form):
    with socket.create_server(("127.0.0.1", 0)) as listener, Store(folder) as store:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with pytest.raises(IobieError, match="not valid" if "\\" in form else "SERVICE is not"):
            store.query(form.replace("URL", address))
        assert not select.select([listener], [], [], 0)[0]


def test_the_word_service_may_stand_anywhere_else(folder):
    query = """PREFIX service: <urn:service:> SELECT ?service { # SERVICE <urn:x> {}
        BIND("SERVICE <urn:x> {}" AS ?service) OPTIONAL { service:a :Service <urn:SERVICE> } }"""
    with Store(folder) as store:
        assert [row["service"].value for row in store.query(query)] == ["SERVICE <urn:x> {}"]


def test_an_unknown_function_is_named(command, folder):
    said = command("query", folder, "SELECT ?s { ?s ?p ?o FILTER(<urn:f>(?o)) }", status=2).err
    assert "<urn:f>" in said and "damaged" not in said


def test_no_cell_is_a_formula(command, folder):
    query = "SELECT ?title ?none (-1.5 AS ?n) { [] dcterms:title ?title }"
    _, *rows = csv.reader(io.StringIO(command("query", folder, query, "--to", "csv").out, ""))
    wanted = [f"'{title}" for title in TITLES[:6]] + TITLES[6:]
    assert sorted(rows) == sorted([title, "", "-1.5"] for title in wanted)


def test_rdfxml_holds_what_was_constructed(command, folder):
    query = 'CONSTRUCT { [] :said ?title, "a"@sv, 7, [] } WHERE { [] dcterms:title ?title }'
    xml, triples = (
        rdflib.Graph().parse(data=command("query", folder, query, "--to", to).out, format=syntax)
        for to, syntax in (("rdfxml", "xml"), ("ntriples", "nt"))
    )
    assert rdflib.Literal("é\rz") in set(xml.objects())
    assert xml.isomorphic(triples)


@pytest.mark.parametrize("damage", ["changed", "cut"])
def test_damage_to_any_file_is_named_at_once(folder, damage):
    patterns = "*.sst", "MANIFEST-*", "CURRENT", "iobie.json"
    for name in (file.name for pattern in patterns for file in folder.glob(pattern)):
        copy = shutil.copytree(folder, f"copy-{name}")
        data = (folder / name).read_bytes()
        start = data[: len(data) // 3]
        rest = b"\xff" * 8 + data[len(start) + 8 :] if damage == "changed" else b""
        Path(copy, name).write_bytes(start + rest)
        for write in False, True:
            with pytest.raises(IobieError, match=r"(?s)damaged.*fix"):
                Store(copy, write=write)


def test_damage_to_a_store_of_format_1_is_named_at_once(root):
    for file in (root / "tests/released/store").glob("*.sst"):
        copy, data = shutil.copytree(file.parent, file.name), file.read_bytes()
        Path(copy, file.name).write_bytes(data[:20] + b"\xff" * 8 + data[28:])
        for write in False, True:
            with pytest.raises(IobieError, match="damaged"):
                Store(copy, write=write)


@pytest.mark.parametrize("pattern", ["*.sst", "MANIFEST-*", "CURRENT"])
def test_a_writer_does_not_start_afresh_where_a_file_is_missing(folder, pattern):
    max(Path(shutil.copytree(folder, "s")).glob(pattern)).unlink()
    with pytest.raises(IobieError, match="damaged"):
        Store("s", write=True)


@pytest.mark.parametrize("settings", [[], {}, {"format_version": "1"}, {"format_version": 99}])
def test_unusable_settings_get_a_message(command, folder, settings):
    Path(shutil.copytree(folder, "s"), "iobie.json").write_text(json.dumps(settings))
    assert "fix:" in command("query", "s", SORTED, status=2).err
