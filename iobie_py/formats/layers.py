"""Which layers were annotated, where a file does not say."""

from collections.abc import Iterable
from typing import get_args

from iobie_py.document import Document, Layer
from iobie_py.formats.source import Located


def evident_layers(documents: Iterable[Document]) -> list[Layer]:
    """The layers of which any of the documents has an example."""
    found: set[Layer] = set()
    for document in documents:
        chained = [mention.entity for mention in document.mentions if mention.entity]
        found.update(document.layers)
        if document.mentions:
            found.add("mentions")
        if len(set(chained)) < len(chained):
            found.add("coreference")
        if document.relations:
            found.add("relations")
        if any(entity.link for entity in document.entities):
            found.add("links")
    return [layer for layer in get_args(Layer) if layer in found]


def sharing_layers(located: Iterable[Located]) -> list[Located]:
    """A file is annotated as a whole: a document without a layer that others have is empty."""
    located = list(located)
    layers = evident_layers(document for _, document in located)
    for _, document in located:
        document.layers = list(layers)
    return located
