"""Widen proposed spans that hold only part of a date, or of a name written surname first."""

from collections.abc import Iterator

import numpy as np

from iobie_py.arrays import Floats, Ints
from iobie_py.knowledge import Knowledge
from iobie_py.knowledge.literals import DATE_TIME_TYPES, DATE_TYPES, value_spans
from iobie_py.knowledge.loading.iris import XSD
from iobie_py.tables.keys import among
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable

_REACH = 9  # tokens on each side of a year
_LIKELY = 0.5


def widened(
    tokens: TokenTable, knowledge: Knowledge, first: Ints, end: Ints, probability: Floats
) -> tuple[Ints, Ints, Floats]:
    """The spans of one token CRF. Those inside a whole give it their probability."""
    numeric = np.array([word.word[0].isdecimal() for word in tokens.lexemes], bool)[tokens.lexeme]
    years = np.unique(end[numeric[end - 1]] - 1)
    single = first[(end - first == 1) & (probability > _LIKELY)]
    first, end = first.copy(), end.copy()
    for start, stop in sorted({*_dates(tokens, knowledge, years), *_inverted(tokens, single)}):
        inside = (start <= first) & (end <= stop)
        if not (inside & (end - first == stop - start) & (probability > _LIKELY)).any():
            first[inside], end[inside] = start, stop
    _, rows, merged = np.unique((first << 32) + end, return_index=True, return_inverse=True)
    return first[rows], end[rows], np.bincount(merged, probability, len(rows)).clip(max=1)


def _dates(tokens: TokenTable, knowledge: Knowledge, years: Ints) -> Iterator[tuple[int, int]]:
    """Only where the ontology has dates for values; with a time, if it has such values."""
    wanted = {datatype for datatypes in knowledge.schema.datatypes for datatype in datatypes}
    names = [name for name in (*DATE_TIME_TYPES, *DATE_TYPES) if XSD + name in wanted]
    for year in years.tolist() if names else ():
        start = max(year - _REACH, tokens.sentence_start[year])
        stop = min(year + _REACH, tokens.sentence_end[year])
        for span in value_spans(tokens, start, stop, [XSD + names[0]]):
            if span[0] <= year < span[1]:
                yield span


def _inverted(tokens: TokenTable, names: Ints) -> Iterator[tuple[int, int]]:
    """ "Quill, Nora", where it fills a line or a field."""
    words = Words(tokens)
    names = names[names + 2 < tokens.sentence_end[names]]
    for first in names[among(tokens["word"][names + 1], ",")].tolist():
        given, after = words[first + 2], first + 3
        opens = tokens.opens_sentence[first] or words[first - 1].word in (":", ";")
        closes = after == tokens.sentence_end[first] or words[after].word in (";", "(")
        personal = given.case == "title" and given.gender and given.supersense != "noun.location"
        # Two first names are two people, unless a label in the singular announces one.
        labelled = opens and not tokens.opens_sentence[first] and words[first - 2].tag == "NN"
        if opens and closes and personal and (labelled or not words[first].gender):
            yield first, after
