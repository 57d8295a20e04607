"""Results worked out from large ontologies, kept in the user's cache folder."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import msgspec
from platformdirs import user_cache_path

from iobie_py.errors import OutputError
from iobie_py.knowledge.loading.columns import from_plain, to_plain
from iobie_py.output import atomic_output

Result = TypeVar("Result")

_WORTHWHILE_CHARACTERS = 500_000
_MOST_ENTRIES = 32
_DIGEST_BYTES = 4


def cached(texts: Sequence[str], kind: type[Result], work: Callable[[], Result]) -> Result:
    """Do work that depends only on `texts`. A damaged or unwritable cache only costs time."""
    if (
        sum(map(len, texts)) < _WORTHWHILE_CHARACTERS
        or (folder := cache_folder("ontologies")) is None
    ):
        return work()
    version = code_digest("iobie_py.knowledge") + code_digest("iobie_py.lang")
    key = hashlib.sha256(f"{version} {kind.__name__} {[*map(_digest, texts)]}".encode())
    path = folder / f"{key.hexdigest()}.msgpack"
    with suppress(OSError, msgspec.DecodeError):
        stored = memoryview(path.read_bytes())
        if _checksum(stored[_DIGEST_BYTES:]) == stored[:_DIGEST_BYTES]:
            return msgspec.msgpack.decode(stored[_DIGEST_BYTES:], type=kind, dec_hook=from_plain)
    result = work()
    with suppress(OSError, OutputError):
        _store(path, msgspec.msgpack.encode(result, enc_hook=to_plain))
    return result


@lru_cache(maxsize=8)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _checksum(packed: bytes | memoryview) -> bytes:
    return zlib.crc32(packed).to_bytes(_DIGEST_BYTES)


def _store(path: Path, packed: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path) as stream:
        stream.writelines([_checksum(packed), packed])
    entries = sorted(path.parent.glob("*.msgpack"), key=lambda entry: entry.stat().st_mtime)
    for old in entries[:-_MOST_ENTRIES]:
        old.unlink()


def cache_folder(name: str) -> Path | None:
    try:
        return user_cache_path("iobie", appauthor=False, opinion=False) / name
    except RuntimeError:  # an account with no home
        return None


@cache
def code_digest(package: str) -> str:
    """Unlike a release number, it changes with every edit."""
    code = b"".join(map(Path.read_bytes, sorted(Path(str(files(package))).rglob("*.py"))))
    return hashlib.sha256(code).hexdigest()
