"""English word knowledge: WordNet, first names and word clusters, from one bundled table."""

import gzip
from functools import cache
from importlib.resources import files

import msgspec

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


class Lexicon(msgspec.Struct):
    """`senses` gives each part of speech's lemmas their commonest synset, as a number."""

    senses: dict[str, dict[str, int]] = {}
    irregular: dict[str, dict[str, str]] = {}
    hypernym: list[int] = []  # per synset; -1 at the top
    supersense: list[int] = []  # per synset, into `supersense_names`
    supersense_names: list[str] = []
    proper: set[str] = set()  # nouns that WordNet knows only as names
    genders: dict[str, str] = {}
    clusters: dict[str, int] = {}  # leaves of a 64 x 8 x 8 x 8 tree, so octal digits are the path

    def lemma(self, lower: str, tag: str) -> str:
        if lower in _CLITICS and tag.startswith(("VB", "MD", "RB")):
            return _CLITICS[lower]
        if tag not in _INFLECTIONS or not self.senses:
            return lower
        part, endings = _INFLECTIONS[tag]
        if lower in self.irregular[part]:
            return self.irregular[part][lower]
        stems = [lower.removesuffix(old) + new for old, new in endings if lower.endswith(old)]
        known = next((stem for stem in stems if stem in self.senses[part]), None)
        return known or (stems[0] if stems and stems[0] and tag == "NNS" else lower)

    def ancestry(self, lemma: str, part: str) -> list[int]:
        """The lemma's commonest synset and its hypernyms, most general first."""
        synset = self.senses.get(part, {}).get(lemma, -1)
        chain = []
        while synset >= 0:
            chain.append(synset)
            synset = self.hypernym[synset]
        return chain[::-1]

    def is_common_word(self, lower: str) -> bool:
        """Whether a dictionary has the word as something other than a name."""
        lemmas = {lower, *(self.lemma(lower, tag) for tag in _INFLECTIONS)}
        return any(
            lemma in known and not (part == "n" and lemma in self.proper)
            for part, known in self.senses.items()
            for lemma in lemmas
        )


@cache
def lexicon(language: str = "en") -> Lexicon:
    """The bundled lexicon; an empty one for any language but English."""
    if language != "en":
        return Lexicon()
    packed = files("iobie_py").joinpath("data/lexicon.json.gz").read_bytes()
    return msgspec.json.decode(gzip.decompress(packed), type=Lexicon)
