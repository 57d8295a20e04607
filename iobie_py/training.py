"""From an annotated corpus to a model."""

import zlib
from collections.abc import Iterable, Sequence
from os import fspath
from typing import get_args

from msgspec.structs import replace

from iobie_py import storage
from iobie_py.batching import check_given, identified
from iobie_py.document import Document, Given, Inference, Layer, labels
from iobie_py.encoder.runtime import Reading
from iobie_py.errors import CorpusError, SettingsError, needing_extra
from iobie_py.evaluation import score
from iobie_py.inference.fitting import Progress
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.training import train_rounds
from iobie_py.knowledge import combine, derived_file, inherited_properties, read_ontology
from iobie_py.model import Model, StrPath, checked_inference, load
from iobie_py.parallel import Jobs, resolved
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.storage import Recipe
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.linking.training import LinkedCorpus, fit_weights
from iobie_py.tasks.mention_rules import RuleSpans
from iobie_py.tasks.settings import read_feature_set

_TOLERABLE_OVERLAP = 0.05


def train(
    documents: Iterable[Document],
    *,
    ontologies: Sequence[StrPath] = (),
    features: StrPath = "default",
    rounds: int = 3,
    given: Given | None = None,
    inference: Inference = "rounds",
    lang: str = "en",
    spacy: str | None = None,
    encoder: StrPath | None = None,
    base: bool = True,
    seed: int = 0,
    jobs: Jobs = None,
    progress: Progress = lambda label, done, total: None,
) -> Model:
    """Train on the documents that have annotations. The same seed gives the same model.

    `features` is a TOML file or the name of a bundled set, and `spacy` an installed pipeline.
    `given` adds that setting to training, and makes it the one that `Model.reports` scores.
    `encoder` is the Hugging Face name or the folder of an encoder to fine-tune.
    Every model can infer either way; `inference` is the way that it takes unless asked.
    With `base`, English training builds on the bundled model, unless that has seen the corpus.
    """
    if rounds < 1 or seed < 0:
        raise SettingsError("rounds or seed is too small", "use 1 round or more, and a seed from 0")
    feature_set, files = read_feature_set(features), combine([], map(read_ontology, ontologies))
    feature_set.fit_to_encoder(encoder is not None)
    everything = list(identified(documents))
    pages = [document for document in everything if document.layers == ["links"]]
    only_pages = pages and not any(map(_teaches_mentions, everything))
    if only_pages and base and lang == "en" and encoder is None:
        return _with_links(load(ontologies=ontologies), pages)
    corpus = annotated(everything)
    check_given(corpus, given)
    if encoder is not None:
        with needing_extra("encoder", "training an encoder"):
            from iobie_py.tuning.folds import Tuner
        tuner = Tuner(fspath(encoder), feature_set)
    classes, properties = labels(corpus)
    tasks, files = _tasks(corpus), files or [derived_file(corpus)]
    layers = {layer for document in corpus + pages for layer in document.layers}
    bundled = _base_for(corpus) if base and lang == "en" and spacy is None else None
    packed_base = None
    if bundled:
        packed_base = storage.pack(bundled.recipe, bundled.parameters[:2], None)
        inherited: set[Layer] = {"coreference", "relations"} - layers  # type: ignore[assignment]
        tasks += [f"inherited {layer}" for layer in sorted(inherited)]
        layers |= inherited
        if "relations" in inherited:
            properties = bundled.recipe.properties
            files = [inherited_properties(bundled.knowledge.schema, properties), *files]
    recipe = Recipe(
        language=lang,
        pipeline=spacy,
        features=feature_set,
        ontologies=files,
        classes=classes,
        properties=properties,
        layers=[layer for layer in get_args(Layer) if layer in layers],
        given=given,
        seed=seed,
        inference=checked_inference(inference),
    )
    model = Model(recipe, [Parameters(tasks) for _ in range(rounds + 1)], packed_base)
    progress("Parsing", 0, 1)
    tokens = model.preprocessor(corpus)
    progress("Parsing", 1, 1)
    if not len(tokens):
        raise CorpusError("the corpus has no words", "train on documents with text")
    gold, linker = _learn_links(model, corpus, pages, tokens)
    if encoder is not None:
        tuned, tokens.memo[Reading] = tuner.tune(gold, seed, resolved(jobs), progress)
        model.parameters[0].encoder = tuned
    for view, results in train_rounds(
        gold,
        feature_set,
        model.parameters,
        given=given,
        base=model.consult_base(tokens),
        linker=linker,
        seed=seed,
        jobs=resolved(jobs),
        progress=progress,
    ):
        recipe.reports.append(score(corpus, model.documents(corpus, view, results)))
    recipe.reports[-1].joint = True
    if inference == "rounds":
        recipe.reports.pop()
    return model


def annotated(documents: Iterable[Document]) -> list[Document]:
    """The documents whose mentions or chains were annotated; at least one of them must have any."""
    everything = list(identified(documents))
    if not any(document.mentions for document in filter(_teaches_mentions, everything)):
        raise CorpusError(
            "the corpus has no annotated mentions" if everything else "the corpus is empty",
            "give annotated files; raw text is for `iobie extract`",
        )
    return list(filter(_teaches_mentions, everything))


def _teaches_mentions(document: Document) -> bool:
    return bool({"mentions", "coreference"} & {*document.layers})


def _annotations(model: Model, corpus: Sequence[Document], tokens: TokenTable) -> Annotations:
    gold = Annotations(corpus, tokens, model.knowledge)
    RuleSpans(tokens, model.knowledge).attach(gold.spans)
    return gold


def _learn_links(
    model: Model, corpus: list[Document], pages: list[Document], tokens: TokenTable
) -> tuple[Annotations, Linker]:
    """Give the model its concepts and their weights. Returns the corpus's annotations, and a
    linker that knows of each document only what the others say."""
    gold, recipe = _annotations(model, corpus, tokens), model.recipe
    if "links" not in recipe.layers:
        return gold, model.linker
    both = corpus + pages
    linked = LinkedCorpus(_annotations(model, both, model.preprocessor(both)) if pages else gold)
    linker = linked.out_of_fold(model.ontology_catalogues, recipe.features.open)
    recipe.concepts = linked.concepts(range(len(both)))
    recipe.link_weights = linker.weights = fit_weights(linked.examples(linker), linker.weights)
    return gold, linker


def _with_links(model: Model, pages: list[Document]) -> Model:
    """Hyperlinks say nothing of the words between them, so they teach linking alone."""
    recipe = replace(model.recipe, layers=[*model.recipe.layers, "links"], reports=[])
    model = Model(recipe, model.parameters)
    _learn_links(model, [], pages, model.preprocessor([]))
    return model


def fingerprint(document: Document) -> int:
    """The same for a text however it is spaced or punctuated."""
    return zlib.crc32("".join(filter(str.isalnum, document.text[:500].lower()))[:100].encode())


def _base_for(corpus: Sequence[Document]) -> Model | None:
    """Predictions on documents that the bundled model has seen would earn too much trust."""
    bundled = load()
    seen = set(bundled.recipe.fingerprints)
    overlap = sum(fingerprint(document) in seen for document in corpus)
    return None if overlap > _TOLERABLE_OVERLAP * len(corpus) else bundled


def _tasks(corpus: Sequence[Document]) -> list[str]:
    examples = {
        "coreference": any("coreference" in document.layers for document in corpus),
        "relations": any(r.mentions for document in corpus for r in document.relations),
        "facts": any(not r.mentions for document in corpus for r in document.relations),
    }
    return [task for task, present in examples.items() if present]
