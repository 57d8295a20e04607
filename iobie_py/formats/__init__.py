"""Files to documents and back, with one module per file format."""

from iobie_py.formats import jsonl
from iobie_py.formats.checks import checked
from iobie_py.formats.files import input_files
from iobie_py.formats.pages import with_pages
from iobie_py.formats.reading import Reader, read
from iobie_py.formats.recognition import FORMATS

__all__ = ["FORMATS", "Reader", "checked", "input_files", "jsonl", "read", "with_pages"]
