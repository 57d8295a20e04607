"""The hidden note beside each shard, and which shard an input may replace: only its own."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import msgspec

from iobie_py.errors import OutputError
from iobie_py.runs.job import digest
from iobie_py.runs.locations import Shard, file_system, is_remote, source_address
from iobie_py.runs.sources import distinguished, evidently_names, relative_address, source_key

_LONGEST_NAME = 255 - len("..done")  # bytes


class Receipt(msgspec.Struct):
    digest: str | None = None  # of the input and the settings; None while unfinished
    documents: list[str] = []
    name: str = ""  # the shard's
    sources: list[str] = []  # hashes of the input's address
    taken: list[str] = []  # ids of its documents that other shards hold


def output_name(name: str, extension: str) -> str:
    spelt = f"{quote(name, safe='')}.{extension}".replace("%2F", "+")
    if len(spelt) <= _LONGEST_NAME:
        return spelt
    return f"{spelt[:180]}~{digest(name)[:16]}.{extension}"


def receipt_name(output: str) -> str:
    return f".{output}.done"


def read_receipts(folder: str, extension: str) -> dict[str, Receipt]:
    """By the name of each output in the folder. One without a readable note gets an empty one."""
    with file_system(folder) as (system, path):
        system.invalidate_cache(path)
        listed = system.ls(path, detail=False) if system.exists(path) else []
        files = {PurePosixPath(file).name: file for file in listed}
        found = {}
        for name in sorted(name for name in files if name.endswith(f".{extension}")):
            note = files.get(receipt_name(name))
            try:
                found[name] = msgspec.json.decode(
                    system.cat_file(note) if note else b"{}", type=Receipt
                )
            except msgspec.DecodeError:
                found[name] = Receipt()
    return found


def assign(
    shards: Iterable[Shard], receipts: dict[str, Receipt], folder: str, extension: str
) -> list[Receipt]:
    """For each input the receipt of its earlier output, or a new one under a free name."""
    by_source = {key: receipt for receipt in receipts.values() for key in receipt.sources}
    used, assigned = set(receipts), []
    for shard in shards:
        keys = _source_keys(shard, folder)
        receipt = next((by_source[key] for key in keys if key in by_source), None)
        if receipt is None:
            name = shard.name
            earlier = receipts.get(output_name(name, extension))
            if earlier and not earlier.sources:
                _check_unsourced(shard, folder, output_name(name, extension))
            else:
                while output_name(name, extension) in used:
                    name = distinguished(name, keys[0])
            used.add(output_name(name, extension))
            receipt = Receipt(name=name)
        for key in receipt.sources:  # so that no second input gets it
            by_source.pop(key, None)
        assigned.append(msgspec.structs.replace(receipt, sources=keys))
    return assigned


def _source_keys(shard: Shard, folder: str) -> list[str]:
    """An input beside the output folder stays the same when the two are moved together."""
    address = source_address(shard.address)
    keys = [source_key(address)]
    if not is_remote(folder) and Path(address).is_relative_to(Path(folder).resolve().parent):
        keys.append(source_key(relative_address(address, Path(folder).resolve())))
    return keys


def _check_unsourced(shard: Shard, folder: str, output: str) -> None:
    address = source_address(shard.address)
    if is_remote(folder) or not evidently_names(shard.name, address, Path(folder)):
        raise OutputError(
            f"{output} is there already, and nothing says that it was made from {shard.address}",
            "delete the outputs that are to be made again, or name a new folder",
            folder,
        )
