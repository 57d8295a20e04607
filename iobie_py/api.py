"""The public functions that span several parts of the package."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from iobie_py import export
from iobie_py.document import Document, Given, Inference
from iobie_py.errors import SettingsError
from iobie_py.evaluation import Report, score
from iobie_py.explanation import explain
from iobie_py.knowledge import Knowledge
from iobie_py.model import Model, Options, batches, identified
from iobie_py.tasks.open_relations.rules import as_rules
from iobie_py.templates.registry import feature
from iobie_py.training import annotated, train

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
    **training: Any,
) -> list[Report]:
    """Score a model, a cross-validation or ready predictions: one report per round, and one
    more for joint inference.

    With `folds`, further keywords go to `train`.
    """
    if sum(source is not None for source in (model, folds, predictions)) != 1:
        raise SettingsError(
            "there must be exactly one thing to evaluate",
            "give a model (-m), a number of folds (--folds) or predictions (--predictions)",
        )
    if training and folds is None:
        raise SettingsError(f"{', '.join(training)} applies only to training", "use it with folds")
    documents = list(identified(gold))
    corpus = annotated(documents)
    if predictions is not None:
        return [score(documents, identified(predictions))]
    if model is not None:
        options = model.options(rounds, given, inference)
        return _reports(corpus, by_stage(model, corpus, options), options)
    if folds is None or not 2 <= folds <= len(corpus):
        problem = f"{len(corpus)} documents cannot be split into {folds} folds"
        raise SettingsError(problem, "use at least 2 folds, and no more than there are documents")
    parts = []
    training |= {"rounds": rounds} if rounds else {}
    for fold in range(folds):
        rest = [document for place, document in enumerate(corpus) if place % folds != fold]
        fitted = train(rest, given=given, **training)
        options = fitted.options(None, given, inference)
        parts.append(by_stage(fitted, corpus[fold::folds], options))
    return _reports(corpus, _chained(parts), options)


def by_stage(model: Model, corpus: Sequence[Document], options: Options) -> list[list[Document]]:
    """The documents as each round leaves them, and then as any joint inference does."""
    return _chained(
        [model.documents(batch, *outcome) for outcome in model.iterate(batch, options)]
        for batch in batches(corpus)
    )


def _chained(parts: Iterable[list[list[Document]]]) -> list[list[Document]]:
    return [list(chain(*stage)) for stage in zip(*parts, strict=True)]


def _reports(gold: list[Document], stages: list[list[Document]], options: Options) -> list[Report]:
    reports = [score(gold, found) for found in stages]
    reports[-1].joint = options.inference == "joint"
    return reports


def mine_patterns(
    documents: Iterable[str | Document], model: Model, *, jobs: int | None = 1
) -> str:
    """The documents' open patterns, with their type signatures, as rules in Turtle."""
    patterns = model.patterns()
    for draft in model.drafts(documents, model.options(open=True), jobs):
        patterns.count(draft)
    return as_rules(patterns)


def to_graph(
    documents: Document | Iterable[Document],
    model: Model | None = None,
    *,
    evidence: export.Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
) -> "rdflib.Graph":
    """The documents' entities and facts, in the terms of the model's ontology."""
    schema = (model.knowledge if model else Knowledge([])).schema
    many = [documents] if isinstance(documents, Document) else documents
    return export.to_graph(identified(many), schema, evidence=evidence, base=base, merge=merge)
