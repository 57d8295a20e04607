"""One batch of documents through every step of extraction, in order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import NamedTuple

from iobie_py.batching import check_given
from iobie_py.document import Document, Inference
from iobie_py.knowledge import Knowledge
from iobie_py.pipeline.base_model import BaseRun
from iobie_py.pipeline.documents import to_documents
from iobie_py.pipeline.inheritance import inherit_coreference, inherit_relations
from iobie_py.pipeline.joint.decoding import infer_jointly
from iobie_py.pipeline.late_mentions import add_late_mentions
from iobie_py.pipeline.parameters import ModelConfig, ModelData
from iobie_py.pipeline.rounds import run_rounds
from iobie_py.preprocess.encoder.runtime import Encodings
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import Batch, Mode, View
from iobie_py.tasks.chains import Decoder, decode
from iobie_py.tasks.linking.catalogue import Catalogue
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.linking.weights import default_weights
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.mentions.proposals import proposed_spans, token_chains
from iobie_py.tasks.open_relations.arguments import resolved_statements
from iobie_py.tasks.open_relations.mining import OpenDocument
from iobie_py.tasks.relations.qualifier_crf import label_qualifiers
from iobie_py.tasks.relations.rules import template_qualifiers
from iobie_py.tasks.relations.statements import find_statements
from iobie_py.templates.outside import base_evidence

ONE_AT_A_TIME = Lock()  # threads share the parser, and gain nothing from running together


class Options(NamedTuple):
    """The choices for one extraction."""

    rounds: int
    mode: Mode
    inference: Inference
    min_confidence: float
    open: bool
    every_stage: bool = False  # also give each document as the earlier rounds left it
    pool_patterns: bool = True  # mine open patterns from all the documents, not from each alone


class Pipeline:
    def __init__(self, data: ModelData) -> None:
        self.config, self.parameters, self._base = data.config, data.parameters, data.base
        self.preprocessor = Preprocessor(self.config.language, self.config.pipeline)
        self.knowledge = knowledge_of(self.config)

    def extract(self, documents: Sequence[Document], options: Options) -> list[list[Document]]:
        """Each document as the last stage leaves it or, with `every_stage`, as each does."""
        with ONE_AT_A_TIME:
            return self.documents(*self.run(documents, options), options)

    def extract_open(self, documents: Sequence[Document], options: Options) -> list[OpenDocument]:
        """The same, with the open statements that a pass over the corpus turns into facts."""
        with ONE_AT_A_TIME:
            view, stages = self.run(documents, options)
            found = self.documents(view, stages, options)
            statements = resolved_statements(
                [own[-1] for own in found],
                view.batch.tokens,
                self.knowledge.schema,
                self.config.features.open,
            )
        return list(map(OpenDocument, found, statements))

    def run(
        self, documents: Sequence[Document], options: Options, decode: Decoder = decode
    ) -> tuple[View, list[Results]]:
        """The results of the last stage or of each, as columns. Joint inference is a stage."""
        parameters, settings = self.parameters, self.config.features
        check_given(documents, options.mode.has_spans)
        tokens = self.preprocessor(documents)
        if parameters.encoder:
            tokens.encoder = Encodings(tokens, [parameters.encoder])
        batch = Batch(documents, tokens, self.knowledge, self.linker, decode)
        batch, base = with_base_model(batch, self.base, self.config)
        view = self.view(batch, options.mode)
        stages = list(run_rounds(view, parameters.rounds[: options.rounds], settings))
        if options.inference == "joint":
            stages.append(infer_jointly(view, stages[-1], parameters.joint, settings))
        stages = stages if options.every_stage else stages[-1:]
        return view, [self._finish(view, results, base) for results in stages]

    def view(self, batch: Batch, mode: Mode) -> View:
        """With the spans that are given, or else with those that the token CRFs propose."""
        if mode.has_spans:
            return View(batch, mode, batch.annotations.spans)
        chains = token_chains(batch, self.config.features.tokens)
        layers = [batch.decode(crf, chains) for crf in self.parameters.tokens]
        return View(batch, mode, proposed_spans(batch, layers))

    def _finish(self, view: View, results: Results, base: BaseRun | None) -> Results:
        """The steps that follow the rounds, and feed nothing back to them."""
        inherited, settings, first = (
            self.config.inherited,
            self.config.features,
            self.parameters.rounds[0],
        )
        if base and "coreference" in inherited:
            results = inherit_coreference(view, results, base, first.relations, settings)
        if base and "relations" in inherited:
            results = inherit_relations(results, base)
        results = add_late_mentions(view, results, first)
        mentions, entity = results.mentions, results.entity
        qualifiers = template_qualifiers(mentions, entity, entity_classes(mentions, entity))
        if learned := self.parameters.qualifiers:
            qualifiers = qualifiers.joined(
                label_qualifiers(view, results, learned, settings.qualifiers)
            )
        decision = first.relations.decisions[view.mode]
        statements = find_statements(results, decision, first.relations.exclusive)
        return replace(results, qualifiers=qualifiers, statements=statements)

    def documents(
        self, view: View, stages: Sequence[Results], options: Options
    ) -> list[list[Document]]:
        """For each document, one for each stage."""
        found = (to_documents(view, s, self.config, options.min_confidence) for s in stages)
        return list(map(list, zip(*found, strict=True)))

    @cached_property
    def base(self) -> "Pipeline | None":
        return Pipeline(self._base) if self._base else None

    @cached_property
    def linker(self) -> Linker:
        return linker_of(self.config, self.knowledge)


def knowledge_of(config: ModelConfig) -> Knowledge:
    return Knowledge(
        config.ontologies,
        config.classes,
        config.properties,
        config.qualifiers,
        natures=config.natures,
    )


def linker_of(config: ModelConfig, knowledge: Knowledge) -> Linker:
    """It links to the ontology's individuals, unless all their names only vote, as those of the
    bundled countries do, and to the concepts of the training corpus."""
    catalogues = []
    if any(weight is None for _, weight, _ in knowledge.individuals.register.styles):
        catalogues.append(Catalogue.of_ontology(knowledge))
    if config.concepts:
        catalogues.append(Catalogue.of_corpus(config.concepts, knowledge.schema, config.language))
    weights = default_weights() | config.link_weights
    return Linker(lambda _: catalogues, weights, config.features.open)


def with_base_model(
    batch: Batch, base: Pipeline | None, config: ModelConfig
) -> tuple[Batch, BaseRun | None]:
    """Run the base model's first round, and put what it found among the batch's evidence."""
    if base is None:
        return batch, None
    settings = base.config.features
    no_linker = Linker(lambda _: [], {}, settings.open)
    view = base.view(Batch([], batch.tokens, base.knowledge, no_linker), Mode.TEXT)
    run = BaseRun(view, base.parameters.rounds[0], settings)
    batch.tokens.base = base_evidence(run.results)
    if "coreference" in config.inherited:
        batch = replace(batch, offered=run.anaphors)
    return batch, run
