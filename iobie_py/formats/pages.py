"""The page on which each mention stands."""

from bisect import bisect_right

from msgspec.structs import replace

from iobie_py.document import Document


def with_pages(document: Document) -> Document:
    """The document with a `page`, counted from 1, on each mention; if it has pages at all."""
    if not (pages := document.pages):
        return document
    mentions = [
        replace(mention, page=mention.page or bisect_right(pages, mention.start) or 1)
        for mention in document.mentions
    ]
    return replace(document, mentions=mentions)
