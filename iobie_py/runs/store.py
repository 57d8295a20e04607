"""A graph that grows: an Oxigraph database with one named graph for each document.

The default graph holds their union. Oxigraph's own union would give a fact once for every document
that states it.
"""

import fcntl
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import pyoxigraph
from pyoxigraph import Literal, NamedNode, RdfFormat

from iobie_py.batching import identified
from iobie_py.document import Document, Given, Inference
from iobie_py.errors import IobieError, OutputError, SettingsError
from iobie_py.export import Evidence
from iobie_py.export.iris import DocumentIris
from iobie_py.export.notation import NTriples, string, usable_prefixes
from iobie_py.export.triples import serialised
from iobie_py.knowledge.iris import IOBIE
from iobie_py.model import Model, Options, StrPath
from iobie_py.output import atomic_output
from iobie_py.parallel import Jobs
from iobie_py.runs.job import Export, digest, settings_digest

FORMAT_VERSION = 1
_LOCK, _SETTINGS = "iobie.lock", "iobie.json"
_ID, _DIGEST = NamedNode(IOBIE + "documentId"), NamedNode(IOBIE + "digest")
_STAGING = NamedNode("urn:iobie:staging")
_BYTES_PER_TRANSACTION = 2_000_000


class Store:
    """Use it in a `with` block. One process may write, or any number may read."""

    def __init__(self, folder: StrPath, *, write: bool = False) -> None:
        self.folder, self._held = Path(folder), ExitStack()
        with self._explained(), ExitStack() as held:
            self._lock(held, write)
            self._settings = self._read_settings(write)
            opener = pyoxigraph.Store if write else pyoxigraph.Store.read_only
            self._graphs = opener(str(self.folder))
            if write:
                self._graphs.remove_graph(_STAGING)  # of a run that was cut off
                self._save_settings({})
            self._held, self._writes = held.pop_all(), write

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._held, self._explained():
            if self._writes:
                self._graphs.flush()  # else every reader would replay the log
            del self._graphs

    def _lock(self, held: ExitStack, write: bool) -> None:
        lock = self.folder / _LOCK
        if not lock.exists():
            if not write:
                raise SettingsError(
                    "this is no store", "make one with `extract --store`", self.folder
                )
            self.folder.mkdir(exist_ok=True)
            if any(entry != lock for entry in self.folder.iterdir()):
                raise OutputError("this folder holds other files", "name a new one", self.folder)
        try:
            handle = held.enter_context(lock.open("a" if write else "r"))
            fcntl.flock(handle, (fcntl.LOCK_EX if write else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except BlockingIOError:
            problem = f"another process is {'using' if write else 'writing to'} this store"
            raise OutputError(problem, "wait for it to finish", self.folder) from None

    def _read_settings(self, write: bool) -> dict[str, Any]:
        path = self.folder / _SETTINGS
        if not path.exists() and not write:
            raise SettingsError("the store is empty", "run `extract --store` again", self.folder)
        settings: dict[str, Any] = (
            json.loads(path.read_bytes())
            if path.exists()
            else {"format_version": FORMAT_VERSION, "prefixes": {}}
        )
        if settings["format_version"] > FORMAT_VERSION:
            raise SettingsError("the store has a newer format", "upgrade iobie", self.folder)
        return settings

    def _save_settings(self, prefixes: dict[str, str]) -> None:
        self._settings["prefixes"] |= prefixes
        with atomic_output(self.folder / _SETTINGS) as stream:
            stream.write(json.dumps(self._settings).encode())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IobieError:
            raise
        except (OSError, RuntimeError, json.JSONDecodeError) as error:
            fix = "check that the disk has room, and that the folder is a store that may be used"
            raise OutputError(f"the store cannot be used: {error}", fix, self.folder) from None

    @property
    def prefixes(self) -> dict[str, str]:
        """Those of the ontologies that were extracted with, which queries need not declare."""
        return usable_prefixes(self._settings["prefixes"])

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
        jobs: Jobs = 1,
    ) -> Counter[str]:
        """Extract what is new or changed. Counts the added, replaced and unchanged documents."""
        options = model.options(rounds, given, inference, min_confidence, open)
        return self.extract(documents, model, options, Export(evidence, base, merge), jobs)

    def extract(
        self,
        documents: Iterable[str | Document],
        model: Model,
        options: Options,
        export: Export,
        jobs: Jobs,
    ) -> Counter[str]:
        settings, schema = settings_digest(model, options, export), model.knowledge.schema
        iris = DocumentIris(export.base)
        self._save_settings(dict(schema.prefixes))
        tally, digests = Counter[str](), dict[str, str]()

        def changed() -> Iterator[Document]:
            for document in identified(documents):
                own = digest(settings, document)
                if (graph := self._graph_of(document.id)) and self._has(graph, own):
                    tally["unchanged"] += 1
                else:
                    digests[document.id] = own
                    yield document

        waiting, size = list[bytes](), 0
        for draft in model.drafts(changed(), options, jobs):
            # Each document has its own patterns, so that its facts depend on no other.
            [document] = model.settled([draft], options)
            [triples] = serialised([document], schema, NTriples(), *export)
            graph = NamedNode(iris.mint(document))
            notes = f"{graph} {_ID} {string(json.dumps(document.id))} .\n"
            notes += f'{graph} {_DIGEST} "{digests.pop(document.id)}" .\n'
            old = self._graph_of(document.id)
            tally["replaced" if old else "added"] += 1
            if old:
                self._replace(old, graph, triples, notes.encode())
                continue
            waiting += (
                triples,
                (triples + notes.encode()).replace(b" .\n", f" {graph} .\n".encode()),
            )
            if (size := size + len(triples)) >= _BYTES_PER_TRANSACTION:
                self._load(waiting)
                waiting, size = [], 0
        self._load(waiting)
        return tally

    def _graph_of(self, identity: str) -> NamedNode | None:
        # In JSON, because a literal cannot hold every character that an id may have.
        quads = self._graphs.quads_for_pattern(None, _ID, Literal(json.dumps(identity)))
        return next(
            (quad.graph_name for quad in quads if isinstance(quad.graph_name, NamedNode)), None
        )

    def _has(self, graph: NamedNode, own: str) -> bool:
        return pyoxigraph.Quad(graph, _DIGEST, Literal(own), graph) in self._graphs

    def _load(self, quads: list[bytes]) -> None:
        with self._explained():
            self._graphs.load(b"".join(quads), RdfFormat.N_QUADS, lenient=True)

    def _replace(self, old: NamedNode, graph: NamedNode, triples: bytes, notes: bytes) -> None:
        """The new triples wait in a graph of their own, so that no text passes through SPARQL."""
        with self._explained():
            self._graphs.load(triples + notes, RdfFormat.N_TRIPLES, to_graph=_STAGING)
            self._graphs.update(
                f"""{_dropping(old)} ;
                INSERT {{ ?s ?p ?o }} WHERE {{
                    GRAPH {_STAGING} {{ ?s ?p ?o }} FILTER (?p NOT IN ({_ID}, {_DIGEST})) }} ;
                MOVE {_STAGING} TO {graph}"""
            )

    def remove(self, *identities: str) -> None:
        """All of the documents or, if one of them is not there, none."""
        graphs = {identity: self._graph_of(identity) for identity in identities}
        if missing := [identity for identity, graph in graphs.items() if graph is None]:
            fix = "list the ids with `SELECT ?id { [] a prov:Entity ; dcterms:identifier ?id }`"
            raise SettingsError(f"the store has no document {missing[0]!r}", fix, self.folder)
        with self._explained():
            self._graphs.update(" ;\n".join(_dropping(graph) for graph in graphs.values() if graph))

    def query(
        self, sparql: str
    ) -> pyoxigraph.QuerySolutions | pyoxigraph.QueryTriples | pyoxigraph.QueryBoolean:
        """Over the union of the documents. `GRAPH` reaches each document by itself."""
        try:
            return self._graphs.query(sparql, prefixes=self.prefixes)
        except SyntaxError as error:
            problem = f"the query is not valid: {str(error)[:200]}"
            raise SettingsError(
                problem, "write a SPARQL SELECT, ASK, CONSTRUCT or DESCRIBE"
            ) from None


def _dropping(graph: NamedNode) -> str:
    """The union keeps what another document also says."""
    return f"""DELETE {{ ?s ?p ?o }} WHERE {{
        GRAPH {graph} {{ ?s ?p ?o }}
        FILTER NOT EXISTS {{
            GRAPH ?other {{ ?s ?p ?o }} FILTER (?other NOT IN ({graph}, {_STAGING})) }}
    }} ; DROP GRAPH {graph}"""
