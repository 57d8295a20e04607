"""The names of individuals in a text, and how sure each match is."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from iobie_py.knowledge.individuals.register import Individuals
from iobie_py.knowledge.rules.hits import GAZETTEER, Row, or_nan
from iobie_py.knowledge.rules.phrases import fold, normalise
from iobie_py.lang import language_of
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable

_LONGEST_ACRONYM = 5


class _Reading(NamedTuple):
    """One individual that a stretch of text may name."""

    individual: int
    name: int
    right_case: bool
    common: bool
    capitalised: bool


class _Match(NamedTuple):
    first: int
    end: int
    readings: list[_Reading]

    @property
    def certain(self) -> bool:
        only = self.readings[0]
        return len(self.readings) == 1 and only.right_case and not only.common


@lru_cache(maxsize=1 << 16)
def is_common(word: str, language: str) -> bool:
    """Whether a lower-case word has a use other than as a name."""
    if len(word) == 1 or word.isdecimal():
        return word.isascii()
    return word in language_of(language).stop_words or language_of(language).lexicon.is_common_word(
        word
    )


def name_hits(individuals: Individuals, tokens: TokenTable, first_rule: int) -> Iterator[Row]:
    """Rows of `MentionHits`; a name's rule index is its row plus `first_rule`."""
    matches = _leftmost_longest(list(_matches(individuals, tokens)))
    documents = tokens.document[[match.first for match in matches]].tolist()
    # An individual that a document names unambiguously is preferred for its ambiguous names.
    established = {
        (document, match.readings[0].individual)
        for document, match in zip(documents, matches, strict=True)
        if match.certain or (len(match.readings) == 1 and _is_capitalised_inside(tokens, match))
    }
    for document, match in zip(documents, matches, strict=True):
        first, end, readings = match
        favoured = [
            reading for reading in readings if (document, reading.individual) in established
        ]
        by_class: dict[int, list[_Reading]] = {}
        for reading in readings:
            by_class.setdefault(int(individuals.classes[reading.individual]), []).append(reading)
        for class_id, candidates in by_class.items():
            candidates = [reading for reading in candidates if reading in favoured] or candidates
            best = candidates[0]
            plausible = best.right_case and (best in favoured or not favoured)
            if plausible and best.common:
                plausible = _used_as_name(tokens, first, best.capitalised, best in favoured)
            yield (
                *(first, end, tokens.start[first], tokens.end[end - 1]),
                *(class_id, GAZETTEER, first_rule + best.name),
                best.individual if len(candidates) == 1 else -1,
                or_nan(individuals.register.weight(best.name)),
                len(by_class) > 1 or best.common or not best.right_case,
                plausible,
            )


def _matches(individuals: Individuals, tokens: TokenTable) -> Iterator[_Match]:
    known: dict[tuple[str, tuple[int, ...]], list[_Reading]] = {}
    for first, end, names in individuals.register.index.find(tokens):
        key = tokens.name(first, end), names
        if key not in known:
            known[key] = _readings(individuals, normalise(key[0]), names, tokens.language)
        if known[key]:
            yield _Match(first, end, known[key])


def _readings(
    individuals: Individuals, text: str, names: tuple[int, ...], language: str
) -> list[_Reading]:
    """The individuals whose spelling is closest to the text's; deciding names before votes."""
    register = individuals.register
    words = text.lower().split()
    ordinary = all(is_common(word, language) for word in words)
    found: dict[tuple[int, bool], dict[int, _Reading]] = {}
    for name in names:
        individual = register.owner.item(name)
        foreign = register.language(name) not in (None, language)
        if foreign and name not in individuals.names(individual, language):
            continue
        spelling = normalise(register.text[name])
        exact = text == spelling
        # A thesaurus capitalises "Soil erosion" only because the term stands alone.
        if spelling[1:].islower() and (len(words) > 1 or register.generic[individual]):
            spelling = spelling.lower()
        right_case = exact or not _case_matters(spelling, text, ordinary)
        # Capitals inside a word, as in "WHO", set it apart from the common word.
        common = ordinary and len(words) == 1 and not (exact and text[1:] != text[1:].lower())
        reading = _Reading(individual, name, right_case, common, spelling[0].isupper())
        decides = register.weight(name) is None
        found.setdefault((exact + right_case, decides), {}).setdefault(individual, reading)
    return list(found[max(found)].values()) if found else []


def _case_matters(spelling: str, text: str, ordinary: bool) -> bool:
    if len(text) <= _LONGEST_ACRONYM and spelling.isupper() != text.isupper():
        return True
    capitals_lost = any(
        wanted.isupper() and found.islower() for wanted, found in zip(spelling, text, strict=False)
    )
    return ordinary and capitals_lost


def _leftmost_longest(matches: list[_Match]) -> list[_Match]:
    """A match in the wrong case gives way to any match in the right one that it overlaps."""
    taken: set[int] = set()
    kept = []
    for match in sorted(matches, key=lambda m: (not m.readings[0].right_case, m.first, -m.end)):
        if taken.isdisjoint(span := range(match.first, match.end)):
            taken.update(span)
            kept.append(match)
    return kept


def _is_capitalised_inside(tokens: TokenTable, match: _Match) -> bool:
    """Capitalised in the middle of a sentence."""
    capital = Words(tokens)[match.first].word[0].isupper()
    return match.readings[0].right_case and capital and not tokens.opens_sentence[match.first]


def _used_as_name(tokens: TokenTable, token: int, capitalised: bool, established: bool) -> bool:
    word = Words(tokens)[token]
    part = word.pos
    if capitalised and tokens.opens_sentence[token]:
        # The capital tells nothing here, but a common noun is seldom a subject all by itself.
        subject = tokens.dep_names[tokens.dep[token]].startswith("nsubj")
        return part == "PROPN" or ((established or subject) and part in ("NOUN", ""))
    nominal = part in ("NOUN", "PROPN", "") or _is_only_noun(word.word, tokens.language)
    return nominal or (capitalised and established)


def _is_only_noun(word: str, language: str) -> bool:
    """Whether the dictionary has no other use for a word, whatever the tagger makes of it."""
    lower, known = fold(word), language_of(language).lexicon
    verbs = (known.lemma(lower, tag) for tag in ("VB", "VBZ", "VBD", "VBG"))
    parts = [part for part, lemmas in known.senses.items() if lower in lemmas]
    verbal = any(verb in known.senses.get("v", ()) for verb in verbs)
    return parts == ["n"] and not verbal and lower not in language_of(language).stop_words
