"""PDF: the text of its pages, and its metadata."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from iobie_py.document import Document
from iobie_py.formats import checks
from iobie_py.formats.readers.pdf_layout import laid_out
from iobie_py.formats.source import Found, Source

_DAY = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_BROKEN_WORD = re.compile("[\x02\ufffe](.?)")  # how PDFium marks a hyphen at a line's end
_SPELT_OUT = str.maketrans({"\0": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read(source: Source) -> Iterator[Found]:
    try:
        import pypdfium2  # type: ignore[import-untyped]
    except ImportError:
        raise source.missing_extra("PDF") from None

    pages, size = [], 0
    try:
        with pypdfium2.PdfDocument(source.data()) as pdf:
            meta = _meta(pdf)
            for page in pdf:
                pages.append(_text(page.get_textpage(), pypdfium2.raw) + "\n")
                page.close()
                if (size := size + len(pages[-1])) > checks.MAX_DOCUMENT:
                    raise source.too_large("the text", checks.MAX_DOCUMENT, "characters")
    except pypdfium2.PdfiumError as error:
        fix = "save an intact copy without a password"
        raise source.error(None, f"the PDF cannot be opened: {error}", fix) from None
    if not "".join(pages).strip():
        fix = "if it is a scan, add a text layer with an OCR program"
        raise source.error(None, "the PDF holds no text", fix)
    source.settings.skipped["PDF pages without text"] += sum(page.isspace() for page in pages)
    starts = [0, *accumulate(map(len, pages[:-1]))]
    yield Found(None, Document(text="".join(pages), meta=meta, pages=starts))


def _meta(pdf: Any) -> dict[str, str]:
    try:
        title, author, date = map(pdf.get_metadata_value, ("Title", "Author", "CreationDate"))
    except UnicodeError:  # the text is worth having without them
        return {}
    day = _DAY.match(date)
    meta = {"title": title, "author": author, "date": "-".join(day.groups()) if day else ""}
    return {key: value.strip() for key, value in meta.items() if value.strip()}


def _text(page: Any, pdfium: Any) -> str:
    # One by one, since only then is a character's index that of its box.
    codes = (pdfium.FPDFText_GetUnicode(page, index) for index in range(page.count_chars()))
    characters = "".join(chr(min(code, 0x10FFFF)) for code in codes)
    text = laid_out(characters, page, pdfium)
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    # Before a capital or a digit, the hyphen belongs to a name.
    joined = _BROKEN_WORD.sub(lambda at: at[1] if at[1].islower() else f"-{at[1]}", paired)
    return joined.translate(_SPELT_OUT)
