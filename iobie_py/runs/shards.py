"""One output file for each input file, each made whole by a worker, and made only once."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from urllib.parse import quote

from iobie_py.batching import with_given
from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.export import save
from iobie_py.formats import Reader
from iobie_py.model import Model, Options, Parcel
from iobie_py.parallel import Jobs, ordered_map, resolved
from iobie_py.runs.job import Export, digest, settings_digest
from iobie_py.runs.locations import (
    Shard,
    content_key,
    file_system,
    is_remote,
    list_shards,
    read_shard,
)

_EXTENSIONS = {
    "turtle": "ttl",
    "ntriples": "nt",
    "jsonld": "jsonld",
    "rdfxml": "rdf",
    "jsonl": "jsonl",
}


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
    shards, tally = list_shards(inputs), Counter[str]()
    if any(shard.address.startswith(folder.rstrip("/") + "/") for shard in shards):
        raise SettingsError("the inputs lie in the output folder", "choose another one", folder)
    if twice := [name for name, count in Counter(s.name for s in shards).items() if count > 1]:
        raise CorpusError(f"two inputs are called {twice[0]}", "name a folder that holds both")
    reading = reader.format, reader.encoding, reader.coreference, reader.text_column
    settings = digest(settings_digest(model, options, export), reading)
    quiet, seen = replace(reader, on_error=None), dict[str, str]()
    tasks = ((shard, folder, to, settings, options, export, quiet) for shard in shards)
    outcomes = ordered_map(_extract_shard, tasks, resolved(jobs), (model.parcel,))
    for shard, (outcome, identities, errors) in zip(shards, outcomes, strict=True):
        tally[outcome] += 1
        progress("Shards", tally.total(), len(shards))
        for error in errors:
            reader.refuse(error)
        for identity in identities:
            if seen.setdefault(identity, shard.name) != shard.name:
                problem = f"the document {identity!r} was already read from {seen[identity]}"
                raise CorpusError(problem, "give each document its own id", shard.address)
    return tally


def _extract_shard(
    parcel: Parcel,
    shard: Shard,
    folder: str,
    to: str,
    settings: str,
    options: Options,
    export: Export,
    reader: Reader,
) -> tuple[str, list[str], list[CorpusError]]:
    """A hidden note beside each output says what it was made from. It is written last."""
    name = f"{quote(shard.name, safe='')}.{_EXTENSIONS[to]}".replace("%2F", "+")
    wanted, errors, identities = digest(settings, content_key(shard)), list[CorpusError](), []
    with file_system(folder) as (system, path):
        output, note = f"{path}/{name}", f"{path}/.{name}.done"
        if system.exists(note):
            done = json.loads(system.cat_file(note))
            if done["digest"] == wanted and system.exists(output):
                return "finished before", done["documents"], []
            system.rm_file(note)

    def noted(document: Document) -> Document:
        identities.append(document.id)
        return document

    model, documents = parcel.opened(), read_shard(shard, replace(reader, on_error=errors.append))
    found = model.settled(
        model.drafts(with_given(documents, options.given, errors.append), options), options
    )
    with TemporaryDirectory() as scratch:
        result, receipt = Path(scratch, name), Path(scratch, "done")
        try:
            save(map(noted, found), result, model.knowledge.schema, to=to, **export._asdict())
        except CorpusError as error:
            return "refused", [], errors or [error]
        receipt.write_text(json.dumps({"digest": wanted, "documents": identities}))
        with file_system(folder) as (system, path):
            system.makedirs(path, exist_ok=True)
            # A shard with a bad document stays unfinished, so the next run names it again.
            for source, target in [(result, output), (receipt, note)][: 1 if errors else 2]:
                system.put_file(str(source), draft := f"{path}/.{token_hex(8)}.part")
                system.mv(draft, target)
    return "written", identities, errors
