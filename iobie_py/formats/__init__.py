"""Files to documents, with one module per file format."""

from iobie_py.formats import jsonl
from iobie_py.formats.checks import checked
from iobie_py.formats.files import input_files
from iobie_py.formats.reading import FORMATS, read

__all__ = ["FORMATS", "checked", "input_files", "jsonl", "read"]
