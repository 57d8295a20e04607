"""The pairs of mentions between which an iobie:unless rule says that a property does not hold."""

from collections.abc import Iterator
from itertools import product

from iobie_py.knowledge.rules.arguments import Arguments
from iobie_py.knowledge.rules.frame_filling import Match
from iobie_py.knowledge.rules.negative_facts import implying
from iobie_py.knowledge.rules.trigger_matching import Slot
from iobie_py.knowledge.schema.schema import Schema

_MODIFIERS = ("amod", "compound", "advmod")


def silenced_properties(schema: Schema, property_id: int) -> set[int]:
    return {label for label, _ in implying(schema, property_id)}


def vetoed_pairs(match: Match, arguments: Arguments) -> Iterator[tuple[int, int]]:
    """Those that the words join as a trigger would, in either order.

    Words that only modify ("acting", "a stake in") take the arguments of what they modify. For an
    argument that the parse does not give, the nearest mention on that side stands in.
    """
    members, predicate, before, after = match.occurrence
    tree, clauses = arguments.tree, arguments.clauses
    role, head = tree.role_of(predicate), tree.head_of(predicate)
    is_object = role == "obj" and not arguments.phrases.name_of(predicate)
    if is_object or (role in _MODIFIERS and not arguments.covering(head)):
        subjects = clauses.subjects(head)
        objects = [] if is_object else clauses.complements(head)
        before = before._replace(parsed=[*before.parsed, subjects])
        after = after._replace(parsed=[objects, *after.parsed])

    def fill(slot: Slot) -> list[int]:
        return arguments.fill(slot, predicate, lambda _: True)

    def nearest(tokens: range, other: list[int]) -> list[int]:
        rows = (row for token in tokens for row in arguments.covering(token) if row not in other)
        return next(([row] for row in rows), [])

    left = range(members[0] - 1, arguments.tokens.sentence_start[predicate] - 1, -1)
    right = range(members[-1] + 1, arguments.tokens.sentence_end[predicate])
    firsts, seconds = fill(before), fill(after)
    firsts = firsts or nearest(left, seconds) or nearest(right, seconds)
    seconds = [row for row in seconds if row not in firsts]
    return product(firsts, seconds or nearest(right, firsts) or nearest(left, firsts))
