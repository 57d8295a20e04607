"""Light stemmers for names and relation patterns."""

import re

from iobie_py.lang.en.lexicon import load_lexicon
from iobie_py.lang.en.phrases import PHRASES
from iobie_py.lang.matching import Matching

_PLURAL = re.compile(r"(?<=\w{3})(?<![siu])s$")
_ENDING = re.compile(
    r"(?<=\w{4})(ation|ical|icity|ism|sis|tic|ing|ion|ive|ian|ous|al|ar|ed|ia|ic|[aey])$"
)
_NOT_IN_PATTERNS = frozenset({"be", "is", "was", "have", "has", *PHRASES.articles})


def _pattern_stems(pattern: str) -> list[str]:
    irregular = load_lexicon().irregular["v"]
    words = [word for word in pattern.split() if word not in _NOT_IN_PATTERNS]
    return [irregular.get(word, word).removesuffix("ed").rstrip("es")[:6] for word in words]


MATCHING = Matching(
    fillers=frozenset({"the", "of", "and", "for", "s"}),
    singular=lambda word: _PLURAL.sub("", word),
    stem=lambda word: _ENDING.sub("", word.replace("ae", "e")),
    pattern_stems=_pattern_stems,
)
