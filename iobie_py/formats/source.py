"""An opened input: its lines, decoded, with their line ends as they are in the file."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats.files import STDIN, unreadable

Located = tuple[int | None, Document]
"""A document and the line on which it starts; no line where it is the whole file."""

_HEAD_SIZE = 16_384
_GZIP_MAGIC = b"\x1f\x8b"


class Source:
    """Reads once, so pipes work too. `head` is the beginning, for recognising the format."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = Path("<stdin>") if path == STDIN else path
        rest = self._decode(path, encoding)
        first: list[str] = []
        size = 0
        while size < _HEAD_SIZE and (line := next(rest, None)) is not None:
            first.append(line)
            size += len(line)
        self.head = "".join(first).lstrip()
        self._lines = chain(first, rest)

    def text(self) -> str:
        return "".join(self._lines)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered lines without their ends, or the byte-order marks that `cat` leaves inside."""
        for number, line in enumerate(self._lines, start=1):
            yield number, line.rstrip("\r\n").removeprefix("\ufeff")

    def error(self, line: int | None, problem: str, fix: str) -> CorpusError:
        return CorpusError(problem, fix, self.path, line)

    def _decode(self, path: Path, encoding: str | None) -> Iterator[str]:
        count = 0
        try:
            with ExitStack() as stack:
                raw: Any = (
                    sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
                )
                if not hasattr(raw, "peek"):  # a program may put a BytesIO behind sys.stdin
                    raw = io.BufferedReader(io.BytesIO(raw.read()))
                if raw.peek(2).startswith(_GZIP_MAGIC):
                    raw = stack.enter_context(gzip.open(raw))
                encoding = encoding or json.detect_encoding(raw.peek(4)[:4])
                text = io.TextIOWrapper(raw, encoding, newline="")
                stack.callback(text.detach)  # leaves standard input open
                for count, line in enumerate(text, start=1):
                    yield line.removeprefix("\ufeff") if count == 1 else line
        except LookupError:
            raise SettingsError(
                f"unknown encoding {encoding!r}", "use a name such as utf-8, utf-16 or cp1252"
            ) from None
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                count += error.object.count(b"\n", 0, error.start)
            raise self.error(
                count + 1,
                f"this is not {encoding} text",
                "save it as UTF-8 text, or name its encoding, such as --encoding cp1252",
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise self.error(
                count + 1, "the gzip data is damaged or cut short", "copy or compress it again"
            ) from None
        except OSError as error:
            raise unreadable(error, self.path) from None
