"""A document replaces only one from the same source, in a store and in shards."""

import json
import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pyoxigraph
import pytest

import iobie_py
from iobie_py import Store, read

MARTA, PETER, NINA = (
    f"{name} was born in Oslo." for name in ("Marta Lindqvist", "Peter Hallgren", "Nina Hartwig")
)


def write(path, *lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("\n".join(lines), "utf-8")
    return path


def texts(folder="s"):
    with Store(folder) as store:
        rows = store.query("SELECT ?id ?text { [] dcterms:identifier ?id ; nif:isString ?text }")
        return {row["id"].value: row["text"].value for row in rows}


def sharded(folder="out"):
    lines = [line for f in Path(folder).glob("*.jsonl") for line in f.read_bytes().splitlines()]
    found = {document["id"]: document["text"] for document in map(json.loads, lines)}
    assert len(found) == len(lines)
    return found


def on_disk(folder="s"):
    return b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())


@pytest.fixture
def add(english):
    def add(*inputs, folder="s"):
        with Store(folder, write=True) as store:
            return store.add(read(*inputs), english, evidence="text")

    return add


@pytest.fixture(params=["store", "shards"])
def extract(request, command):
    """Extracts, and gives the text of each document that is then in the result."""

    def extract(*inputs, folder="out", status=0):
        options = ["--evidence", "text"] if request.param == "store" else ["--to", "jsonl"]
        command(
            "extract", *inputs, f"--{request.param}", folder, *options, "--jobs", 1, status=status
        )
        return (texts if request.param == "store" else sharded)(folder)

    return extract


@pytest.fixture
def site(tmp_path):
    """The address of the folder `www`."""
    (tmp_path / "www").mkdir()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("name", "form"), [("q1/report.txt", "{}"), ("a.csv", "id,text\n1,{}"), ("a.csv", "text\n{}")]
)
def test_namesakes_are_both_kept_and_each_replaces_its_own(extract, name, form, monkeypatch):
    first, second = (f"../{year}/data/{name}" for year in (2023, 2024))
    monkeypatch.chdir(Path(write("work/x")).parent)
    [one] = extract(write(first, form.format(MARTA)))
    both = extract(write(second, form.format(PETER)))
    [other] = set(both) - {one}
    assert both == {one: MARTA, other: PETER}
    assert extract(write(second, form.format(NINA))) == {one: MARTA, other: NINA}
    assert extract(write(first, form.format(PETER))) == {one: PETER, other: NINA}


def test_a_file_is_the_same_from_any_working_directory(extract, monkeypatch):
    extract(write("in/a.txt", MARTA))
    monkeypatch.chdir("in")
    assert extract(write("a.txt", PETER), folder="../out") == {"in/a.txt": PETER}


def test_a_project_that_is_moved_goes_on(extract, monkeypatch, tmp_path):
    monkeypatch.chdir(Path(write("old/in/a.csv", "text", MARTA, PETER)).parents[1])
    extract("in")
    monkeypatch.chdir((tmp_path / "old").rename(tmp_path / "new"))
    assert extract(write("in/a.csv", "text", NINA)) == {"in/a.csv#1": NINA}


def test_a_deleted_row_leaves_no_duplicate(extract):
    extract(write("a.csv", "text", MARTA, PETER, NINA))
    assert extract(write("a.csv", "text", PETER, NINA)) == {"a.csv#1": PETER, "a.csv#2": NINA}


def test_a_duplicate_id_costs_only_its_document(extract):
    write("a.csv", "id,text", f"1,{MARTA}", f"1,{PETER}", f"2,{NINA}")
    assert extract("a.csv", status=2) == {"1": MARTA, "2": NINA}


def test_a_changed_page_is_done_again(extract, site):
    for text in MARTA, MARTA.replace("Oslo", "Bern"):  # of one size and one time
        os.utime(write("www/news/a.txt", text), (1e9, 1e9))
        assert extract(f"{site}/news/a.txt") == {"news/a.txt": text}


def test_a_duplicate_between_a_file_and_a_url_costs_only_its_document(command, site):
    write("a.csv", "id,text", f"1,{MARTA}")
    write("www/b.csv", "id,text", f"1,{PETER}", f"2,{NINA}")
    said = command("extract", "a.csv", f"{site}/b.csv", "-o", "c.jsonl", status=2).err
    assert f"{site}/b.csv:2: the document '1' was already read from a.csv:2" in said
    assert sharded(".") == {"1": MARTA, "2": NINA}


def test_shards_of_one_run_may_share_an_id(command):
    write("in/a.csv", "id,text", f"1,{MARTA}")
    write("in/b.csv", "id,text", f"1,{PETER}", f"2,{NINA}")
    arguments = "extract", "in", "--shards", "out", "--to", "jsonl", "--jobs", 1
    assert "got a suffix: 1~" in command(*arguments).err
    assert sorted(sharded().values()) == sorted([MARTA, PETER, NINA])
    assert command(*arguments).err.endswith("Shards: finished before (2)\n")


def test_long_names_get_shards_of_their_own(command):
    names = [write(f"in/{'報告' * 40}{number}.txt", MARTA) for number in range(2)]
    arguments = "extract", "in", "--shards", "out", "--to", "jsonl", "--jobs", 1
    command(*arguments)
    assert sorted(sharded()) == names
    assert "finished before (2)" in command(*arguments).err


def test_a_shard_of_unknown_source_is_replaced_only_by_the_file_that_it_names(command, tmp_path):
    write("work/out/in+a.txt.jsonl", "old")
    write("work/out/.in+a.txt.jsonl.done", '{"digest": "0", "documents": ["in/a.txt"]}')
    os.chdir("work")
    options = "--shards", "out", "--to", "jsonl", "--jobs", 1
    assert "fix: delete" in command("extract", write("../in/a.txt", PETER), *options, status=2).err
    assert Path("out/in+a.txt.jsonl").read_text() == "old"
    command("extract", write("in/a.txt", MARTA), *options)
    assert sharded() == {"in/a.txt": MARTA}


def test_a_renamed_file_keeps_its_documents(add):
    add(write("a.csv", "id,text", f"1,{MARTA}"))
    assert add(Path("a.csv").rename("b.csv")) == {"unchanged": 1}
    assert add(write("b.csv", "id,text", f"1,{PETER}")) == {"replaced": 1}


def test_rows_that_were_not_passed_or_not_reached_stay(add, english):
    add(write("a.csv", "text", MARTA, PETER, NINA))
    with Store("s", write=True) as store:
        assert store.add(list(read("a.csv"))[:1], english, evidence="text") == {"unchanged": 1}
        write("a.csv", "text", MARTA, '"broken" off', NINA)
        store.add(read("a.csv", on_error=lambda _: None), english, evidence="text")
    assert len(texts()) == 3


def test_remove_takes_what_extract_took(command, site, monkeypatch):
    monkeypatch.chdir(Path(write("work/x")).parent)
    inputs = [
        write("../2023/q1/report.txt", MARTA),
        write("rows.csv", "id,text", f"1,{MARTA}", f"2,{PETER}"),
        Path(write("notes/deep/a.csv", "text", MARTA, PETER)).parents[1],
        f"{site}/{Path(write('../www/a.txt', NINA)).name}",
        write("notes2/gone.txt", NINA),
    ]
    command("extract", *inputs, "--store", "s", "--evidence", "text", "--jobs", 1)
    shutil.rmtree("notes2")
    assert "no document '../2024" in command("remove", "s", "../2024/q1/report.txt", status=2).err
    for given, left in zip(inputs, (6, 4, 2, 1, 0), strict=True):
        command("remove", "s", given)
        assert len(texts()) == left


@pytest.mark.parametrize("how", ["removed", "replaced", "cut off"])
def test_no_text_stays_in_the_files(add, how):
    add(write("hallgren.txt", PETER), write("b.txt", MARTA))
    assert b"Hallgren" in on_disk()
    if how == "replaced":
        add(write("hallgren.txt", NINA))
    elif how == "removed":
        with Store("s", write=True) as store:
            rows = store.query("SELECT * { ?s ?p ?o }")
            assert store.remove("hallgren.txt") == 1
        assert list(rows)
        assert b"hallgren" not in on_disk()
    else:
        with pytest.raises(KeyboardInterrupt), Store("s", write=True) as store:
            store.remove("hallgren.txt")
            raise KeyboardInterrupt
        add("b.txt")
    assert b"Hallgren" not in on_disk()
    assert texts()["b.txt"] == MARTA


def test_erasing_can_be_cut_off_while_files_are_exchanged(add, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    add(write("a.txt", PETER), write("b.txt", MARTA))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfileobj", interrupt)
        with Store("s", write=True) as store:
            store.remove("a.txt")
    assert texts() == {"b.txt": MARTA}
    assert add("b.txt") == {"unchanged": 1}
    assert b"Hallgren" not in on_disk()


def test_no_path_reaches_a_graph_or_a_shard(add, command, tmp_path, monkeypatch):
    file = write(tmp_path / "private/notes/a.txt", MARTA)
    monkeypatch.chdir("/")
    add(file, folder=tmp_path / "s")
    command("extract", file, "--shards", tmp_path / "out", "--to", "jsonl", "--jobs", 1)
    assert texts(tmp_path / "s") == sharded(tmp_path / "out") == {"notes/a.txt": MARTA}
    quads = pyoxigraph.Store.read_only(str(tmp_path / "s")).dump(
        format=pyoxigraph.RdfFormat.N_QUADS
    )
    assert b"private" not in quads + on_disk(tmp_path / "out")


@pytest.fixture
def released(root):
    """A store of format 1 beside its inputs. Gives a function that lists the ids in it."""
    shutil.copytree(root / "tests/released/store", "s")
    for name in "staff.txt", "firms.csv":
        shutil.copy(root / "tests/released" / name, name)

    def ids():
        with Store("s") as store:
            rows = store.query("SELECT ?id { [] a prov:Entity ; dcterms:identifier ?id }")
            return sorted(row["id"].value for row in rows)

    return ids


def test_a_store_of_format_1_is_updated_by_its_own_files(add, released):
    before, (header, first, *rest) = released(), Path("firms.csv").read_text().splitlines()
    old = next(read("firms.csv")).text
    write("firms.csv", header, first.replace(old, NINA), *rest)
    assert add(write("staff.txt", PETER), "firms.csv") == {"replaced": len(before)}
    assert released() == before
    assert {NINA, PETER} <= set(texts().values())
    assert add("staff.txt", "firms.csv") == {"unchanged": len(before)}


def test_a_store_of_format_1_loses_nothing_to_other_files(add, released):
    before = released()
    assert add(write("other.csv", "id,text", *(f"{id},{NINA}" for id in before))) == {
        "added": len(before)
    }
    with Store("s", write=True) as store:
        store.remove("other.csv", Path("staff.txt").absolute())
    assert released() == [id for id in before if id != "staff.txt"]


def test_documents_of_a_program_never_replace_those_of_a_file(add, english):
    add(write("a.csv", "id,text", f"1,{MARTA}"))
    with Store("s", write=True) as store:
        for text in PETER, NINA:
            store.add([iobie_py.Document(id="1", text=text)], english, evidence="text")
    assert sorted(texts().values()) == [MARTA, NINA]
