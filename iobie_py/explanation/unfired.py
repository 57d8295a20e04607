"""Why the user's triggers and templates did not fire, in plain words."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import chain

import numpy as np

from iobie_py.document import Mention
from iobie_py.explanation.trace import Trace
from iobie_py.knowledge.authoring.lint import some_of
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.rules.frame_filling import Match
from iobie_py.knowledge.rules.frames import Role
from iobie_py.knowledge.rules.hits import Bound, TriggerHits, in_language
from iobie_py.knowledge.rules.template_syntax import SUBJECT
from iobie_py.knowledge.rules.trigger_matching import Slot
from iobie_py.knowledge.schema.schema import DOMAIN, RANGE
from iobie_py.tables.edges import Edges
from iobie_py.tasks.mentions.classes import entity_classes
from iobie_py.tasks.relations.vetoes import NEGATIVE_FACT, NO_VETO, vetoes

_MOST_PER_RULE = 3


def veto_in_words(trace: Trace, rule: int) -> str:
    if rule == NEGATIVE_FACT:
        return "the ontology denies this fact (owl:NegativePropertyAssertion)"
    return f"it is vetoed, as {trace.model.knowledge.rules[rule].description}"


class Diagnosis:
    """The rules are tried again, step by step, on the mentions of the last stage."""

    def __init__(self, trace: Trace) -> None:
        self._trace, self._schema, self._tokens = trace, trace.model.knowledge.schema, trace.tokens
        last = trace.results[-1]
        self._mentions, self._entity = last.mentions, last.entity
        self._classes = entity_classes(last.mentions, last.entity)
        self._triggers = triggers = last.mentions.spans.triggers
        columns = last.mentions.first, last.mentions.end, last.mentions.head, self._classes
        self._arguments, self._hits = triggers.arguments(*columns), triggers.find(*columns).hits
        self._filler = triggers.filler(self._arguments)
        self._rules = [
            bound
            for bound in in_language(triggers.rules.worded, self._tokens.language)
            if bound.rule.kind != "unless" and trace.is_users(bound.rule)
        ]
        entities = {mention.span: mention.entity for mention in trace.output.mentions}
        spans = last.mentions.spans.characters[last.mentions.rows].tolist()
        self._ids = [entities.get((start, end)) for start, end in spans]  # in the output
        self._stated = {
            (relation.subject, self._schema.property_ids.get(relation.type), relation.object)
            for relation in trace.output.relations + trace.output.claims
        }

    def in_text(self) -> list[str]:
        """For each property, the sentences in which its rules' words occur and give nothing."""
        sentence, fruitful = self._tokens.sentence, set()
        for a, b, label, predicate in self._rows(self._hits):
            if (self._ids[a], label, self._ids[b]) in self._stated:
                fruitful.add((label, sentence[predicate]))
        matches = [m for m in self._triggers.matches if m.frame.bound in self._rules]
        failed = [
            match
            for match in matches
            if (match.frame.bound.target, sentence[match.occurrence.predicate]) not in fruitful
        ]
        seen = {match.frame.bound.target for match in matches}
        absent = [bound for bound in self._rules if bound.target not in seen]
        return [*self._failures(failed, ()), *self._absences(absent, "text")]

    def between(self, starts: Collection[int], pair: Collection[Mention]) -> list[str]:
        """In the sentences at these offsets. `pair` has those of two phrases that are mentions."""
        tokens, ids = self._tokens, [mention.entity for mention in pair]
        sentences = set(tokens.sentence[tokens.end.searchsorted(list(starts), "right")].tolist())
        held = {label for a, label, b in self._stated if len(ids) == 2 and {a, b} == {*ids}}
        rules = [bound for bound in self._rules if bound.target not in held]
        matches = [
            match
            for match in self._triggers.matches
            if match.frame.bound in rules
            and tokens.sentence[match.occurrence.predicate] in sentences
        ]
        seen = {match.frame.bound.target for match in matches}
        classes = [self._classes[self._ids.index(own)] for own in ids if own in self._ids]
        a, b = [*classes, -1, -1][:2]
        admits = self._schema.admits_one
        apt = [own for own in rules if admits(own.target, a, b) or admits(own.target, b, a)]
        absent = [bound for bound in apt if bound.target not in seen]
        # A rule that is about other things, and joins others, is beside the question.
        matches = [m for m in matches if m.frame.bound in apt or self._reason(m, ids)[0]]
        return [*self._failures(matches, ids), *self._absences(absent, "sentence")]

    def _absences(self, rules: list[Bound], scope: str) -> Iterator[str]:
        texts = defaultdict(list)
        for bound in rules:
            texts[local_name(bound.rule.term)].append(f'"{bound.rule.text}"')
        for name, own in texts.items():
            rule, its = ("rule", "its") if len(own) == 1 else ("rules", "their")
            fault = f"{its} words are not in the {scope}"
            yield f"your {rule} {some_of(own)} for {name} did not fire: {fault}"

    def _failures(self, matches: list[Match], pair: Collection[str | None]) -> Iterator[str]:
        """Of a rule's readings at one place, the one that came furthest gives the reason."""
        furthest: dict[Bound, dict[int, tuple[int, str]]] = defaultdict(dict)
        for match in matches:
            places, first = furthest[match.frame.bound], match.occurrence.members[0]
            if first in places or len(places) < _MOST_PER_RULE:
                places[first] = max(places.get(first, (-1, "")), self._reason(match, pair))
        lines = [
            (-progress, first, bound.rule, reason)
            for bound, places in furthest.items()
            for first, (progress, reason) in places.items()
        ]
        for _, first, rule, reason in sorted(lines, key=lambda line: line[:2]):
            what = f'your rule "{rule.text}" for {local_name(rule.term)}'
            yield f"{what} did not fire at {self._tokens.start[first]}: {reason}"

    def _reason(self, match: Match, pair: Collection[str | None]) -> tuple[int, str]:
        """How many of the conditions hold, and the first that does not."""
        frame, occurrence = match
        hits = self._hits[self._hits.rule == frame.bound.position]
        hits = hits[hits.predicate == occurrence.predicate]
        if len(hits):
            asked = [{self._ids[a], self._ids[b]} >= {*pair} for a, b, _, _ in self._rows(hits)]
            if any(asked):
                return 100, self._obstacle(hits[np.array(asked)])
            ends = self._quoted(hits.subject[0]), self._quoted(hits.object[0])
            return 0, f"it joins {ends[0]} and {ends[1]} instead"
        predicate, before = occurrence.predicate, frame.before
        taken, fault = self._filled(frame.after, [occurrence.after], predicate, [])
        if not taken:
            return 1, fault
        if before and not (before.is_qualifier and occurrence.before.is_absent):
            rows, fault = self._filled(before, [occurrence.before], predicate, taken)
            if not rows:
                return 2, fault
        edge = self._arguments.end[taken[-1]]
        for progress, (forms, further) in enumerate(frame.further, start=3):
            if not (slots := list(self._filler.places(occurrence, forms, edge))):
                words = " ".join(form.spelling for form in forms)
                return progress, f'"{words}" does not go with its other words'
            if further:
                rows, fault = self._filled(further, slots, predicate, taken)
                if not rows:
                    return progress, fault
                edge = self._arguments.end[rows[-1]]
        return 1, "one mention stands in two of its places"

    def _filled(
        self, role: Role, slots: list[Slot], predicate: int, taken: list[int]
    ) -> tuple[list[int], str]:
        """The mentions in a place that are not yet `taken`, or else why it has none."""
        arguments, schema = self._arguments, self._schema
        for slot in slots:
            if rows := self._filler.fill(role, slot, predicate, taken):
                return rows, ""
        place = f"the place of {{{role.name}}}" if role.is_qualifier else f"the {role.name}'s place"
        found = (arguments.fill(slot, predicate, lambda row: row not in taken) for slot in slots)
        for row in chain.from_iterable(found):
            side, word = (DOMAIN, "domain") if role.name == SUBJECT else (RANGE, "range")
            bounds = schema.restrictions(role.label, side)
            allowed = (iri for bound in bounds for iri in (*bound.classes, *bound.datatypes))
            names = some_of(list(dict.fromkeys(map(local_name, allowed))))
            kind = [*schema.classes, "unknown"][self._classes[row]]
            outside = f"outside the {word} of {schema.properties[role.label]} ({names})"
            return [], f"{self._quoted(row)}, in {place}, is of class {kind}, {outside}"
        nouns = (token for slot in slots for tokens in slot.parsed for token in tokens)
        nouns = (token for token in nouns if not arguments.covering(token))
        words = next((f', which has "{self._tokens.text(t, t + 1)}"' for t in nouns), "")
        return [], f"no mention is in {place}{words}"

    def _obstacle(self, hits: TriggerHits) -> str:
        """What became of the first of some hits."""
        edges = Edges(hits.subject, hits.object, hits.properties, hits.weight)
        a, b, label, _ = next(self._rows(hits))
        limit = self._schema.max_distance[label]
        if (veto := vetoes(self._mentions, self._entity, edges)[0]) != NO_VETO:
            return veto_in_words(self._trace, veto)
        if hits.denied[0]:
            return "the sentence denies it, or only supposes it"
        if abs(a - b) - 1 > limit:
            return f"its arguments are too far apart: iobie:maxDistance allows {limit} between them"
        if self._entity[a] == self._entity[b]:
            return f"{self._quoted(a)} and {self._quoted(b)} are one entity"
        if nameless := [row for row in (a, b) if self._ids[row] is None]:
            return f"{self._quoted(nameless[0])} refers to nothing with a name"
        if not self._schema.admits_one(label, self._classes[a], self._classes[b]):
            return "an owl:allValuesFrom rules out this object for this subject"
        relations = self._trace.results[-1].relations
        same = self._entity[relations.source] == self._entity[a]
        same &= self._entity[relations.target] == self._entity[b]
        if (same & (relations.label == label)).any() or np.isnan(hits.weight[0]):
            return "a constraint of the property, such as being functional, prefers another fact"
        return f"its weight of {hits.weight[0]:g} is too little to carry the fact"

    @staticmethod
    def _rows(hits: TriggerHits) -> Iterator[tuple[int, int, int, int]]:
        columns = hits.subject, hits.object, hits.properties, hits.predicate
        return zip(*(column.tolist() for column in columns), strict=True)

    def _quoted(self, row: int) -> str:
        return f'"{self._tokens.name(self._arguments.first[row], self._arguments.end[row])}"'
