"""The commands that write documents or graphs: extract and convert."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from iobie_py.cli import options
from iobie_py.document import Document, Given
from iobie_py.errors import CorpusError

if TYPE_CHECKING:
    from iobie_py.knowledge import Schema


def extract(
    inputs: options.Inputs,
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
    to: options.To = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
    jobs: options.Jobs = None,
) -> None:
    """Extract a knowledge graph from documents. A bad one is named and left out."""
    from iobie_py.cli.console import report_gaps, say
    from iobie_py.export import target_of
    from iobie_py.formats import Reader
    from iobie_py.model import load

    refused: list[CorpusError] = []

    def leave_out(error: CorpusError) -> None:
        refused.append(error)
        say(f"error: {error}")

    target = target_of(output, to)
    extractor = load(model, ontologies=ontology or [])
    if ontology:
        report_gaps(extractor.knowledge.schema)
    reader = Reader(format, encoding, coreference or (), text_column, bool(given), leave_out)
    usable = _usable(reader.read(*inputs), given, leave_out)
    documents = extractor.extract(
        usable,
        rounds=rounds,
        given=given,
        inference=inference,
        min_confidence=min_confidence,
        open=open,
        jobs=jobs,
    )
    sources = [*inputs, *filter(None, [model]), *(ontology or [])]
    _write(
        documents, extractor.knowledge.schema, output, sources, target, evidence, base, not no_merge
    )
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
    to: options.To = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    coreference: options.Coreference = None,
) -> None:
    """Write a corpus, with its own annotations, in another format."""
    from iobie_py.document import labels
    from iobie_py.export import target_of
    from iobie_py.formats import Reader
    from iobie_py.knowledge import Knowledge, read_ontology

    target = target_of(output, to)
    documents = list(Reader(format, encoding, coreference or (), text_column).read(*inputs))
    knowledge = Knowledge([read_ontology(path) for path in ontology or []], *labels(documents))
    sources = [*inputs, *(ontology or [])]
    _write(documents, knowledge.schema, output, sources, target, evidence, base, not no_merge)


def _usable(
    documents: Iterable[Document], given: Given | None, leave_out: Callable[[CorpusError], None]
) -> Iterator[Document]:
    """The documents that have what is to be given."""
    from iobie_py.model import check_given

    none_yet = True
    for document in documents:
        try:
            check_given([document], given)
        except CorpusError as error:
            leave_out(error)
        else:
            none_yet = False
            yield document
    if none_yet:  # an empty result must not replace an earlier one
        raise CorpusError("no document has annotations to take as given", "leave out --given")


def _write(
    documents: Iterable[Document],
    schema: "Schema",
    output: Path,
    sources: list[Path],
    to: str,
    evidence: options.Evidence,
    base: str | None,
    merge: bool,
) -> None:
    from iobie_py.cli.console import counted, say
    from iobie_py.export import save
    from iobie_py.formats.reading import listed

    if output != options.STANDARD_STREAM or not sys.stdout.isatty():
        documents = counted(documents, "Documents")
    lost = save(
        documents, output, schema, to=to, evidence=evidence, base=base, merge=merge, inputs=sources
    )
    if lost:
        say(f"note: {to} cannot hold: {listed(lost)}")
