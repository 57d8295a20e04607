"""English."""

from iobie_py.lang.en.class_names import CLASS_NAMES
from iobie_py.lang.en.grammar import GRAMMAR
from iobie_py.lang.en.lexicon import load_lexicon
from iobie_py.lang.en.matching import MATCHING
from iobie_py.lang.en.modality import MODALITY
from iobie_py.lang.en.names import NAMES
from iobie_py.lang.en.parsing import PARSING
from iobie_py.lang.en.phrases import PHRASES
from iobie_py.lang.en.reference import REFERENCE
from iobie_py.lang.en.values import VALUES
from iobie_py.lang.language import Language

LANGUAGE = Language(
    "en",
    "English",
    grammar=GRAMMAR,
    modality=MODALITY,
    values=VALUES,
    parsing=PARSING,
    phrases=PHRASES,
    names=NAMES,
    reference=REFERENCE,
    class_names=CLASS_NAMES,
    matching=MATCHING,
    load_lexicon=load_lexicon,
)
