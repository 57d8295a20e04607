"""JSON Lines, the native format: one document a line, for input and output."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from iobie_py.document import Document
from iobie_py.formats.layers import sharing_layers
from iobie_py.formats.records import records, shaped
from iobie_py.formats.source import Located, Source

_FIX = (
    'write documents like {"id": "d1", "text": "Ada left.", '
    '"mentions": [{"start": 0, "end": 3, "type": "Person", "entity": "e1"}]}'
)


def read(source: Source) -> Iterator[Located]:
    """Stream the documents until one is annotated without stating its layers.

    Those depend on the rest of the file, so from there on documents are held back.
    """
    held: list[Located] = []
    undecided: list[Located] = []
    for line, record in records(source):
        if type(record.get("id")) is int:
            record["id"] = str(record["id"])
        document = shaped(record, Document, source, line, _FIX)
        if "mentions" in record and not document.layers:
            undecided.append((line, document))
        if undecided:
            held.append((line, document))
        else:
            yield line, document
    sharing_layers(undecided)
    yield from held


def write(documents: Iterable[Document], stream: BinaryIO) -> None:
    """Write one line of UTF-8 per document."""
    encoder = msgspec.json.Encoder()
    for document in documents:
        stream.write(encoder.encode(document) + b"\n")
