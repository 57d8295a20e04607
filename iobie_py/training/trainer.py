"""From an annotated corpus to a model."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace as changed
from os import fspath
from typing import get_args

from msgspec.structs import replace

from iobie_py.batching import check_given, identified
from iobie_py.document import Document, Given, Inference, Layer, labels, qualifier_labels
from iobie_py.errors import CorpusError, SettingsError, needing_extra
from iobie_py.evaluation import Report, score
from iobie_py.knowledge import combine, derived_file, inherited_properties, read_ontology
from iobie_py.knowledge.schema.natures import observed_natures
from iobie_py.model import Model, StrPath, checked_inference, load
from iobie_py.parallel import Jobs, resolved
from iobie_py.pipeline.documents import to_documents
from iobie_py.pipeline.parameters import ModelConfig, ModelData
from iobie_py.pipeline.pipeline import knowledge_of, linker_of, with_base_model
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import Batch, Mode, View
from iobie_py.templates.feature_sets import read_feature_set
from iobie_py.training.cross_fitting import CrossFitter, Progress, assign_folds, assign_passages
from iobie_py.training.linking import fit_linking
from iobie_py.training.rounds import fit_parameters

_TOLERABLE_OVERLAP = 0.05
_INHERITABLE: tuple[Layer, ...] = "coreference", "relations"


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
    mode, everything = Mode.of(given), list(identified(documents))
    pages = [document for document in everything if document.layers == ["links"]]
    only_pages = pages and not any(map(_teaches_mentions, everything))
    if only_pages and base and lang == "en" and encoder is None:
        return _with_links(load(ontologies=ontologies), pages)
    corpus = annotated(everything)
    check_given(corpus, mode.has_spans)
    if encoder is not None:
        with needing_extra("encoder", "training an encoder"):
            from iobie_py.training.encoder.folds import Tuner
        tuner = Tuner(fspath(encoder), feature_set)
    classes, properties = labels(corpus)
    layers = {layer for document in corpus + pages for layer in document.layers}
    config = ModelConfig(
        language=lang,
        pipeline=spacy,
        features=feature_set,
        ontologies=files or [derived_file(corpus)],
        classes=classes,
        natures=observed_natures(corpus, lang),
        properties=properties,
        qualifiers=qualifier_labels(corpus),
        layers=[layer for layer in get_args(Layer) if layer in layers],
        given=given,
        seed=seed,
        inference=checked_inference(inference),
    )
    bundled = _base_for(corpus) if base and lang == "en" and spacy is None else None
    config = _inheriting(config, bundled) if bundled else config

    progress("Parsing", 0, 1)
    batch = _parsed(corpus, config)
    progress("Parsing", 1, 1)
    if not len(tokens := batch.tokens):
        raise CorpusError("the corpus has no words", "train on documents with text")
    if "links" in layers:
        config, linker = fit_linking(_parsed(corpus + pages, config) if pages else batch, config)
        batch = changed(batch, linker=linker)
    tuned = None
    if encoder is not None:
        tuned, tokens.encoder = tuner.tune(batch.annotations, seed, resolved(jobs), progress)
    batch, _ = with_base_model(batch, bundled.pipeline if bundled else None, config)

    reports: list[Report] = []

    def report(view: View, results: Results) -> None:
        reports.append(score(corpus, to_documents(view, results, config)))

    folds = assign_folds(tokens, feature_set.folds, seed)
    fitter = CrossFitter(
        folds, assign_passages(tokens), feature_set.folds, resolved(jobs), progress
    )
    parameters = fit_parameters(batch, feature_set, rounds, mode, fitter, report)
    reports[-1].joint = True
    needs_base = config.inherited or any(fitter.base_helps.values())
    return Model(
        ModelData(
            replace(config, reports=reports if inference == "joint" else reports[:-1]),
            changed(parameters, encoder=tuned),
            _first_round(bundled.data) if bundled and needs_base else None,
        )
    )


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


def _parsed(documents: Sequence[Document], config: ModelConfig) -> Batch:
    knowledge, tokens = (
        knowledge_of(config),
        Preprocessor(config.language, config.pipeline)(documents),
    )
    return Batch(documents, tokens, knowledge, linker_of(config, knowledge))


def _with_links(model: Model, pages: list[Document]) -> Model:
    """Hyperlinks say nothing of the words between them, so they teach linking alone."""
    config = replace(model.config, layers=[*model.config.layers, "links"], reports=[])
    return Model(changed(model.data, config=fit_linking(_parsed(pages, config), config)[0]))


def fingerprint(document: Document) -> int:
    """The same for a text however it is spaced or punctuated."""
    return zlib.crc32("".join(filter(str.isalnum, document.text[:500].lower()))[:100].encode())


def _base_for(corpus: Sequence[Document]) -> Model | None:
    """Predictions on documents that the bundled model has seen would earn too much trust."""
    bundled = load()
    seen = set(bundled.config.fingerprints)
    overlap = sum(fingerprint(document) in seen for document in corpus)
    return None if overlap > _TOLERABLE_OVERLAP * len(corpus) else bundled


def _inheriting(config: ModelConfig, base: Model) -> ModelConfig:
    """With the layers that the corpus lacks, and the base model's properties if those are one."""
    inherited = [layer for layer in _INHERITABLE if layer not in config.layers]
    layers = [layer for layer in get_args(Layer) if layer in (*config.layers, *inherited)]
    config = replace(config, layers=layers, inherited=inherited)
    if "relations" not in inherited:
        return config
    schema = base.knowledge.schema
    file = inherited_properties(schema, schema.properties)
    return replace(config, properties=[*schema.properties], ontologies=[file, *config.ontologies])


def _first_round(model: ModelData) -> ModelData:
    return changed(model, parameters=changed(model.parameters, rounds=model.parameters.rounds[:1]))
