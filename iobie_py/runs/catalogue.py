"""Which stored document an incoming one replaces: only one from the same source.

A document's named graph holds notes that say so. Standard input and the documents that a program
makes count as one source, without an address.
"""

import json
import os
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from pyoxigraph import Literal, NamedNode, Quad

from iobie_py.document import Document, Origin, SourceFile
from iobie_py.export.notation import string
from iobie_py.formats.files import folder_contents, text_file
from iobie_py.formats.namespaces import NAMESPACES
from iobie_py.formats.naming import identities
from iobie_py.knowledge.loading.iris import IOBIE, RDFS
from iobie_py.runs.database import Database
from iobie_py.runs.job import digest
from iobie_py.runs.locations import is_remote
from iobie_py.runs.sources import Sources, distinguished, evidently_names, source_key

Notes = dict[NamedNode, str]
NOTES = ID, DIGEST, CONTENT, SOURCE, RECORD, POSITION = tuple(
    NamedNode(IOBIE + name)
    for name in ("documentId", "digest", "content", "source", "record", "position")
)
_ANCHOR, _BEGIN = (NamedNode(NAMESPACES["nif"] + name) for name in ("anchorOf", "beginIndex"))
_LABEL = NamedNode(RDFS + "label")


class Entry(NamedTuple):
    id: str  # under which the document is stored
    old: NamedNode | None  # the graph that it replaces
    notes: Notes


class Catalogue:
    def __init__(self, database: Database) -> None:
        self._database, self.sources = database, Sources(database.folder)
        # The files met, each with the keys of the sources that its stored documents had.
        self._files: dict[SourceFile, set[str | None]] = {}
        self._recognised: set[SourceFile] = set()  # as sources of documents of format 1

    def graphs(self, note: NamedNode, value: str) -> list[NamedNode]:
        quads = self._database.graphs.quads_for_pattern(None, note, Literal(value))
        return [quad.graph_name for quad in quads if isinstance(quad.graph_name, NamedNode)]

    def note(self, graph: NamedNode, note: NamedNode) -> str | None:
        return next(self._values(graph, note, graph), None)

    def named(self, identity: str) -> NamedNode | None:
        # In JSON, because a literal cannot hold every character that an id may have.
        return next(iter(self.graphs(ID, json.dumps(identity))), None)

    def has_source(self, key: str) -> bool:
        quads = self._database.graphs.quads_for_pattern(None, SOURCE, Literal(key))
        return next(quads, None) is not None

    def denoted(self, given: str) -> list[NamedNode]:
        """The documents of a file, folder or URL, or else the one with this id."""
        if not given:  # which as a path would be the working directory
            return []
        named = self.named(given)
        is_id = named and (self.note(named, SOURCE) or is_remote(given))
        if named and is_id and self.note(named, POSITION) != "0":
            return [named]  # its own id, or a row's, even if a folder has the same name
        keys = map(source_key, self.sources.matching(given))
        found = [graph for key in keys for graph in self.graphs(SOURCE, key)]
        return found + self._unsourced(given) or ([named] if named else [])

    def _unsourced(self, given: str) -> list[NamedNode]:
        """Format 1 knew a file only by the ids that it gave to documents without one."""
        path = Path(given)
        files = folder_contents(path)[0] if os.path.isdir(given) else [text_file(path)]  # noqa: PTH112
        found = []
        for name in identities(files).values():
            if (graph := self.named(name)) and not self.note(graph, SOURCE):
                found.append(graph)
            found += self._unsourced_records(name, but=set())
        return found

    def is_undecided(self, document: Document, origin: Origin | None) -> bool:
        """Whether later records of its file may yet show that it replaces one of format 1."""
        if origin is None or origin.position == 0:
            return False
        graph = self.named(document.id)
        return bool(
            graph and not self.note(graph, SOURCE) and not self._continues(graph, document, origin)
        )

    def entry(self, document: Document, origin: Origin | None, settings: str) -> Entry:
        address = origin.file.address if origin else ""
        notes = {
            CONTENT: digest(document),
            SOURCE: source_key(address),
            RECORD: _record(address, document, origin),
        }
        if origin and origin.position is not None:
            notes[POSITION] = str(origin.position)
        if origin and origin.file not in self._files:
            self._files[origin.file] = {notes[SOURCE]}
            if not self.has_source(notes[SOURCE]):
                self.sources.add(address)
        identity = document.id
        if old := next(self._predecessors(document, origin, notes), None):
            if stored := self.note(old, SOURCE) and self.note(old, ID):
                identity = json.loads(stored)  # so that no IRI changes
            if origin:
                self._files[origin.file].add(self.note(old, SOURCE))
        while self.named(identity) not in (None, old):
            identity = distinguished(identity, notes[SOURCE])
        own = digest(settings, replace(document, id=identity))
        return Entry(identity, old, notes | {ID: json.dumps(identity), DIGEST: own})

    def update(self, graph: NamedNode, notes: Notes) -> None:
        """Of a document that is unchanged, but may have moved."""
        graphs = self._database.graphs
        if self.note(graph, RECORD) != notes[RECORD]:
            changes = [f"DELETE WHERE {{ GRAPH {graph} {{ {graph} {n} ?o }} }}" for n in NOTES]
            changes.append(f"INSERT DATA {{ GRAPH {graph} {{ {spelt(graph, notes)} }} }}")
            graphs.update(" ;\n".join(changes))

    def stale(self) -> list[NamedNode]:
        """Documents known only by their position in a file that was read again, and lacks it."""
        files, self._files = self._files, {}
        self._recognised.clear()
        self.sources.forget_what_was_read()
        found = []
        for file, keys in files.items():
            for key in keys if file.finished else ():
                if key is None:
                    found += self._unsourced_records(file.name, but=file.positions)
                    continue
                for graph in self.graphs(SOURCE, key):
                    position = self.note(graph, POSITION)
                    if position is not None and int(position) not in file.positions:
                        found.append(graph)
        return list(dict.fromkeys(found))

    def _unsourced_records(self, name: str, but: set[int]) -> list[NamedNode]:
        """The records without an id that format 1 stored from the file of this name."""
        positions = (n for n in count(1) if n not in but)
        graphs = takewhile(bool, (self.named(f"{name}#{n}") for n in positions))
        return [graph for graph in graphs if graph and not self.note(graph, SOURCE)]

    def _predecessors(
        self, document: Document, origin: Origin | None, notes: Notes
    ) -> Iterator[NamedNode]:
        yield from self.graphs(RECORD, notes[RECORD])
        namesake = self.named(document.id)
        if namesake is None:
            return
        if not self.note(namesake, SOURCE) and self._continues(namesake, document, origin):
            yield namesake
        if origin:
            for former in self.sources.former_addresses(origin.file.address):
                yield from self.graphs(RECORD, _record(former, document, origin))
            for twin in self.graphs(CONTENT, notes[CONTENT]):
                if self.sources.vanished(self.note(twin, SOURCE) or ""):  # it was renamed
                    yield twin

    def _continues(self, graph: NamedNode, document: Document, origin: Origin | None) -> bool:
        """Format 1 recorded no source, so the id has to show it, or the stored words of any of
        the file's documents.
        """
        if origin is None or origin.file in self._recognised:
            return True
        file, folder = origin.file, self._database.folder
        if origin.position is not None and evidently_names(file.name, file.address, folder):
            return True
        text, graphs = document.text, self._database.graphs
        anchors = list(graphs.quads_for_pattern(None, _ANCHOR, None, graph))
        for anchor in anchors:
            words, start = _value(anchor), int(next(self._values(anchor.subject, _BEGIN, graph)))
            if string(text[start : start + len(words)]) != string(words):
                return False
        if anchors:
            self._recognised.add(origin.file)
        plain = " ".join(text.split())
        return bool(anchors) or all(name in plain for name in self._values(None, _LABEL, graph))

    def _values(self, subject: object, predicate: NamedNode, graph: NamedNode) -> Iterator[str]:
        node = subject if isinstance(subject, NamedNode) else None
        return map(_value, self._database.graphs.quads_for_pattern(node, predicate, None, graph))


def spelt(graph: NamedNode, notes: Notes) -> str:
    """As N-Triples."""
    return "".join(f"{graph} {note} {string(value)} .\n" for note, value in notes.items())


def _value(quad: Quad) -> str:
    return quad.object.value if isinstance(quad.object, Literal) else ""


def _record(address: str, document: Document, origin: Origin | None) -> str:
    place = document.id if origin is None or origin.position is None else origin.position
    return digest(source_key(address), place)
