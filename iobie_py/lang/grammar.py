"""The function words and constructions that rules see through."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from iobie_py.lang.lexicon import Lexicon

WordSet = frozenset[str]
_NONE: WordSet = frozenset()


class Nominal(NamedTuple):
    """A noun that stands for a verb: its action ("acquisition") or its `agent` ("buyer")."""

    noun: str
    agent: bool
    markers: tuple[str, ...]  # the prepositions that introduce the verb's direct object


def _no_nominals(verb: str, lexicon: Lexicon) -> Iterable[Nominal]:
    return ()


@dataclass(frozen=True, eq=False)
class Grammar:
    """Words are in lower case, and nouns and verbs are lemmas unless a comment says otherwise.

    The defaults are those of a language that has no folder.
    """

    articles: WordSet = _NONE
    definite_articles: WordSet = _NONE
    relative_pronouns: WordSet = _NONE
    conjunctions: WordSet = frozenset({",", "&", "and", "or", "und", "et", "y", "e", "en", "и"})
    be: WordSet = _NONE  # every form
    have: WordSet = _NONE  # every form
    negations: WordSet = _NONE  # that may stand inside a rule's words
    participle_endings: tuple[str, ...] = ()

    prepositions: WordSet = _NONE  # without a list, any last word of a trigger may be one
    genitive: str = ""
    agentive: str = ""  # introduces the agent of a passive
    essive: str = ""  # introduces a role: "served as"
    comitative: str = ""
    temporal: WordSet = _NONE  # interchangeable before a date
    locative: WordSet = _NONE
    approximations: WordSet = frozenset({":"})
    percent_signs: WordSet = frozenset({"%"})
    deputies: WordSet = _NONE  # before a title, they make it another one

    quantity_nouns: WordSet = _NONE  # "a variety of sectors" are sectors
    singling_words: WordSet = _NONE  # "one of the firms"
    exemplifiers: tuple[tuple[str, ...], ...] = ()  # as spelt: "including", "such as"
    # For a word in the name of a class whose members have proper names, the nouns for a member.
    kind_nouns: Mapping[str, WordSet] = field(default_factory=dict)
    member_nouns: WordSet = _NONE  # "energy companies" stand for the energy sector
    collective_nouns: WordSet = _NONE  # "this group", of a class that only rules find

    joint_words: WordSet = _NONE  # "co-", "together with"
    joint_verbs: WordSet = _NONE  # whose comitative is a further subject
    light_verbs: WordSet = _NONE  # whose subject performs their object: "completed a takeover"
    thwarting_verbs: WordSet = _NONE  # whose argument did not take place: "blocked a takeover"
    patient_verbs: WordSet = _NONE  # "founded in" is said of the object, never of the subject
    intransitive_verbs: WordSet = _NONE  # "invested in" is no passive, unlike "educated at"
    nominals: Callable[[str, Lexicon], Iterable[Nominal]] = _no_nominals

    deictics: WordSet = _NONE  # "last" in "last year"
    offsets: WordSet = _NONE  # "ago" in "two days ago"
    periods: WordSet = _NONE
    days: WordSet = _NONE
