"""From an annotated corpus to a model."""

from collections.abc import Iterable, Sequence
from typing import get_args

from iobie_py.document import Document, Given, Layer, labels
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.evaluation import score
from iobie_py.inference.fitting import Progress
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.training import train_rounds
from iobie_py.knowledge import combine, derived_file, read_ontology
from iobie_py.model import Model, StrPath, check_given, identified
from iobie_py.parallel import job_count
from iobie_py.storage import Recipe
from iobie_py.tasks.settings import read_feature_set


def train(
    documents: Iterable[Document],
    *,
    ontologies: Sequence[StrPath] = (),
    features: StrPath = "default",
    rounds: int = 3,
    given: Given | None = None,
    lang: str = "en",
    spacy: str | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress = lambda label, done, total: None,
) -> Model:
    """Train on the documents that have annotations. The same seed gives the same model.

    `features` is a TOML file or the name of a bundled set, and `spacy` an installed pipeline.
    `given` adds that setting to training, and makes it the one that `Model.reports` scores.
    """
    if rounds < 1 or seed < 0:
        raise SettingsError("rounds or seed is too small", "use 1 round or more, and a seed from 0")
    feature_set, files = read_feature_set(features), combine([], map(read_ontology, ontologies))
    corpus = annotated(documents)
    check_given(corpus, given)
    classes, properties = labels(corpus)
    recipe = Recipe(
        language=lang,
        pipeline=spacy,
        features=feature_set,
        ontologies=files or [derived_file(corpus)],
        classes=classes,
        properties=properties,
        layers=[layer for layer in get_args(Layer) if any(layer in d.layers for d in corpus)],
        given=given,
        seed=seed,
    )
    model = Model(recipe, [Parameters(_tasks(corpus)) for _ in range(rounds + 1)])
    progress("Parsing", 0, 1)
    tokens = model.preprocessor(corpus)
    progress("Parsing", 1, 1)
    if not len(tokens):
        raise CorpusError("the corpus has no words", "train on documents with text")
    for view, results in train_rounds(
        corpus,
        tokens,
        model.knowledge,
        feature_set,
        model.parameters,
        given=given,
        seed=seed,
        jobs=job_count(jobs),
        progress=progress,
    ):
        recipe.reports.append(score(corpus, model.documents(corpus, view, results)))
    return model


def annotated(documents: Iterable[Document]) -> list[Document]:
    """The documents whose mentions were annotated; at least one of them must have any."""
    everything = list(identified(documents))
    if not any(document.mentions for document in everything):
        raise CorpusError(
            "the corpus has no annotated mentions" if everything else "the corpus is empty",
            "give annotated files; raw text is for `iobie extract`",
        )
    return [document for document in everything if "mentions" in document.layers]


def _tasks(corpus: Sequence[Document]) -> list[str]:
    examples = {
        "coreference": any("coreference" in document.layers for document in corpus),
        "relations": any(r.mentions for document in corpus for r in document.relations),
    }
    return [task for task, present in examples.items() if present]
