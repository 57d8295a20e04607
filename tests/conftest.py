import re
from pathlib import Path

import pytest
from hypothesis import settings

import iobie_py

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and ontologies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def corpus():
    return list(iobie_py.read(ROOT / "examples/corpus/train.jsonl"))


@pytest.fixture(scope="session")
def dev():
    return list(iobie_py.read(ROOT / "examples/corpus/dev.jsonl"))


@pytest.fixture(scope="session")
def model(corpus):
    """Trained on the example corpus with the defaults."""
    return iobie_py.train(corpus, jobs=1)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.iobie"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def english():
    return iobie_py.load()


@pytest.fixture(scope="session")
def facts():
    """A document's facts as a set of (subject name, property, object name or value)."""

    def named(document):
        names = {entity.id: entity.value or entity.name for entity in document.entities}
        return {(names[r.subject], r.type, names[r.object]) for r in document.relations}

    return named


@pytest.fixture(scope="session")
def tiny_encoder(corpus, tmp_path_factory):
    """The folder of an untrained one-layer BERT that knows the example corpus's words."""
    torch, transformers = map(pytest.importorskip, ("torch", "transformers"))
    words = {w for document in corpus for w in re.findall(r"\w+|\S", document.text.lower())}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(words)]
    folder = tmp_path_factory.mktemp("encoder")
    transformers.BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
