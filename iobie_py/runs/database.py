"""A store's folder: its lock, its settings, and an Oxigraph database that is checked and erased."""

import os
import re
import shutil
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import portalocker
import pyoxigraph

from iobie_py.errors import IobieError, OutputError, SettingsError
from iobie_py.output import atomic_output

FORMAT_VERSION = 2
_LOCK, _SETTINGS = "iobie.lock", "iobie.json"
_DRAFT, _REWRITTEN = "iobie.draft", "iobie.rewritten"
_FINAL = re.compile(r"\d+\.sst|MANIFEST-\d+")  # once closed, these change only by damage
_DATABASE = re.compile(r"\d+\.\w+|(MANIFEST|OPTIONS)-.*|CURRENT|IDENTITY|LOCK|LOG(\.old.*)?")
_ALWAYS_VERIFIED = 200_000_000  # bytes; in a larger store, only files whose time has changed are
_SCANNED_BY_READERS = 5_000_000  # bytes


class _Checksum(NamedTuple):
    size: int
    modified: int
    crc: int


class _Settings(msgspec.Struct):
    format_version: int
    prefixes: dict[str, str]
    checksums: dict[str, _Checksum] = {}
    holds_deleted: bool = False


class Database:
    """One process may write, or any number may read."""

    def __init__(self, folder: Path, write: bool) -> None:
        self.folder, self.writes = folder, write
        with self.explained(), ExitStack() as held:
            self._lock(held)
            self.settings = self._read_settings()
            self.graphs = self._open_to_write() if write else self._open_to_read()
            self._held = held.pop_all()

    def close(self, *, erase: bool) -> None:
        with self._held, self.explained():
            if self.writes:
                self.graphs.flush()  # else every reader would replay the log
            del self.graphs
            if self.writes:
                if erase and self.settings.holds_deleted:
                    self._rewrite()
                self._record_checksums()

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:  # whoever reads a result has seen enough
            raise
        except (RuntimeError, FileNotFoundError, msgspec.DecodeError) as error:
            raise self._damaged(str(error)[:200]) from None
        except OSError as error:
            fix = "check that the disk has room, and that the folder is a store that may be used"
            raise OutputError(f"the store cannot be used: {error}", fix, self.folder) from None

    def _damaged(self, cause: str) -> IobieError:
        fix = "restore it from a copy, or extract again into a new folder"
        return OutputError(f"the store is damaged: {cause}", fix, self.folder)

    def save_settings(self) -> None:
        with atomic_output(self.folder / _SETTINGS) as stream:
            stream.write(msgspec.json.encode(self.settings))

    def before_deleting(self) -> None:
        """On disk, so that the next writer erases the text if this one is cut off."""
        if not self.settings.holds_deleted:
            self.settings.holds_deleted = True
            self.save_settings()

    def _lock(self, held: ExitStack) -> None:
        lock, write = self.folder / _LOCK, self.writes
        if not lock.exists():
            if not write:
                raise SettingsError(
                    "this is no store", "make one with `extract --store`", self.folder
                )
            if not self.folder.parent.exists():
                raise OutputError("its parent folder does not exist", "make it", self.folder)
            self.folder.mkdir(exist_ok=True)
            if any(entry != lock for entry in self.folder.iterdir()):
                raise OutputError("this folder holds other files", "name a new one", self.folder)
        handle = held.enter_context(lock.open("a" if write else "r"))
        kind = portalocker.LOCK_EX if write else portalocker.LOCK_SH
        try:
            portalocker.lock(handle, kind | portalocker.LOCK_NB)
        except portalocker.AlreadyLocked:
            problem = f"another process is {'using' if write else 'writing to'} this store"
            raise OutputError(problem, "wait for it to finish", self.folder) from None
        except portalocker.LockException as error:
            raise OSError(*error.args) from None

    def _read_settings(self) -> _Settings:
        path = self.folder / _SETTINGS
        if not path.exists():
            if self.writes:
                return _Settings(FORMAT_VERSION, {})
            raise SettingsError("the store is empty", "run `extract --store` again", self.folder)
        stated = msgspec.json.decode(path.read_bytes(), type=dict[str, object])
        if isinstance(version := stated.get("format_version"), int) and version > FORMAT_VERSION:
            raise SettingsError("the store has a newer format", "upgrade iobie", self.folder)
        return msgspec.convert(stated, _Settings)

    def _open_to_read(self) -> pyoxigraph.Store:
        if (self.folder / _REWRITTEN).exists():  # and a writer was cut off
            return pyoxigraph.Store.read_only(str(self.folder / _REWRITTEN))
        self._verify()
        return pyoxigraph.Store.read_only(str(self.folder))

    def _open_to_write(self) -> pyoxigraph.Store:
        self._install_rewritten()
        self._verify()
        graphs = pyoxigraph.Store(str(self.folder))
        # Format 1 kept the text of removed documents.
        self.settings.holds_deleted |= self.settings.format_version < FORMAT_VERSION
        self.settings.format_version = FORMAT_VERSION
        self.save_settings()
        return graphs

    def _verify(self) -> None:
        """On a damaged block, Oxigraph can collect the same error until memory runs out."""
        files, known = self._files(_FINAL), self.settings.checksums
        if not (self.folder / "CURRENT").exists() and (self.folder / _SETTINGS).exists():
            raise self._damaged("the file CURRENT is missing")  # a writer would start afresh
        small = sum(checksum.size for checksum in known.values()) <= _ALWAYS_VERIFIED
        for file in files:
            recorded = known.get(file.name)
            if recorded and _checksum(file, None if small else recorded).crc != recorded.crc:
                raise self._damaged(f"the file {file.name} is not as it was written")
        # Format 1 has no checksums. A writer pays for a scan once; a reader would each time.
        quick = sum(file.stat().st_size for file in files) <= _SCANNED_BY_READERS
        if self.settings.format_version == 1 and (self.writes or quick):
            _scan_indexes(pyoxigraph.Store.read_only(str(self.folder)))

    def _record_checksums(self) -> None:
        known = self.settings.checksums
        self.settings.checksums = {
            file.name: _checksum(file, known.get(file.name)) for file in self._files(_FINAL)
        }
        self.save_settings()

    def _files(self, names: re.Pattern[str]) -> list[Path]:
        return [file for file in self.folder.iterdir() if names.fullmatch(file.name)]

    def _rewrite(self) -> None:
        """Oxigraph never deletes a string, so only a new database is free of the old ones."""
        draft, syntax = self.folder / _DRAFT, pyoxigraph.RdfFormat.N_QUADS
        try:
            draft.mkdir()
            # Opened to write, which fails if anything in this process still has it open.
            pyoxigraph.Store(str(self.folder)).dump(draft / "quads", syntax)
            fresh = pyoxigraph.Store(str(draft / "database"))
            fresh.bulk_load(path=draft / "quads", format=syntax, lenient=True)
            fresh.flush()
            del fresh
            (draft / "database").rename(self.folder / _REWRITTEN)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._install_rewritten()

    def _install_rewritten(self) -> None:
        """The rewritten database stays whole to the end, so this can be begun again."""
        draft, rewritten = self.folder / _DRAFT, self.folder / _REWRITTEN
        shutil.rmtree(draft, ignore_errors=True)
        if not rewritten.exists():
            return
        self.settings.checksums, self.settings.holds_deleted = {}, False
        self.save_settings()
        for file in self._files(_DATABASE):
            file.unlink()
        for file in rewritten.iterdir():
            with file.open("rb") as source, (self.folder / file.name).open("wb") as target:
                shutil.copyfileobj(source, target)
                target.flush()
                os.fsync(target.fileno())
        shutil.rmtree(rewritten.rename(draft))


def _scan_indexes(graphs: pyoxigraph.Store) -> None:
    """Raises at the first damaged block. The terms that a pattern binds choose its index."""
    matching: Any = graphs.quads_for_pattern
    scanned: list[set[Any]] = [set(), set(), set()]
    for graph in pyoxigraph.DefaultGraph(), *graphs.named_graphs():
        terms: list[set[Any]] = [set(), set(), set()]
        for quad in matching(None, None, None, graph):
            for found, term in zip(terms, quad.triple, strict=True):
                found.add(term)
        for place, found in enumerate(terms):
            for term in found:
                pattern = [term if other == place else None for other in range(3)]
                deque(matching(*pattern, graph), maxlen=0)
                if term not in scanned[place]:
                    deque(matching(*pattern, None), maxlen=0)
            scanned[place] |= found


def _checksum(file: Path, known: _Checksum | None) -> _Checksum:
    status, crc = file.stat(), 0
    if known and (known.size, known.modified) == (status.st_size, status.st_mtime_ns):
        return known
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return _Checksum(status.st_size, status.st_mtime_ns, crc)
