"""The rows of a query as CSV, in which no cell is a formula."""

import codecs
import csv
import re
from typing import BinaryIO

from pyoxigraph import Literal, NamedNode, QuerySolutions

_FORMULA = re.compile(r"[\t\r]|\s*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


def write_csv(solutions: QuerySolutions, stream: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(stream))
    writer.writerow(variable.value for variable in solutions.variables)
    writer.writerows(map(_cell, solution) for solution in solutions)


def _cell(term: object) -> str:
    text = term.value if isinstance(term, Literal | NamedNode) else str(term or "")
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
