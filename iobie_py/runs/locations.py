"""Inputs at any location that fsspec knows, such as s3:// or gs://."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from iobie_py.document import Document
from iobie_py.errors import CorpusError, IobieError, needing_extra
from iobie_py.formats import Reader
from iobie_py.formats.files import EXTENSIONS, annotation_files, extension, input_files
from iobie_py.formats.naming import identities


class Shard(NamedTuple):
    address: str
    name: str  # the identity of its documents, where they state none


def is_remote(address: object) -> bool:
    return "://" in str(address)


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
            root = PurePosixPath(path.partition("*")[0] + "x" * ("*" in path)).parent
            root = root.parent if found == [path] or "*" in path else root
            shards += [
                Shard(system.unstrip_protocol(f), str(PurePosixPath(f).relative_to(root)))
                for f in sorted(found)
            ]
    return shards


def read_anywhere(inputs: Sequence[str], reader: Reader) -> Iterator[Document]:
    """The local inputs, and then the remote ones."""
    if local := [address for address in inputs if not is_remote(address)]:
        yield from reader.read(*local)
    for shard in list_shards([address for address in inputs if is_remote(address)]):
        yield from read_shard(shard, reader)


def content_key(shard: Shard) -> list[str]:
    """Changes when the shard does."""
    beside = [] if is_remote(shard.address) else annotation_files(Path(shard.address))
    with file_system(shard.address) as (system, path):
        return [system.ukey(file) for file in (path, *map(str, beside))]


def read_shard(shard: Shard, reader: Reader) -> Iterator[Document]:
    if not is_remote(shard.address):
        yield from reader.read(shard.address, names={Path(shard.address): shard.name})
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, PurePosixPath(shard.name).name)
        with (
            file_system(shard.address) as (system, path),
            system.open(path) as source,
            copy.open("wb") as target,
        ):
            shutil.copyfileobj(source, target)
        passing_on = reader.on_error

        def relocated(error: CorpusError) -> None:
            error.path = shard.address
            if passing_on is None:
                raise error
            passing_on(error)

        yield from replace(reader, on_error=relocated).read(copy, names={copy: shard.name})
