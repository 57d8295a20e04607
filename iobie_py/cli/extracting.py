"""The commands that write documents or graphs: extract and convert."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from iobie_py.cli import options
from iobie_py.document import Document
from iobie_py.errors import SettingsError

if TYPE_CHECKING:
    from iobie_py.knowledge import Schema


def extract(
    inputs: options.Inputs,
    model: options.ModelFile = None,
    output: options.Output = options.STANDARD_STREAM,
    ontology: options.Ontologies = None,
    rounds: options.Rounds = None,
    given: options.Given = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Leave out less certain mentions and facts.")
    ] = 0.0,
    evidence: options.Evidence = "spans",
    base: options.Base = None,
    to: options.To = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
    jobs: options.Jobs = None,
) -> None:
    """Extract a knowledge graph from documents."""
    from iobie_py.cli.console import report_gaps
    from iobie_py.formats import read
    from iobie_py.model import load

    extractor = load(model, ontologies=ontology or [])
    if ontology:
        report_gaps(extractor.knowledge.schema)
    documents = extractor.extract(
        read(*inputs, format=format, encoding=encoding),
        rounds=rounds,
        given=given,
        min_confidence=min_confidence,
        jobs=jobs,
    )
    sources = [*inputs, *filter(None, [model]), *(ontology or [])]
    _write(documents, extractor.knowledge.schema, output, sources, to, evidence, base)


def convert(
    inputs: options.Inputs,
    output: options.Output = options.STANDARD_STREAM,
    ontology: options.Ontologies = None,
    evidence: options.Evidence = "spans",
    base: options.Base = None,
    to: options.To = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Write a corpus, with its own annotations, as JSON Lines or RDF."""
    from iobie_py.document import labels
    from iobie_py.formats import read
    from iobie_py.knowledge import Knowledge, read_ontology

    documents = list(read(*inputs, format=format, encoding=encoding))
    knowledge = Knowledge([read_ontology(path) for path in ontology or []], *labels(documents))
    _write(documents, knowledge.schema, output, [*inputs, *(ontology or [])], to, evidence, base)


def _write(
    documents: Iterable[Document],
    schema: "Schema",
    output: Path,
    sources: list[Path],
    to: options.To,
    evidence: options.Evidence,
    base: str | None,
) -> None:
    from iobie_py.cli.console import counted
    from iobie_py.export import syntax_of, write_rdf
    from iobie_py.formats import jsonl
    from iobie_py.output import atomic_output

    if to is None and output.suffix:
        to = "jsonl" if output.suffix.lower() in (".jsonl", ".json") else syntax_of(output)
        if to is None:
            fix = "use .ttl, .nt, .jsonld, .rdf or .jsonl, or name the format with --to"
            raise SettingsError(f"the extension {output.suffix} names no format", fix, output)
    if output != options.STANDARD_STREAM or not sys.stdout.isatty():
        documents = counted(documents, "Documents")
    with atomic_output(output, inputs=sources) as stream:
        if to == "jsonl":
            jsonl.write(documents, stream)
        else:
            write_rdf(
                documents, stream, schema, syntax=to or "turtle", evidence=evidence, base=base
            )
