"""Refuse a query that is invalid or would open a connection, before it is run."""

import re
from collections.abc import Mapping

import pyoxigraph

from iobie_py.errors import SettingsError

_SERVICE = re.compile("(?<=ser)v(?=ice)", re.IGNORECASE)
_SERVICE_CLAUSE = re.compile(r"service(\s*silent)?(?=[\s<?$#:])", re.IGNORECASE)


def check_query(sparql: str, prefixes: Mapping[str, str]) -> None:
    error = _fault(sparql, prefixes)
    if error and not _fault(_SERVICE_CLAUSE.sub("GRAPH", sparql), prefixes):
        problem = "SERVICE is not allowed, as it would send data to another server"
        raise SettingsError(problem, "query that server yourself, and give its results as VALUES")
    if isinstance(error, SyntaxError):
        problem = f"the query is not valid: {str(error)[:200]}"
        raise SettingsError(problem, "write a SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE")
    if error:
        problem = f"the query cannot be run: {str(error)[:200]}"
        raise SettingsError(problem, "use only the functions of SPARQL 1.1")


def _fault(sparql: str, prefixes: Mapping[str, str]) -> Exception | None:
    """Oxigraph cannot be told to refuse SERVICE, nor only to parse. With the word misspelt, a query
    parses just if it stood in names, strings or comments. An empty store then runs it.
    """
    renamed = {_misspelt(prefix): iri for prefix, iri in prefixes.items()}
    try:
        pyoxigraph.Store().query(_misspelt(sparql), prefixes=renamed)
    except (SyntaxError, RuntimeError, UnicodeError) as error:
        return error
    return None


def _misspelt(text: str) -> str:
    return _SERVICE.sub(lambda letter: "Q" if letter[0] == "V" else "q", text)
