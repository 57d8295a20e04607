import gzip
import io
import os
from pathlib import Path

import pytest

from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats import input_files, read


def test_folders_are_walked_in_order_without_paperwork(save, caplog):
    wanted = ["in/a/z.TXT", "in/b.txt", "in/license_deal.txt"]
    for name in [*wanted, "in/README.md", "in/LICENSE", "in/.x.txt", "in/.git/a", "in/c.png"]:
        save(name)
    Path("in/a/loop").symlink_to("..")
    assert input_files(["in"]) == list(map(Path, wanted))
    assert [document.id for document in read("in")] == wanted
    assert "skipped: READMEs and licences (2), .png files (1)" in caplog.text


def test_identity_is_a_relative_path_however_the_file_is_named(save):
    inside, outside = Path(save("in/a.txt")), Path(save("../other/b.txt"))
    for paths in (inside, outside), (inside.resolve(), outside.resolve().parent):
        assert [document.id for document in read(*paths)] == ["in/a.txt", "other/b.txt"]


def test_a_file_given_twice_is_refused(save):
    with pytest.raises(CorpusError, match="already read"):
        list(read(save("in/a.txt"), "in"))


def test_standard_input_is_known_by_its_text(monkeypatch):
    def piped(data):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return next(read("-")).id

    assert piped(b"One") == piped(b"One") != piped(b"Two")
    assert piped(b'{"id": 17, "text": "One", "mentions": null}') == "17"


def test_json_lines_are_read_lazily(save):
    documents = read(save("a.jsonl", b'{"text": "One"}\nbroken'))
    assert next(documents).text == "One"
    with pytest.raises(CorpusError, match=r"a\.jsonl:2"):
        next(documents)


def test_indented_json_is_read(save):
    assert next(read(save("a.json", b'{\n  "text": "One"\n}\n'))).text == "One"


def test_values_as_a_table_exports_them_are_understood(save):
    save(
        "a.jsonl", b'{"text": "Ada", "mentions": [{"start": "0", "end": 3.0, "type": " Person "}]}'
    )
    (mention,) = next(read("a.jsonl")).mentions
    assert (mention.span, mention.type) == ((0, 3), "Person")


def test_format_overrides_recognition(save):
    assert next(read(save("a.json", b"{}"), format="text")).text == "{}"


def test_another_encoding_must_be_named(save):
    save("a.txt", b"line\n" * 5000 + "café".encode("cp1252"))
    with pytest.raises(CorpusError, match=r"(?s)a\.txt:5001.*--encoding"):
        list(read("a.txt"))
    assert next(read("a.txt", encoding="cp1252")).text.endswith("café")


@pytest.mark.parametrize("option", ["format", "encoding"])
def test_unknown_options_are_refused(save, option):
    with pytest.raises(SettingsError, match=f"unknown {option}"):
        list(read(save("a.txt"), **{option: "nonsense"}))


@pytest.mark.parametrize(
    "name, message",
    [
        ("gone.txt", "No such"),
        ("empty", "no documents"),
        ("blank.jsonl", "no documents"),
        ("cut.gz", "cut short"),
    ],
)
def test_unusable_inputs_are_named(save, name, message):
    Path("empty").mkdir()
    save("blank.jsonl", b"\n")
    save("cut.gz", gzip.compress(b"Ada left.")[:-6])
    with pytest.raises(CorpusError, match=f"{name}.*{message}"):
        list(read(name))


def test_equal_names_in_two_folders_are_told_apart(save):
    names = ["2020/may/a.txt", "2021/may/a.txt", "2021/may/b.txt"]
    for name in names:
        save(f"../corpus/{name}")
    assert [document.id for document in read("../corpus")] == [*names[:2], "may/b.txt"]


def test_corpora_that_are_named_apart_keep_their_own_layers(samples):
    samples("native.jsonl", '"id": "d', '"id": "n')
    people = '{"text": "Ada", "mentions": [{"start": 0, "end": 3}]}\n'
    Path("people.jsonl").write_text(people * 2)
    assert [d.layers for d in read("people.jsonl", "native.jsonl")][:2] == [["mentions"]] * 2


@pytest.mark.parametrize(
    "text", ["Zoe\u0308\xa0left 😀", "hard\r\nwrapped\rlines\n\n\n", "", "Plan B\nType O\nA - B"]
)
def test_text_is_never_changed(save, text):
    assert next(read(save("a.txt", text))).text == text


def test_pipes_are_known_by_their_text(save):
    def piped(data):
        reading, writing = os.pipe()
        os.write(writing, data)
        os.close(writing)
        with os.fdopen(reading):
            return next(read(f"/dev/fd/{reading}")).id

    assert piped(b"One") == piped(b"One") != piped(b"Two")
