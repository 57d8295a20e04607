"""Inputs to checked documents, each with its identity and its layers."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import groupby
from pathlib import Path

from iobie_py.document import Document, Origin, SourceFile
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats.checks import checked
from iobie_py.formats.dropping import check_dropped, types_in, without_types
from iobie_py.formats.files import STDIN, File, Input, find_files, kind
from iobie_py.formats.jsonl import confirm_short_forms
from iobie_py.formats.layers import share_layers
from iobie_py.formats.naming import identities, located
from iobie_py.formats.readers.standoff import folded
from iobie_py.formats.readers.table import NoTextColumnError
from iobie_py.formats.recognition import FORMATS, recognise
from iobie_py.formats.source import Found, Settings, opened

logger = logging.getLogger(__name__)


def read(
    *inputs: Input,
    format: str | None = None,
    encoding: str | None = None,
    coreference: str | Sequence[str] = (),
    text_column: str | None = None,
    drop: str | Sequence[str] = (),
    on_error: Callable[[CorpusError], object] | None = None,
    partial: bool = False,
    annotations: bool = True,
) -> Iterator[Document]:
    """Read files, folders and "-" (standard input), one document at a time.

    `format` is one of `FORMATS`; without it, each file's extension and content decide.
    `coreference` names the relations that mean "the same entity", and `text_column` the column or
    field that holds the text. `drop` names types of mentions and relations to leave out. With
    `on_error`, a bad document goes to it and reading continues. With `partial`, what an annotated
    document does not mark may still be true, unless its own `judged` says otherwise.
    Without `annotations`, only the texts are read.
    """
    reader = Reader(
        format,
        encoding,
        several(coreference),
        text_column,
        annotations,
        on_error=on_error,
        drop=several(drop),
        partial=partial,
    )
    return reader.read(*inputs)


def several(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.most_common() if count)


@dataclass
class Reader(Settings):
    """Reads with one set of choices. Without `annotations`, only texts, and always streaming.

    What a call of `read` passed over is logged at its end, and stays in `skipped` and `unused`.
    """

    drop: Sequence[str] = ()
    partial: bool = field(default=False, kw_only=True)
    types: set[str] = field(default_factory=set, init=False)  # met so far, where any are dropped

    def read(
        self,
        *inputs: Input,
        sources: dict[Path, SourceFile] | None = None,
        seen: dict[str, str] | None = None,
    ) -> Iterator[Document]:
        """`sources` says what files stand for, as copies of remote ones do. `seen` holds the ids
        that the run has read so far, each with its place.
        """
        if self.format is not None and self.format not in FORMATS:
            fix = f"use one of {', '.join(FORMATS)}"
            raise SettingsError(f"unknown format {self.format!r}", fix)
        files, left_out = find_files(inputs, rdf=self.format == "nif")
        self.unused.clear()
        self.event_roles.clear()
        self.skipped = Counter(map(kind, left_out))
        self._sources = sources or {
            path: SourceFile(str(located(path)), name)
            for path, name in identities(f.path for f in files if _is_stored(f.path)).items()
        }
        self._seen = {} if seen is None else seen
        self._short_forms = Counter[str]()
        total = raw = 0
        for _, corpus in groupby(files, lambda file: file.folder or file.path.parent):
            for document in self._corpus(corpus):
                total, raw = total + 1, raw + (not document.layers)
                if self.partial and document.layers and document.judged is None:
                    document.judged = []
                if self.drop:
                    self.types |= types_in(document)
                yield without_types(document, self.drop) if self.drop else document
        self._report()
        if 0 < raw < total:
            logger.warning("note: training and scoring skip %d unannotated document(s)", raw)
        if inputs and not total:
            fix = "give a file with documents; name a table's text column with --text-column"
            raise CorpusError("no document could be read", fix, inputs[0])
        self._check_coreference()
        check_dropped(self.drop, self.types)

    def _corpus(self, files: Iterable[File]) -> Iterator[Document]:
        """Stream until a document's layers depend on the rest of the corpus, and then hold back."""
        held: list[Document] = []
        alike: defaultdict[tuple[str, Path | None], list[Document]] = defaultdict(list)
        for file in files:
            undecided: list[tuple[str, Document]] = []
            for _, document, scheme in self._file(file):
                if scheme and self.annotations:
                    undecided.append((scheme, document))
                if held or undecided:
                    held.append(document)
                else:
                    yield document
            self._short_forms += confirm_short_forms([document for _, document in undecided])
            if any(document.layers for _, document in undecided):  # else nobody annotated it
                whole_corpus = file.folder is None and len(undecided) > 1
                for scheme, document in undecided:
                    alike[scheme, file.path if whole_corpus else None].append(document)
        for documents in alike.values():
            share_layers(documents)
        yield from held

    def _file(self, file: File) -> Iterator[Found]:
        for found, path in self._checked(file):
            name = found.document.id
            if name in self._seen:
                problem = f"the document {name!r} was already read from {self._seen[name]}"
                fix = "give each input once, and each document its own id"
                self.refuse(CorpusError(problem, fix, path, found.line))
                continue
            self._seen[name] = f"{path}:{found.line}" if found.line else str(path)
            yield found

    def _checked(self, file: File) -> Iterator[tuple[Found, Path]]:
        source_file = self._sources.get(file.path)
        try:
            with opened(file.path, self) as source:
                empty = True
                for line, document, scheme in FORMATS[self.format or recognise(source)](source):
                    empty = False
                    if not self.annotations:
                        document = document.unannotated()
                    try:
                        document = checked(document, source.path, line)
                    except CorpusError as error:
                        self.refuse(error)
                        continue
                    _identify(document, source_file, source.position if line else 0)
                    yield Found(line, document, scheme), source.path
                if empty and not source.position:
                    problem = "the file holds no documents"
                    raise source.error(None, problem, "fill it, or leave it out")
            if source_file:
                source_file.finished = True
        except CorpusError as error:
            if isinstance(error, NoTextColumnError) and file.folder and not self.text_column:
                self.skipped[f"{file.path}, a table without a text column"] += 1
            else:
                self.refuse(error)

    def _report(self) -> None:
        if skipped := listed(self.skipped):
            logger.warning("note: skipped: %s", skipped)
        if self.annotations and (unused := listed(self.unused)):
            logger.warning("note: not used: %s", unused)
        if short_forms := listed(self._short_forms):
            logger.warning("note: `meta.judged` was read as: %s", short_forms)

    def _check_coreference(self) -> None:
        known = set(map(folded, self.relation_types))
        for name in self.coreference if self.annotations else ():
            if folded(name) not in known:
                choices = ", ".join(sorted(self.relation_types))
                raise SettingsError(
                    f"no relation between mentions is called {name!r}",
                    f"give --coreference one of {choices}"
                    if choices
                    else "leave out --coreference",
                )


def _is_stored(path: Path) -> bool:
    """A pipe's path, such as /dev/fd/63, says nothing about what comes through it."""
    return path != STDIN and path.is_file()


def _identify(document: Document, file: SourceFile | None, position: int) -> None:
    if file:
        document.origin = Origin(file, None if document.id else position)
    if document.id:
        return
    if file:
        file.positions.add(position)
    name = file.name if file else "stdin-" + sha256(document.text.encode()).hexdigest()[:16]
    document.id = f"{name}#{position}" if position else name
