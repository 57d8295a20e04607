"""The words that deny a statement, or mark it as former, planned or alleged."""

from iobie_py.lang.modality import Modality

MODALITY = Modality()
