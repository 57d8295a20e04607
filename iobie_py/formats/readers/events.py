"""An event, which has any number of roles, as a relation with qualifiers."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from iobie_py.formats.namespaces import BUILT_IN_QUALIFIERS

SUBJECT, OBJECT = "Arg1", "Arg2"

_CIRCUMSTANCE = re.compile(
    r"(time|date|start|end|duration|place|location|\w*loc|c?site|price|amount|money|number"
    r"|instrument|manner|purpose|reason)(\d|-.*)?"
)
_AGENTS = "arg0|arg1|subject|agent|cause|actor", r"\w{2,}[eo]r"
_PATIENTS = r"arg2|object|theme|patient|target", r"\w{3,}e[de]|victim|artifact"


class Reading(NamedTuple):
    """The arguments are the file's own ids."""

    type: str
    subject: str
    object: str
    qualifiers: list[tuple[str, str]]


def as_relation(type: str, arguments: Mapping[str, str], usual: Counter[str]) -> Reading:
    """`arguments` has two or more roles, and `usual` counts those of all events of this type.

    An event without the usual subject and object roles relates something else, so its type says
    which roles it has in their place.
    """
    subject, object = _core_roles(arguments, usual)
    if (subject, object) != _core_roles({*usual, *arguments}, usual):
        type = f"{type}_{subject}_{object}"
    qualifiers = [
        (_qualifier_type(role, arguments), argument)
        for role, argument in arguments.items()
        if role not in (subject, object)
    ]
    return Reading(type, arguments[subject], arguments[object], qualifiers)


def _core_roles(roles: Collection[str], usual: Counter[str]) -> tuple[str, str]:
    if SUBJECT in roles and OBJECT in roles:
        return SUBJECT, OBJECT
    ranked = sorted(roles, key=lambda r: (bool(_CIRCUMSTANCE.fullmatch(r.lower())), -usual[r], r))
    participants = [role for role in ranked if not _CIRCUMSTANCE.fullmatch(role.lower())]

    def first(patterns: tuple[str, ...]) -> str | None:
        return next((r for p in patterns for r in participants if re.fullmatch(p, r.lower())), None)

    agent, patient = first(_AGENTS), first(_PATIENTS)
    others = [role for role in ranked if role not in (agent, patient)]
    if agent:
        return agent, patient or others[0]
    if patient and others[0] in participants and not others[0].startswith(patient):
        return others[0], patient
    return (patient, others[0]) if patient else (others[0], others[1])


def _qualifier_type(role: str, roles: Collection[str]) -> str:
    """brat numbers a role that an event has again: Theme, Theme2."""
    role = next((r for r in roles if re.fullmatch(f"{re.escape(r)}([2-9]|1[0-9])", role)), role)
    return role.lower() if role.lower() in BUILT_IN_QUALIFIERS else role
