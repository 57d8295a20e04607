"""English."""

from iobie_py.lang.en.grammar import GRAMMAR
from iobie_py.lang.en.lexicon import load_lexicon
from iobie_py.lang.en.modality import MODALITY
from iobie_py.lang.en.values import VALUES
from iobie_py.lang.language import Language

LANGUAGE = Language(
    "en", grammar=GRAMMAR, modality=MODALITY, values=VALUES, load_lexicon=load_lexicon
)
