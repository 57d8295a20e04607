"""Documents as an RDF file or as an `rdflib.Graph`."""

import io
import logging
from collections.abc import Collection, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, get_args

from pyoxigraph import RdfFormat, parse, serialize

from iobie_py.document import Document
from iobie_py.errors import SettingsError
from iobie_py.export.notation import NTriples, Turtle, usable_prefixes
from iobie_py.export.rdfxml import write_rdfxml
from iobie_py.export.triples import Evidence, serialised
from iobie_py.export.vocabulary import Terms
from iobie_py.formats.writers.reduction import PARTIAL

if TYPE_CHECKING:
    import rdflib

logger = logging.getLogger(__name__)

Syntax = Literal["turtle", "ntriples", "jsonld", "rdfxml"]

_EXTENSIONS: dict[str, Syntax] = {
    ".ttl": "turtle",
    ".nt": "ntriples",
    ".jsonld": "jsonld",
    ".rdf": "rdfxml",
    ".xml": "rdfxml",
    ".owl": "rdfxml",
}


def syntax_of(path: str | PathLike[str]) -> Syntax | None:
    """The syntax that a file's extension asks for, if it names one."""
    return _EXTENSIONS.get(Path(path).suffix.lower())


def write_rdf(
    documents: Iterable[Document],
    stream: BinaryIO,
    terms: Terms,
    *,
    syntax: Syntax = "turtle",
    evidence: Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: Collection[str] = (),
) -> None:
    """Write the graph a document at a time. The same documents give the same bytes."""
    if syntax not in get_args(Syntax):
        raise SettingsError(
            f"unknown syntax {syntax!r}", f"use one of {', '.join(get_args(Syntax))}"
        )
    notation = Turtle(usable_prefixes(terms.prefixes)) if syntax == "turtle" else NTriples()
    chunks = serialised(_noting_partial(documents), terms, notation, evidence, base, merge, meta)
    if syntax in ("turtle", "ntriples"):
        for chunk in chunks:
            stream.write(chunk)
        return
    quads = (quad for chunk in chunks for quad in parse(chunk, RdfFormat.N_TRIPLES))
    if syntax == "jsonld":
        serialize(quads, stream, RdfFormat.JSON_LD)
        stream.write(b"\n")
    else:
        write_rdfxml(quads, stream)


def _noting_partial(documents: Iterable[Document]) -> Iterator[Document]:
    partial = 0
    for document in documents:
        partial += document.judged is not None
        yield document
    if partial:
        logger.warning("note: RDF cannot hold: %s (%d)", PARTIAL, partial)


def to_graph(
    documents: Iterable[Document],
    terms: Terms,
    *,
    evidence: Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: Collection[str] = (),
) -> "rdflib.Graph":
    """The graph that `write_rdf` writes, in memory."""
    import rdflib

    graph = rdflib.Graph(bind_namespaces="core")
    for prefix, namespace in usable_prefixes(terms.prefixes).items():
        graph.bind(prefix, namespace, override=False)
    for chunk in serialised(documents, terms, NTriples(), evidence, base, merge, meta):
        graph.parse(io.BytesIO(chunk), format="nt")
    return graph
