"""Inputs at any location that fsspec knows, such as s3:// or gs://."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from hashlib import file_digest
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from iobie_py.document import Document, SourceFile
from iobie_py.errors import CorpusError, IobieError, needing_extra
from iobie_py.formats import Reader
from iobie_py.formats.files import EXTENSIONS, annotation_files, extension, input_files
from iobie_py.formats.naming import identities, located

_LOGIN = re.compile(r"(?<=://)[^/@:]*:[^/]*@")
_HTTP = "http://", "https://"
_NAME_END = 60  # characters, which hold the extension and fit any file system


class Shard(NamedTuple):
    address: str
    name: str  # the identity of its documents, where they state none


def is_remote(address: object) -> bool:
    return "://" in str(address)


def source_address(address: str | Path) -> str:
    """One spelling for a file or folder: an absolute path, or a URL without its password."""
    if not is_remote(address):
        return str(located(Path(address)))
    with file_system(str(address)) as (system, path):
        return _LOGIN.sub("", system.unstrip_protocol(path))


@contextmanager
def file_system(address: str) -> Iterator[tuple[Any, str]]:
    """The file system of an address, and the path within it. Its failures name the address."""
    with needing_extra("dask", "a URL or --shards"):
        import fsspec

    try:
        yield fsspec.url_to_fs(address)
    except IobieError:
        raise
    except (OSError, ImportError, ValueError) as error:
        fix = "check the address and your access, and install its driver, such as s3fs"
        raise CorpusError(f"cannot be used: {error!r}", fix, address) from None


def list_shards(inputs: Sequence[str]) -> list[Shard]:
    """The files of files, folders and, for URLs, patterns with `*`."""
    local = input_files(address for address in inputs if not is_remote(address))
    shards = [Shard(str(path.absolute()), name) for path, name in identities(local).items()]
    for address in filter(is_remote, inputs):
        with file_system(address) as (system, path):
            found = (
                [path]
                if system.isfile(path)
                else [
                    file
                    for file in (system.glob(path) if "*" in path else system.find(path))
                    if extension(Path(file)) in EXTENSIONS
                    and system.isfile(file)
                    and Path(file).name[0] != "."
                ]
            )
            if not found:
                raise CorpusError("there are no documents here", "check the address", address)
            # As for a local file outside the working directory: its folder, and its name.
            root = PurePosixPath(
                _LOGIN.sub("", path).partition("*")[0] + "x" * ("*" in path)
            ).parent
            root = root.parent if found == [path] or "*" in path else root
            shards += [
                Shard(
                    system.unstrip_protocol(f),
                    str(PurePosixPath(_LOGIN.sub("", f)).relative_to(root)),
                )
                for f in sorted(found)
            ]
    return shards


def read_anywhere(inputs: Sequence[str], reader: Reader) -> Iterator[Document]:
    """The local inputs, and then the remote ones."""
    seen: dict[str, str] = {}
    if local := [address for address in inputs if not is_remote(address)]:
        yield from reader.read(*local, seen=seen)
    for shard in list_shards([address for address in inputs if is_remote(address)]):
        yield from read_shard(shard, reader, seen)


def content_key(shard: Shard) -> list[str]:
    """Changes when the shard does."""
    beside = [] if is_remote(shard.address) else annotation_files(Path(shard.address))
    with file_system(shard.address) as (system, path):
        if path.startswith(_HTTP):  # fsspec takes it for constant, and headers may not tell either
            with system.open(path, block_size=0) as stream:
                return [file_digest(stream, "sha256").hexdigest()]
        return [system.ukey(file) for file in (path, *map(str, beside))]


def read_shard(
    shard: Shard, reader: Reader, seen: dict[str, str] | None = None
) -> Iterator[Document]:
    source = SourceFile(source_address(shard.address), shard.name)
    if not is_remote(shard.address):
        yield from reader.read(shard.address, sources={Path(shard.address): source}, seen=seen)
        return
    with TemporaryDirectory() as folder:
        with file_system(shard.address) as (system, path):
            name = PurePosixPath(urlsplit(path).path if path.startswith(_HTTP) else path).name
            system.get_file(path, str(copy := Path(folder, name[-_NAME_END:] or "index")))
        passing_on = reader.on_error

        def relocated(error: CorpusError) -> None:
            error.path = shard.address
            if passing_on is None:
                raise error
            passing_on(error)

        yield from replace(reader, on_error=relocated).read(copy, sources={copy: source}, seen=seen)
