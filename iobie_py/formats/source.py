"""An opened input, and what every format's reader needs beside its content."""

import gzip
import io
import json
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats import checks
from iobie_py.formats.files import STDIN, unreadable

Part = TypeVar("Part")
Lines = list[tuple[int, str]]

_HEAD_SIZE = 16_384
_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED = re.compile("[\udc80-\udcff]")  # what "surrogateescape" makes of a stray byte


class Found(NamedTuple):
    """A document and the line on which it starts; no line where it is the whole file.

    `scheme` names the format of a document that was annotated without a word on which layers.
    """

    line: int | None
    document: Document
    scheme: str | None = None


@dataclass
class Settings:
    """The user's choices for reading, and counts of what has been passed over."""

    format: str | None = None
    encoding: str | None = None
    coreference: Sequence[str] = ()
    text_column: str | None = None
    annotations: bool = True
    on_error: Callable[[CorpusError], object] | None = None
    skipped: Counter[str] = field(default_factory=Counter, init=False)
    unused: Counter[str] = field(default_factory=Counter, init=False)
    relation_types: set[str] = field(default_factory=set, init=False)

    def refuse(self, error: CorpusError) -> None:
        if self.on_error is None:
            raise error from None
        self.on_error(error)


class Source:
    """Reads once, so pipes work too. Line ends stay as they are in the file.

    `position` counts the documents met so far, bad ones included.
    """

    def __init__(self, path: Path, stream: io.BufferedReader, settings: Settings) -> None:
        self.path, self.settings, self.unused = path, settings, settings.unused
        self.position = 0
        self._stream = stream
        with _explained(path):
            self.magic = stream.peek(8)[:8]
        self._encoding = settings.encoding or json.detect_encoding(self.magic[:4])

    @property
    def head(self) -> str:
        """The beginning, for recognising the format."""
        return self.beginning.lstrip()

    def data(self) -> bytes:
        """The content of a binary format."""
        with _explained(self.path):
            return b"".join(self._within(self._stream.read, checks.MAX_FILE, "bytes"))

    def text(self, limit: int) -> str:
        with _explained(self.path):
            text = self.beginning + "".join(self._within(self._decoder.read, limit, "characters"))
        self.check_decoded(1, text)
        return text

    def whole_lines(self) -> Iterator[str]:
        """Lines with their ends, not yet checked for undecodable bytes."""
        read_line = partial(self._decoder.readline, checks.MAX_FILE + 1)
        with _explained(self.path):
            first = io.StringIO(self.beginning + read_line(), newline="")
            for line in chain(first, iter(read_line, "")):
                if len(line) > checks.MAX_FILE:
                    raise checks.too_large("a line", checks.MAX_FILE)
                yield line

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends, or the byte-order marks that `cat` leaves inside."""
        for number, line in enumerate(self.whole_lines(), start=1):
            yield number, line.rstrip("\r\n").removeprefix("\ufeff")

    def blocks(
        self, starts: Callable[[str], object], build: Callable[[Lines], Found | None]
    ) -> Iterator[Found]:
        """A document from each run of lines that begins at the top or where `starts` holds."""

        def runs() -> Iterator[Lines]:
            run: Lines = []
            for number, line in self.lines():
                if run and starts(line):
                    yield run
                    run = []
                if run or line.strip():
                    run.append((number, line))
            if run:
                yield run

        def decoded(run: Lines) -> Found | None:
            self.check_decoded(run[0][0], "\n".join(line for _, line in run))
            return build(run)

        return self.each(runs(), decoded)

    def each(self, parts: Iterable[Part], build: Callable[[Part], Found | None]) -> Iterator[Found]:
        """A document from each part. A bad one is refused without harm to the others."""
        for part in parts:
            try:
                found = build(part)
            except CorpusError as error:
                self.position += 1
                self.settings.refuse(error)
            else:
                if found:
                    self.position += 1
                    yield found

    def check_decoded(self, line: int, text: str) -> None:
        if not text.isascii() and (stray := _UNDECODED.search(text)):
            raise _undecodable(self._encoding, self.path, line + text.count("\n", 0, stray.start()))

    def error(self, line: int | None, problem: str, fix: str) -> CorpusError:
        return CorpusError(problem, fix, self.path, line)

    def too_large(self, what: str, limit: int, unit: str) -> CorpusError:
        error = checks.too_large(what, limit, unit)
        return self.error(None, error.problem, error.fix)

    def too_deep(self) -> CorpusError:
        problem = f"the markup is nested over the limit of {checks.MAX_NESTING} levels"
        return self.error(None, problem, "flatten it")

    def missing_extra(self, kind: str) -> CorpusError:
        fix = "run `pip install 'iobie-py[documents]'`"
        return self.error(None, f"reading {kind} needs the extra `documents`", fix)

    def close(self) -> None:
        if "_decoder" in vars(self):
            self._decoder.detach()  # leaves standard input open

    @cached_property
    def _decoder(self) -> io.TextIOWrapper:
        try:
            return io.TextIOWrapper(self._stream, self._encoding, "surrogateescape", newline="")
        except LookupError:
            fix = "use a name such as utf-8, utf-16 or cp1252"
            raise SettingsError(f"unknown encoding {self._encoding!r}", fix) from None

    @cached_property
    def beginning(self) -> str:
        with _explained(self.path):
            return self._decoder.read(_HEAD_SIZE).removeprefix("\ufeff")

    @staticmethod
    def _within(read: Callable[[int], Any], limit: int, unit: str) -> Iterator[Any]:
        size = 0
        while chunk := read(1 << 20):
            if (size := size + len(chunk)) > limit:
                raise checks.too_large("the file", limit, unit)
            yield chunk


@contextmanager
def opened(path: Path, settings: Settings) -> Iterator[Source]:
    name = Path("<stdin>") if path == STDIN else path
    with ExitStack() as stack:
        with _explained(name):
            stream: Any = (
                sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            )
            if not hasattr(stream, "peek"):  # a program may put a BytesIO behind sys.stdin
                stream = io.BufferedReader(io.BytesIO(stream.read()))
            if stream.peek(2).startswith(_GZIP_MAGIC):
                stream = stack.enter_context(gzip.open(stream))
        source = Source(name, stream, settings)
        stack.callback(source.close)
        yield source


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except CorpusError as error:
        raise CorpusError(error.problem, error.fix, path, error.line) from None
    except UnicodeError as error:
        raise _undecodable(getattr(error, "encoding", "Unicode"), path, None) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        problem = "the gzip data is damaged or cut short"
        raise CorpusError(problem, "copy or compress it again", path) from None
    except OSError as error:
        raise unreadable(error, path) from None


def _undecodable(encoding: str, path: Path, line: int | None) -> CorpusError:
    fix = "save it as UTF-8 text, or name its encoding, such as --encoding cp1252"
    return CorpusError(f"this is not {encoding} text", fix, path, line)
