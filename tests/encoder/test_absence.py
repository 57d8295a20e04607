import sys

import pytest

import iobie_py


def test_a_missing_extra_is_named(corpus, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("iobie_py.training.encoder")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(iobie_py.IobieError, match=r"pip install '\.\[encoder\]'"):
        iobie_py.train(corpus, encoder="any")


def test_a_feature_set_that_would_ignore_the_encoder_is_refused(corpus):
    with pytest.raises(iobie_py.IobieError, match="no family named encoder"):
        iobie_py.train(corpus, features="paper", encoder="any")


def test_a_template_that_needs_an_encoder_says_so(corpus, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'extends = "default"\ntokens.features.a = ["encoded_outer"]'
    )
    with pytest.raises(iobie_py.IobieError, match="train with --encoder"):
        iobie_py.train(corpus, features=tmp_path / "mine.toml", base=False, jobs=1)
