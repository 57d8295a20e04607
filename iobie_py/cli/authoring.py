"""The ontology author's commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import iobie_py
from iobie_py.cli import options
from iobie_py.errors import SettingsError

ontology_app = Typer(no_args_is_help=True, help="Write or check an ontology.")


@ontology_app.command()
def init(
    corpus: options.Corpus,
    output: options.Output = options.STANDARD_STREAM,
    rules: Annotated[
        bool, Option("--rules", help="Also propose triggers, cues and property chains.")
    ] = False,
    open: Annotated[
        bool, Option("--open", help="Instead, write the open patterns of raw text as rules.")
    ] = False,
    model: options.ModelFile = None,
    base: options.Base = None,
    lang: options.Language = None,
    spacy: options.Spacy = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
) -> None:
    """Derive an ontology from a corpus's labels."""
    from iobie_py.output import atomic_output

    if rules if open else model:
        raise SettingsError("-m goes with --open, and --rules without it", "leave one of them out")
    documents = iobie_py.read(
        *corpus, **options.reading(format, encoding, coreference, text_column)
    )
    with atomic_output(output, inputs=[*corpus, *filter(None, [model])]) as stream:
        if open:
            turtle = iobie_py.mine_patterns(documents, iobie_py.load(model), jobs=None)
        else:
            turtle = iobie_py.derive_ontology(
                documents, rules=rules, base=base, lang=lang or "en", spacy=spacy
            )
        stream.write(turtle.encode())


@ontology_app.command()
def check(
    files: Annotated[list[Path], Argument(help="Ontology files, which are checked together.")],
    corpus: Annotated[
        list[Path] | None, Option(help="Try each rule on this text or corpus; may be repeated.")
    ] = None,
    model: options.ModelFile = None,
    lang: options.Language = None,
    spacy: options.Spacy = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
) -> None:
    """Report mistakes, each with its fix. The exit status is 2 if any stops extraction."""
    from iobie_py.cli import console, tables

    reading = options.reading(format, encoding, coreference, text_column)
    report = iobie_py.check_ontology(
        *files,
        corpus=iobie_py.read(*corpus, **reading) if corpus else (),
        model=iobie_py.load(model) if model else None,
        lang=lang or "en",
        spacy=spacy,
    )
    print("\n".join(map(str, report.findings)) or "No problems found.")
    if report.scores:
        console.results.print("", tables.rules_table(report.scores))
    if report.has_errors:
        raise Exit(2)


def explain(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file, or - for standard input.")],
    words: Annotated[
        list[str] | None,
        Argument(help="One phrase for a mention, two for a link or fact, none for every fact."),
    ] = None,
    model: options.ModelFile = None,
    ontology: options.Ontologies = None,
    given: options.Given = None,
    inference: options.Inference = None,
    weights: Annotated[
        bool, Option("--weights", help="Also show the model's heaviest features.")
    ] = False,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
) -> None:
    """Show why something was or was not extracted, and why your rules did not fire."""
    extractor = iobie_py.load(model, ontologies=ontology or [])
    reading = options.reading(format, encoding, coreference, text_column)
    phrases, answered = words or [], False
    for document in iobie_py.read(source, annotations=bool(given), **reading):
        if all(map(document.occurrences, phrases)):
            found = iobie_py.explain(
                extractor, document, *phrases, given=given, inference=inference, weights=weights
            )
            answer = "\n\n".join(map(str, found)) or "No fact was extracted."
            print(f"# {document.id}\n\n{answer}\n")
            answered = True
    if not answered:
        problem = f"no document has {' and '.join(map(repr, phrases))}"
        raise SettingsError(problem, "copy whole words, in their case", source)
