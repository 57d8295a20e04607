"""How dates, numbers and amounts are written."""

from iobie_py.lang.values import Values

VALUES = Values()
