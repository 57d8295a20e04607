"""An opened input, and what every format's reader needs beside its content."""

import codecs
import gzip
import io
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
from typing import Any, AnyStr, NamedTuple, TypeVar

import webencodings  # type: ignore[import-untyped]

from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats import checks
from iobie_py.formats.files import STDIN, unreadable

Part = TypeVar("Part")
Lines = list[tuple[int, str]]

_HEAD_SIZE = 16_384
_CHUNK_SIZE = 1 << 18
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
    event_roles: dict[Path, dict[str, Counter[str]]] = field(default_factory=dict, init=False)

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

    @property
    def head(self) -> str:
        """The beginning, for recognising the format."""
        return self.beginning[:_HEAD_SIZE].lstrip()

    @property
    def byte_encoding(self) -> str:
        """The file's encoding, or UTF-8 in place of one that does not keep ASCII's bytes."""
        return "utf-8" if self._decoded[1].startswith("utf-16") else self._decoded[1]

    def data(self) -> bytes:
        """The content of a binary format."""
        with _explained(self.path):
            chunks = iter(partial(self._stream.read, _CHUNK_SIZE), b"")
            return b"".join(_within(chunks, checks.MAX_FILE, "bytes"))

    def text(self, limit: int) -> str:
        with _explained(self.path):
            text = "".join(_within(self._chunks(), limit, "characters"))
        self.check_decoded(1, text)
        return text

    def whole_lines(self) -> Iterator[str]:
        """Lines with their ends, not yet checked for undecodable bytes."""
        unfinished: list[str] = []
        with _explained(self.path):
            for chunk in self._chunks():
                unfinished.append(chunk)
                if sum(map(len, unfinished)) > checks.MAX_FILE:
                    raise checks.too_large("a line", checks.MAX_FILE)
                if "\n" in chunk or "\r" in chunk:
                    lines = io.StringIO("".join(unfinished), newline="").readlines()
                    unfinished = [] if chunk.endswith("\n") else [lines.pop()]
                    yield from lines
        yield from io.StringIO("".join(unfinished), newline="")

    def byte_lines(self) -> Iterator[bytes]:
        """Lines in `byte_encoding`, for a format whose parts declare their own encodings."""
        encoding = self.byte_encoding
        return (line.encode(encoding, "surrogateescape") for line in self.whole_lines())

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
            raise self.undecodable(line + text.count("\n", 0, stray.start()))

    def undecodable(self, line: int | None) -> CorpusError:
        return _undecodable(self._decoded[1], self.path, line)

    def error(self, line: int | None, problem: str, fix: str) -> CorpusError:
        return CorpusError(problem, fix, self.path, line)

    def too_large(self, what: str, limit: int, unit: str) -> CorpusError:
        error = checks.too_large(what, limit, unit)
        return self.error(None, error.problem, error.fix)

    def too_deep(self, limit: int = checks.MAX_NESTING) -> CorpusError:
        problem = f"the markup is nested over the limit of {limit:,} levels"
        return self.error(None, problem, "flatten it")

    def missing_extra(self, kind: str) -> CorpusError:
        fix = "in iobie's checkout, run `pip install '.[documents]'`"
        return self.error(None, f"reading {kind} needs the extra `documents`", fix)

    @cached_property
    def beginning(self) -> str:
        text = ""
        with _explained(self.path):
            while len(text) < _HEAD_SIZE and (chunk := next(self._decoded[0], "")):
                text += chunk
        if "\0" in text[:4]:
            problem = "the text holds zero bytes, as UTF-32 does, and UTF-16 without its mark"
            fix = "save it as UTF-8 text, or name UTF-16's byte order, as in --encoding utf-16-le"
            raise self.error(1, problem, fix)
        return text

    @cached_property
    def _decoded(self) -> tuple[Iterator[str], str]:
        """The text in chunks, and its encoding. A byte-order mark overrides the named one."""
        name = self.settings.encoding or "utf-8"
        try:
            "".encode(name)  # refuses codecs that are no text encodings too
            named = webencodings.Encoding(name, codecs.lookup(name))
        except LookupError:
            fix = "use a name such as utf-8, utf-16 or cp1252"
            raise SettingsError(f"unknown encoding {name!r}", fix) from None
        data = iter(partial(self._stream.read1, _CHUNK_SIZE), b"")
        with _explained(self.path):
            chunks, encoding = webencodings.iter_decode(data, named, "surrogateescape")
        return chunks, encoding.codec_info.name

    def _chunks(self) -> Iterator[str]:
        return chain([self.beginning], self._decoded[0])


def _within(chunks: Iterable[AnyStr], limit: int, unit: str) -> Iterator[AnyStr]:
    size = 0
    for chunk in chunks:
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
        yield Source(name, stream, settings)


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
