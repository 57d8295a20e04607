"""The ways in which mentions fill every place of a frame that occurs in a text."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from iobie_py.knowledge.rules.arguments import Arguments
from iobie_py.knowledge.rules.frames import Frame, Phrase, Role
from iobie_py.knowledge.rules.trigger_forms import Form
from iobie_py.knowledge.rules.trigger_matching import Occurrence, Slot, TriggerFinder

Filling = dict[Role, list[int]]  # mention rows
_MOST_INSERTED = 2


class Match(NamedTuple):
    frame: Frame
    occurrence: Occurrence


def occurrences(
    finder: TriggerFinder, trigger: Occurrence, forms: Sequence[Form]
) -> Iterator[list[int]]:
    """The tokens of a template's further words, wherever they are in the trigger's sentence."""
    tokens, predicate = finder.tokens, trigger.predicate
    sentence = range(tokens.sentence_start[predicate], tokens.sentence_end[predicate])
    return filter(None, (finder.in_text(forms, t) for t in sentence if t not in trigger.members))


def slot_after(finder: TriggerFinder, last: int) -> Slot:
    marks = finder.words[last].lower in finder.grammar.prepositions
    noun = finder.introduced(last) if marks else None
    return Slot([finder.tree.children(last, "obj") if noun is None else [noun]], last + 1, 1)


class FrameFiller:
    def __init__(
        self, finder: TriggerFinder, arguments: Arguments, fits: Callable[[Role, int], bool]
    ) -> None:
        self._finder, self._arguments, self._fits = finder, arguments, fits

    def fill(self, role: Role, slot: Slot, predicate: int, taken: list[int]) -> list[int]:
        return self._arguments.fill(
            slot, predicate, lambda row: row not in taken and self._fits(role, row)
        )

    def fillings(self, match: Match) -> list[Filling]:
        frame, occurrence = match
        found = list(self._from(match, frame.after, occurrence.after, frame.further, []))
        if not found or frame.before is None:
            return found
        taken = [row for filling in found for rows in filling.values() for row in rows]
        if rows := self.fill(frame.before, occurrence.before, occurrence.predicate, taken):
            return [filling | {frame.before: rows} for filling in found]
        # "Globex was sold to Acme" fits "{seller} sold {object} to {subject}".
        return found if frame.before.is_qualifier and occurrence.before.is_absent else []

    def _from(
        self, match: Match, role: Role, slot: Slot, further: Sequence[Phrase], taken: list[int]
    ) -> Iterator[Filling]:
        """Fill one place and then those of the phrases after it, with mentions not yet `taken`."""
        arguments, predicate = self._arguments, match.occurrence.predicate
        rows = self.fill(role, slot, predicate, taken)
        if further and slot.step > 0:
            # In "a {stake} stake in", the slot is only a modifier, and word order alone finds it.
            row = arguments.beside(slot, predicate, partial(self._fits, role))
            if row is not None and row not in rows + taken:
                rest = self._continued(match, further, arguments.end[row], [*taken, row], False)
                yield from (filling | {role: [row]} for filling in rest)
        if rows and further:
            edge = max(arguments.end[row] for row in rows)
            rest = self._continued(match, further, edge, taken + rows, True)
            yield from (filling | {role: rows} for filling in rest)
        elif rows:
            yield {role: rows}

    def _continued(
        self, match: Match, phrases: Sequence[Phrase], edge: int, taken: list[int], parsed: bool
    ) -> Iterator[Filling]:
        (forms, role), *further = phrases
        for slot in self.places(match.occurrence, forms, edge, parsed):
            if role is None:
                yield {}
            else:
                yield from self._from(match, role, slot, further, taken)

    def places(
        self, occurrence: Occurrence, forms: Sequence[Form], edge: int, parsed: bool = True
    ) -> Iterator[Slot]:
        """After the words, where they follow the edge or, if `parsed`, depend on the trigger."""
        if not forms:
            yield Slot([], edge, 1)
            return
        for members in occurrences(self._finder, occurrence, forms):
            if self._follows(members[0], edge) or (parsed and self._depends(members, occurrence)):
                yield slot_after(self._finder, members[-1])

    def _follows(self, token: int, edge: int) -> bool:
        between = range(edge, token)
        return 0 <= token - edge <= _MOST_INSERTED and all(map(self._finder.may_intervene, between))

    def _depends(self, members: list[int], occurrence: Occurrence) -> bool:
        """Whether the words hang on the trigger, or on a name or an amount that does."""
        tree, words = self._finder.tree, self._finder.words
        token = members[0]
        if tree.role_of(token) in ("case", "mark"):
            token = tree.head_of(token)
        own = {*occurrence.members, occurrence.predicate}
        while tree.role_of(token) not in ("root", "relcl", "appos", "parataxis"):
            if tree.children(token, "nsubj"):
                break
            token = tree.head_of(token)
            if token in own:
                return True
            named = words[token].pos == "PROPN" or self._finder.clauses.is_amount(token)
            if not (named or tree.role_of(token) == "obj"):
                break
        return False
