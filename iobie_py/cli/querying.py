"""The commands on a store: query and remove."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import iobie_py

Folder = Annotated[Path, Argument(metavar="STORE", help="A folder written by `extract --store`.")]


def query(
    folder: Folder,
    sparql: Annotated[str, Argument(help="The query, or - to read it from standard input.")],
    to: Annotated[
        Literal["table", "csv", "json", "turtle", "ntriples", "jsonld", "rdfxml"] | None,
        Option(help="The result's format.", show_default="table; turtle for a graph"),
    ] = None,
) -> None:
    """Answer a SPARQL query over all the documents of a store."""
    from pyoxigraph import QueryBoolean, QueryTriples

    from iobie_py.cli import console, tables

    with iobie_py.Store(folder) as store, store.explained():
        result = store.query(sys.stdin.read() if sparql == "-" else sparql)
        if isinstance(result, QueryTriples) or to not in (None, "table"):
            iobie_py.write_answer(result, "-", to or "turtle")
        elif isinstance(result, QueryBoolean):
            print(str(bool(result)).lower())
        else:
            console.results.print(tables.solutions_table(result, store.prefixes))


def remove(
    folder: Folder,
    documents: Annotated[
        list[str], Argument(help="Files, folders or URLs, as `extract` took them; or ids.")
    ],
) -> None:
    """Remove documents from a store, with the facts that only they state."""
    from iobie_py.cli.console import say

    with iobie_py.Store(folder):  # refuses what is no store, where writing would make one
        pass
    with iobie_py.Store(folder, write=True) as store:
        removed = store.remove(*documents)
    say(f"Documents: removed ({removed:,})")
