"""Cluster mentions into entities along scored edges, under constraints."""

from functools import cache
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among, combine, number_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.templates.paths import column

_MR, _MRS, _MALE_NAME, _FEMALE_NAME = 1, 2, 4, 8
_GENDER_CLASHES = _MR | _MRS, _MR | _FEMALE_NAME, _MRS | _MALE_NAME


class _Name(NamedTuple):
    words: tuple[str, ...]  # in lower case
    has_adjective: bool  # as its first word, and it is not a person's


def cluster(mentions: Mentions, edges: Edges, *, one_antecedent: bool) -> Ints:
    """Merge along the edges, likeliest first, but never two individuals or disjoint classes.

    Nor are conflicting names or genders merged.
    Returns, of shape (mentions,), the row of the first mention of each mention's entity.
    """
    schema, identities = mentions.spans.knowledge.schema, _identities(mentions)
    identity = identities.tolist()
    parent = np.where(identities < 0, np.arange(len(mentions)), identities).tolist()
    names = _names(mentions)
    named = [bool(name.words) for name in names]
    genders = _genders(mentions)
    generations = {
        word + stop for word in mentions.tokens.lang.names.generations for stop in ("", ".")
    }
    resolved = [False] * len(mentions)
    present = np.unique(mentions.type)
    constrained = schema.disjoint(present[:, None], present).any()
    classes = [frozenset([c]) for c in mentions.type.tolist()] if constrained else []
    if schema.literal_class >= 0:
        thing = mentions.type != schema.literal_class
        edges = edges.only(thing[edges.source] & thing[edges.target])

    @cache
    def clash(these: frozenset[int], those: frozenset[int]) -> bool:
        return bool(schema.disjoint(np.array([*these])[:, None], np.array([*those])).any())

    def find(row: int) -> int:
        while parent[row] != row:
            parent[row] = parent[parent[row]]
            row = parent[row]
        return row

    order = np.lexsort((-edges.source, -edges.confidence))
    for a, b in zip(edges.source[order].tolist(), edges.target[order].tolist(), strict=True):
        if one_antecedent and resolved[b]:
            continue
        first, second = find(a), find(b)
        if first > second:
            first, second = second, first
        if 0 <= identity[first] != identity[second] >= 0:
            continue
        direct = named[a] and named[b]
        if first != second and _names_conflict(names[first], names[second], direct, generations):
            continue
        both = genders[first] | genders[second]
        if first != second and any(both & pair == pair for pair in _GENDER_CLASHES):
            continue
        if constrained:
            if clash(classes[first], classes[second]):
                continue
            classes[first] |= classes[second]
        names[first] = max(names[first], names[second], key=_size)
        identity[first] = max(identity[first], identity[second])
        genders[first] = both
        parent[second] = first
        resolved[b] = True
    entity = np.array(parent, np.int64)
    while (entity != entity[entity]).any():
        entity = entity[entity]
    return entity


def _names(mentions: Mentions) -> list[_Name]:
    """For each mention that is a proper name and nothing more, its words; else no words."""
    tokens, names = mentions.tokens, [_Name((), False)] * len(mentions)
    adjectives = tokens.lang.lexicon.senses.get("a", {})
    person = mentions.spans.knowledge.schema.is_person[mentions.type]
    plain = among(column(mentions, "kind"), "PROPN") & among(column(mentions, "capitals"), "all")
    for row in np.flatnonzero(plain).tolist():
        lexemes = tokens.lexeme[mentions.first[row] : mentions.end[row]].tolist()
        words = tuple(tokens.lexemes[lexeme].lower for lexeme in lexemes)
        names[row] = _Name(words, words[0] in adjectives and not person[row])
    return names


def _genders(mentions: Mentions) -> list[int]:
    """For each mention, the bit of its title, or else of its first name."""
    tokens, first = mentions.tokens, mentions.first
    word, gender = tokens["word"], tokens["gender"][first]
    mr, mrs = (among(word, *tokens.lang.names.titles_of(sex)) for sex in ("male", "female"))
    before = first - ~tokens.opens_sentence[first]
    full = (mentions.end - first > 1) & among(tokens["pos"][first], "PROPN")
    signs = [mr[first] | mr[before], mrs[first] | mrs[before]]
    signs += [full & among(gender, "male"), full & among(gender, "female")]
    return list(np.select(signs, [_MR, _MRS, _MALE_NAME, _FEMALE_NAME]).tolist())


def _names_conflict(one: _Name, other: _Name, direct: bool, generations: set[str]) -> bool:
    """Whether two clusters' fullest names are of different things.

    They are if one adds only an adjective ("South Sudan") or a generation ("Jr."). Names of which
    neither holds the other need a `direct` edge between two names, and different last words.
    """
    short, long = sorted((one, other), key=_size)
    if not short.words:
        return False
    these, those = set(short.words), set(long.words)
    if these <= those or those <= these:
        modified = long.has_adjective and long.words[1:] == short.words
        return modified or set() < these ^ those <= generations
    return not direct or short.words[-1] == long.words[-1]


def _size(name: _Name) -> int:
    return len(name.words)


def _identities(mentions: Mentions) -> Ints:
    """For a mention that rules identify, the document's first mention of the same thing; else -1.

    The model knows nothing of a class that only rules find, so there the text is the identity.
    """
    found = np.full(len(mentions), -1)
    ancestors = mentions.spans.knowledge.trained_ancestors
    untrained = mentions.ruled & (ancestors[mentions.type] < 0)
    rows = np.flatnonzero(untrained | (mentions.individual >= 0))
    if len(rows):
        by_text = combine(column(mentions, "text")[rows], number_keys(mentions.type[rows]))
        individual = mentions.individual[rows]
        things = np.where(individual >= 0, number_keys(individual), by_text)
        things = combine(number_keys(mentions.document[rows]), things)
        found[rows] = rows[locate(things, things)]
    return found
