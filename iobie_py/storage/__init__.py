"""The model file: a ZIP archive of JSON, NumPy arrays, any ONNX graphs and a checksum."""

from iobie_py.storage.archive import FORMAT_VERSION, pack, unpack

__all__ = ["FORMAT_VERSION", "pack", "unpack"]
