"""The ontology author's commands."""

from typer import Typer

from iobie_py.cli import options

ontology_app = Typer(no_args_is_help=True, help="Write or check an ontology.")


@ontology_app.command()
def init(
    corpus: options.Corpus,
    output: options.Output = options.STANDARD_STREAM,
    base: options.Base = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Derive an ontology from a corpus's labels."""
    from iobie_py.formats import read
    from iobie_py.knowledge import derive_ontology
    from iobie_py.knowledge.iris import DEFAULT_BASE
    from iobie_py.output import atomic_output
    from iobie_py.training import annotated

    with atomic_output(output, inputs=corpus) as stream:
        documents = annotated(read(*corpus, format=format, encoding=encoding))
        stream.write(derive_ontology(documents, base or DEFAULT_BASE).encode())


def explain() -> None:
    pass
