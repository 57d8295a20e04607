"""Relations between mentions, from the triggers, templates and vetoes of properties."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.knowledge.literals import find_values, has_shape, value_spans
from iobie_py.knowledge.rules.arguments import Arguments
from iobie_py.knowledge.rules.frame_filling import (
    Filling,
    FrameFiller,
    Match,
    occurrences,
    slot_after,
)
from iobie_py.knowledge.rules.frames import Frame, Role, frames_by_opening
from iobie_py.knowledge.rules.hits import Bound, SlotHits, SpanHits, TriggerHits, VetoHits
from iobie_py.knowledge.rules.kinds import Kinds
from iobie_py.knowledge.rules.moods import unasserted
from iobie_py.knowledge.rules.template_syntax import OBJECT, SUBJECT
from iobie_py.knowledge.rules.trigger_matching import Slot, TriggerFinder
from iobie_py.knowledge.rules.vetoes import silenced_properties, vetoed_pairs
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.knowledge.schema.terms import WORDED_RULES
from iobie_py.lang import Language
from iobie_py.tables.syntax import QUOTES, phrase_beside
from iobie_py.tables.tokens import TokenTable


class PropertyRules:
    """What holds for every batch. Among the `rules`, cues tell which nouns describe a class."""

    def __init__(self, rules: Sequence[Bound], schema: Schema) -> None:
        self.schema = schema
        self.worded = [bound for bound in rules if bound.rule.kind in WORDED_RULES]
        self.cues = [bound for bound in rules if bound.rule.kind not in WORDED_RULES]
        self.silenced = {
            bound: silenced_properties(schema, bound.target)
            for bound in self.worded
            if bound.rule.kind == "unless"
        }
        ids = schema.property_terms.id_of_iri
        # For each rule that points at literals, the property that takes them.
        self.valued = {
            bound.position: label
            for bound in self.worded
            for label in (*(ids[iri] for _, iri in bound.rule.slots), bound.target)
            if schema.datatypes[label] and bound.rule.kind != "unless"
        }
        self._frames: dict[str, dict[str, list[Frame]]] = {}
        self._admitted: dict[tuple[int, int, int], bool] = {}

    def frames(self, language: Language) -> dict[str, list[Frame]]:
        if language.code not in self._frames:
            self._frames[language.code] = frames_by_opening(self.worded, self.schema, language)
        return self._frames[language.code]

    def admits(self, property_id: int, subject: int, target: int) -> bool:
        if (key := (property_id, subject, target)) not in self._admitted:
            self._admitted[key] = self.schema.admits_one(*key)
        return self._admitted[key]


class Found(NamedTuple):
    hits: TriggerHits
    slots: SlotHits
    vetoes: VetoHits


class Triggers:
    """Where the rules' words occur in one batch, which no round changes."""

    def __init__(self, rules: PropertyRules, tokens: TokenTable) -> None:
        self.rules, self._schema, self._tokens = rules, rules.schema, tokens
        self._last: tuple[bytes, Found] | None = None

    @cached_property
    def finder(self) -> TriggerFinder:
        return TriggerFinder(self._tokens)

    @cached_property
    def matches(self) -> list[Match]:
        finder = self.finder
        return [
            Match(frame, occurrence)
            for token, frame in finder.openings(self.rules.frames(finder.language))
            if (occurrence := finder.occurrence(frame.trigger, token, frame.dated))
        ]

    @cached_property
    def _kinds(self) -> Kinds:
        return Kinds(self._schema, self.rules.cues, self.finder.language)

    @cached_property
    def _doubtful(self) -> Flags:
        return unasserted(self._tokens)

    def hits(self, first: Ints, end: Ints, head: Ints, classes: Ints) -> TriggerHits:
        """Pairs of mentions that a rule joins, that fit its domain and range, and that no veto
        parts."""
        hits = self.find(first, end, head, classes).hits
        return hits[hits.veto < 0]

    def find(self, first: Ints, end: Ints, head: Ints, classes: Ints) -> Found:
        """All that the rules make of these mentions. Several steps of a round ask in turn."""
        key = np.concatenate([first, end, head, classes]).tobytes()
        if self._last is None or self._last[0] != key:
            self._last = key, self._find(first, end, head, classes)
        return self._last[1]

    def _find(self, first: Ints, end: Ints, head: Ints, classes: Ints) -> Found:
        if not self.rules.worded or not len(first):
            return Found(TriggerHits.of([]), SlotHits.of([]), VetoHits.of([]))
        arguments = self.arguments(first, end, head, classes)
        filler = self.filler(arguments)
        vetoes = {
            (*pair, label): match.frame.bound.position
            for match in self.matches
            if match.frame.bound in self.rules.silenced
            for pair in vetoed_pairs(match, arguments)
            for label in self.rules.silenced[match.frame.bound]
        }
        doubtful = self._doubtful
        # "Acme, not Globex" denies one argument only.
        excluded = (doubtful[head] & ~doubtful[self.finder.tree.head[head]]).tolist()
        found: dict[tuple[int, int, Bound], tuple[bool, int]] = {}
        slots = set()
        for match in self.matches:
            bound, predicate = match.frame.bound, match.occurrence.predicate
            for filling in filler.fillings(match) if bound.rule.kind != "unless" else ():
                for a, b in _pairs(filling, bound):
                    if head[a] != head[b]:
                        own = bool(doubtful[predicate] or excluded[a] or excluded[b]), predicate
                        found[a, b, bound] = min(found.get((a, b, bound), own), own)
                        slots |= {
                            (a, b, bound.target, role.label, row)
                            for role, rows in filling.items()
                            for row in rows
                            if role.is_qualifier and row not in (a, b)
                        }

        def veto(a: int, b: int, label: int) -> int:
            return vetoes.get((a, b, label), vetoes.get((b, a, label), -1))

        hits = [
            (a, b, bound.target, bound.position, bound.weight, *how, veto(a, b, bound.target))
            for (a, b, bound), how in sorted(found.items())
        ]
        return Found(
            TriggerHits.of(hits),
            SlotHits.of([row for row in sorted(slots) if veto(*row[:3]) < 0]),
            VetoHits.of([(*key, rule) for key, rule in vetoes.items()]),
        )

    def arguments(self, first: Ints, end: Ints, head: Ints, classes: Ints) -> Arguments:
        return Arguments(self.finder, self._kinds, self._doubtful, first, end, head, classes)

    def filler(self, arguments: Arguments) -> FrameFiller:
        schema, admits, tokens = self._schema, self.rules.admits, self._tokens

        def fits(role: Role, row: int) -> bool:
            label, kind = role.label, arguments.classes[row]
            if role.name == SUBJECT:
                return admits(label, kind, -1)
            if not admits(label, -1, kind):
                return False
            if not schema.takes_literal(label, kind):
                return True
            first, end = arguments.first[row], arguments.end[row]
            return (role.is_qualifier or not self._is_share(end)) and any(
                not has_shape(datatype) or find_values(tokens.name(first, end), datatype)
                for datatype in schema.datatypes[label]
            )

        return FrameFiller(self.finder, arguments, fits)

    def _is_share(self, end: int) -> bool:
        """Whether a value is like that of "20% of Acme", which is a part of Acme, not a number."""
        words, grammar = self.finder.words, self.finder.grammar
        return (
            end + 1 < self._tokens.sentence_end[end - 1]
            and words[end - 1].lower in grammar.percent_signs
            and words[end].lower == grammar.genitive
            and words[end + 1].pos == "PROPN"
        )

    def literal_spans(self) -> SpanHits:
        """The values that rules of datatype properties point at, of `schema.literal_class`."""
        schema = self._schema
        if not self.rules.valued:
            return SpanHits.of([])
        found: dict[tuple[int, int], Bound] = {}
        for match in self.matches:
            bound, predicate = match.frame.bound, match.occurrence.predicate
            for role, slot in self._places(match) if bound.position in self.rules.valued else ():
                if role.name != SUBJECT and (datatypes := schema.datatypes[role.label]):
                    for span in self._values_in(slot, predicate, datatypes):
                        if role.is_qualifier or not self._is_share(span[1]):
                            found.setdefault(span, bound)
        return SpanHits.of(
            [
                (*span, schema.literal_class, found[span].position, found[span].weight)
                for span in sorted(found)
            ]
        )

    def _places(self, match: Match) -> Iterator[tuple[Role, Slot]]:
        """Where each role may be filled, before any mention is known."""
        frame, occurrence = match
        if frame.before:
            yield frame.before, occurrence.before
        yield frame.after, occurrence.after
        for forms, role in frame.further:
            if role and forms:
                for members in occurrences(self.finder, occurrence, forms):
                    yield role, slot_after(self.finder, members[-1])

    def _values_in(self, slot: Slot, predicate: int, datatypes: list[str]) -> list[tuple[int, int]]:
        if slot.is_absent:
            return []
        spans = sorted(set(_values_near(self.finder, slot, predicate, datatypes)))
        if not spans:
            return []
        first, end = np.array(spans, np.int64).T
        values = self.arguments(first, end, end - 1, np.full(len(spans), -1))
        return [spans[row] for row in values.fill(slot, predicate, lambda _: True)]


def _pairs(filling: Filling, bound: Bound) -> Iterator[tuple[int, int]]:
    return product(filling[Role(SUBJECT, bound.target)], filling[Role(OBJECT, bound.target)])


def _values_near(
    finder: TriggerFinder, slot: Slot, predicate: int, datatypes: list[str]
) -> Iterator[tuple[int, int]]:
    """Token spans in the trigger's sentence that could be its value."""
    tokens = finder.tokens
    opening, limit = tokens.sentence_start[predicate], tokens.sentence_end[predicate]
    shaped = [datatype for datatype in datatypes if has_shape(datatype)]
    spans = value_spans(tokens, opening, limit, shaped)
    yield from spans
    if len(shaped) == len(datatypes) or spans or slot.step <= 0 or slot.edge >= limit:
        return
    following = [finder.words[token].lower for token in range(slot.edge, limit)]
    closing = next((n for n, word in enumerate(following) if n > 1 and word in QUOTES), None)
    skipped = following[0] in finder.grammar.articles | {":"}
    if following[0] in QUOTES and closing:
        yield slot.edge + 1, slot.edge + closing
    elif span := phrase_beside(finder.words, slot.edge + skipped, 1):
        yield span
