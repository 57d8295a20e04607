"""Triggers, templates and vetoes in one form: words, with a role for each place around them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from iobie_py.knowledge.literals import DATE_TIME_TYPES, DATE_TYPES
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.rules.hits import Bound, in_language
from iobie_py.knowledge.rules.template_syntax import OBJECT, SUBJECT, Part, readings
from iobie_py.knowledge.rules.trigger_forms import Form, Trigger, forms_of, nominalised, trigger_of
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.lang import Language


class Role(NamedTuple):
    """What fills a place: the subject or the object of a property, or a qualifier's value."""

    name: str
    label: int  # the property

    @property
    def is_qualifier(self) -> bool:
        return self.name not in (SUBJECT, OBJECT)


class Phrase(NamedTuple):
    """Further words of a template, and the role of what follows them. It may lack either."""

    forms: tuple[Form, ...]
    role: Role | None


@dataclass(frozen=True, eq=False)
class Frame:
    """One reading of a rule: `before`, the trigger's words, `after`, and then any `further`."""

    bound: Bound
    trigger: Trigger
    before: Role | None
    after: Role
    further: tuple[Phrase, ...]
    dated: bool  # a date follows the trigger


def frames_by_opening(
    rules: Sequence[Bound], schema: Schema, language: Language
) -> dict[str, list[Frame]]:
    """The rules' frames under each form of their first word."""
    stated = [f for b in in_language(rules, language.code) for f in _frames(b, schema, language)]

    def identity(frame: Frame) -> tuple[object, ...]:
        return frame.bound.rule.kind, frame.after, frame.trigger.forms, frame.further

    # A noun that the ontology has as a rule of its own must not vote a second time.
    frames = {identity(frame): frame for frame in stated}
    derived = (
        replace(frame, trigger=noun)
        for frame in stated
        if frame.before
        for noun in nominalised(frame.trigger, language)
    )
    stated += [frame for frame in derived if frames.setdefault(identity(frame), frame) is frame]
    found: dict[str, list[Frame]] = {}
    for frame in stated:
        for form in frame.trigger.forms[0].lemmas:
            found.setdefault(form, []).append(frame)
    return found


def _frames(bound: Bound, schema: Schema, language: Language) -> Iterator[Frame]:
    rule, ids = bound.rule, schema.property_terms.id_of_iri
    ends = [Role(SUBJECT, bound.target), Role(OBJECT, bound.target)]
    roles = dict(zip((SUBJECT, OBJECT), ends[::-1] if rule.inverse else ends, strict=True))
    roles |= {name: Role(name, ids[iri]) for name, iri in rule.slots}
    plain = Part("", SUBJECT), Part(rule.text, OBJECT)
    for reading in readings(rule.text) if rule.kind == "template" else [plain]:
        before = None if reading[0].words else roles[str(reading[0].slot)]
        (words, slot), *rest = reading[before is not None :]
        after = roles[str(slot)]
        further = [Phrase(forms_of(text, language), roles.get(name or "")) for text, name in rest]
        datatypes = map(local_name, schema.datatypes[after.label] * (after.name != SUBJECT))
        dated = not {*DATE_TYPES, *DATE_TIME_TYPES}.isdisjoint(datatypes)
        yield Frame(bound, trigger_of(words, language), before, after, tuple(further), dated)
