import re

import pytest

import iobie_py
from iobie_py.config import expand
from iobie_py.templates.feature_sets import read_feature_set
from iobie_py.templates.registry import ENTRIES


@pytest.fixture
def feature_file(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return write


def test_braces_multiply_out():
    assert expand("{a,b}.x&{c, d}") == ["a.x & c", "a.x & d", "b.x & c", "b.x & d"]


def test_a_registered_function_is_learned_from_and_travels_to_workers(corpus, feature_file):
    @iobie_py.feature("span")
    def last_letter(spans):
        return [spans.tokens.text(a, b)[-1] for a, b in zip(spans.first, spans.end, strict=True)]

    path = feature_file('extends = "default"\n[types.features]\nmine = ["last_letter & length"]')
    model = iobie_py.train(corpus, features=path, rounds=1, base=False, jobs=1)
    assert "last_letter & length" in model.data.parameters.rounds[0].mentions.types.templates
    texts = [f"{number} {corpus[0].text} " + " " * 50_000 for number in range(18)]
    assert list(model.extract(texts, jobs=2)) == list(model.extract(texts))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[types.features]\nmine = ["head.lema"]', "one of: lemma"),
        ('[types.features]\nmine = ["head"]', "ends at a token"),
        ("[types]\nc3 = 1", "c3"),
        ('[types]\nlater = ["nothing"]', "names no family"),
        ("[types\n", r"mine.toml:2"),
    ],
)
def test_mistakes_in_a_feature_set_are_named(feature_file, text, message):
    with pytest.raises(iobie_py.IobieError, match=message):
        read_feature_set(feature_file(f'extends = "default"\n{text}'))


def test_the_papers_setting_trains_one_crf_per_distance(corpus, dev):
    model = iobie_py.train(corpus, features="paper", rounds=2, base=False, jobs=1)
    first = model.data.parameters.rounds[0]
    assert (len(first.relations.crfs), len(first.coreference.crfs)) == (4, 26)
    assert iobie_py.evaluate(dev, model)[-1].relations.f1 > 0.3


def test_the_manual_lists_every_function(root):
    manual = "".join((root / f"docs/{page}.md").read_text() for page in ("features", "encoder"))
    listed = set(re.findall(r"`([\w+-]+)`", manual))
    own = {n for (_, n), entry in ENTRIES.items() if entry.function.__module__ != __name__}
    assert {name for name in own if name[0] not in "+-"} <= listed
