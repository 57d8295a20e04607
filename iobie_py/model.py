"""A trained model: extract with it, give it ontologies, save it and load it."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple, get_args, overload

from msgspec.structs import replace

from iobie_py import storage
from iobie_py.document import Document, Given, Inference
from iobie_py.errors import CorpusError, IobieError, ModelError, SettingsError
from iobie_py.formats import checked, with_pages
from iobie_py.inference.base import first_impression
from iobie_py.inference.documents import to_documents
from iobie_py.inference.joint import infer_jointly
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.rounds import iterate
from iobie_py.knowledge import Knowledge, combine, read_ontology
from iobie_py.output import atomic_output
from iobie_py.parallel import job_count, ordered_map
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
from iobie_py.tasks.open_relations.statements import in_documents
from iobie_py.tasks.proposals import propose
from iobie_py.templates import registry
from iobie_py.templates.tables import Base, Results

StrPath = str | PathLike[str]
BUNDLED = Path(__file__).parent / "data/english.iobie"
_BATCH_CHARACTERS = 100_000
_BATCHES_WORTH_WORKERS = 8  # a worker takes seconds to start


class Options(NamedTuple):
    rounds: int
    given: Given | None
    inference: Inference
    min_confidence: float
    open: bool


class Model:
    """Made by `train` or `load`. `reports` holds each round's out-of-fold scores."""

    def __init__(
        self, recipe: Recipe, parameters: list[Parameters], packed_base: bytes | None = None
    ) -> None:
        self.recipe, self.parameters, self.packed_base = recipe, parameters, packed_base
        self.reports = recipe.reports
        self.rounds = len(parameters) - 1
        self.preprocessor = Preprocessor(recipe.language, recipe.pipeline)
        self.knowledge = Knowledge(recipe.ontologies, recipe.classes, recipe.properties)

    def with_ontologies(self, *paths: StrPath) -> "Model":
        """The same weights under more ontologies; each replaces a stored one of its identity."""
        if not paths:
            return self
        return Model(_joined(self.recipe, paths), self.parameters, self.packed_base)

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
        jobs: int | None = 1,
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
        jobs: int | None = 1,
    ) -> Document | Iterator[Document]:
        """Annotate one text or document, or lazily many. `jobs=None` uses every core.

        `open` adds open facts. Their patterns are mined from all the documents, so none is yielded
        before all are read.
        """
        options = self.options(rounds, given, inference, min_confidence, open)
        if isinstance(documents, str | Document):
            return next(self.settled(self.drafts([documents], options), options))
        return self.settled(self.drafts(documents, options, jobs), options)

    def drafts(
        self, documents: Iterable[str | Document], options: Options, jobs: int | None = 1
    ) -> Iterator[Draft]:
        work = batches(documents)
        ahead = [] if jobs == 1 else list(islice(work, _BATCHES_WORTH_WORKERS))
        work = chain(ahead, work)
        if len(ahead) < _BATCHES_WORTH_WORKERS or job_count(jobs) == 1:
            results: Iterator[list[Draft]] = (self._extract_batch(b, options) for b in work)
        else:
            tasks = ((self._packed, registry.added_by_users(), batch, options) for batch in work)
            results = ordered_map(_extract_in_worker, tasks, job_count(jobs))
        yield from chain.from_iterable(results)

    def settled(self, drafts: Iterable[Draft], options: Options) -> Iterator[Document]:
        if not options.open:
            return (draft.document for draft in drafts)
        return self.patterns().settled(drafts, options.min_confidence)

    def patterns(self) -> Patterns:
        return Patterns(self.knowledge, self.recipe.features.open)

    def _extract_batch(self, batch: list[Document], options: Options) -> list[Draft]:
        *_, (view, results) = self.iterate(batch, options)
        found = self.documents(batch, view, results, options.min_confidence)
        if not options.open:
            return [Draft(document, []) for document in found]
        schema, settings = self.knowledge.schema, self.recipe.features.open
        return list(map(Draft, found, in_documents(found, view.spans.tokens, schema, settings)))

    @cached_property
    def ontology_catalogues(self) -> list[Catalogue]:
        return [Catalogue.of_ontology(self.knowledge)] if len(self.knowledge.individuals) else []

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
        recipe, parameters, base = storage.unpack(Path(path).read_bytes())
        recipe.features.check()
    except OSError as error:
        fix = "give the file that `iobie train -o` wrote"
        raise ModelError(f"cannot read the model: {error.strerror}", fix, path) from None
    except IobieError as error:
        raise ModelError(error.problem, error.fix, path) from None
    return Model(_joined(recipe, ontologies), parameters, base)


def _joined(recipe: Recipe, paths: Sequence[StrPath]) -> Recipe:
    return replace(recipe, ontologies=combine(recipe.ontologies, map(read_ontology, paths)))


def checked_inference(inference: Inference) -> Inference:
    if inference not in get_args(Inference):
        raise SettingsError(f"there is no inference {inference!r}", "use rounds or joint")
    return inference


def check_given(documents: Iterable[Document], given: Given | None) -> None:
    if given not in (None, *get_args(Given)):
        raise SettingsError(f"{given!r} cannot be given", f"use {', '.join(get_args(Given))}")
    for document in documents if given else ():
        if "mentions" not in document.layers:
            problem = f"the document {document.id!r} has no annotated mentions to take as given"
            raise CorpusError(problem, "leave out --given, or use an annotated file")


def identified(documents: Iterable[str | Document]) -> Iterator[Document]:
    """Valid documents with distinct ids; one without an id is named after its text."""
    seen: set[str] = set()
    for item in documents:
        document = checked(Document(text=item) if isinstance(item, str) else item)
        if not document.id:
            name = "text-" + sha256(document.text.encode()).hexdigest()[:16]
            names = chain([name], (f"{name}-{copy}" for copy in count(2)))
            document.id = next(name for name in names if name not in seen)
        if document.id in seen:
            raise CorpusError(f"two documents have the id {document.id!r}", "give each its own")
        seen.add(document.id)
        yield document


def batches(documents: Iterable[str | Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in identified(documents):
        batch.append(document)
        size += len(document.text) + 20  # so that empty documents fill a batch too
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> Model:
    return Model(*storage.unpack(packed))


def _extract_in_worker(
    packed: bytes,
    functions: dict[tuple[registry.Level, str], registry.Entry],
    batch: list[Document],
    options: Options,
) -> list[Draft]:
    registry.ENTRIES.update(functions)
    return _unpacked(packed)._extract_batch(batch, options)
