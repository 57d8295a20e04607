"""Plain text: the file is one document, character for character."""

from collections.abc import Iterator

from iobie_py.document import Document
from iobie_py.formats import checks
from iobie_py.formats.source import Found, Source


def read(source: Source) -> Iterator[Found]:
    yield Found(None, Document(text=plain_text(source)))


def plain_text(source: Source) -> str:
    text = source.text(checks.MAX_DOCUMENT)
    if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        raise source.error(
            text.count("\n", 0, max(text.find("\0"), 0)) + 1,
            "this is not plain text",
            "export the document as UTF-8 text, or name its encoding with --encoding",
        )
    return text
