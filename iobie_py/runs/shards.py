"""One output file for each input file, each made whole by a worker, and made only once."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import NamedTuple

import msgspec

from iobie_py.batching import usable
from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.formats import Reader
from iobie_py.model import Model
from iobie_py.parallel import Jobs, ordered_map, resolved
from iobie_py.pipeline.pipeline import Options
from iobie_py.runs.job import Export, digest, settings_digest
from iobie_py.runs.locations import (
    Shard,
    content_key,
    file_system,
    is_remote,
    list_shards,
    read_shard,
    source_address,
)
from iobie_py.runs.receipts import Receipt, assign, output_name, read_receipts, receipt_name
from iobie_py.runs.sources import distinguished, note_distinguished
from iobie_py.saving import save

_EXTENSIONS = {
    "turtle": "ttl",
    "ntriples": "nt",
    "jsonld": "jsonld",
    "rdfxml": "rdf",
    "jsonl": "jsonl",
}


class _Job(NamedTuple):
    folder: str
    to: str
    settings: str  # a digest
    options: Options
    export: Export
    reader: Reader


class _Outcome(NamedTuple):
    state: str
    receipt: Receipt
    errors: list[CorpusError]


def extract_shards(
    inputs: Sequence[str],
    folder: str,
    model: Model,
    options: Options,
    export: Export,
    *,
    to: str,
    reader: Reader,
    jobs: Jobs,
    progress: Callable[[str, int, int], None],
) -> Counter[str]:
    """Counts the shards that were written, and those that were found finished."""
    if to not in _EXTENSIONS:
        raise SettingsError(f"shards cannot be {to}", f"use one of {', '.join(_EXTENSIONS)}")
    folder = folder if is_remote(folder) else str(Path(folder).absolute())
    shards = list({source_address(shard.address): shard for shard in list_shards(inputs)}.values())
    if any(shard.address.startswith(folder.rstrip("/") + "/") for shard in shards):
        raise SettingsError("the inputs lie in the output folder", "choose another one", folder)
    reading = reader.format, reader.encoding, reader.coreference, reader.text_column
    settings = digest(settings_digest(model, options, export), reading)
    job = _Job(folder, to, settings, options, export, replace(reader, on_error=None))
    earlier = read_receipts(folder, _EXTENSIONS[to])
    receipts = dict(enumerate(assign(shards, earlier, folder, _EXTENSIONS[to])))
    states: dict[int, str] = {}

    def run(wanted: dict[int, Receipt]) -> Iterator[list[CorpusError]]:
        tasks = ((job, shards[row].address, receipt) for row, receipt in wanted.items())
        outcomes = ordered_map(_extract_shard, tasks, resolved(jobs), (model,))
        for row, outcome in zip(wanted, outcomes, strict=True):
            states[row], receipts[row] = outcome.state, outcome.receipt
            progress("Shards", len(states), len(shards))
            yield outcome.errors

    for errors in run(dict(receipts)):
        for error in errors:
            reader.refuse(error)
    # A worker sees one file, so ids that two shards share show only now.
    if again := _clashing(receipts, earlier, _EXTENSIONS[to]):
        list(run(again))
    before = {identity for receipt in earlier.values() for identity in receipt.documents}
    note_distinguished(
        [
            identity
            for row, receipt in receipts.items()
            for identity in receipt.documents
            if identity not in before and distinguished("", receipt.sources[0]) in identity
        ]
    )
    return Counter(states.values())


def _clashing(
    receipts: dict[int, Receipt], earlier: dict[str, Receipt], extension: str
) -> dict[int, Receipt]:
    """The shards to make again with other ids. An id stays with the shard that held it before."""
    names = {row: output_name(receipt.name, extension) for row, receipt in receipts.items()}
    present = earlier | {names[row]: receipt for row, receipt in receipts.items()}
    holders: dict[str, str] = {}
    for name, receipt in earlier.items():
        for identity in set(receipt.documents).intersection(present[name].documents):
            holders.setdefault(identity, name)
    again = {}
    for row, receipt in receipts.items():
        if taken := [
            i for i in receipt.documents if holders.setdefault(i, names[row]) != names[row]
        ]:
            again[row] = msgspec.structs.replace(receipt, digest=None, taken=receipt.taken + taken)
    return again


def _extract_shard(model: Model, job: _Job, address: str, earlier: Receipt) -> _Outcome:
    shard, errors = Shard(address, earlier.name), list[CorpusError]()
    wanted = digest(job.settings, content_key(shard))
    if earlier.digest == wanted:
        return _Outcome("finished before", earlier, [])
    receipt, taken = msgspec.structs.replace(earlier, digest=None, documents=[]), set(earlier.taken)

    def noted(document: Document) -> Document:
        if document.id in taken:
            document.id = distinguished(document.id, receipt.sources[0])
        receipt.documents.append(document.id)
        return document

    options = job.options
    documents = read_shard(shard, replace(job.reader, on_error=errors.append))
    found = model.run(
        usable(documents, model.config.language, options.mode.has_spans, errors.append), options
    )
    name = output_name(shard.name, _EXTENSIONS[job.to])
    with TemporaryDirectory() as scratch:
        result, note = Path(scratch, "result"), Path(scratch, "note")
        try:
            save(
                map(noted, found), result, model.knowledge.schema, to=job.to, **job.export._asdict()
            )
        except CorpusError as error:
            return _Outcome("refused", earlier, errors or [error])
        # The note comes first too, so that no output is ever without a source.
        note.write_bytes(msgspec.json.encode(receipt))
        _put(note, job.folder, receipt_name(name))
        _put(result, job.folder, name)
        if not errors:  # else it stays unfinished, and the next run names them again
            receipt.digest = wanted
            note.write_bytes(msgspec.json.encode(receipt))
            _put(note, job.folder, receipt_name(name))
    return _Outcome("written", receipt, errors)


def _put(file: Path, folder: str, name: str) -> None:
    with file_system(folder) as (system, path):
        system.makedirs(path, exist_ok=True)
        system.put_file(str(file), draft := f"{path}/.{token_hex(8)}.part")
        system.mv(draft, f"{path}/{name}")
