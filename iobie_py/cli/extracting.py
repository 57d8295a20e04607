"""The commands that write documents or graphs: extract and convert."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from iobie_py.cli import options
from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError

if TYPE_CHECKING:
    from iobie_py.knowledge import Schema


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
    from iobie_py.api import by_stage
    from iobie_py.batching import usable
    from iobie_py.cli.console import counted, progress_bars, report_gaps, say
    from iobie_py.formats import Reader
    from iobie_py.formats.reading import listed
    from iobie_py.model import load
    from iobie_py.runs.job import Export
    from iobie_py.runs.locations import read_anywhere
    from iobie_py.saving import save_report, target_of

    refused: list[CorpusError] = []

    def leave_out(error: CorpusError) -> None:
        refused.append(error)
        say(f"error: {error}")

    if sum([output != options.STANDARD_STREAM, bool(store), bool(shards)]) > 1 or (store and to):
        raise SettingsError(
            "there are two places for the result", "give one of -o, --store and --shards"
        )
    target, export, workers = (
        target_of(output, to),
        Export(evidence, base, not no_merge, tuple(meta or ())),
        scheduler or jobs,
    )
    extractor = load(model, ontologies=ontology or [])
    if ontology:
        report_gaps(extractor.knowledge.schema)
    choices = extractor.options(rounds, given, inference, min_confidence, open)
    reader = Reader(format, encoding, coreference or (), text_column, bool(given), leave_out)
    documents = usable(
        read_anywhere(inputs, reader), extractor.config.language, bool(given), leave_out
    )
    documents = _noting_absent(export.meta, documents)
    sources = [*map(Path, inputs), *filter(None, [model]), *(ontology or [])]
    if shards:
        from iobie_py.runs.shards import extract_shards

        with progress_bars() as progress:
            tally = extract_shards(
                inputs,
                shards,
                extractor,
                choices,
                export,
                to=target,
                reader=reader,
                jobs=workers,
                progress=progress,
            )
        say(f"Shards: {listed(tally)}")
    elif store:
        from iobie_py.runs.store import Store

        with Store(store, write=True) as opened:
            tally = opened.extract(
                counted(documents, "Documents"), extractor, choices, export, workers
            )
        say(f"Documents: {listed(tally)}")
    elif target == "html":
        stages = counted(by_stage(extractor, documents, choices, workers), "Documents")
        save_report(stages, output, joint=choices.inference == "joint", inputs=sources)
    else:
        found = extractor.run(documents, choices, workers)
        _write(found, extractor.knowledge.schema, output, sources, target, *export)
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
) -> None:
    """Write a corpus, with its own annotations, in another format."""
    from iobie_py.document import labels
    from iobie_py.formats import Reader
    from iobie_py.knowledge import Knowledge, read_ontology
    from iobie_py.saving import target_of

    target = target_of(output, to)
    reader = Reader(format, encoding, coreference or (), text_column, drop=drop or ())
    documents = list(_noting_absent(meta or (), reader.read(*inputs)))
    knowledge = Knowledge([read_ontology(path) for path in ontology or []], *labels(documents))
    sources = [*inputs, *(ontology or [])]
    _write(
        documents,
        knowledge.schema,
        output,
        sources,
        target,
        evidence,
        base,
        not no_merge,
        meta or (),
    )


def _noting_absent(fields: Sequence[str], documents: Iterable[Document]) -> Iterator[Document]:
    from iobie_py.cli.console import say

    absent = {field.casefold(): field for field in fields}
    for document in documents:
        for key in document.meta if absent else ():
            absent.pop(key.casefold(), None)
        yield document
    if absent:
        say(f"note: no document has these --meta fields: {', '.join(absent.values())}")


def _write(
    documents: Iterable[Document],
    schema: "Schema",
    output: Path,
    sources: list[Path],
    to: str,
    evidence: options.Evidence,
    base: str | None,
    merge: bool,
    meta: Sequence[str],
) -> None:
    from iobie_py.cli.console import counted, say
    from iobie_py.formats.reading import listed
    from iobie_py.saving import save

    if output != options.STANDARD_STREAM or not sys.stdout.isatty():
        documents = counted(documents, "Documents")
    lost = save(
        documents,
        output,
        schema,
        to=to,
        evidence=evidence,
        base=base,
        merge=merge,
        meta=meta,
        inputs=sources,
    )
    if lost:
        say(f"note: {to} cannot hold: {listed(lost)}")
