"""Score a model, a cross-validation or ready predictions against a corpus."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from iobie_py.batching import identified
from iobie_py.document import Document, Given, Inference
from iobie_py.errors import SettingsError
from iobie_py.evaluation import Change, Evaluation, Report, differences, score
from iobie_py.formats.dropping import check_dropped, types_in, without_types
from iobie_py.formats.files import Input
from iobie_py.formats.reading import several
from iobie_py.model import Model
from iobie_py.output import atomic_output
from iobie_py.reports.evaluation import evaluation_page
from iobie_py.training.trainer import annotated, train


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
    page: Input | None = None,
    protect: Iterable[Input] = (),
    **training: Any,
) -> list[Report]:
    """Score a model, a cross-validation or ready predictions: one report per round, and one
    more for joint inference.

    `drop` names types to leave out of both the corpus and the predictions. `page` is an HTML file
    to write the errors to, though never over one in `protect`. With `folds`, further keywords go
    to `train`.
    """
    if page and Path(page).suffix.lower() not in (".html", ".htm"):
        raise SettingsError(
            "a report is an HTML page", "end its name in .html, or use --json", page
        )
    choices = given, rounds, inference, several(drop)
    outcome = evaluation(gold, model, folds, predictions, *choices, **training)
    if page:
        with atomic_output(page, inputs=protect) as stream:
            stream.write(evaluation_page(outcome).encode())
    return outcome.reports


def compare(
    gold: Iterable[Document],
    before: Model,
    after: Model,
    *,
    given: Given | None = None,
    rounds: int | None = None,
    inference: Inference | None = None,
    drop: str | Sequence[str] = (),
) -> list[Change]:
    """The mentions and facts that the second model gains and loses, and whether gold has each."""
    corpus = dropped(identified(gold), several(drop))
    found = (
        m.extract(corpus, rounds=rounds, given=given, inference=inference) for m in (before, after)
    )
    return differences(corpus, *(dropped(own, several(drop)) for own in found))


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
    options = parts[0][0].options(rounds, given, inference)._replace(every_stage=True)
    found = (own for fitted, part in parts for own in fitted.stages(part, options))
    stages = [dropped(stage, drop) for stage in zip(*found, strict=True)]
    reports = [score(corpus, stage) for stage in stages]
    reports[-1].joint = options.inference == "joint"
    return Evaluation(corpus, stages, reports)


def dropped(documents: Iterable[Document], types: Sequence[str]) -> list[Document]:
    return [without_types(document, types) if types else document for document in documents]
