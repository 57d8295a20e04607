"""A real scheduler and worker processes on loopback, and shards."""

import json
import os
import signal
from pathlib import Path

import fsspec
import pytest
import rdflib
from distributed import Client, LocalCluster, get_task_stream

import iobie_py
from iobie_py.formats import Reader
from iobie_py.runs.job import Export
from iobie_py.runs.shards import extract_shards


@pytest.fixture(scope="module")
def cluster():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as running,
        Client(running, set_as_default=False) as client,
    ):
        yield client


def test_the_graph_survives_a_killed_worker(cluster, english, corpus):
    texts = [f"{document.text} {' ' * 50_000}" for document in corpus[:24]]
    found = english.extract(texts, jobs=cluster.scheduler.address)
    first = next(found)
    victim = min(cluster.run(os.getpid).values())
    os.kill(victim, signal.SIGKILL)
    assert [first, *found] == list(english.extract(texts))
    assert victim not in cluster.run(os.getpid).values()
    assert not any(name.startswith("iobie") for name in cluster.cluster.scheduler.worker_plugins)


def test_folds_train_on_the_cluster(cluster, corpus, monkeypatch):
    monkeypatch.setattr("iobie_py.training.cross_fitting._SMALL", 0)
    with get_task_stream(cluster) as executed:
        remote = iobie_py.train(corpus, rounds=1, base=False, jobs=cluster.scheduler.address)
    assert executed.data
    assert remote.serialized == iobie_py.train(corpus, rounds=1, base=False, jobs=1).serialized


def test_an_absent_scheduler_is_named(english, monkeypatch):
    monkeypatch.setattr("iobie_py.parallel._SECONDS_TO_CONNECT", 0.2)
    with pytest.raises(iobie_py.IobieError, match="no Dask scheduler answers"):
        list(english.extract(["Oslo."], jobs="no-such-protocol://x"))


def lines(documents):
    return "".join(json.dumps({"id": d.id, "text": d.text}) + "\n" for d in documents)


def test_shards_are_made_once_and_hold_the_whole_graph(iobie, cluster, dev):
    Path("in").mkdir()
    for number in range(3):
        Path(f"in/{number}.jsonl").write_text(lines(dev[number::3]))
    command = "extract", "in", "--shards", "out", "--scheduler", cluster.scheduler.address
    assert "written (3)" in iobie(*command).stderr
    Path("in/1.jsonl").write_text(lines(dev[1::3][1:]))
    Path("in/note.txt").write_text("Marta Lindqvist was born in Malmö.")
    assert "finished before (2), written (2)" in iobie(*command).stderr
    graph = rdflib.Graph()
    for shard in Path("out").glob("[!.]*"):
        graph.parse(shard)
    assert set(graph) == set(rdflib.Graph().parse(data=iobie("extract", "in").stdout))


def test_shards_at_any_location_with_a_bad_document(english, dev):
    memory, errors = fsspec.filesystem("memory"), []
    memory.pipe({"/in/a.jsonl": lines(dev).encode() + b"{\n", "/in/b.txt": b"Oslo is cold."})

    def run():
        options = {"to": "jsonl", "jobs": 1, "progress": lambda *_: None}
        reader = Reader(annotations=False, on_error=errors.append)
        return extract_shards(
            ["memory://in"],
            "memory://out",
            english,
            english.options(),
            Export(),
            reader=reader,
            **options,
        )

    assert (run(), run()) == ({"written": 2}, {"written": 1, "finished before": 1})
    assert [(error.path, error.line) for error in errors] == [("memory:///in/a.jsonl", 16)] * 2
    assert json.loads(memory.cat("/out/in+b.txt.jsonl"))["id"] == "in/b.txt"


def test_a_scheduler_without_workers_is_named(english, monkeypatch, caplog):
    monkeypatch.setattr("iobie_py.parallel._SECONDS_WITHOUT_WORKERS", 0)
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as empty,
        pytest.raises(iobie_py.IobieError, match="has no workers"),
    ):
        list(english.extract(["Oslo."], jobs=empty.scheduler_address))
    assert "has no workers; waiting" in caplog.text
