"""Whatever is in a file, reading gives valid documents or an error of our own."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from iobie_py.errors import CorpusError
from iobie_py.formats import checked, read

SAMPLES = Path(__file__).parent / "samples"
NAMES = sorted(str(path.relative_to(SAMPLES)) for path in SAMPLES.rglob("*") if path.is_file())
SPLINTERS = [
    *(character.encode() for character in '\t\n\r\0 ()[]{}|-"#:;,<>&*=/\\09²😀\xa0\ufeff\u2028'),
    *(b"", b"null", b"true", b"[]", b"{}", b"-1", b"1e999", b"NaN", b"\\ud800", b"<![", b"\xff"),
    b"9" * 30,
    b"9" * 5000,
]
PLACES = st.integers(0, 2000)
EDITS = st.tuples(PLACES, st.integers(0, 8), st.sampled_from(SPLINTERS) | PLACES)


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=int(os.environ.get("IOBIE_FUZZ_EXAMPLES", "60")))
@given(st.lists(EDITS, min_size=1, max_size=3))
def test_damage_gives_valid_documents_or_a_corpus_error(name, tmp_path_factory, edits):
    folder = tmp_path_factory.getbasetemp() / name.replace("/", "-")
    if not folder.exists():
        shutil.copytree(SAMPLES, folder)
    data = original = (SAMPLES / name).read_bytes()
    for place, removed, inserted in edits:
        if isinstance(inserted, int):  # a piece from elsewhere in the file
            inserted = original[inserted % len(original) :][:24]
        start = place % len(original)
        data = data[:start] + inserted + data[start + removed :]
    (folder / name).write_bytes(data)
    errors = []
    try:
        documents = list(read(folder / name, on_error=errors.append))
    except CorpusError as error:
        errors.append(error)
    else:
        assert documents == [checked(document) for document in documents]
    assert all(Path(error.path).is_relative_to(folder) for error in errors)
