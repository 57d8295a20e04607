from concurrent.futures import ThreadPoolExecutor, wait

import httpx
import psutil
import pytest
import rdflib
from fastapi.testclient import TestClient
from playwright.sync_api import expect

from iobie_py.server.app import MEDIA_TYPES, create_app, negotiated
from iobie_py.server.guards import MAX_REQUEST

TEXT = "Marta Lindqvist was born in Malmö. Nordvik Labs supplies Bergen Marine."
START = "\ufeff# Mine <img src=x onerror=alert(1)>\r\n@prefix : <urn:x:> .   # kept\r\n"
TRIGGER = '\n:supplies <urn:iobie:vocab:trigger> "supplies" .\n'
expect.set_options(timeout=15_000)


@pytest.fixture
def bench(page, server):
    address, file = server
    file.write_bytes(START.encode())
    page.goto(address)
    page.get_by_label("Text").fill(TEXT)
    expect(page.locator(".prose")).to_have_text(TEXT)
    return page


def append(page, turtle):
    editor = page.get_by_label("Ontology")
    editor.fill(editor.input_value() + turtle)


def test_an_edit_shows_what_it_added_and_an_error_keeps_the_last_good_rules(bench):
    append(bench, TRIGGER)
    expect(bench.locator("tr.added .property")).to_have_text("supplies")
    append(bench, ":a :b :c :d .")
    expect(bench.locator("#problem")).to_contain_text("Line 5")
    expect(bench.locator("#gutter b")).to_have_text("5")
    bench.get_by_label("Text").fill("Microsoft Corporation supplies Bergen Marine.")
    expect(bench.locator("tbody tr", has_text="Microsoft")).to_contain_text("supplies")
    bench.get_by_label("Ontology").fill("")
    expect(bench.locator("tr.removed .property")).to_have_text("supplies")
    expect(bench.locator("#problem")).to_be_empty()


def test_selected_words_become_a_rule_whose_fact_is_explained_and_downloaded(bench):
    start = TEXT.index("supplies")
    bench.get_by_label("Text").evaluate(
        f"e => {{ e.focus(); e.setSelectionRange({start}, {start + 8}) }}"
    )
    bench.get_by_label("Class or property").fill("supplier of")
    bench.get_by_role("button", name="Add rule").click()
    bench.locator("tr.added").click()
    expect(bench.locator("#explanation")).to_contain_text('rule: "supplies" states supplier_of')
    with bench.expect_download() as download:
        bench.get_by_role("button", name="Download RDF").click()
    graph = rdflib.Graph().parse(download.value.path(), format="turtle")
    assert (None, rdflib.URIRef("urn:x:supplier_of"), None) in graph


def test_saving_keeps_the_layout_and_never_a_change_on_disk(bench, server):
    save, file = bench.get_by_role("button", name="Save ontology"), server[1]
    append(bench, TRIGGER)
    save.click()
    expect(save).to_be_disabled()
    assert file.read_bytes() == (START + TRIGGER.replace("\n", "\r\n")).encode()
    file.write_text("# A colleague's work")
    expect(bench.locator("tr.added")).to_have_count(1)
    append(bench, "# more")
    save.click()
    expect(bench.locator("#problem")).to_contain_text("changed on disk")
    assert file.read_text() == "# A colleague's work"
    assert [path.name for path in file.parent.iterdir()] == [file.name]


@pytest.fixture
def client(server):
    server[1].write_text(START + TRIGGER)
    with httpx.Client(base_url=server[0], timeout=60, trust_env=False) as client:
        yield client


@pytest.mark.parametrize(
    ("kind", "words", "term", "wanted"),
    [
        ("name", 'the "Oak"', "Ship", "Ship"),
        ("precededBy", "aboard", "Ship", "Ship"),
        ("never", "Malmö", "Place", None),
    ],
)
def test_each_kind_of_rule_works_as_it_is_written(client, kind, words, term, wanted):
    rule = {"ontology": "# no line end", "kind": kind, "words": words, "term": term}
    ontology = rule["ontology"] + client.post("workbench/rule", json=rule).text
    text = 'She sailed aboard Valdora past the "Oak". She was born in Malmö.'
    found = client.post("workbench/extract", json={"text": text, "ontology": ontology}).json()
    types = [mention[2] for mention in found["results"]["mentions"]]
    assert wanted in types if wanted else term not in types


def test_extraction_by_content_negotiation(client):
    document = client.post("extract", json={"text": TEXT}).json()
    assert {"birthPlace", "supplies"} <= {relation["type"] for relation in document["relations"]}
    graphs = [
        set(
            rdflib.Graph().parse(
                data=client.post("extract", json={"text": TEXT}, headers={"Accept": kind}).text,
                format=kind,
            )
        )
        for kind in list(MEDIA_TYPES)[1:]
    ]
    assert all(graph and graph == graphs[0] for graph in graphs)
    assert (
        client.post("extract", json={"text": TEXT}, headers={"Accept": "image/png"}).status_code
        == 406
    )
    assert client.get("health").json()["status"] == "ok"
    assert set(client.get("openapi.json").json()["paths"]) == {"/extract", "/health"}


@pytest.mark.parametrize(
    ("accept", "wanted"),
    [
        ("*/*", "application/json"),
        ("text/*", "text/turtle"),
        ("application/json;q=0.2, text/turtle;q=0.5", "text/turtle"),
        ("text/turtle, */*", "text/turtle"),
        ("application/json;q=0", None),
    ],
)
def test_qualities(accept, wanted):
    assert negotiated(accept) == wanted


def test_guards(client):
    for headers in {"Host": "evil.example"}, {"Origin": "http://evil.example"}, {"Origin": "null"}:
        assert client.post("extract", json={"text": "a"}, headers=headers).status_code == 403
    large = b" " * (MAX_REQUEST + 1)
    for content in large, iter([large]):
        assert client.post("extract", content=content).status_code == 413
    for body in {"txt": "a"}, {"text": "a" * 1_000_001}, {"text": "a", "min_confidence": 2}:
        assert set(client.post("extract", json=body).json()) >= {"problem", "fix"}


def test_concurrent_requests_get_their_own_answers(client, dev):
    def ask(number):
        trial = {
            "text": dev[number].text,
            "ontology": f'<urn:x:C{number}> <urn:iobie:vocab:pattern> "the" .',
        }
        return client.post("extract", json={"text": trial["text"]}).json(), client.post(
            "workbench/extract", json=trial
        ).json()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(12))) == list(map(ask, range(12)))


def test_only_the_named_fields_join_dublin_core(client):
    body = {"text": TEXT, "meta": {"title": "A move", "ssn": "078-05-1120", "desk": "night"}}
    for fields in [], ["desk"]:
        graph = client.post(
            "extract", json=body | {"meta_fields": fields}, headers={"Accept": "text/turtle"}
        ).text
        assert ("A move" in graph, "night" in graph, "078-05" in graph) == (
            True,
            bool(fields),
            False,
        )


def test_health_answers_while_an_extraction_cannot_go_on(english):
    before = set(psutil.Process().children())
    app = create_app(english)
    [worker] = [
        p for p in set(psutil.Process().children()) - before if "popen_loky" in str(p.cmdline())
    ]
    with TestClient(app, "http://127.0.0.1") as client, ThreadPoolExecutor(1) as pool:
        worker.suspend()
        try:
            extraction = pool.submit(client.post, "/extract", json={"text": TEXT})
            assert not wait([extraction], timeout=1).done
            assert client.get("/health").json()["status"] == "ok"
        finally:
            worker.resume()
        assert extraction.result().json()["relations"]


def test_an_amount_has_its_value_and_unit(client):
    found = client.post("extract", json={"text": "The bridge cost $2.5 billion."}).json()
    assert ("2500000000", "USD") in [(e.get("value"), e.get("unit")) for e in found["entities"]]
