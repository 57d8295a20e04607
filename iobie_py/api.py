"""The public functions that span several parts of the package."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from iobie_py import export
from iobie_py.document import Document, Given
from iobie_py.errors import SettingsError
from iobie_py.evaluation import Report, score
from iobie_py.explanation import explain
from iobie_py.knowledge import Knowledge
from iobie_py.model import Model, batches, identified
from iobie_py.templates.registry import feature
from iobie_py.training import annotated, train

if TYPE_CHECKING:
    import rdflib

__all__ = ["evaluate", "explain", "feature", "to_graph"]


def evaluate(
    gold: Iterable[Document],
    model: Model | None = None,
    *,
    folds: int | None = None,
    predictions: Iterable[Document] | None = None,
    given: Given | None = None,
    rounds: int | None = None,
    **training: Any,
) -> list[Report]:
    """Score a model, a cross-validation or ready predictions: one report per round.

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
        return [score(corpus, found) for found in _by_round(model, corpus, rounds, given)]
    if folds is None or not 2 <= folds <= len(corpus):
        problem = f"{len(corpus)} documents cannot be split into {folds} folds"
        raise SettingsError(problem, "use at least 2 folds, and no more than there are documents")
    parts = []
    training |= {"rounds": rounds} if rounds else {}
    for fold in range(folds):
        rest = [document for place, document in enumerate(corpus) if place % folds != fold]
        fitted = train(rest, given=given, **training)
        parts.append(_by_round(fitted, corpus[fold::folds], None, given))
    return [score(corpus, sum(found, [])) for found in zip(*parts, strict=True)]  # noqa: RUF017


def _by_round(
    model: Model, corpus: Sequence[Document], rounds: int | None, given: Given | None
) -> list[list[Document]]:
    found: list[list[Document]] = [[] for _ in range(model.checked_rounds(rounds))]
    for batch in batches(corpus):
        for documents, outcome in zip(found, model.iterate(batch, len(found), given), strict=True):
            documents += model.documents(batch, *outcome)
    return found


def to_graph(
    documents: Document | Iterable[Document],
    model: Model | None = None,
    *,
    evidence: export.Evidence = "spans",
    base: str | None = None,
) -> "rdflib.Graph":
    """The documents' entities and facts, in the terms of the model's ontology."""
    schema = (model.knowledge if model else Knowledge([])).schema
    many = [documents] if isinstance(documents, Document) else documents
    return export.to_graph(identified(many), schema, evidence=evidence, base=base)
