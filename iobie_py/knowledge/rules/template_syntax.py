"""The notation of iobie:template: {slots}, [optional words] and (one|or another)."""

import re
from typing import NamedTuple

SUBJECT, OBJECT = "subject", "object"
MOST_READINGS = 512

_PIECE = re.compile(r"\{[^{}]*\}|\\.|[\[\]()|{}]|[^\[\]()|{}\\]+|\\", re.DOTALL)
_CLOSING = {"[": "]", "(": ")"}
_ESCAPE = r'for the character itself, write it after "\\"'


class TemplateError(ValueError):
    """Its arguments are the fault and the fix."""


class Part(NamedTuple):
    """Some words, perhaps none, and the slot that follows them, if any does."""

    words: str
    slot: str | None


Reading = tuple[Part, ...]


def readings(template: str) -> list[Reading]:
    """Every way to choose among a template's options and alternatives."""
    pieces = _PIECE.findall(template)[::-1]
    found = list(dict.fromkeys(map(_parts, _choices(pieces, closing=None))))
    for reading in found:
        slots = [part.slot for part in reading if part.slot]
        if missing := next((name for name in (SUBJECT, OBJECT) if name not in slots), None):
            fix = "put {subject} and {object} in every alternative, and outside [ ]"
            raise TemplateError(f"can do without {{{missing}}}", fix)
        if twice := next((name for name in slots if slots.count(name) > 1), None):
            raise TemplateError(f"has {{{twice}}} twice", "use each slot once")
        if not (reading[0].words or reading[1].words):
            fix = "put words or punctuation between them, outside [ ]"
            raise TemplateError("can start with two slots in a row", fix)
    return found


def slot_names(found: list[Reading]) -> list[str]:
    """Those other than the subject and the object, in order."""
    names = dict.fromkeys(part.slot for reading in found for part in reading)
    return [name for name in names if name and name not in (SUBJECT, OBJECT)]


def _choices(pieces: list[str], closing: str | None) -> list[list[str]]:
    """Take pieces from the end of the list, up to the closing bracket."""
    done: list[list[str]] = []
    current: list[list[str]] = [[]]
    while (piece := pieces.pop() if pieces else None) != closing:
        if piece is None:
            raise TemplateError(f'lacks a "{closing}"', f"close the bracket; {_ESCAPE}")
        if piece in ("]", ")", "{", "}"):
            raise TemplateError(f'has an unmatched "{piece}"', f"balance its brackets; {_ESCAPE}")
        if piece == "|":
            done, current = done + current, [[]]
            continue
        options = _choices(pieces, _CLOSING[piece]) if piece in _CLOSING else [[piece]]
        current = [before + after for before in current for after in options]
        if len(done) + len(current) > MOST_READINGS:
            fault = f"can be read in more than {MOST_READINGS} ways"
            raise TemplateError(fault, "split it into several templates")
    return done + current + [[]] * (closing == "]")


def _parts(pieces: list[str]) -> Reading:
    parts, words = [], ""
    for piece in pieces:
        if piece.startswith("{"):
            if not (name := piece[1:-1].strip()):
                raise TemplateError("has a slot with no name", "write {subject} or {object}")
            parts.append(Part(" ".join(words.split()), name))
            words = ""
        else:
            words += piece.removeprefix("\\")
    return (*parts, Part(" ".join(words.split()), None)) if words.strip() else tuple(parts)
