"""Everything that follows from a word and its tag alone, worked out once per distinct pair."""

import unicodedata
from functools import lru_cache

from spacy.lang.lex_attrs import word_shape

from iobie_py.lang import language_of
from iobie_py.lang.lexicon import Lexicon
from iobie_py.tables.keys import key
from iobie_py.tables.tokens import Lexeme

_PENN_TAGS = {
    "ADJ": "JJ JJR JJS AFX",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "PRP PRP$ WP WP$ WDT EX",
    "PROPN": "NNP NNPS",
    "PUNCT": ". , : `` '' -LRB- -RRB- HYPH NFP",
    "VERB": "VB VBD VBG VBN VBP VBZ",
}
_PART_OF_SPEECH = {tag: part for part, tags in _PENN_TAGS.items() for tag in tags.split()}
_WORDNET_PART = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "a"}
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


def _case(word: str) -> str:
    if word.islower():
        return "lower"
    if word.isupper():
        return "upper" if len(word) > 1 else "title"
    if word.istitle():
        return "title"
    return "mixed" if word.lower() != word else "none"


def _senses(known: Lexicon, lemma: str, pos: str) -> list[str]:
    ancestry = known.ancestry(lemma, _WORDNET_PART.get(pos, ""))
    if not ancestry:
        return [""] * 6
    last = len(ancestry) - 1
    depths = (last, max(last - 1, 0), min(3, last), min(5, last), min(7, last))
    supersense = known.supersense_names[known.supersense[ancestry[last]]]
    return [*(f"synset {ancestry[depth]}" for depth in depths), supersense]


def _clusters(known: Lexicon, *spellings: str) -> list[str]:
    path = next((known.clusters[word] for word in spellings if word in known.clusters), None)
    if path is None:
        return ["unknown" if known.clusters else "", "", "", ""]
    digits = f"{path:05o}"
    return [digits[:depth] for depth in (2, 3, 4, 5)]


@lru_cache(maxsize=1 << 17)
def describe(language: str, word: str, tag: str, pos: str, lemma: str) -> tuple[Lexeme, list[int]]:
    """A word's lexeme and the key of each field. What the pipeline left empty is filled in."""
    known, reference = language_of(language).lexicon, language_of(language).reference
    word = unicodedata.normalize("NFC", word).translate(_PLAIN_QUOTES)
    lower = word.lower()
    pos = pos or _PART_OF_SPEECH.get(tag, "")
    lemma = lemma.lower() or known.lemma(lower, tag)
    last_part = lemma.rpartition("-")[2]
    gender: str
    number: str
    if lower in reference.pronouns and word not in reference.acronyms and pos != "NOUN":
        pronoun, _, gender, number = reference.pronouns[lower]
    else:
        pronoun = ""
        gender = known.genders.get(word if pos == "PROPN" else lemma, "")
        number = "" if not tag.startswith("NN") else "plural" if tag[-1] == "S" else "singular"
    lexeme = Lexeme(
        *(word, lower, lemma, tag, pos, word_shape(word), _case(word)),
        *(lower[:2], lower[:4], lower[-2:], lower[-3:], lower[-4:], lower[:1], last_part),
        *(pronoun, gender, number),
        *_senses(known, last_part, pos),
        *_clusters(known, word, lower, word.title(), last_part),
    )
    return lexeme, [key(text) for text in lexeme]
