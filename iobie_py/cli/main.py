"""The `iobie` command."""

import os
import signal
import sys
from typing import Annotated

import typer

from iobie_py import IobieError, __version__
from iobie_py.cli import authoring, extracting, learning, querying, serving
from iobie_py.parallel import ONE_THREAD, collect_garbage_seldom

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (learning.train, extracting.extract, learning.evaluate, extracting.convert):
    app.command()(_command)
app.command()(authoring.explain)
app.command()(querying.query)
app.command()(querying.remove)
app.command()(serving.serve)
app.add_typer(authoring.ontology_app, name="ontology")


def _print_version(asked: bool) -> None:
    if asked:
        print("iobie", __version__)
        raise typer.Exit


@app.callback()
def iobie(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Documents in, an RDF knowledge graph in your own ontology out."""


def main() -> None:
    # The matrices are small: BLAS threads would only get in the way of --jobs.
    os.environ.update(ONE_THREAD | os.environ)
    collect_garbage_seldom()
    # Unwinding lets a half-written output be removed.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        app()
    except IobieError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
