"""Inputs to checked documents, each with its identity and its layers."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats.checks import checked
from iobie_py.formats.files import STDIN, File, Input, find_files, kind
from iobie_py.formats.layers import share_layers
from iobie_py.formats.naming import identities
from iobie_py.formats.recognition import FORMATS, recognise
from iobie_py.formats.source import Found, Settings, opened
from iobie_py.formats.standoff import folded
from iobie_py.formats.table import NoTextColumnError

logger = logging.getLogger(__name__)


def read(
    *inputs: Input,
    format: str | None = None,
    encoding: str | None = None,
    coreference: str | Sequence[str] = (),
    text_column: str | None = None,
    on_error: Callable[[CorpusError], object] | None = None,
) -> Iterator[Document]:
    """Read files, folders and "-" (standard input), one document at a time.

    `format` is one of `FORMATS`; without it, each file's extension and content decide.
    `coreference` names the relations that mean "the same entity", and `text_column` the column or
    field that holds the text. With `on_error`, a bad document goes to it and reading continues.
    """
    names = [coreference] if isinstance(coreference, str) else coreference
    return Reader(format, encoding, names, text_column, on_error=on_error).read(*inputs)


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{kind} ({count:,})" for kind, count in counts.most_common() if count)


class Reader(Settings):
    """Reads with one set of choices. Without `annotations`, only texts, and always streaming.

    What a call of `read` passed over is logged at its end, and stays in `skipped` and `unused`.
    """

    def read(self, *inputs: Input, names: dict[Path, str] | None = None) -> Iterator[Document]:
        """`names` gives files other identities than their paths would."""
        if self.format is not None and self.format not in FORMATS:
            fix = f"use one of {', '.join(FORMATS)}"
            raise SettingsError(f"unknown format {self.format!r}", fix)
        files, left_out = find_files(inputs, rdf=self.format == "nif")
        self.unused.clear()
        self.skipped = Counter(map(kind, left_out))
        self._names = names or identities(file.path for file in files if file.path != STDIN)
        self._seen: dict[str, str] = {}
        total = raw = 0
        for _, corpus in groupby(files, lambda file: file.folder or file.path.parent):
            for document in self._corpus(corpus):
                total, raw = total + 1, raw + (not document.layers)
                yield document
        self._report()
        if 0 < raw < total:
            logger.warning("note: training and scoring skip %d unannotated document(s)", raw)
        if inputs and not total:
            fix = "give a file with documents; name a table's text column with --text-column"
            raise CorpusError("no document could be read", fix, inputs[0])
        self._check_coreference()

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
                raise CorpusError(problem, fix, path, found.line)
            self._seen[name] = f"{path}:{found.line}" if found.line else str(path)
            yield found

    def _checked(self, file: File) -> Iterator[tuple[Found, Path]]:
        try:
            with opened(file.path, self) as source:
                empty = True
                for line, document, scheme in FORMATS[self.format or recognise(source)](source):
                    empty = False
                    if not self.annotations:
                        document = replace(
                            document, layers=[], mentions=[], entities=[], relations=[]
                        )
                    try:
                        document = checked(document, source.path, line)
                    except CorpusError as error:
                        self.refuse(error)
                        continue
                    if not document.id:
                        position = f"#{source.position}" if line else ""
                        document.id = self._name(file.path, document) + position
                    yield Found(line, document, scheme), source.path
                if empty and not source.position:
                    problem = "the file holds no documents"
                    raise source.error(None, problem, "fill it, or leave it out")
        except CorpusError as error:
            if isinstance(error, NoTextColumnError) and file.folder and not self.text_column:
                self.skipped[f"{file.path}, a table without a text column"] += 1
            else:
                self.refuse(error)

    def _name(self, path: Path, document: Document) -> str:
        if path == STDIN:
            return "stdin-" + sha256(document.text.encode()).hexdigest()[:16]
        return self._names[path]

    def _report(self) -> None:
        if skipped := listed(self.skipped):
            logger.warning("note: skipped: %s", skipped)
        if self.annotations and (unused := listed(self.unused)):
            logger.warning("note: not used: %s", unused)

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
