import os
import stat

import pytest

from iobie_py.errors import OutputError
from iobie_py.output import atomic_output


def write(path, inputs=()):
    with atomic_output(path, inputs=inputs) as stream:
        stream.write(b"new")


@pytest.fixture
def existing(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b"old")
    return tmp_path / "a.jsonl"


def test_a_new_file_has_the_usual_permissions(existing):
    write(fresh := existing.with_name("b.ttl"))
    assert (fresh.read_bytes(), fresh.stat().st_mode) == (b"new", existing.stat().st_mode)


def test_replacing_through_a_link_keeps_the_link_and_the_permissions(existing):
    existing.chmod(0o640)
    (link := existing.with_name("link")).symlink_to(existing)
    write(link)
    assert link.is_symlink()
    assert (existing.read_bytes(), stat.S_IMODE(existing.stat().st_mode)) == (b"new", 0o640)


@pytest.mark.parametrize("interruption", [RuntimeError, KeyboardInterrupt])
def test_an_interruption_leaves_things_as_they_were(existing, interruption):
    with pytest.raises(interruption), atomic_output(existing) as stream:
        stream.write(b"half")
        raise interruption
    assert (list(existing.parent.iterdir()), existing.read_bytes()) == ([existing], b"old")


@pytest.mark.parametrize("output", ["a.jsonl", "link"])
@pytest.mark.parametrize("given", ["a.jsonl", "link", "."])
def test_an_input_is_never_overwritten(existing, output, given):
    existing.with_name("link").symlink_to(existing)
    with pytest.raises(OutputError, match="overwrite the input"):
        write(existing.parent / output, ["-", existing.parent / given])
    assert existing.read_bytes() == b"old"


def test_a_file_that_an_input_folder_would_not_read_may_be_replaced(existing):
    graph = existing.rename(existing.with_name("graph.ttl"))
    write(graph, [graph.parent])
    assert graph.read_bytes() == b"new"


@pytest.mark.parametrize("name", [".", "new/", "missing/a.ttl", "a.jsonl/a.ttl", "n" * 300])
def test_unwritable_targets_are_refused(existing, name):
    with pytest.raises(OutputError):
        write(f"{existing.parent}/{name}")


def test_pipes_and_devices_are_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(pipe)
        assert reader.read() == b"new"
    assert pipe.is_fifo()
    write(os.devnull)


def test_a_dash_is_standard_output(capsysbinary):
    write("-")
    assert capsysbinary.readouterr().out == b"new"
