"""WordNet, first names and word clusters, from one bundled table."""

import gzip
from functools import cache
from importlib.resources import files

import msgspec

from iobie_py.lang.lexicon import Lexicon

# The endings that WordNet's own lemmatiser detaches, for each inflected Penn Treebank tag.
_PLURAL = [("s", ""), ("ies", "y"), ("es", ""), ("men", "man")]
_PAST = [("ed", "e"), ("ed", "")]
_INFLECTIONS = {
    "NNS": ("n", _PLURAL),
    "VBZ": ("v", _PLURAL),
    "VBP": ("v", []),
    "VBD": ("v", _PAST),
    "VBN": ("v", _PAST),
    "VBG": ("v", [("ing", "e"), ("ing", "")]),
    "JJR": ("a", [("er", ""), ("er", "e")]),
    "JJS": ("a", [("est", ""), ("est", "e")]),
}
_CLITICS = {"'s": "be", "'re": "be", "'m": "be", "'ve": "have", "n't": "not", "'ll": "will"}
_CLITICS |= {"ca": "can", "wo": "will", "'d": "would"}


@cache
def load_lexicon() -> Lexicon:
    packed = files("iobie_py").joinpath("data/lexicon.json.gz").read_bytes()
    words = msgspec.json.decode(gzip.decompress(packed), type=Lexicon)
    return msgspec.structs.replace(words, inflections=_INFLECTIONS, clitics=_CLITICS)
