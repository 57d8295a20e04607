"""Habits of English factual prose that adjust links, where a corpus is too small to teach them."""

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, rank_in_group
from iobie_py.knowledge.syntax import tree_of
from iobie_py.preprocess.keys import among
from iobie_py.templates.paths import column
from iobie_py.templates.tables import Links, Mentions

_PLAUSIBLE, _POSSIBLE = 0.08, 0.01
_ENOUGH, _SURE = 0.5, 0.99


def with_habits(mentions: Mentions, links: Links) -> Links:
    anaphor, pronoun = column(mentions, "is_anaphor") != 0, column(mentions, "head.pronoun")
    phrase = anaphor & (pronoun == 0)
    a, b = links.source, links.target
    alike = mentions.likeness[a] == mentions.likeness[b]
    gender = column(mentions, "gender")
    opposed = (
        among(gender[a], "male", "female")
        & among(pronoun[b], "he", "she")
        & (gender[a] != gender[b])
    )
    links = links.only((alike | ~(phrase[a] | phrase[b])) & ~opposed & ~_introduced(mentions, a, b))
    a, b, _, chance = links
    alike = mentions.likeness[a] == mentions.likeness[b]
    gap, tokens = mentions.sentence[b] - mentions.sentence[a], mentions.tokens

    # "The company" is the one that was just named.
    recent = phrase[b] & ~anaphor[a] & (gap <= 1) & (chance >= _PLAUSIBLE)
    chance = np.maximum(chance, _ENOUGH * _best(recent, b, chance))

    # "He" stays with a subject, and does not pass to someone who was only named along the way.
    subject = tree_of(tokens).has_role("nsubj", "root")
    subject = (subject | among(tokens["dep"], "appos", "flat") & subject[tokens.head])[
        mentions.head
    ]
    personal = among(pronoun[b], "he", "she") & alike
    held = personal & (subject[a] | (pronoun[a] == pronoun[b])) & (chance >= _PLAUSIBLE)
    passing = personal & ~subject[a] & ~anaphor[a] & (gap > 0) & np.isin(b, b[held])
    chance = np.maximum(
        chance * ~passing, _ENOUGH * (_best(held, b, chance) & np.isin(b, b[passing]))
    )

    # In "Bob and his wife", it is Bob's wife, whoever the text is about.
    first = mentions.first[b]
    paired = among(tokens["lower"][first - 1], "and") & among(tokens["tag"][first], "PRP$")
    paired &= among(tokens["dep"][tokens.head[first]], "conj") & ~anaphor[a] & alike
    paired &= (gap == 0) & (chance >= _POSSIBLE)
    return links._replace(
        confidence=np.maximum(chance, _SURE * _best(paired, b, a + np.ones(len(a))))
    )


def _best(eligible: Flags, groups: Ints, merit: Floats) -> Flags:
    return np.asarray(eligible & (rank_in_group(groups, -merit * eligible) == 0))


def _introduced(mentions: Mentions, a: Ints, b: Ints) -> Flags:
    """A full name that follows a bare surname is that of a relative."""
    lower, size = mentions.tokens["lower"], mentions.end - mentions.first
    person = mentions.spans.knowledge.schema.is_person[mentions.type]
    same_end = lower[mentions.end[a] - 1] == lower[mentions.end[b] - 1]
    return np.asarray(person[a] & person[b] & (size[a] == 1) & (size[b] > 1) & same_end)
