"""Pair the members of coordinations in order, where a sentence says "respectively"."""

import numpy as np

from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Mentions


def in_respective_order(mentions: Mentions, relations: Edges) -> Edges:
    """The relations, less those between different positions of two equally long coordinations."""
    tokens, phrases = mentions.tokens, mentions.tokens.lang.phrases
    sentences = tokens.sentence[among(tokens["lower"], *phrases.respectively)]
    rows = np.flatnonzero(np.isin(mentions.sentence, sentences))
    conjunction = among(tokens["lower"], "&", *phrases.additive)
    comma, verb = among(tokens["word"], ","), among(tokens["tag"], *phrases.finite_tags)
    opener, place, size = np.arange(len(mentions)), *np.zeros((2, len(mentions)), np.int64)
    open_lists: dict[tuple[int, int], list[int]] = {}
    for row in rows[tokens["pronoun"][mentions.head[rows]] == 0].tolist():
        kind = mentions.sentence[row], mentions.trained_type[row]
        members = open_lists.pop(kind, [])
        gap = slice(mentions.end[members[-1]] if members else 0, mentions.first[row])
        if not members or verb[gap].any() or not (comma[gap] | conjunction[gap]).any():
            open_lists[kind] = [row]
        elif conjunction[gap].any():
            members.append(row)
            opener[members], place[members], size[members] = (
                members[0],
                range(len(members)),
                len(members),
            )
        else:
            open_lists[kind] = [*members, row]
    a, b = relations.source, relations.target
    parallel = (size[a] == size[b]) & (opener[a] != opener[b])
    return relations.only(~(parallel & (place[a] != place[b])))
