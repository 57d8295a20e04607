"""The answer to a SPARQL query, as a file."""

import codecs
import csv
import re
from typing import BinaryIO

from pyoxigraph import (
    Literal,
    NamedNode,
    QueryResultsFormat,
    QuerySolutions,
    QueryTriples,
    RdfFormat,
)

from iobie_py.errors import SettingsError
from iobie_py.export.rdfxml import write_rdfxml
from iobie_py.formats.files import Input
from iobie_py.output import atomic_output
from iobie_py.runs.store import Result

_SYNTAXES = {
    "turtle": RdfFormat.TURTLE,
    "ntriples": RdfFormat.N_TRIPLES,
    "jsonld": RdfFormat.JSON_LD,
}
_ROW_FORMATS = {"csv": QueryResultsFormat.CSV, "json": QueryResultsFormat.JSON}
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def write_answer(answer: Result, path: Input, to: str) -> None:
    """Write what `Store.query` gave: rows as csv or json, and a graph in an RDF syntax."""
    is_graph = isinstance(answer, QueryTriples)
    if to not in (fitting := [*_SYNTAXES, "rdfxml"] if is_graph else [*_ROW_FORMATS]):
        raise SettingsError(f"the result of this query cannot be {to}", f"use {', '.join(fitting)}")
    with atomic_output(path) as stream:
        if isinstance(answer, QueryTriples) and to == "rdfxml":
            write_rdfxml(answer, stream)
        elif isinstance(answer, QueryTriples):
            answer.serialize(stream, _SYNTAXES[to])
        elif isinstance(answer, QuerySolutions) and to == "csv":
            _write_csv(answer, stream)
        else:
            answer.serialize(stream, _ROW_FORMATS[to])


def _write_csv(solutions: QuerySolutions, stream: BinaryIO) -> None:
    """No cell is a formula."""
    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerow(variable.value for variable in solutions.variables)
    writer.writerows(map(_cell, solution) for solution in solutions)


def _cell(term: object) -> str:
    text = term.value if isinstance(term, Literal | NamedNode) else str(term or "")
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
