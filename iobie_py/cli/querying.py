"""The commands on a store: query and remove."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from iobie_py.errors import SettingsError

Folder = Annotated[Path, Argument(metavar="STORE", help="A folder written by `extract --store`.")]
_FOR_ROWS = "table", "csv", "json"


def query(
    folder: Folder,
    sparql: Annotated[str, Argument(help="The query, or - to read it from standard input.")],
    to: Annotated[
        Literal["table", "csv", "json", "turtle", "ntriples", "jsonld", "rdfxml"] | None,
        Option(help="The result's format.", show_default="table; turtle for a graph"),
    ] = None,
) -> None:
    """Answer a SPARQL query over all the documents of a store."""
    from pyoxigraph import QueryBoolean, QueryResultsFormat, QuerySolutions, QueryTriples, RdfFormat

    from iobie_py.cli import console, tables
    from iobie_py.cli.spreadsheet import write_csv
    from iobie_py.export.rdfxml import write_rdfxml
    from iobie_py.output import atomic_output
    from iobie_py.runs.store import Store

    with Store(folder) as store, store.explained(), atomic_output("-") as stream:
        result = store.query(sys.stdin.read() if sparql == "-" else sparql)
        is_graph = isinstance(result, QueryTriples)
        if to and (to in _FOR_ROWS) == is_graph:
            fix = "use turtle, ntriples, jsonld or rdfxml" if is_graph else "use table, csv or json"
            raise SettingsError(f"the result of this query cannot be {to}", fix)
        if isinstance(result, QueryTriples) and to == "rdfxml":
            write_rdfxml(result, stream)
        elif isinstance(result, QuerySolutions) and to == "csv":
            write_csv(result, stream)
        elif isinstance(result, QueryTriples):
            syntax = {"ntriples": RdfFormat.N_TRIPLES, "jsonld": RdfFormat.JSON_LD}
            result.serialize(stream, syntax.get(to or "", RdfFormat.TURTLE))
        elif to in ("csv", "json"):
            result.serialize(
                stream, QueryResultsFormat.from_extension(to) or QueryResultsFormat.JSON
            )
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
    from iobie_py.runs.store import Store

    with Store(folder):  # refuses what is no store, where writing would make one
        pass
    with Store(folder, write=True) as store:
        removed = store.remove(*documents)
    say(f"Documents: removed ({removed:,})")
