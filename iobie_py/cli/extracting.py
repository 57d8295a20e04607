"""The commands that write documents or graphs: extract and convert."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import iobie_py
from iobie_py import CorpusError
from iobie_py.cli import options


def extract(
    inputs: Annotated[list[str], Argument(help="Files, folders, URLs, or - for standard input.")],
    model: options.ModelFile = None,
    output: options.Output = options.STANDARD_STREAM,
    ontology: options.Ontologies = None,
    rounds: options.Rounds = None,
    given: options.Given = None,
    inference: options.Inference = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Leave out less certain mentions and facts.")
    ] = 0.0,
    open: Annotated[
        bool, Option("--open", help="Also extract relations in the text's own words.")
    ] = False,
    evidence: options.Evidence = "spans",
    base: options.Base = None,
    no_merge: options.NoMerge = False,
    meta: options.Meta = None,
    to: options.To = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
    store: Annotated[
        Path | None, Option(metavar="DIR", help="Add to this database, for `iobie query`.")
    ] = None,
    shards: Annotated[
        str | None, Option(metavar="DIR", help="Write one file here for each input file.")
    ] = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Extract a knowledge graph from documents. A bad one is named and left out."""
    from iobie_py.cli.console import progress_bars, report_gaps, say

    refused: list[CorpusError] = []

    def leave_out(error: CorpusError) -> None:
        refused.append(error)
        say(f"error: {error}")

    extractor = iobie_py.load(model, ontologies=ontology or [])
    if ontology:
        report_gaps(extractor)
    to_file = output != options.STANDARD_STREAM or not (store or shards)
    on_screen = to_file and output == options.STANDARD_STREAM and sys.stdout.isatty()
    with nullcontext(lambda *_: None) if on_screen else progress_bars() as progress:
        tally = iobie_py.extract_files(
            extractor,
            *inputs,
            output=output if to_file else None,
            store=store,
            shards=shards,
            to=to,
            rounds=rounds,
            given=given,
            inference=inference,
            min_confidence=min_confidence,
            open=open,
            evidence=evidence,
            base=base,
            merge=not no_merge,
            meta=meta or (),
            **options.reading(format, encoding, coreference, text_column),
            jobs=scheduler or jobs,
            protect=[*filter(None, [model]), *(ontology or [])],
            on_error=leave_out,
            progress=progress,
        )
    if not to_file:
        counts = (f"{kind} ({count:,})" for kind, count in tally.most_common() if count)
        say(f"{'Shards' if shards else 'Documents'}: {', '.join(counts)}")
    if refused:
        raise CorpusError(
            f"{len(refused):,} bad document(s) or file(s) were left out; the rest were extracted",
            "mend those named above, and run again",
        )


def convert(
    inputs: options.Inputs,
    output: options.Output = options.STANDARD_STREAM,
    ontology: options.Ontologies = None,
    evidence: options.Evidence = "spans",
    base: options.Base = None,
    no_merge: options.NoMerge = False,
    meta: options.Meta = None,
    to: options.To = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
    drop: options.Drop = None,
    partial: options.Partial = False,
) -> None:
    """Write a corpus, with its own annotations, in another format."""
    iobie_py.write(
        iobie_py.read(
            *inputs,
            **options.reading(format, encoding, coreference, text_column),
            drop=drop or (),
            partial=partial,
        ),
        output,
        to=to,
        ontologies=ontology or [],
        evidence=evidence,
        base=base,
        merge=not no_merge,
        meta=meta or (),
        protect=inputs,
    )
