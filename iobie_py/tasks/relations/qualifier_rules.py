"""Qualifiers that need no training: dates, and values beside a qualifier's trigger.

A value qualifies the statements whose predicate governs it in the parse.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.knowledge.literals import has_shape, value_spans, values_in
from iobie_py.knowledge.loading.iris import XSD
from iobie_py.knowledge.periods import END, START, TIME
from iobie_py.knowledge.rules.hits import Bound, in_language
from iobie_py.knowledge.rules.moods import phrase_ends
from iobie_py.tables.mentions import Results
from iobie_py.tables.syntax import Words, phrase_beside
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations.former import verbs_of_leaving

DATES = [XSD + "date"]
_Run = tuple[int, int]  # a first and an end token
_WITHIN_CLAUSE = "obj", "obl", "nmod", "advmod", "npadvmod", "nummod", "compound", "amod", "flat"
_BETWEEN_EVENTS = {"CCONJ", "ADV", "ADP", "PUNCT"}
_MOST_STEPS, _MOST_SKIPPED, _LONGEST_AMOUNT = 6, 3, 6


class Filler(NamedTuple):
    """The tokens that give one qualifier its value."""

    type: str
    first: int
    end: int
    confidence: float | None = None


class Frame(NamedTuple):
    """One statement: its predicate, a property, and two mention rows."""

    predicate: int
    label: int
    subject: int
    object: int


class QualifierFinder:
    def __init__(self, results: Results, today: Sequence[date | None]) -> None:
        """`today` has the date of each document, against which "last year" is read."""
        self._results, self._mentions, self._today = results, results.mentions, today
        self._tokens, self._knowledge = results.mentions.tokens, results.mentions.spans.knowledge
        self._tree, self._words = self._tokens.tree, Words(self._tokens)
        self._markers = self._tokens.lang.modality
        self._triggers = in_language(self._knowledge.qualifier_triggers, self._tokens.language)
        self._dates: dict[int, list[Filler]] = {}  # by the first token of a sentence
        self._runs: dict[tuple[int, int], list[_Run]] = {}  # by that and a qualifier

    def times(self, frame: Frame) -> list[list[Filler]]:
        """The time, start and end of each event: "in 2001 and again in 2010" gives two."""
        leaving = self._leaving.item(frame.predicate)
        dates = [d for d in self._dates_around(frame.predicate) if not self._is_argument(frame, d)]
        own = [d for d in dates if self._governs(frame, d) or self._adjoins(frame, d)]
        if leaving >= 0:
            left = frame._replace(predicate=leaving)
            own += [d._replace(type=END) for d in dates if d not in own and self._governs(left, d)]
        chosen = [
            self._nearest(frame, [d for d in own if d.type == kind])
            for kind in (TIME, START, END)
            if any(d.type == kind for d in own)
        ]
        if not chosen or chosen[0].type != TIME:
            return [chosen]
        again, last = [], chosen[0]
        for later in dates[dates.index(last) + 1 :]:
            gap = [self._words[token] for token in range(last.end, later.first)]
            if later.type != TIME or not {"CCONJ"} <= {w.pos for w in gap} <= _BETWEEN_EVENTS:
                break
            again.append([last := later])
        return [chosen, *again]

    def declared(self, frame: Frame) -> list[Filler]:
        """For each qualifier of the property, the nearest value that its triggers mark."""
        found: dict[int, list[Filler]] = {}
        for bound in self._triggers:
            if self._knowledge.qualifies[bound.target, frame.label]:
                name = self._knowledge.schema.properties[bound.target]
                fillers = (Filler(name, *run) for run in self._marked(frame, bound))
                for filler in fillers:
                    if not self._is_argument(frame, filler) and self._governs(frame, filler):
                        found.setdefault(bound.target, []).append(filler)
        return [self._nearest(frame, fillers) for fillers in found.values()]

    @cached_property
    def _trigger_ends(self) -> dict[str, list[int]]:
        """For each trigger, the last token of its occurrences."""
        texts = {bound.rule.text for bound in self._triggers}
        found = {t: phrase_ends(self._tokens, "lower", tuple(t.lower().split())) for t in texts}
        return {text: np.flatnonzero(flags).tolist() for text, flags in found.items()}

    @cached_property
    def _leaving(self) -> Ints:
        return verbs_of_leaving(self._tokens)

    @cached_property
    def _classes(self) -> list[int]:
        return list(entity_classes(self._mentions, self._results.entity).tolist())

    def _dates_around(self, token: int) -> list[Filler]:
        first, end = self._tokens.sentence_start.item(token), self._tokens.sentence_end.item(token)
        if first not in self._dates:
            today = self._today[self._tokens.document.item(token)]
            runs = value_spans(self._tokens, first, end, DATES, today=today)
            self._dates[first] = list(self._with_kinds(runs))
        return self._dates[first]

    def _with_kinds(self, runs: list[_Run]) -> Iterator[Filler]:
        """What the word before each date makes of it. After any other, it is no fact's time."""
        markers, is_end = self._markers, False
        for run, following in zip(runs, [*runs[1:], None], strict=False):
            before = self._word_before(run[0], markers.at + markers.since + markers.until)
            joiner = following and following[0] - run[1] == 1 and self._words[run[1]].lower
            opens = joiner in markers.range_ends or (before, joiner) == markers.between
            opens |= following is not None and following[0] < run[1]  # two dates in one token
            if is_end or before in markers.until:
                yield Filler(END, *run)
            elif opens or before in markers.since:
                yield Filler(START, *run)
            elif before in markers.at or self._words[run[0] - 1].pos != "ADP":
                yield Filler(TIME, *run)
            is_end = opens

    def _word_before(self, token: int, wanted: Sequence[str]) -> str:
        """Passing over "about" and the like, unless that is wanted."""
        start = max(token - 1 - _MOST_SKIPPED, self._tokens.sentence_start.item(token))
        words = [self._words[place].lower for place in reversed(range(start, token))]
        passed = [word for word in words if word not in self._markers.approximations][:1]
        return next((word for word in [*passed, *words[:1]] if word in wanted), "".join(passed))

    def _marked(self, frame: Frame, bound: Bound) -> Iterator[_Run]:
        """The values in the qualifier's range that follow its trigger, or that come just before
        that or the predicate's noun: "for $5m", "a 20% stake", "its $5m takeover"."""
        tokens, words, trigger = self._tokens, self._words, bound.rule.text.lower().split()
        start, end = (
            tokens.sentence_start.item(frame.predicate),
            tokens.sentence_end.item(frame.predicate),
        )
        ends = self._trigger_ends[bound.rule.text]
        within = ends[bisect_left(ends, start) : bisect_left(ends, end)]
        places = [last + 1 - len(trigger) for last in within]
        before = max(start, frame.predicate - _LONGEST_AMOUNT), frame.predicate
        is_noun = words[frame.predicate].pos != "VERB" and _is_amount(words, before)
        if not places and not is_noun:
            return
        datatypes = self._knowledge.schema.datatypes[bound.target]
        if (runs := self._runs.get((start, bound.target))) is None:
            runs = self._runs[start, bound.target] = list(self._values(start, end, bound.target))
        for place in places:
            edge = last = place + len(trigger)
            while (
                last < min(end - 1, edge + _MOST_SKIPPED)
                and words[last].lower in self._markers.approximations
            ):
                last += 1
            following = [run for run in runs if edge <= run[0] <= last]
            if not following and not all(map(has_shape, datatypes)):
                following = list(filter(None, [phrase_beside(words, last, 1)]))
            yield from following[:1]
        nouns = [*places, *[frame.predicate] * is_noun]
        yield from (run for run in runs if run[1] in nouns and _is_amount(words, run))

    def _values(self, start: int, end: int, qualifier: int) -> Iterator[_Run]:
        mentions, schema = self._mentions, self._knowledge.schema
        if datatypes := schema.datatypes[qualifier]:
            yield from value_spans(self._tokens, start, end, list(filter(has_shape, datatypes)))
            return
        tokens, kinds = self._tokens, self._knowledge.value_classes.amounts_in_range(qualifier)
        text = tokens.texts[tokens.document[start]]
        for row in range(*mentions.first.searchsorted([start, end])):
            span = tokens.start.item(mentions.first[row]), tokens.end.item(mentions.end[row] - 1)
            amounts = values_in(text, XSD + "decimal", span, language=tokens.language)
            if any(amount.kind in kinds for amount in amounts) or (
                self._classes[row] >= 0 and schema.admits_one(qualifier, -1, self._classes[row])
            ):
                yield mentions.first.item(row), mentions.end.item(row)

    def _is_argument(self, frame: Frame, filler: Filler) -> bool:
        first, end = self._mentions.first, self._mentions.end
        return any(first[row] < filler.end and filler.first < end[row] for row in frame[2:])

    def _governs(self, frame: Frame, filler: Filler) -> bool:
        """Whether the way up from the value reaches the predicate within its clause. The parser
        often hangs a phrase under the noun before it, so nouns are passed through."""
        tree, anchors = self._tree, self._anchors(frame.predicate)
        token = min(range(filler.first, filler.end), key=self._tokens.depth.item)
        head = tree.head_of(token)
        modifies = filler.end <= head and self._words[head].pos in ("NOUN", "PROPN")
        if modifies and head not in anchors and filler.type in (TIME, START, END):
            return False  # "the 2004 Olympics"
        for _ in range(_MOST_STEPS):
            role, head = tree.role_of(token), tree.head_of(token)
            if head in anchors and role in _WITHIN_CLAUSE:
                return True
            in_value = role in ("conj", "appos") and filler.type == END  # "between 2001 and 2005"
            if (role not in _WITHIN_CLAUSE and not in_value) or self._words[head].pos == "VERB":
                return False
            token = head
        return False

    def _adjoins(self, frame: Frame, date: Filler) -> bool:
        """Word order, where the parse is wrong: a date with its preposition that opens the
        sentence of a main verb, or that follows a verb's later argument."""
        opening, predicate = date.first - 1, frame.predicate
        if self._words[opening].pos != "ADP" or self._words[predicate].pos != "VERB":
            return False
        if opening == self._tokens.sentence_start[predicate]:
            return self._tree.role_of(predicate) == "root"
        return bool(predicate < opening == max(self._mentions.end[row] for row in frame[2:]))

    def _anchors(self, predicate: int) -> list[int]:
        """The predicate and, for "became chairman" or "completed its takeover", the verb too."""
        tree, head = self._tree, self._tree.head_of(predicate)
        light = self._words[predicate].pos != "VERB" and self._words[head].pos == "VERB"
        role = tree.role_of(predicate)
        complement = role in ("obj", "xcomp") or (role == "obl" and head == predicate - 2)
        return [predicate, *[head] * (light and complement)]

    def _nearest(self, frame: Frame, fillers: list[Filler]) -> Filler:
        """The first after the later argument, else the last before it: in "bought A in 2001 and B
        in 2005", each has its own."""
        edge = max(self._mentions.first[row] for row in frame[2:])
        return min(fillers, key=lambda filler: (filler.first < edge, abs(filler.first - edge)))


def _is_amount(words: Words, run: _Run) -> bool:
    return any(words[token].pos == "NUM" or words[token].word[0].isdigit() for token in range(*run))
