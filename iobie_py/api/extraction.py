"""From files to a file, a store or shards: what `iobie extract` does."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from os import fspath
from typing import TypeVar

from iobie_py.api.writing import noted_losses, noting_absent
from iobie_py.batching import usable
from iobie_py.document import Given, Inference
from iobie_py.errors import CorpusError, SettingsError
from iobie_py.export import Evidence
from iobie_py.formats import Reader
from iobie_py.formats.files import Input
from iobie_py.formats.reading import several
from iobie_py.model import Model
from iobie_py.parallel import Jobs
from iobie_py.runs.job import Export
from iobie_py.runs.locations import read_anywhere
from iobie_py.saving import save, save_report, target_of

_Item = TypeVar("_Item")


def _raise(error: CorpusError) -> None:
    raise error


def extract_files(
    model: Model,
    *inputs: Input,
    output: Input | None = None,
    store: Input | None = None,
    shards: Input | None = None,
    to: str | None = None,
    rounds: int | None = None,
    given: Given | None = None,
    inference: Inference | None = None,
    min_confidence: float = 0.0,
    open: bool = False,
    evidence: Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: str | Sequence[str] = (),
    format: str | None = None,
    encoding: str | None = None,
    coreference: str | Sequence[str] = (),
    text_column: str | None = None,
    jobs: Jobs = 1,
    protect: Iterable[Input] = (),
    on_error: Callable[[CorpusError], None] = _raise,
    progress: Callable[[str, int, int], None] = lambda label, done, total: None,
) -> Counter[str]:
    """Stream files, folders and URLs into one of `output`, `store` and `shards`. Returns how many
    documents or shards were added, replaced or left as they were; nothing for `output`.

    The options are those of `read`, `Model.extract` and `write`. A bad document goes to
    `on_error`, and the rest are extracted. `progress` gets a total of 0 where none is known.
    """
    if sum(place is not None for place in (output, store, shards)) != 1 or (store and to):
        problem = "there must be exactly one place for the result"
        raise SettingsError(problem, "give one of -o, --store and --shards")
    addresses, target = [fspath(path) for path in inputs], target_of(output or "-", to)
    options = model.options(rounds, given, inference, min_confidence, open)
    export = Export(evidence, base, merge, several(meta))
    reader = Reader(format, encoding, several(coreference), text_column, bool(given), on_error)
    if shards:
        from iobie_py.runs.shards import extract_shards

        work = addresses, fspath(shards), model, options, export
        return extract_shards(*work, to=target, reader=reader, jobs=jobs, progress=progress)

    def counted(items: Iterable[_Item]) -> Iterator[_Item]:
        for done, item in enumerate(items, start=1):
            progress("Documents", done, 0)
            yield item

    documents = usable(
        read_anywhere(addresses, reader), model.config.language, bool(given), on_error
    )
    documents, sources = noting_absent(export.meta, documents), [*inputs, *protect]
    if store:
        from iobie_py.runs.store import Store

        with Store(store, write=True) as opened:
            return opened.extract(counted(documents), model, options, export, jobs)
    if target == "html":
        stages = counted(model.stages(documents, options._replace(every_stage=True), jobs))
        save_report(stages, output or "-", joint=options.inference == "joint", inputs=sources)
        return Counter()
    found, schema = counted(model.run(documents, options, jobs)), model.knowledge.schema
    noted_losses(
        target, save(found, output or "-", schema, to=target, inputs=sources, **export._asdict())
    )
    return Counter()
