"""The files and URLs that documents came from. Graphs and shards hold only hashes of them."""

import json
import logging
import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cached_property
from glob import escape
from pathlib import Path

from iobie_py.formats.files import folder_contents, text_file
from iobie_py.output import atomic_output
from iobie_py.runs.job import digest
from iobie_py.runs.locations import is_remote, source_address

logger = logging.getLogger(__name__)


def source_key(address: str) -> str:
    return digest(os.fsencode(address))


def distinguished(name: str, key: str) -> str:
    """An id for a document whose own is held by one from another source."""
    return f"{name}~{key[:8]}"


def note_distinguished(ids: list[str]) -> None:
    if ids:
        message = "note: %d id(s) were held by documents from another source, and got a suffix: %s"
        logger.warning(message, len(ids), ", ".join(ids[:3]) + ", ..." * (len(ids) > 3))


def evidently_names(name: str, address: str, folder: Path) -> bool:
    """Whether a name in results that record no sources stands for this file: it is the file's path
    from the working directory, and the results lie there too.
    """
    here = Path.cwd()
    return here / name == Path(address) and folder.resolve().is_relative_to(here)


def relative_address(address: str, folder: Path) -> str:
    """What stays the same when inputs and results are moved together."""
    with suppress(ValueError):  # Windows has no path between two drives
        if not is_remote(address):
            return os.path.relpath(address, folder)
    return address


class Sources:
    """A store's list of addresses. It is read only when ids clash, and to remove documents."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder.resolve(), folder / "iobie.sources"

    def add(self, address: str) -> None:
        with self._path.open("ab") as stream:
            stream.write(_line(address, relative_address(address, self._folder)))

    def vanished(self, key: str) -> bool:
        address = self._by_key.get(key)
        return address is not None and _is_gone(address)

    def former_addresses(self, address: str) -> list[str]:
        """Where the file lay before it was moved together with the store."""
        alike = self._by_relative.get(relative_address(address, self._folder), ())
        return [former for former in alike if _is_gone(former)]

    def matching(self, given: str) -> set[str]:
        """The addresses that an input of `extract` stands for, whether or not it still exists."""
        if is_remote(given):
            pattern = escape(source_address(given).rstrip("/")).replace("[*]", "*")
            return {
                known
                for known, _ in self._listed
                if fnmatchcase(known, pattern) or fnmatchcase(known, pattern + "/*")
            }
        path = Path(given)
        roots = {source_address(text_file(path))}
        if os.path.isdir(given):  # noqa: PTH112 (Path.is_dir raises if the name is too long)
            # Links may lead out of it.
            roots = {str(path.resolve()), *map(source_address, folder_contents(path)[0])}
        return {
            known
            for known, relative in self._listed
            if not is_remote(known)
            and (
                _is_under(known, roots)
                or (_is_under(os.path.normpath(self._folder / relative), roots) and _is_gone(known))
            )
        }

    def keep(self, is_used: Callable[[str], bool]) -> None:
        """Forget the addresses whose keys no document has."""
        self.forget_what_was_read()
        with atomic_output(self._path) as stream:
            stream.writelines(_line(*pair) for pair in self._listed if is_used(source_key(pair[0])))

    def forget_what_was_read(self) -> None:
        for name in "_listed", "_by_key", "_by_relative":
            vars(self).pop(name, None)

    @cached_property
    def _listed(self) -> list[tuple[str, str]]:
        pairs = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError):  # a run was cut off within it
                address, relative = json.loads(line)
                pairs.append((address, relative))
        return list(dict.fromkeys(pairs))

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {source_key(address): address for address, _ in self._listed}

    @cached_property
    def _by_relative(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for address, relative in self._listed:
            found[relative].append(address)
        return found


def _line(address: str, relative: str) -> bytes:
    return b"\n" + json.dumps([address, relative]).encode()


def _is_gone(address: str) -> bool:
    return not is_remote(address) and not os.path.lexists(address)


def _is_under(address: str, roots: set[str]) -> bool:
    return address in roots or not roots.isdisjoint(map(str, Path(address).parents))
