"""A graph that grows: an Oxigraph database with one named graph for each document.

The default graph holds their union. Oxigraph's own union would give a fact once for every document
that states it.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Self

import pyoxigraph
from msgspec.structs import replace
from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, QueryTriples, RdfFormat

from iobie_py.batching import identified
from iobie_py.document import Document, Given, Inference, Origin
from iobie_py.errors import OutputError, SettingsError
from iobie_py.export import Evidence
from iobie_py.export.iris import DocumentIris
from iobie_py.export.notation import NTriples, usable_prefixes
from iobie_py.export.triples import serialised
from iobie_py.formats.reading import several
from iobie_py.model import Model, StrPath
from iobie_py.parallel import Jobs
from iobie_py.pipeline.pipeline import Options
from iobie_py.runs.catalogue import DIGEST, NOTES, Catalogue, Entry, spelt
from iobie_py.runs.database import Database
from iobie_py.runs.job import Export, settings_digest
from iobie_py.runs.sources import note_distinguished
from iobie_py.runs.sparql import check_query

Result = QuerySolutions | QueryTriples | QueryBoolean
_STAGING = NamedNode("urn:iobie:staging")
_BYTES_PER_TRANSACTION = 2_000_000


class Store:
    """Use it in a `with` block. One process may write, or any number may read.

    The text of removed and replaced documents is erased from the files when the block ends.
    """

    def __init__(self, folder: StrPath, *, write: bool = False) -> None:
        self.folder = Path(folder)
        self._database = Database(self.folder, write)
        self._catalogue = Catalogue(self._database)
        if write:
            with self.explained():
                if self._graphs.contains_named_graph(_STAGING):  # of a run that was cut off
                    self._graphs.remove_graph(_STAGING)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        # After an interruption or a failing disk, erasing is left to the next writer.
        erase = error is None or (isinstance(error, Exception) and type(error) is not OutputError)
        try:
            if erase and self._database.writes and self._database.settings.holds_deleted:
                with self.explained():
                    self._catalogue.sources.keep(self._catalogue.has_source)
        finally:
            self._database.close(erase=erase)

    @property
    def _graphs(self) -> pyoxigraph.Store:
        return self._database.graphs

    def explained(self) -> AbstractContextManager[None]:
        """Within it, the database's own errors become messages."""
        return self._database.explained()

    @property
    def prefixes(self) -> dict[str, str]:
        """Those of the ontologies that were extracted with, which queries need not declare."""
        return usable_prefixes(self._database.settings.prefixes)

    def add(
        self,
        documents: Iterable[str | Document],
        model: Model,
        *,
        rounds: int | None = None,
        given: Given | None = None,
        inference: Inference | None = None,
        min_confidence: float = 0.0,
        open: bool = False,
        evidence: Evidence = "spans",
        base: str | None = None,
        merge: bool = True,
        meta: str | Sequence[str] = (),
        jobs: Jobs = 1,
    ) -> Counter[str]:
        """Extract what is new or changed. A document replaces only one from the same source.

        Counts the added, replaced and unchanged documents, and the removed rows of shortened files.
        """
        options = model.options(rounds, given, inference, min_confidence, open)
        export = Export(evidence, base, merge, several(meta))
        return self.extract(documents, model, options, export, jobs)

    def extract(
        self,
        documents: Iterable[str | Document],
        model: Model,
        options: Options,
        export: Export,
        jobs: Jobs,
    ) -> Counter[str]:
        self._check_writable()
        settings, schema = settings_digest(model, options, export), model.knowledge.schema
        iris = DocumentIris(export.base)
        self._database.settings.prefixes |= schema.prefixes
        self._database.save_settings()
        tally, entries = Counter[str](), dict[str, Entry]()
        changed = self._changed(documents, settings, entries, tally)
        waiting, size = list[bytes](), 0
        # Each document has its own open patterns, so that its facts depend on no other.
        for document in model.run(changed, options._replace(pool_patterns=False), jobs):
            [triples] = serialised([document], schema, NTriples(), *export)
            graph, entry = NamedNode(iris.mint(document)), entries.pop(document.id)
            noted = triples + spelt(graph, entry.notes).encode()
            tally["replaced" if entry.old else "added"] += 1
            if entry.old:
                self._replace(entry.old, graph, noted)
                continue
            waiting += triples, noted.replace(b" .\n", f" {graph} .\n".encode())
            if (size := size + len(triples)) >= _BYTES_PER_TRANSACTION:
                self._load(waiting)
                waiting, size = [], 0
        self._load(waiting)
        with self.explained():
            tally["removed"] += self._drop(self._catalogue.stale())
        return +tally

    def _changed(
        self,
        documents: Iterable[str | Document],
        settings: str,
        entries: dict[str, Entry],
        tally: Counter[str],
    ) -> Iterator[Document]:
        """The documents to extract, under the ids that they are to have in the store."""
        origins: dict[str, Origin] = {}
        renamed = []

        def noted(item: str | Document) -> str | Document:
            if isinstance(item, Document) and item.origin:
                origins[item.id] = item.origin
            return item

        def decided() -> Iterator[Document]:
            later = []
            for document in identified(map(noted, documents)):
                with self.explained():
                    undecided = self._catalogue.is_undecided(document, origins.get(document.id))
                if undecided:
                    later.append(document)
                else:
                    yield document
            yield from later

        for document in decided():
            with self.explained():
                entry = self._catalogue.entry(document, origins.pop(document.id, None), settings)
                if entry.old and self._catalogue.note(entry.old, DIGEST) == entry.notes[DIGEST]:
                    self._catalogue.update(entry.old, entry.notes)
                    tally["unchanged"] += 1
                    continue
            if not entry.old and entry.id != document.id:
                renamed.append(entry.id)
            entries[entry.id] = entry
            yield replace(document, id=entry.id)
        note_distinguished(renamed)

    def _check_writable(self) -> None:
        if not self._database.writes:
            raise SettingsError("the store is open only to read", "give write=True", self.folder)

    def _load(self, quads: list[bytes]) -> None:
        with self.explained():
            self._graphs.load(b"".join(quads), RdfFormat.N_QUADS, lenient=True)

    def _replace(self, old: NamedNode, graph: NamedNode, triples: bytes) -> None:
        """The new triples wait in a graph of their own, so that no text passes through SPARQL."""
        self._database.before_deleting()
        with self.explained():
            self._graphs.load(triples, RdfFormat.N_TRIPLES, to_graph=_STAGING)
            self._graphs.update(
                f"""{_dropping(old)} ;
                INSERT {{ ?s ?p ?o }} WHERE {{
                    GRAPH {_STAGING} {{ ?s ?p ?o }}
                    FILTER (?p NOT IN ({", ".join(map(str, NOTES))})) }} ;
                MOVE {_STAGING} TO {graph}"""
            )

    def _drop(self, graphs: list[NamedNode]) -> int:
        if graphs:
            self._database.before_deleting()
            self._graphs.update(" ;\n".join(map(_dropping, graphs)))
        return len(graphs)

    def remove(self, *documents: StrPath) -> int:
        """Remove the documents of files, folders or URLs, or those with these ids, and count them.

        If one of the arguments stands for none, nothing is removed.
        """
        self._check_writable()
        self._catalogue.sources.forget_what_was_read()
        graphs: list[NamedNode] = []
        with self.explained():
            for given in (os.fspath(document) for document in documents):
                if not (found := self._catalogue.denoted(given)):
                    query = "SELECT ?id { [] a prov:Entity ; dcterms:identifier ?id }"
                    fix = f"give a path as `extract` took it, or an id; list the ids with `{query}`"
                    raise SettingsError(f"the store has no document {given!r}", fix, self.folder)
                graphs += found
            return self._drop(list(dict.fromkeys(graphs)))

    def query(self, sparql: str) -> Result:
        """Over the union of the documents. `GRAPH` reaches each document by itself."""
        check_query(sparql, self.prefixes)
        with self.explained():
            result = self._graphs.query(sparql, prefixes=self.prefixes)
            return _detached(result) if self._database.writes else result


def _detached(result: Result) -> Result:
    """A result in memory: a lazy one would keep open the files that closing has to erase."""
    if isinstance(result, QueryTriples):
        copy = pyoxigraph.Store()
        copy.extend(pyoxigraph.Quad(*triple) for triple in result)
        return copy.query("CONSTRUCT WHERE { ?s ?p ?o }")
    syntax = pyoxigraph.QueryResultsFormat.JSON
    return pyoxigraph.parse_query_results(result.serialize(format=syntax) or b"", syntax)


def _dropping(graph: NamedNode) -> str:
    """The union keeps what another document also says."""
    return f"""DELETE {{ ?s ?p ?o }} WHERE {{
        GRAPH {graph} {{ ?s ?p ?o }}
        FILTER NOT EXISTS {{
            GRAPH ?other {{ ?s ?p ?o }} FILTER (?other NOT IN ({graph}, {_STAGING})) }}
    }} ; DROP GRAPH {graph}"""
