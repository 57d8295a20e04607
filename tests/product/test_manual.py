"""The manual's commands and programs run, and print what it shows."""

import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(text, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def with_free_ports(text):
    text = text.replace("$ iobie serve", "$ iobie serve --port 8000")
    for port in "8000", "8786":
        with socket.create_server(("127.0.0.1", 0)) as probe:
            text = re.sub(rf"(?<=[: ]){port}\b", str(probe.getsockname()[1]), text)
    return text


def prints(output, passage):
    """Training is exact on one machine, but a score may differ a little between two."""
    parts = re.split(r"([-+]?\d+\.\d+)", " ".join(passage.split()))
    pattern = r"([-+]?\d+\.\d+)".join(map(re.escape, parts[::2]))
    wanted = pytest.approx(list(map(float, parts[1::2])), rel=0.01, abs=0.02)
    found = re.finditer(pattern, " ".join(output.split()))
    return any(list(map(float, match.groups())) == wanted for match in found)


@pytest.mark.parametrize(
    ("output", "accepted"),
    [
        ("born 1867-11-07 (0.85)", True),
        ("born  1867-11-07\n(0.86)", True),
        ("born 1867-11-08 (0.85)", False),
        ("born 1867-11-07 (0.65)", False),
    ],
)
def test_a_page_may_be_off_only_by_a_little_in_a_score(output, accepted):
    assert prints(output, "born 1867-11-07 (0.85)") == accepted


@pytest.fixture
def workspace(model_file, monkeypatch):
    """What the pages take for granted: a checkout, a model, and a stand-in for ACE."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copy(model_file, "model")
    (ace := Path("ace2004/data/English")).mkdir(parents=True)
    for number in range(5):
        for sample in (ROOT / "tests/formats/samples/paired").glob("news.*"):
            content = sample.read_text("utf-8").replace("NW.01", f"NW.0{number}")
            (ace / f"{number}{sample.name}").write_text(content, "utf-8")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=[pytest.mark.encoder] * (page.stem == "encoder"))
        for page in PAGES
        if re.search("```(console|python)", page.read_text("utf-8"))
    ],
    ids=lambda page: page.name,
)
def test_a_page_prints_what_it_shows(page, workspace, request):
    if page.stem == "encoder":  # a folder of that name is found before the model itself
        stand_in = request.getfixturevalue("tiny_encoder")
        shutil.copytree(stand_in, "sentence-transformers/all-MiniLM-L6-v2")
    text = with_free_ports(page.read_text("utf-8"))
    for name, content in blocks(text, r"\w+ title=(\S+)"):
        Path(name).write_text(content, "utf-8")
    with ExitStack() as servers:
        for session in re.split(r"(?m)^\$ ", "".join(blocks(text, "console")))[1:]:
            command, *shown = session.splitlines()
            if command.endswith("&"):
                server = subprocess.Popen(f"exec {command[:-1]}", shell=True)
                servers.enter_context(server)
                servers.callback(server.terminate)
                continue
            done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stderr
            for passage in re.split(r"(?m)^\.\.\.$", "\n".join(shown)):
                assert prints(done.stdout, passage), f"{passage}\nis not in\n{done.stdout}"
    for program in blocks(text, "python"):
        subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


def test_the_iteration_trains_and_writes_turtle():
    subprocess.run([sys.executable, ROOT / "scripts/iteration.py"], check=True)
    assert ":founded entity:Organization:Copperleaf_Robotics" in Path("out/graph.ttl").read_text()


def test_the_package_works_from_the_root_of_a_checkout():
    """After a plain `pip install .`, no editable install's finder says where the data is."""
    program = """import sys
sys.meta_path = [finder for finder in sys.meta_path if "editable" not in finder.__module__]
import iobie_py
assert iobie_py.load().extract("Marie Curie was born in Warsaw.").relations"""
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)
