"""Headlines in title case, whose capitals would make one name of all their words."""

import re
from functools import lru_cache
from itertools import groupby

from iobie_py.lang.en.lexicon import load_lexicon
from iobie_py.lang.lexicon import stop_words

# Verbs of the news that are nouns too, but seldom part of a name, as "Works" and "States" are.
_NEWS_VERBS = """back ban beat become begin block buy call chair close cut defeat die drop end face
    find fire get give hire hit host join kill launch lead leave lift make meet miss name offer open
    pay pick plan quit raise reach reject release replace return say sell set sign take tap tell
    urge visit vow want win"""
_NEWS_VERB_SET = frozenset(_NEWS_VERBS.split())
_WORDS = range(3, 26)
_LONGEST = 200  # characters
_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_NAME = 2  # words, of a name that is all common words: "General Motors"


@lru_cache(maxsize=1 << 14)
def is_present_verb(lower: str) -> bool:
    """Whether a word is a verb in -s, and much less likely a plural noun."""
    lemma = load_lexicon().lemma(lower, "VBZ")
    return lower.endswith("s") and lemma != lower and _is_verb(lemma)


def _is_verb(lemma: str) -> bool:
    senses = load_lexicon().senses
    return lemma in _NEWS_VERB_SET or (lemma in senses["v"] and lemma not in senses["n"])


def in_sentence_case(blocks: list[str]) -> list[str]:
    """The blocks of a document at the same lengths, with headlines' common words in lower case."""
    headlines = {n for n, block in enumerate(blocks) if block and _is_headline(block)}
    if not headlines:
        return blocks
    body = " ".join(block for n, block in enumerate(blocks) if n not in headlines)
    names = set(re.findall(r"(?<=[\w,] )[A-Z][^\W\d_]+", body))
    return [_recased(block, names) if n in headlines else block for n, block in enumerate(blocks)]


def _is_headline(block: str) -> bool:
    if len(block) > _LONGEST or block.rstrip().endswith("."):
        return False
    words = block.split()
    return (
        len(words) in _WORDS
        and all(word in stop_words("en") or not word.islower() for word in words)
        and any(_is_predicate(words, place) for place in range(1, len(words) - 1))
    )


def _is_predicate(words: list[str], place: int) -> bool:
    word, before = words[place], words[place - 1].lower()
    if not word.istitle():
        return False
    if before == "to":
        return _is_verb(word.lower())
    return before not in stop_words("en") and is_present_verb(word.lower())


def _recased(headline: str, names: set[str]) -> str:
    """Lower the verbs, and each run of common words that the body does not write as a name."""
    words = headline.split()
    verbs = {n for n in range(1, len(words) - 1) if _is_predicate(words, n)}
    small = {n for n, word in enumerate(words) if n and word.lower() in stop_words("en")}
    lowered = verbs | {n for n in small if words[n].istitle() and words[n] not in names}
    for between, group in groupby(range(len(words)), (verbs | small).__contains__):
        run = list(group)
        parts = [part for n in run for part in _WORD.findall(words[n])]
        argument = run[0] == 0 or (run[0] - 1 == min(verbs) and len(run) <= _LONGEST_NAME)
        if not (between or argument) and all(_is_common(part, names) for part in parts):
            lowered.update(run)
    numbers = iter(range(len(words)))
    return re.sub(
        r"\S+",
        lambda word: word[0].lower() if next(numbers) in lowered and word[0].isascii() else word[0],
        headline,
    )


def _is_common(word: str, names: set[str]) -> bool:
    known = load_lexicon()
    plain = word.istitle() and word not in names and word not in known.genders
    return plain and known.is_common_word(word.lower())
