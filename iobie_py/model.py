"""A trained model: extract with it, give it ontologies, save it and load it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import BinaryIO, NamedTuple, get_args, overload

import msgspec
from msgspec.structs import replace

from iobie_py import storage
from iobie_py.batching import batches, check_given
from iobie_py.document import Document, Given, Inference
from iobie_py.encoder.runtime import Reading
from iobie_py.errors import IobieError, ModelError, SettingsError
from iobie_py.formats import with_pages
from iobie_py.inference.base import first_impression
from iobie_py.inference.documents import to_documents
from iobie_py.inference.joint import infer_jointly
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.rounds import iterate
from iobie_py.knowledge import Knowledge, OntologyFile, combine, read_ontology
from iobie_py.output import atomic_output
from iobie_py.parallel import Jobs, ordered_map, resolved
from iobie_py.preprocess.pipeline import Preprocessor
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.storage import Recipe
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.learning import Learner, View
from iobie_py.tasks.linking.catalogue import Catalogue
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.linking.weights import default_weights
from iobie_py.tasks.mention_rules import RuleSpans
from iobie_py.tasks.open_relations.mining import Draft, Patterns
from iobie_py.tasks.open_relations.statements import Statement, in_documents
from iobie_py.tasks.proposals import propose
from iobie_py.templates import registry
from iobie_py.templates.tables import Base, Results

StrPath = str | PathLike[str]
BUNDLED = Path(__file__).parent / "data/english.iobie"
_ONE_AT_A_TIME = Lock()  # threads share the parser, and gain nothing from running together
_BATCHES_WORTH_WORKERS = 4  # a worker takes seconds to start


class Options(NamedTuple):
    rounds: int
    given: Given | None
    inference: Inference
    min_confidence: float
    open: bool
    every_stage: bool = False  # keep each draft's earlier rounds too


@dataclass(frozen=True)
class Parcel:
    """A model as it travels to a worker."""

    digest: str
    packed: bytes = field(compare=False)
    ontologies: list[OntologyFile] = field(compare=False)
    functions: dict[tuple[registry.Level, str], registry.Entry] = field(compare=False)

    def opened(self) -> "Model":
        with _ONE_AT_A_TIME:
            return _opened(self)


class Model:
    """Made by `train` or `load`. `reports` holds each round's out-of-fold scores."""

    def __init__(
        self,
        recipe: Recipe,
        parameters: list[Parameters],
        packed_base: bytes | None = None,
        source: bytes | None = None,
    ) -> None:
        self._source = source  # the file that holds all of this but for the ontologies
        self.recipe, self.parameters, self.packed_base = recipe, parameters, packed_base
        self.reports = recipe.reports
        self.rounds = len(parameters) - 1
        self.preprocessor = Preprocessor(recipe.language, recipe.pipeline)
        self.knowledge = Knowledge(recipe.ontologies, recipe.classes, recipe.properties)

    def with_ontologies(self, *paths: StrPath) -> "Model":
        """The same weights under more ontologies; each replaces a stored one of its identity."""
        if not paths:
            return self
        return self.with_files(*map(read_ontology, paths))

    def with_files(self, *files: OntologyFile) -> "Model":
        return Model(_joined(self.recipe, files), self.parameters, self.packed_base, self._source)

    @overload
    def extract(  # type: ignore[overload-overlap]  # a string is an iterable of strings
        self,
        documents: str | Document,
        *,
        rounds: int | None = None,
        given: Given | None = None,
        inference: Inference | None = None,
        min_confidence: float = 0.0,
        open: bool = False,
    ) -> Document: ...

    @overload
    def extract(
        self,
        documents: Iterable[str | Document],
        *,
        rounds: int | None = None,
        given: Given | None = None,
        inference: Inference | None = None,
        min_confidence: float = 0.0,
        open: bool = False,
        jobs: Jobs = 1,
    ) -> Iterator[Document]: ...

    def extract(
        self,
        documents: str | Document | Iterable[str | Document],
        *,
        rounds: int | None = None,
        given: Given | None = None,
        inference: Inference | None = None,
        min_confidence: float = 0.0,
        open: bool = False,
        jobs: Jobs = 1,
    ) -> Document | Iterator[Document]:
        """Annotate one text or document, or lazily many.

        `jobs` is a number of processes, None for every core, or a Dask scheduler's address.

        `open` adds open facts. Their patterns are mined from all the documents, so none is yielded
        before all are read.
        """
        options = self.options(rounds, given, inference, min_confidence, open)
        if isinstance(documents, str | Document):
            return next(self.settled(self.drafts([documents], options), options))
        return self.settled(self.drafts(documents, options, jobs), options)

    def drafts(
        self, documents: Iterable[str | Document], options: Options, jobs: Jobs = 1
    ) -> Iterator[Draft]:
        """Each document as its own batch leaves it, before any step over the whole corpus."""
        work, jobs = batches(documents), resolved(jobs)
        if isinstance(jobs, int) and jobs > 1:
            ahead = list(islice(work, _BATCHES_WORTH_WORKERS))
            work, jobs = chain(ahead, work), jobs if len(ahead) == _BATCHES_WORTH_WORKERS else 1
        if jobs == 1:
            results: Iterator[list[Draft]] = (self._extract_batch(b, options) for b in work)
        else:
            tasks = ((batch, options) for batch in work)
            results = ordered_map(_extract_in_worker, tasks, jobs, (self.parcel,))
        yield from chain.from_iterable(results)

    def settled(self, drafts: Iterable[Draft], options: Options) -> Iterator[Document]:
        if not options.open:
            return (draft.document for draft in drafts)
        return self.patterns().settled(drafts, options.min_confidence)

    def patterns(self) -> Patterns:
        return Patterns(self.knowledge, self.recipe.features.open)

    def _extract_batch(self, batch: list[Document], options: Options) -> list[Draft]:
        with _ONE_AT_A_TIME:
            outcomes = list(self.iterate(batch, options))[0 if options.every_stage else -1 :]
            stages = [self.documents(batch, *found, options.min_confidence) for found in outcomes]
            statements: list[list[Statement]] = [[] for _ in batch]
            tokens, schema = outcomes[0][0].spans.tokens, self.knowledge.schema
            if options.open:
                statements = in_documents(stages[-1], tokens, schema, self.recipe.features.open)
            tokens.memo.clear()  # it refers back to the table, which would outlive the batch
        return [
            Draft(last, own, earlier)
            for own, *earlier, last in zip(statements, *stages, strict=True)
        ]

    @cached_property
    def ontology_catalogues(self) -> list[Catalogue]:
        """None where every name only votes, as those of the bundled countries do."""
        deciding = any(
            weight is None for _, weight, _ in self.knowledge.individuals.register.styles
        )
        return [Catalogue.of_ontology(self.knowledge)] if deciding else []

    @cached_property
    def linker(self) -> Linker:
        recipe, catalogues = self.recipe, list(self.ontology_catalogues)
        if recipe.concepts:
            catalogues.append(Catalogue.of_corpus(recipe.concepts, self.knowledge.schema))
        weights = default_weights() | recipe.link_weights
        return Linker(lambda _: catalogues, weights, recipe.features.open)

    def iterate(
        self,
        batch: Sequence[Document],
        options: Options,
        learners: Sequence[Learner] | None = None,
    ) -> Iterator[tuple[View, Results]]:
        """Each round's results for one batch, as columns; then those of any joint inference."""
        learners, features = learners or self.parameters, self.recipe.features
        view = self.view(batch, self.preprocessor(batch), options.given, learners[0])
        for [results] in iterate([view], learners.__getitem__, features, options.rounds):
            yield view, results
        if options.inference == "joint":
            yield view, infer_jointly([view], learners[-1], features)[0]

    def view(
        self, batch: Sequence[Document], tokens: TokenTable, given: Given | None, proposer: Learner
    ) -> View:
        """The spans that the rounds choose from, or that are given."""
        check_given(batch, given)
        if encoder := self.parameters[0].encoder:
            tokens.memo[Reading] = Reading(tokens, [encoder])
        base, rules = self.consult_base(tokens), RuleSpans(tokens, self.knowledge)
        if not given:
            settings = self.recipe.features.tokens
            spans = propose(tokens, self.knowledge, proposer, settings, None, rules, base)
            return View(spans, None, None, linker=self.linker)
        annotations = Annotations(batch, tokens, self.knowledge)
        annotations.spans.base = base
        rules.attach(annotations.spans)
        return View(annotations.spans, given, annotations, linker=self.linker)

    def consult_base(self, tokens: TokenTable) -> Base | None:
        if self.packed_base is None:
            return None
        base = _unpacked(self.packed_base)
        view = base.view([], tokens, None, base.parameters[0])
        return first_impression(view, base.parameters[1], base.recipe.features)

    def documents(
        self, batch: Sequence[Document], view: View, results: Results, min_confidence: float = 0.0
    ) -> list[Document]:
        layers = self.recipe.layers
        found = to_documents(batch, view, results, layers, min_confidence, self.recipe.named_only)
        return list(map(with_pages, found))

    def options(
        self,
        rounds: int | None = None,
        given: Given | None = None,
        inference: Inference | None = None,
        min_confidence: float = 0.0,
        open: bool = False,
    ) -> Options:
        """The choices for an extraction, checked, with the model's own for those left open."""
        if rounds is not None and not 1 <= rounds <= self.rounds:
            problem = f"the model has no round {rounds}"
            raise SettingsError(problem, f"ask for 1 to {self.rounds}, or train more rounds")
        usual = self.recipe.inference if rounds in (None, self.rounds) else "rounds"
        return Options(
            rounds or self.rounds,
            given,
            checked_inference(inference or usual),
            min_confidence,
            open,
        )

    @cached_property
    def _packed(self) -> bytes:
        return storage.pack(self.recipe, self.parameters, self.packed_base)

    @cached_property
    def parcel(self) -> Parcel:
        packed, files = self._source or self._packed, self.recipe.ontologies
        digest = sha256(packed)
        digest.update(msgspec.json.encode(files))
        return Parcel(digest.hexdigest(), packed, files, registry.added_by_users())

    def __reduce__(self) -> tuple[object, ...]:
        return Parcel.opened, (self.parcel,)

    def save(self, path: StrPath) -> None:
        """Write one file, atomically."""
        with atomic_output(path) as stream:
            self.write(stream)

    def write(self, stream: BinaryIO) -> None:
        stream.write(self._packed)


def load(path: StrPath | None = None, *, ontologies: Sequence[StrPath] = ()) -> Model:
    """Open a saved model or else the bundled English one, as `with_ontologies` would give it."""
    path = BUNDLED if path is None else path
    try:
        recipe, parameters, base = storage.unpack(source := Path(path).read_bytes())
        recipe.features.check()
    except OSError as error:
        fix = "give the file that `iobie train -o` wrote"
        raise ModelError(f"cannot read the model: {error.strerror}", fix, path) from None
    except IobieError as error:
        raise ModelError(error.problem, error.fix, path) from None
    return Model(_joined(recipe, map(read_ontology, ontologies)), parameters, base, source)


def _joined(recipe: Recipe, files: Iterable[OntologyFile]) -> Recipe:
    return replace(recipe, ontologies=combine(recipe.ontologies, files))


def checked_inference(inference: Inference) -> Inference:
    if inference not in get_args(Inference):
        raise SettingsError(f"there is no inference {inference!r}", "use rounds or joint")
    return inference


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> Model:
    return Model(*storage.unpack(packed))


@lru_cache(maxsize=2)
def _opened(parcel: Parcel) -> Model:
    registry.ENTRIES.update(parcel.functions)
    recipe, parameters, base = storage.unpack(parcel.packed)
    return Model(replace(recipe, ontologies=parcel.ontologies), parameters, base)


def _extract_in_worker(parcel: Parcel, batch: list[Document], options: Options) -> list[Draft]:
    return parcel.opened()._extract_batch(batch, options)
