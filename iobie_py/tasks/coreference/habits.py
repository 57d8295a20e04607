"""Habits of English factual prose that adjust edges, where a corpus is too small to teach them."""

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, rank_in_group
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Mentions
from iobie_py.templates.paths import column

_PLAUSIBLE, _POSSIBLE = 0.08, 0.01
_ENOUGH, _SURE = 0.5, 0.99


def with_habits(mentions: Mentions, edges: Edges) -> Edges:
    anaphor, pronoun = column(mentions, "is_anaphor") != 0, column(mentions, "head.pronoun")
    lang = mentions.tokens.lang
    phrase = anaphor & (pronoun == 0)
    a, b = edges.source, edges.target
    alike = mentions.trained_type[a] == mentions.trained_type[b]
    gender = column(mentions, "gender")
    opposed = (
        among(gender[a], "male", "female")
        & among(pronoun[b], *lang.reference.gendered)
        & (gender[a] != gender[b])
    )
    edges = edges.only((alike | ~(phrase[a] | phrase[b])) & ~opposed & ~_introduced(mentions, a, b))
    a, b, _, chance = edges
    alike = mentions.trained_type[a] == mentions.trained_type[b]
    gap, tokens = mentions.sentence[b] - mentions.sentence[a], mentions.tokens

    # "The company" is the one that was just named.
    recent = phrase[b] & ~anaphor[a] & (gap <= 1) & (chance >= _PLAUSIBLE)
    chance = np.maximum(chance, _ENOUGH * _best(recent, b, chance))

    # "He" stays with a subject, and does not pass to someone who was only named along the way.
    subject = tokens.tree.has_role("nsubj", "root")
    subject = (subject | among(tokens["dep"], "appos", "flat") & subject[tokens.head])[
        mentions.head
    ]
    personal = among(pronoun[b], *lang.reference.gendered) & alike
    held = personal & (subject[a] | (pronoun[a] == pronoun[b])) & (chance >= _PLAUSIBLE)
    passing = personal & ~subject[a] & ~anaphor[a] & (gap > 0) & np.isin(b, b[held])
    chance = np.maximum(
        chance * ~passing, _ENOUGH * (_best(held, b, chance) & np.isin(b, b[passing]))
    )

    # In "Bob and his wife", it is Bob's wife, whoever the text is about.
    first = mentions.first[b]
    paired = among(tokens["lower"][first - 1], *lang.phrases.additive)
    paired &= among(tokens["tag"][first], *lang.reference.possessive_tags)
    paired &= among(tokens["dep"][tokens.head[first]], "conj") & ~anaphor[a] & alike
    paired &= (gap == 0) & (chance >= _POSSIBLE)
    return edges._replace(
        confidence=np.maximum(chance, _SURE * _best(paired, b, a + np.ones(len(a))))
    )


def _best(eligible: Flags, groups: Ints, merit: Floats) -> Flags:
    return np.asarray(eligible & (rank_in_group(groups, -merit * eligible) == 0))


def _introduced(mentions: Mentions, a: Ints, b: Ints) -> Flags:
    """A full name after a bare surname is that of a relative, if it comes in the same sentence or
    in one that speaks of kin, or if the surname has had a full name already."""
    lower, size = mentions.tokens["lower"], mentions.end - mentions.first
    person = mentions.spans.knowledge.schema.is_person[mentions.type]
    same_end = lower[mentions.end[a] - 1] == lower[mentions.end[b] - 1]
    fuller = person[a] & person[b] & same_end
    has_full_name = np.isin(a, b[fuller & (size[a] > 1)])
    tokens = mentions.tokens
    kin = tokens.sentence[among(tokens["lemma"], *tokens.lang.reference.kinship)]
    sentence = mentions.sentence
    relative = has_full_name | (sentence[a] == sentence[b]) | np.isin(sentence[b], kin)
    return np.asarray(fuller & (size[a] == 1) & (size[b] > 1) & relative)
