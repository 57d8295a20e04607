"""The commands that need annotations: train and evaluate."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import iobie_py
from iobie_py import SettingsError
from iobie_py.cli import options


def train(
    corpus: options.Corpus,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    ontology: options.Ontologies = None,
    features: options.Features = None,
    rounds: Annotated[int, Option(min=1, help="Rounds to train.")] = 3,
    dev: Annotated[list[Path] | None, Option(help="A corpus to score the model on.")] = None,
    given: options.Given = None,
    inference: options.Inference = None,
    lang: options.Language = None,
    spacy: options.Spacy = None,
    encoder: options.Encoder = None,
    no_base: options.NoBase = False,
    seed: options.Seed = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
    drop: options.Drop = None,
    partial: options.Partial = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a model, and print each round's scores."""
    from iobie_py.cli import console, tables
    from iobie_py.output import atomic_output

    if output == options.STANDARD_STREAM:
        raise SettingsError("a model cannot go to standard output", "give -o a file name")
    reading = options.reading(format, encoding, coreference, text_column)
    chosen = _chosen(
        ontologies=ontology,
        features=features,
        lang=lang,
        spacy=spacy,
        encoder=encoder,
        seed=seed,
        inference=inference,
    )
    sources = [*corpus, *(dev or []), *(ontology or []), *filter(None, [features])]
    # Opened first, so that a path that cannot be written does not cost a training run.
    with atomic_output(output, inputs=sources) as stream, console.progress_bars() as progress:
        documents = list(iobie_py.read(*corpus, **reading, drop=drop or (), partial=partial))
        held_out = (
            list(iobie_py.read(*dev, **reading, drop=drop or (), partial=partial)) if dev else []
        )
        if dev:  # one without annotations is refused now, not after the training
            iobie_py.evaluate(held_out, predictions=[])
        model = iobie_py.train(
            documents,
            rounds=rounds,
            given=given,
            base=not no_base,
            jobs=scheduler or jobs,
            progress=progress,
            **chosen,
        )
        model.write(stream)
    console.report_gaps(model)
    console.results.print("Training corpus, out of fold", tables.rounds_table(model.reports))
    if held_out:
        reports = iobie_py.evaluate(held_out, model, given=given)
        console.results.print("\nDevelopment corpus", tables.rounds_table(reports))


def evaluate(
    corpus: options.Corpus,
    model: Annotated[Path | None, Option("--model", "-m", help="Score this model.")] = None,
    folds: Annotated[int | None, Option(min=2, help="Score by cross-validation.")] = None,
    predictions: Annotated[Path | None, Option(help="Score this file of predictions.")] = None,
    ontology: options.Ontologies = None,
    given: options.Given = None,
    inference: options.Inference = None,
    rounds: options.Rounds = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Also write a report, as an HTML page.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print every measure as JSON.")] = False,
    features: options.Features = None,
    lang: options.Language = None,
    spacy: options.Spacy = None,
    encoder: options.Encoder = None,
    no_base: options.NoBase = False,
    seed: options.Seed = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
    drop: options.Drop = None,
    partial: options.Partial = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Score each round against an annotated corpus. With -m and --ontology, show what changed."""
    import msgspec

    from iobie_py.cli import console, tables
    from iobie_py.evaluation import error_reduction

    if predictions and (ontology or given or rounds or inference):
        problem = "--ontology, --given, --rounds and --inference cannot change ready predictions"
        raise SettingsError(problem, "leave them out, or score a model with -m")
    reading = options.reading(format, encoding, coreference, text_column)
    gold = list(iobie_py.read(*corpus, **reading, partial=partial))
    stored = iobie_py.load(model) if model else None
    edited = stored.with_ontologies(*ontology or []) if stored else None
    chosen = _chosen(
        features=features,
        lang=lang,
        spacy=spacy,
        encoder=encoder,
        seed=seed,
        base=False if no_base else None,
    )
    choices = _chosen(given=given, rounds=rounds, inference=inference, drop=drop)
    with console.progress_bars() as progress:
        if folds:
            chosen |= _chosen(ontologies=ontology, jobs=scheduler or jobs, progress=progress)
        reports = iobie_py.evaluate(
            gold,
            edited,
            folds=folds,
            predictions=iobie_py.read(predictions, encoding=encoding) if predictions else None,
            **choices,
            page=output,
            protect=[*corpus, *filter(None, [model, predictions, features]), *(ontology or [])],
            **chosen,
        )
    changes = None
    if stored and edited and ontology:
        console.report_gaps(edited)
        changes = iobie_py.compare(gold, stored, edited, **choices)
    if json:
        summary = {"rounds": reports, "error_reduction": error_reduction(reports)}
        print(msgspec.json.format(msgspec.json.encode(summary | _chosen(changes=changes)).decode()))
        return
    last = reports[-1]
    for table in (
        tables.rounds_table(reports),
        tables.measures_table(last),
        tables.types_table(last),
    ):
        console.results.print(table, "")
    if changes is not None:
        console.results.print("What the ontology changed", tables.differences_table(changes))


def _chosen(**settings: Any) -> dict[str, Any]:
    """The settings that the user gave; the library has the defaults of the rest."""
    return {name: value for name, value in settings.items() if value is not None}
