"""The public functions that span several parts of the package."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from iobie_py import export
from iobie_py.batching import identified
from iobie_py.document import Document, Given, Inference
from iobie_py.errors import SettingsError
from iobie_py.evaluation import Evaluation, Report, score
from iobie_py.explanation import explain
from iobie_py.formats.dropping import check_dropped, types_in, without_types
from iobie_py.formats.reading import several
from iobie_py.knowledge import Knowledge
from iobie_py.model import Model
from iobie_py.parallel import Jobs
from iobie_py.pipeline.pipeline import Options
from iobie_py.tasks.open_relations.rules import as_rules
from iobie_py.templates.registry import feature
from iobie_py.training.trainer import annotated, train

if TYPE_CHECKING:
    import rdflib

__all__ = ["evaluate", "explain", "feature", "mine_patterns", "to_graph"]


def evaluate(
    gold: Iterable[Document],
    model: Model | None = None,
    *,
    folds: int | None = None,
    predictions: Iterable[Document] | None = None,
    given: Given | None = None,
    rounds: int | None = None,
    inference: Inference | None = None,
    drop: str | Sequence[str] = (),
    **training: Any,
) -> list[Report]:
    """Score a model, a cross-validation or ready predictions: one report per round, and one
    more for joint inference.

    `drop` names types to leave out of both the corpus and the predictions. With `folds`, further
    keywords go to `train`.
    """
    choices = given, rounds, inference, several(drop)
    return evaluation(gold, model, folds, predictions, *choices, **training).reports


def evaluation(
    gold: Iterable[Document],
    model: Model | None,
    folds: int | None,
    predictions: Iterable[Document] | None,
    given: Given | None,
    rounds: int | None,
    inference: Inference | None,
    drop: Sequence[str] = (),
    **training: Any,
) -> Evaluation:
    if sum(source is not None for source in (model, folds, predictions)) != 1:
        raise SettingsError(
            "there must be exactly one thing to evaluate",
            "give a model (-m), a number of folds (--folds) or predictions (--predictions)",
        )
    if training and folds is None:
        raise SettingsError(f"{', '.join(training)} applies only to training", "use it with folds")
    documents = list(identified(gold))
    ready = list(identified(predictions or ()))
    if drop:
        schema = model and model.knowledge.schema
        known = {*schema.classes, *schema.properties} if schema else set[str]()
        check_dropped(drop, known.union(*map(types_in, documents + ready)))
    documents = dropped(documents, drop)
    corpus = annotated(documents)
    if predictions is not None:
        stages = [dropped(ready, drop)]
        return Evaluation(documents, stages, [score(documents, stages[0])])
    if model is not None:
        parts = [(model, corpus)]
    elif folds is None or not 2 <= folds <= len(corpus):
        problem = f"{len(corpus)} documents cannot be split into {folds} folds"
        raise SettingsError(problem, "use at least 2 folds, and no more than there are documents")
    else:
        training |= {"rounds": rounds} if rounds else {}
        parts = [
            (
                train(
                    [d for n, d in enumerate(corpus) if n % folds != fold], given=given, **training
                ),
                corpus[fold::folds],
            )
            for fold in range(folds)
        ]
    options = parts[0][0].options(rounds, given, inference)
    found = (own for fitted, part in parts for own in by_stage(fitted, part, options))
    stages = [dropped(stage, drop) for stage in zip(*found, strict=True)]
    reports = [score(corpus, stage) for stage in stages]
    reports[-1].joint = options.inference == "joint"
    return Evaluation(corpus, stages, reports)


def dropped(documents: Iterable[Document], types: Sequence[str]) -> list[Document]:
    return [without_types(document, types) if types else document for document in documents]


def by_stage(
    model: Model, documents: Iterable[str | Document], options: Options, jobs: Jobs = 1
) -> Iterator[list[Document]]:
    """Each document as each round leaves it, and then as any joint inference does."""
    return model.stages(documents, options._replace(every_stage=True), jobs)


def mine_patterns(documents: Iterable[str | Document], model: Model, *, jobs: Jobs = 1) -> str:
    """The documents' open patterns, with their type signatures, as rules in Turtle."""
    patterns = model.pattern_miner()
    for found in model.open_statements(documents, model.options(open=True), jobs):
        patterns.count(found)
    return as_rules(patterns)


def to_graph(
    documents: Document | Iterable[Document],
    model: Model | None = None,
    *,
    evidence: export.Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: str | Sequence[str] = (),
) -> "rdflib.Graph":
    """The documents' entities and facts, in the terms of the model's ontology.

    `meta` names the fields of a document's metadata to export beside those of Dublin Core.
    """
    schema = (model.knowledge if model else Knowledge([])).schema
    many = [documents] if isinstance(documents, Document) else documents
    return export.to_graph(
        identified(many), schema, evidence=evidence, base=base, merge=merge, meta=several(meta)
    )
