"""A trained model: extract with it, give it ontologies, save it and load it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as changed
from functools import cached_property, lru_cache
from hashlib import sha256
from importlib import resources
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import BinaryIO, TypeVar, get_args, overload

import msgspec
from msgspec.structs import replace

from iobie_py import storage
from iobie_py.batching import batches
from iobie_py.config import Level
from iobie_py.document import Document, Given, Inference
from iobie_py.errors import IobieError, ModelError, SettingsError
from iobie_py.knowledge import OntologyFile, combine, read_ontology
from iobie_py.output import atomic_output
from iobie_py.parallel import Jobs, ordered_map, resolved
from iobie_py.pipeline.parameters import ModelData
from iobie_py.pipeline.pipeline import ONE_AT_A_TIME, Options, Pipeline
from iobie_py.tasks.batch import Mode
from iobie_py.tasks.open_relations.mining import OpenDocument, PatternMiner
from iobie_py.templates import registry
from iobie_py.templates.feature_sets import check_templates

StrPath = str | PathLike[str]
BUNDLED = Path(__file__).parent / "data/english.iobie"
_GENERAL = str(resources.files("iobie_py.ontology") / "general.ttl")
_BATCHES_WORTH_WORKERS = 4  # a worker takes seconds to start
_Output = TypeVar("_Output")
_Step = Callable[[Pipeline, Sequence[Document], Options], list[_Output]]


class Model:
    """Made by `train` or `load`. `reports` holds each round's out-of-fold scores."""

    def __init__(self, data: ModelData, source: bytes | None = None) -> None:
        """`source` is a file's content that holds the same data, but for the ontologies."""
        self.data, self._source, self.pipeline = data, source, Pipeline(data)
        self.config, self.knowledge = data.config, self.pipeline.knowledge
        self.reports, self.rounds = data.config.reports, len(data.parameters.rounds)

    def __repr__(self) -> str:
        config, schema = self.config, self.knowledge.schema
        return (
            f"<Model {config.language}: {len(schema.classes)} classes,"
            f" {len(schema.properties)} properties, {self.rounds} round(s)>"
        )

    def __reduce__(self) -> tuple[object, ...]:
        return SerializedModel.opened, (self.serialized,)

    def with_ontologies(self, *paths: StrPath) -> "Model":
        """The same weights under more ontologies; each replaces a stored one of its identity."""
        return self.with_files(*map(read_ontology, paths)) if paths else self

    def with_files(self, *files: OntologyFile) -> "Model":
        ontologies = combine(self.config.ontologies, files)
        return Model(_with_ontologies(self.data, ontologies), self._source)

    @property
    def notes(self) -> list[str]:
        """Where its ontologies and its labels do not meet."""
        schema, notes = self.knowledge.schema, []
        if schema.unmapped:
            fix = "add iobie:corpusLabel to a term to map a label to it"
            notes.append(f"the ontology has no term for {', '.join(schema.unmapped)}; {fix}")
        for label, iri in schema.property_terms.declined:
            notes.append(f"<{iri}> cannot hold all {label} facts; declare it equivalent to use it")
        if schema.unresolved_imports:
            notes.append(
                f"pass these imports with --ontology: {', '.join(schema.unresolved_imports)}"
            )
        return notes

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
            return next(self.run([documents], options))
        return self.run(documents, options, jobs)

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
        usual = self.config.inference if rounds in (None, self.rounds) else "rounds"
        inference = checked_inference(inference or usual)
        return Options(rounds or self.rounds, Mode.of(given), inference, min_confidence, open)

    def run(
        self, documents: Iterable[str | Document], options: Options, jobs: Jobs = 1
    ) -> Iterator[Document]:
        """`extract`, with ready options."""
        for *_, document in self.stages(documents, options, jobs):
            document.extractor = self
            yield document

    def stages(
        self, documents: Iterable[str | Document], options: Options, jobs: Jobs = 1
    ) -> Iterator[list[Document]]:
        """Each document as the last stage leaves it or, with `every_stage`, as each does."""
        if not options.open:
            return self._in_batches(Pipeline.extract, documents, options, jobs)
        found = self.open_statements(documents, options, jobs)
        corpora = [found] if options.pool_patterns else ([document] for document in found)
        return chain.from_iterable(
            self.pattern_miner().add_facts(corpus, options.min_confidence) for corpus in corpora
        )

    def open_statements(
        self, documents: Iterable[str | Document], options: Options, jobs: Jobs = 1
    ) -> Iterator[OpenDocument]:
        return self._in_batches(Pipeline.extract_open, documents, options, jobs)

    def pattern_miner(self) -> PatternMiner:
        return PatternMiner(self.knowledge, self.config.features.open)

    def _in_batches(
        self,
        step: _Step[_Output],
        documents: Iterable[str | Document],
        options: Options,
        jobs: Jobs,
    ) -> Iterator[_Output]:
        work, jobs = batches(documents, self.config.language), resolved(jobs)
        if isinstance(jobs, int) and jobs > 1:
            ahead = list(islice(work, _BATCHES_WORTH_WORKERS))
            work, jobs = chain(ahead, work), jobs if len(ahead) == _BATCHES_WORTH_WORKERS else 1
        if jobs == 1:
            for batch in work:
                yield from step(self.pipeline, batch, options)
        else:
            tasks = ((step, batch, options) for batch in work)
            yield from chain.from_iterable(ordered_map(_in_worker, tasks, jobs, (self.serialized,)))

    @cached_property
    def serialized(self) -> "SerializedModel":
        packed, files = self._source or storage.pack(self.data), self.config.ontologies
        digest = sha256(packed + msgspec.json.encode(files)).hexdigest()
        return SerializedModel(digest, packed, files, registry.added_by_users())

    def save(self, path: StrPath) -> None:
        """Write one file, atomically."""
        with atomic_output(path) as stream:
            self.write(stream)

    def write(self, stream: BinaryIO) -> None:
        stream.write(storage.pack(self.data))


@dataclass(frozen=True)
class SerializedModel:
    """A model as it travels to another process."""

    digest: str
    packed: bytes = field(compare=False)
    ontologies: list[OntologyFile] = field(compare=False)
    functions: dict[tuple[Level, str], registry.Entry] = field(compare=False)

    def opened(self) -> Model:
        with ONE_AT_A_TIME:
            return _opened(self)


def load(path: StrPath | None = None, *, ontologies: Sequence[StrPath] = ()) -> Model:
    """Open a saved model or else the bundled English one, as `with_ontologies` would give it."""
    if path is None:  # under today's general ontology, so that a rule's edit needs no new weights
        path, ontologies = BUNDLED, [_GENERAL, *ontologies]
    try:
        data = storage.unpack(source := Path(path).read_bytes())
        check_templates(data.config.features)
    except OSError as error:
        fix = "give the file that `iobie train -o` wrote"
        raise ModelError(f"cannot read the model: {error.strerror}", fix, path) from None
    except IobieError as error:
        raise ModelError(error.problem, error.fix, path) from None
    files = combine(data.config.ontologies, map(read_ontology, ontologies))
    return Model(_with_ontologies(data, files), source)


def checked_inference(inference: Inference) -> Inference:
    if inference not in get_args(Inference):
        raise SettingsError(f"there is no inference {inference!r}", "use rounds or joint")
    return inference


def _with_ontologies(data: ModelData, files: list[OntologyFile]) -> ModelData:
    return changed(data, config=replace(data.config, ontologies=files))


@lru_cache(maxsize=2)
def _opened(model: SerializedModel) -> Model:
    registry.ENTRIES.update(model.functions)
    return Model(_with_ontologies(storage.unpack(model.packed), model.ontologies), model.packed)


def _in_worker(
    model: SerializedModel, step: _Step[_Output], batch: list[Document], options: Options
) -> list[_Output]:
    return step(model.opened().pipeline, batch, options)
