"""Training with a tiny encoder, and what its model does afterwards."""

import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import iobie_py
from iobie_py.arrays import run_starts
from iobie_py.preprocess.encoder.runtime import Encoder, Encodings
from iobie_py.preprocess.encoder.windows import Splitter
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.keys import combine, keys
from iobie_py.templates.feature_sets import read_feature_set
from iobie_py.training.cross_fitting import assign_folds

pytestmark = pytest.mark.encoder

# No template but the encoder's, so that whatever the model knows, it has from the heads.
ENCODER_ALONE = """extends = "default"
encoder = {epochs = 12, learning_rate = 5e-3, window = 32, batch = 1, masking = 0}
"""
ENCODER_ALONE += "".join(
    f"{task}.features.{family} = []\n"
    for task in ("tokens", "spans", "types", "coreference", "relations", "gate", "facts")
    for family in ("preprocessing", "location", "shape", "semantic", "outside", "iterative")
)


class Interrupted(Exception):
    pass


@pytest.fixture(scope="module")
def train(tiny_encoder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuning")
    (folder / "alone.toml").write_text(ENCODER_ALONE)

    def run(documents, cache="cache", **options):
        usual = {"features": folder / "alone.toml", "rounds": 2, "base": False, "jobs": 1}
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(folder / cache))
            return iobie_py.train(documents, **{"encoder": tiny_encoder} | usual | options)

    return run


@pytest.fixture(scope="module")
def tuned(train, corpus):
    return train(corpus)


def unplaced(corpus):
    return [replace(d, relations=[replace(r, mentions=None) for r in d.relations]) for d in corpus]


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, encoding="utf-8")


def test_a_tuned_model(tuned, train, corpus, dev, tiny_encoder, tmp_path, monkeypatch, subtests):
    """In one test, so that parallel runs of the suite train only once."""
    with subtests.test("the heads alone find mentions, chains and relations"):
        report = iobie_py.evaluate(dev, tuned)[-1]
        assert min(report.mentions.f1, report.coreference_f1) > 0.65 and report.relations.f1 > 0.3

    with subtests.test("no document changes another's result"):
        texts = ["", *(document.text for document in dev), " \n"]
        assert list(tuned.extract(texts)) == list(map(tuned.extract, texts))

    with subtests.test("a long text is read once, to its end"):
        calls, states = [], Encoder.states
        monkeypatch.setattr(Encoder, "states", lambda *a: calls.append(a) or states(*a))
        text = " ".join(document.text for document in dev)
        found = tuned.extract(text, inference="joint")
        assert len(calls) == 1 and found.mentions[-1].end > len(text) - 60

    with subtests.test("explanations name the heads"):
        assert "encoded_relation = subject of " in "".join(
            map(str, iobie_py.explain(tuned, dev[0].text, weights=True))
        )

    with subtests.test("the steps of one score are explained as one"):
        [mention, *_] = iobie_py.explain(
            tuned, dev[0].text, dev[0].text[slice(*dev[0].mentions[0].span)], weights=True
        )
        assert str(mention).count("encoded_mention = over") == 1

    tuned.save(path := tmp_path / "model")
    use = f"import iobie_py; print(iobie_py.load({str(path)!r}).extract({dev[0].text!r}))"
    with subtests.test("extraction needs no training library"):
        hidden = "import sys; sys.modules.update(torch=None, transformers=None, onnx=None)\n"
        assert python(hidden + use).stdout.strip() == str(tuned.extract(dev[0].text))

    with subtests.test("the runtime's telemetry is off, so it stores no identifier"):
        (home := tmp_path / "home").mkdir()
        monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
        for name in "HOME", "XDG_CACHE_HOME":
            monkeypatch.setenv(name, str(home))
        assert python(hidden + use).stdout and not list(home.iterdir())

    with subtests.test("a missing runtime is named"):
        hidden = "import sys; sys.modules.update(torch=None, onnxruntime=None)\n"
        assert "pip install '.[onnx]'" in python(hidden + use).stderr

    with subtests.test("the graphs say nothing of this machine"):
        for graph in tuned.data.parameters.encoder.graphs.values():
            assert b"site-packages" not in graph and str(tiny_encoder).encode() not in graph

    with subtests.test("other CRFs reuse the encoder"):
        stages = set()
        train(corpus, rounds=1, progress=lambda label, *_: stages.add(label))
        assert not any(stage.startswith("Encoder") for stage in stages)

    with subtests.test("the relation head also finds facts between entities"):
        encoder = tuned.data.parameters.encoder
        monkeypatch.setattr(
            "iobie_py.training.encoder.folds.Tuner.tune",
            lambda _, gold, *rest: (encoder, Encodings(gold.spans.tokens, [encoder])),
        )
        [report] = iobie_py.evaluate(dev, train(unplaced(corpus), rounds=1), given="entities")
        assert report.facts.f1 > 0.3


def test_a_resumed_run_ends_as_an_unbroken_one_does(train, corpus, monkeypatch):
    weights, stages = [], []

    def note_weights(network, hints):
        weights.append([tensor.tolist() for tensor in network.state_dict().values()])
        raise Interrupted  # the slow export has tests of its own

    def interrupt(label, done, total):
        if label == "Encoder" and done == 5:
            raise Interrupted

    monkeypatch.setattr("iobie_py.training.encoder.epoch.exported", note_weights)
    monkeypatch.setattr("iobie_py.training.encoder.folds.trunk_graph", lambda *_: None)
    for options in (
        {"cache": "unbroken"},
        {"cache": "broken", "progress": interrupt},
        {"cache": "broken", "progress": lambda label, *_: stages.append(label)},
    ):
        with pytest.raises(Interrupted):
            train(corpus[:4], **options)
    unbroken, resumed = weights
    assert "Encoder, resumed after epoch 5" in stages and resumed == unbroken


def test_the_crfs_learn_from_scores_on_unseen_text(train, model, corpus):
    """Each fold has a class of its own, so an encoder that has not seen it names the other."""
    tokens = model.pipeline.preprocessor(corpus[:20])
    folds = assign_folds(tokens, 2, seed=0)[run_starts(tokens.document)]
    documents = [
        iobie_py.Document(
            text=d.text,
            mentions=[
                iobie_py.Mention(start=m.start, end=m.end, type="AB"[fold]) for m in d.mentions
            ],
            layers=["mentions"],
        )
        for d, fold in zip(corpus, folds, strict=False)
    ]
    types = train(documents, rounds=1, jobs=2).data.parameters.rounds[0].mentions.types
    says = combine(keys("A", "B"), keys("over 50%", "over 50%"))
    assert types.templates["encoded_type"].of(says).argmax(axis=1).tolist() == [1, 0]


def test_gold_that_relates_only_entities_pools_their_mentions(tiny_encoder, model, corpus):
    from iobie_py.training.encoder.examples import passages

    [document] = unplaced(corpus[:1])
    tokens = model.pipeline.preprocessor([document])
    gold = Annotations([document], tokens, model.knowledge)
    splitter = Splitter((tiny_encoder / "tokenizer.json").read_text(), 32, ["case"])
    [passage] = passages(gold, np.zeros(len(tokens), int), splitter, read_feature_set())
    source, target, bag, positives = passage.pairs["relations"]
    found = {
        (gold.sources[source[row]].span, label, gold.sources[target[row]].span)
        for number, label in positives
        for row in np.flatnonzero(bag == number)
    }
    assert len(found) > len(document.relations) and found == {
        (one.span, model.knowledge.schema.property_ids[relation.type], other.span)
        for relation in document.relations
        for one, other in product(document.mentions, repeat=2)
        if (one.entity, other.entity) == (relation.subject, relation.object)
    }


def test_the_exported_graphs_score_as_pytorch_does(tiny_encoder, model, corpus):
    import torch

    from iobie_py.training.encoder.examples import passages
    from iobie_py.training.encoder.exporting import exported
    from iobie_py.training.encoder.network import Network
    from iobie_py.training.encoder.pretrained import fetch

    pretrained, tokenizer, _ = fetch(str(tiny_encoder))
    torch.manual_seed(0)
    network = Network(pretrained, {"tokens": 2, "spans": 3, "relations": 4}, masking=0.5)
    torch.nn.init.normal_(network.trunk.hints.weight, std=0.1)
    tokens = model.pipeline.preprocessor(corpus[:2])
    gold, folds = Annotations(corpus[:2], tokens, model.knowledge), np.zeros(len(tokens), int)
    batch = passages(gold, folds, Splitter(tokenizer, 16, ["case"]), read_feature_set())
    reading = Encodings(tokens, [Encoder(tokenizer, 16, ["case"], exported(network, 1))])
    spans, pairs = batch[0].mentions[:, :2].T, batch[0].pairs["relations"][:2]
    with torch.no_grad():
        states = network.states(batch)[0]
        inputs = states, *torch.tensor(spans), *map(torch.tensor, pairs)
        wanted = (
            network.tokens(states),
            network.spans(*inputs[:3]),
            network.pairs.relations(*inputs),
        )
    found = (
        reading.tags[: len(states)],
        reading.spans(*spans),
        reading.pairs("relations", *spans, *pairs),
    )
    for ours, theirs in zip(found, wanted, strict=True):
        assert np.abs(ours - theirs.numpy()).max() < 0.3 * float(theirs.std())


def test_an_encoder_that_cannot_be_used_is_named(train, corpus, tiny_encoder, tmp_path):
    with pytest.raises(iobie_py.IobieError, match=r"(?s)cannot be loaded.*hf download"):
        train(corpus, encoder=tmp_path / "absent")
    for name in "config.json", "model.safetensors":
        (tmp_path / name).write_bytes(Path(tiny_encoder, name).read_bytes())
    with pytest.raises(iobie_py.IobieError, match="tokenizer"):
        train(corpus, encoder=tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(iobie_py.IobieError, match="cannot be loaded"):
        train(corpus, encoder=tmp_path)
