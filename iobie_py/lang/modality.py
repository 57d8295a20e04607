"""The words that deny a statement, date it, or mark it as former, planned or alleged."""

from typing import NamedTuple

Words = tuple[str, ...]


def words(text: str) -> Words:
    return tuple(text.split())


class Mood(NamedTuple):
    """The words that put a statement in one mood; in lower case."""

    auxiliaries: Words = ()  # "will", of their verb
    adverbs: Words = ()  # "allegedly", of their head
    adjectives: Words = ()  # "proposed", of their noun
    governors: Words = ()  # lemmas such as "plan", of their complement
    nouns: Words = ()  # lemmas such as "rumour", of the clause that follows them


class Modality(NamedTuple):
    """The defaults are those of a language that has no folder."""

    negations: Words = words("nicht kein keine nie niemals pas jamais nunca non não niet nooit не")
    emphatic: Words = ()  # after a negation, these make it none: "not only"
    abbreviations: Words = ()  # negations that are none within a sentence, in this case: "No. 1"
    conditions: Words = ()
    exclusions: Words = ()  # "without", "instead"
    contrasts: Words = ()  # "but", after which a negation no longer holds
    denied: Mood = Mood()  # or merely hypothetical
    alleged: Mood = Mood()
    planned: Mood = Mood()
    infinitive: Words = ()  # "to"
    complementizers: Words = ()  # "that"
    prospective: Words = ()  # before an infinitive, they make a plan of it: "is", "set"
    reported_future: Words = ()  # auxiliaries that give a plan in reported speech: "would"
    refuting: Words = ()  # lemmas that deny a rumour in their sentence: "false", "dismiss"

    former: Words = ()  # adjectives and adverbs
    former_phrases: tuple[Words, ...] = ()  # before a verb: "no longer", "used to"
    leaving: tuple[Words, ...] = ()  # lemmas by which a subject gives up its role: "step down"

    at: Words = ()  # prepositions before a date
    since: Words = ()
    until: Words = ()
    range_ends: Words = ()  # between a start and an end: "to"
    between: tuple[str, str] | None = None  # before a start, and before its end
    approximations: Words = ()  # may stand between a preposition and its value
