"""Rules of factual prose that adjust antecedent scores, for a corpus too small to teach them."""

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, rank_in_group
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Mentions
from iobie_py.templates.paths import column

_PLAUSIBLE, _POSSIBLE = 0.08, 0.01  # the least probability that a rule may raise
_ENOUGH, _SURE = 0.5, 0.99  # what it is raised to


def apply_heuristics(mentions: Mentions, edges: Edges) -> Edges:
    """The edges from antecedents to anaphors, rescored, and without those that clash in gender."""
    anaphor, pronoun = column(mentions, "is_anaphor") != 0, column(mentions, "head.pronoun")
    gendered = among(pronoun, *mentions.tokens.lang.reference.gendered)
    gender, a, b = column(mentions, "gender"), edges.source, edges.target
    clash = among(gender[a], "male", "female") & gendered[b] & (gender[a] != gender[b])
    a, b, _, score = edges = edges.only(~clash)
    same_type = mentions.trained_type[a] == mentions.trained_type[b]
    gap = mentions.sentence[b] - mentions.sentence[a]

    # "The company" is the one that was just named.
    recent = anaphor[b] & (pronoun[b] == 0) & ~anaphor[a] & (gap <= 1) & (score >= _PLAUSIBLE)
    score = np.maximum(score, _ENOUGH * _best(recent & same_type, b, score))

    # "He" stays with a subject, and does not pass to someone who was only named along the way.
    subject, personal = column(mentions, "is_subject") != 0, gendered[b] & same_type
    kept = personal & (subject[a] | (pronoun[a] == pronoun[b])) & (score >= _PLAUSIBLE)
    passing = personal & ~subject[a] & ~anaphor[a] & (gap > 0) & np.isin(b, b[kept])
    score = np.maximum(score * ~passing, _ENOUGH * (_best(kept, b, score) & np.isin(b, b[passing])))

    # In "Bob and his wife", it is Bob's wife, whoever the text is about.
    paired = (column(mentions, "possesses_conjunct") != 0)[b] & ~anaphor[a] & same_type
    paired &= (gap == 0) & (score >= _POSSIBLE)
    return edges._replace(
        confidence=np.maximum(score, _SURE * _best(paired, b, a + np.ones(len(a))))
    )


def _best(eligible: Flags, groups: Ints, score: Floats) -> Flags:
    """The eligible row with the highest score in each group. Scores are positive."""
    return np.asarray(eligible & (rank_in_group(groups, -score * eligible) == 0))
