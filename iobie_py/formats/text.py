"""Plain text: the file is one document, character for character."""

from collections.abc import Iterator

from iobie_py.document import Document
from iobie_py.formats.source import Located, Source


def read(source: Source) -> Iterator[Located]:
    text = source.text()
    if "\0" in text or text.startswith(("%PDF-", "{\\rtf")):
        raise source.error(
            text.count("\n", 0, max(text.find("\0"), 0)) + 1,
            "this is not plain text",
            "export the document as UTF-8 text, or name its encoding with --encoding",
        )
    yield None, Document(text=text)
