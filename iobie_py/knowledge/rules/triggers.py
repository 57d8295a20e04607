"""Relations between mentions, from the iobie:trigger rules of properties."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import product

import numpy as np

from iobie_py.arrays import Ints, ranges
from iobie_py.knowledge.literals import find_values, has_shape, value_spans
from iobie_py.knowledge.rules.clauses import RELATIVE_PRONOUNS
from iobie_py.knowledge.rules.hits import Bound, SpanHits, TriggerHits
from iobie_py.knowledge.rules.moods import unasserted
from iobie_py.knowledge.rules.trigger_matching import Slot, TriggerFinder, TriggerMatch
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.lang import language_of
from iobie_py.tables.syntax import ARTICLES, QUOTES, phrase_beside
from iobie_py.tables.tokens import TokenTable

_CONJUNCTIONS = frozenset({",", "&", "and", "or", "und", "et", "y", "e", "en", "и"})
_APPROXIMATIONS = frozenset({"about", "around", "over", "under", "some", ":"})
_MOST_SKIPPED = 4


class Triggers:
    """Where the triggers occur in one batch, which no round changes."""

    def __init__(self, rules: Sequence[Bound], schema: Schema, tokens: TokenTable) -> None:
        self._rules, self._schema, self._tokens = rules, schema, tokens

    @cached_property
    def _finder(self) -> TriggerFinder:
        return TriggerFinder(self._tokens)

    @cached_property
    def _matches(self) -> list[TriggerMatch]:
        return list(self._finder.find(self._rules))

    def hits(self, first: Ints, end: Ints, head: Ints, classes: Ints) -> TriggerHits:
        """Pairs of mentions that a trigger joins, and that fit its domain and range."""
        if not self._rules or not len(first):
            return TriggerHits.of([])
        tokens, finder = self._tokens, self._finder
        mentions = _Candidates(finder, first, end, head)
        doubtful = unasserted(tokens)
        # "Acme, not Globex" denies one argument only.
        excluded = doubtful & ~doubtful[finder.tree.head]
        found: dict[tuple[int, int, Bound], tuple[bool, int]] = {}
        for match in self._matches:
            bound = match.bound
            fits = partial(self._fits_range, tokens, first, end, classes, bound.target)
            objects = mentions.fill(match.object, match.predicate, fits)
            fits = partial(self._fits_domain, classes, bound.target)
            subjects = mentions.fill(match.subject, match.predicate, fits) if objects else []
            for subject, target in product(subjects, objects):
                if head[subject] != head[target]:
                    denied = doubtful[match.predicate] or excluded[head[[subject, target]]].any()
                    key = subject, target, bound
                    own = bool(denied), match.predicate
                    found[key] = min(found.get(key, own), own)
        return TriggerHits.of(
            [
                (subject, target, bound.target, bound.position, bound.weight, *how)
                for (subject, target, bound), how in sorted(found.items())
            ]
        )

    def literal_spans(self) -> SpanHits:
        """The values that triggers of datatype properties point at, of `schema.literal_class`."""
        schema = self._schema
        if not any(schema.datatypes[bound.target] for bound in self._rules):
            return SpanHits.of([])
        finder = self._finder
        found: dict[tuple[int, int], Bound] = {}
        for match in self._matches:
            if not (datatypes := schema.datatypes[match.bound.target]):
                continue
            spans = sorted(set(_values_near(finder, match, datatypes)))
            first, end = np.array(spans, np.int64).reshape(-1, 2).T
            values = _Candidates(finder, first, end, end - 1)
            for row in values.fill(match.object, match.predicate, lambda _: True):
                found.setdefault(spans[row], match.bound)
        return SpanHits.of(
            [
                (*span, schema.literal_class, found[span].position, found[span].weight)
                for span in sorted(found)
            ]
        )

    def _fits_domain(self, classes: Ints, property_id: int, row: int) -> bool:
        return self._schema.admits_one(property_id, classes[row], -1)

    def _fits_range(
        self, tokens: TokenTable, first: Ints, end: Ints, classes: Ints, property_id: int, row: int
    ) -> bool:
        schema = self._schema
        if not schema.admits_one(property_id, -1, classes[row]):
            return False
        text = tokens.name(first[row], end[row])
        return not schema.takes_literal(property_id, classes[row]) or any(
            not has_shape(datatype) or find_values(text, datatype)
            for datatype in schema.datatypes[property_id]
        )


def _values_near(
    finder: TriggerFinder, match: TriggerMatch, datatypes: list[str]
) -> Iterator[tuple[int, int]]:
    """Token spans in the trigger's sentence that could be its value."""
    tokens, slot = finder.tokens, match.object
    opening, limit = (
        tokens.sentence_start[match.predicate],
        tokens.sentence_end[match.predicate],
    )
    shaped = [datatype for datatype in datatypes if has_shape(datatype)]
    spans = value_spans(tokens, opening, limit, shaped)
    yield from spans
    if len(shaped) == len(datatypes) or spans or slot.step <= 0 or slot.edge >= limit:
        return
    following = [finder.words[token].lower for token in range(slot.edge, limit)]
    closing = next((n for n, word in enumerate(following) if n > 1 and word in QUOTES), None)
    if following[0] in QUOTES and closing:
        yield slot.edge + 1, slot.edge + closing
    elif span := phrase_beside(finder.words, slot.edge + (following[0] in ARTICLES | {":"}), 1):
        yield span


class _Candidates:
    """Chooses the mentions that fill a slot."""

    def __init__(self, finder: TriggerFinder, first: Ints, end: Ints, head: Ints) -> None:
        self.tokens, self.words = finder.tokens, finder.words
        self.tree, self.clauses = finder.tree, finder.clauses
        self.first, self.end, self.head = first.tolist(), end.tolist(), head.tolist()
        rows, members = ranges(first, end)
        order = np.lexsort(((end - first)[rows], members))
        self._rows, self._members = rows[order], members[order]

    def fill(self, slot: Slot, predicate: int, fits: Callable[[int], bool]) -> list[int]:
        for alternative in slot.parsed:
            if rows := self._along_parse(alternative, predicate, fits):
                return rows
        return self._in_text(slot, predicate, fits) if slot.step else []

    def _covering(self, token: int) -> list[int]:
        """The mentions over a token, the shortest first."""
        low, high = self._members.searchsorted((token, token + 1))
        rows: list[int] = self._rows[low:high].tolist()
        return rows

    def _named_by(self, token: int, predicate: int) -> list[int]:
        """The mentions that the token heads, then those that hold it but not the predicate."""
        rows = self._covering(token)
        headed = [row for row in rows if self.head[row] == token]
        return headed + [row for row in rows if not self.first[row] <= predicate < self.end[row]]

    def _along_parse(
        self, tokens: list[int], predicate: int, fits: Callable[[int], bool]
    ) -> list[int]:
        found = []
        for token in (
            member for lead in tokens for member in self.clauses.partners(lead, predicate)
        ):
            # In "her employer, Acme" and "5 dollars" the mention hangs below the argument.
            words = token, *self.tree.children(token, "appos", "flat", "nummod")
            rows = filter(fits, (row for word in words for row in self._named_by(word, predicate)))
            if (row := next(rows, None)) is not None:
                found.append(row)
        return list(dict.fromkeys(found))

    def _in_text(self, slot: Slot, predicate: int, fits: Callable[[int], bool]) -> list[int]:
        """The mention next to the trigger: all there is without a parse, or after a wrong one."""
        overruled = any(slot.parsed)
        edge = slot.edge if slot.step > 0 else self._before_aside(slot.edge)
        row = self._beside(edge, slot.step, predicate, fits, partial(self._skippable, slot))
        if row is None or self._is_modifier(row, slot.step, overruled):
            return []
        rows = [row]
        if self.tree.parsed:
            partners = self.clauses.conjuncts(self.head[row])[1:] if slot.step > 0 else []
            return list(dict.fromkeys(rows + self._along_parse(partners, predicate, fits)))
        while True:
            edge = self.end[row] if slot.step > 0 else self.first[row]
            row = self._beside(edge, slot.step, predicate, fits, self._is_conjunction)
            if row is None or edge in (self.first[row], self.end[row]):
                return rows
            rows.append(row)

    def _before_aside(self, edge: int) -> int:
        """Step back over ", a chemist," where it ends at the edge."""
        start = self.tokens.sentence_start[edge - 1]
        commas = [
            token for token in range(max(start, edge - 8), edge) if self.words[token].word == ","
        ]
        aside = len(commas) > 1 and commas[-1] == edge - 1
        return commas[-2] if aside and self.words[commas[-2] + 1].lower in ARTICLES else edge

    def _beside(
        self,
        edge: int,
        step: int,
        predicate: int,
        fits: Callable[[int], bool],
        skippable: Callable[[int], bool],
    ) -> int | None:
        sentence = range(self.tokens.sentence_start[predicate], self.tokens.sentence_end[predicate])
        origin = edge if step > 0 else edge - 1
        for token in range(origin, origin + step * (_MOST_SKIPPED + 1), step):
            if token not in sentence:
                break
            ends = self.first if step > 0 else self.end
            touching = [row for row in self._covering(token) if ends[row] == token + (step < 0)]
            if touching:
                return next(filter(fits, reversed(touching)), None)
            if not skippable(token):
                break
        return None

    def _is_conjunction(self, token: int) -> bool:
        return self.words[token].lower in _CONJUNCTIONS

    def _skippable(self, slot: Slot, token: int) -> bool:
        word = self.words[token]
        if word.lower in ARTICLES or word.lower in QUOTES:
            return True
        if not word.pos:
            return word.lower in language_of(self.tokens.language).stop_words - _CONJUNCTIONS
        if slot.step > 0:
            return word.pos in ("ADV", "ADJ") or word.lower in _APPROXIMATIONS
        relative = word.lower in RELATIVE_PRONOUNS or (word.lower == "," and not any(slot.parsed))
        return relative or word.pos in ("ADV", "AUX") or word.lemma in ("not", "no")

    def _is_modifier(self, row: int, step: int, overruled: bool) -> bool:
        """Whether the mention only qualifies the argument: "Ada's sister", "a rival of Acme"."""
        if step > 0:
            after = self.end[row]
            if after == self.tokens.sentence_end[after - 1]:
                return False
            return self.words[after].tag == "POS" or (
                self.words[after].pos == "NOUN" and self.tree.role_of(after - 1) == "compound"
            )
        return overruled and self.tree.role_of(self.head[row]) in ("nmod", "obl", "obj")
