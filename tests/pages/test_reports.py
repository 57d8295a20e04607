import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from iobie_py import Document, Mention, Relation, read
from iobie_py.api.scoring import evaluation
from iobie_py.reports.evaluation import distances, evaluation_page
from iobie_py.saving import save_report

HOSTILE = "</script><img src=x onerror=alert(1)><!-- {{7*7}} @documents@"
NESTED = Document(
    id=HOSTILE,
    text=f"😀 Bank of Oslo hired Ada. She left. {HOSTILE}",
    mentions=[
        Mention(2, 14, "Firm", "bank"),
        Mention(10, 14, HOSTILE, "oslo"),
        Mention(21, 24, "Person", "ada"),
        Mention(26, 29, "Person", "ada"),
        Mention(7, 20, "Crossing", "x"),
    ],
    relations=[
        Relation("hired", "bank", "ada", (0, 2), 0.4),
        Relation(HOSTILE, "bank", "oslo", (0, 1), 0.9),
    ],
)


@pytest.fixture
def report(page, tmp_path):
    def show(stages):
        save_report(stages, tmp_path / "report.html", joint=False)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return show


def test_mentions_nest_chains_light_up_and_text_stays_text(report):
    page = report([[NESTED]])
    assert page.locator(".prose").text_content() == NESTED.text
    expect(page.locator("[data-entity=bank] [data-entity=oslo]")).to_have_text("Oslo")
    assert "".join(page.locator("[data-entity=x]").all_text_contents()) == "of Oslo hired"
    page.locator("[data-entity=ada]").first.hover()
    expect(page.locator(".lit")).to_have_text(["Ada", "She"])
    expect(page.locator("img")).to_have_count(0)


def test_facts_sort_jump_to_their_evidence_and_are_drawn(report):
    page = report([[NESTED]])
    for order in ["0.40", "0.90"], ["0.90", "0.40"]:
        page.get_by_role("button", name="Confidence").click()
        expect(page.locator("tbody td:last-child")).to_have_text(order)
    page.get_by_role("cell", name="hired").click()
    expect(page.locator(".evidence")).to_have_text(["Bank of Oslo", "Ada"])
    assert page.evaluate("[graph.nodes().length, graph.edges().length]") == [3, 2]


def test_the_switch_marks_what_a_round_changed(report):
    later = replace(
        NESTED,
        mentions=[*NESTED.mentions[:4], Mention(30, 34, "Event", "y")],
        relations=NESTED.relations[1:],
    )
    page = report([[NESTED, later, later]])
    page.get_by_role("button", name="Round 2").click()
    expect(page.locator(".mention.added")).to_have_text("left")
    expect(page.locator("tr.removed .property")).to_have_text("hired")
    page.get_by_role("button", name="Round 3").click()
    expect(page.locator(".added, .removed")).to_have_count(0)


def test_a_thousand_documents_and_a_long_one(report):
    long = Document(
        id="long",
        text="x " * 30_000 + "Ada Bob",
        mentions=[Mention(60_000, 60_003, "P", "a"), Mention(60_004, 60_007, "P", "b")],
        relations=[Relation("a-last", "a", "b", (0, 1))],
    )
    page = report([[replace(NESTED, id=f"d{number}")] for number in range(999)] + [[long]])
    page.get_by_label("of all documents").check()
    expect(page.locator("tbody tr")).to_have_count(100)
    page.get_by_role("button", name="Confidence").click()
    page.get_by_role("cell", name="a-last").click()
    expect(page.locator(".evidence")).to_have_text(["Ada", "Bob"])
    page.get_by_label("Search documents").fill("d998")
    page.locator("#documents button").click()
    expect(page.locator("#title")).to_have_text("d998")


def test_extract_writes_every_round(page, root, english, tmp_path):
    command = Path(sys.executable).with_name("iobie"), "extract", root / "examples/news.txt"
    subprocess.run(
        [*command, "--open", "--inference", "joint", "-o", tmp_path / "out.html"], check=True
    )
    page.goto((tmp_path / "out.html").as_uri())
    expect(page.locator("#rounds button")).to_have_text(["Round 1", "Round 2", "Joint"])
    text = (root / "examples/news.txt").read_text()
    [stages] = english.stages(
        [text], english.options(inference="joint", open=True)._replace(every_stage=True)
    )
    expect(page.locator("tbody tr")).to_have_count(len(stages[-1].relations))
    assert stages[0] == english.extract(text, rounds=1)


def test_a_document_renders_in_a_notebook(page):
    page.set_content(NESTED._repr_html_())
    expect(page.frame_locator("iframe").locator("[data-entity=ada]")).to_have_text(["Ada", "She"])


def test_the_evaluation_shows_confusions_distances_and_errors(page):
    wrong = replace(
        NESTED,
        mentions=[
            replace(NESTED.mentions[0], type="Person", confidence=0.7),
            *NESTED.mentions[1:4],
        ],
        relations=NESTED.relations[:1],
    )
    page.set_content(evaluation_page(evaluation([NESTED], None, None, [wrong], None, None, None)))
    row = page.locator("#confusions tr", has=page.locator("th:first-child", has_text="Firm"))
    assert row.locator("td").all_text_contents()[0].strip() == "1"
    assert [s.split("  ")[0] for s in page.locator("summary").all_text_contents()] == [
        "Missed facts 1",
        "Missed mentions 1",
        "Wrong types 1",
    ]
    expect(page.locator(".errors tr", has_text="Person, not Firm").locator("mark")).to_have_text(
        "Bank of Oslo"
    )
    expect(page.locator("#calibration circle")).to_have_count(2)
    expect(page.locator("img")).to_have_count(0)
    assert distances([NESTED]) == {"coreference": [0], "relations": [2, 1]}


@pytest.fixture
def deals(root):
    return next(read(root / "tests/formats/samples/deals.jsonl"))


def test_qualifiers_and_amounts_are_shown_and_claims_set_apart(report, deals):
    page = report([[deals]])
    expect(page.locator("#summary")).to_have_text("1 document, 5 facts, 1 claim")
    first = page.locator("tbody tr").first
    expect(first.locator(".qualifier")).to_have_text(
        ["time 2019", "seller Orbis", "price 2,500,000,000 USD"]
    )
    first.click()
    expect(page.locator(".evidence")).to_have_text(
        ["2019", "Acme", "Zenith", "Orbis", "$2.5 billion"]
    )
    page.get_by_role("button", name="Subject").click()
    expect(page.locator("tbody:not(.claims) .badge")).to_have_text(["former"])
    expect(page.locator(".claims .badge")).to_have_text(["planned"])
    assert page.evaluate("graph.edges('[line=\"dashed\"]').map((e) => e.data('label'))") == [
        "acquired (planned)"
    ]


def test_the_evaluation_shows_qualifiers_and_claims(page, deals, tmp_path):
    guess = replace(
        deals,
        claims=[],
        relations=[replace(r, qualifiers=r.qualifiers[:1]) for r in deals.relations],
    )
    outcome = evaluation([deals], None, None, [guess], None, None, None)
    (tmp_path / "scores.html").write_text(evaluation_page(outcome))
    page.goto((tmp_path / "scores.html").as_uri())
    expect(page.get_by_role("row", name="qualifiers 100.0 44.4 61.5 9")).to_be_visible()
    expect(page.locator("summary")).to_have_text(
        ["Missed claims 1", "Missed qualifiers 5", "Missed statuses 1"]
    )
