"""Documents to a file or folder in any of the output formats."""

import gzip
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, get_args

from iobie_py.document import Document
from iobie_py.errors import SettingsError
from iobie_py.export.rdf import Syntax, syntax_of, write_rdf
from iobie_py.export.triples import Evidence, Terms
from iobie_py.formats import jsonl
from iobie_py.formats.files import Input, extension
from iobie_py.formats.writers import brat, conll2012, conllu, docred, dygie, labelstudio
from iobie_py.formats.writers.reduction import Losses
from iobie_py.output import atomic_folder, atomic_output
from iobie_py.reports.extraction import write_report

_WRITERS: dict[str, Callable[[Iterable[Document], BinaryIO, Losses], None]] = {
    "jsonl": lambda documents, stream, _: jsonl.write(documents, stream),
    "html": lambda documents, stream, _: write_report(([d] for d in documents), stream),
    "labelstudio": labelstudio.write,
    "conll2012": conll2012.write,
    "conllu": conllu.write,
    "dygie": dygie.write,
    "docred": docred.write,
}
_EXTENSIONS = {
    "": "turtle",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".html": "html",
    ".htm": "html",
    ".conll": "conll2012",
    ".conllu": "conllu",
}
TARGETS = (*get_args(Syntax), *_WRITERS, "brat")


def target_of(path: Input, to: str | None = None) -> str:
    """The format that was named, or else the one that the extension asks for."""
    suffix = extension(Path(path))
    target = to or _EXTENSIONS.get(suffix) or syntax_of(f"graph{suffix}")
    if target is None:
        fix = "use .ttl, .nt, .jsonld, .rdf, .jsonl, .html, .conll or .conllu, or give --to"
        raise SettingsError(f"the extension {suffix} names no format", fix, path)
    if target not in TARGETS:
        raise SettingsError(f"{target!r} cannot be written", f"use one of {', '.join(TARGETS)}")
    return target


def save(
    documents: Iterable[Document],
    path: Input,
    terms: Terms,
    *,
    to: str | None = None,
    evidence: Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: Collection[str] = (),
    inputs: Iterable[Input] = (),
) -> Losses:
    """Write all or nothing, never over one of `inputs`. Returns what the format could not hold."""
    target: Any = target_of(path, to)
    lost: Losses = Counter()
    with ExitStack() as stack:
        if target == "brat":
            brat.write(documents, stack.enter_context(atomic_folder(path)), lost)
            return +lost
        stream = stack.enter_context(_output(path, inputs))
        if target in _WRITERS:
            _WRITERS[target](documents, stream, lost)
        else:
            write_rdf(
                documents,
                stream,
                terms,
                syntax=target,
                evidence=evidence,
                base=base,
                merge=merge,
                meta=meta,
            )
    return +lost


def save_report(
    stages: Iterable[list[Document]], path: Input, *, joint: bool, inputs: Iterable[Input] = ()
) -> None:
    """A page of each document after each round; with `joint`, the last is joint inference."""
    with _output(path, inputs) as stream:
        write_report(stages, stream, joint=joint)


@contextmanager
def _output(path: Input, inputs: Iterable[Input]) -> Iterator[Any]:
    with atomic_output(path, inputs=inputs) as stream:
        if Path(path).suffix.lower() == ".gz":  # without a name or a time, to be repeatable
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                yield packed
        else:
            yield stream
