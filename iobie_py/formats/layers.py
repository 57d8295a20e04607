"""Which layers were annotated, where a corpus does not say."""

from collections.abc import Iterable, Sequence
from typing import get_args

from iobie_py.document import Document, Layer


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
        if document.relations or document.claims:
            found.add("relations")
        if any(entity.link for entity in document.entities):
            found.add("links")
    return [layer for layer in get_args(Layer) if layer in found]


def judged_layers(document: Document) -> list[Layer]:
    """The layers of which a part was judged, or an item rejected."""
    found = {region.layer for region in document.judged or ()}
    found |= {"mentions"} if document.rejected_mentions else set()
    found |= {"relations"} if document.rejected_relations else set()
    return sorted(found)


def share_layers(documents: Sequence[Document]) -> None:
    """A corpus is annotated as a whole: a document without a layer that others have is empty."""
    layers = evident_layers(documents)
    for document in documents:
        document.layers = list(layers)
