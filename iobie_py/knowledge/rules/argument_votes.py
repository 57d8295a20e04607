"""A verb as evidence of its arguments' classes: what a firm buys is likely to be a firm."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Ints, join, ranges
from iobie_py.knowledge.rules.frames import Role
from iobie_py.knowledge.rules.hits import Bound, ClassHits
from iobie_py.knowledge.rules.template_syntax import SUBJECT
from iobie_py.knowledge.rules.triggers import PropertyRules, Triggers
from iobie_py.knowledge.schema.schema import DOMAIN, RANGE, Schema
from iobie_py.tables.tokens import TokenTable

_WEIGHT = 2.0  # enough to settle a doubt of the model's, but not to overrule it


class ArgumentVotes:
    """For properties that the model never saw, and names that no dictionary knows."""

    def __init__(self, rules: Sequence[Bound], schema: Schema) -> None:
        unseen = [bound for bound in rules if bound.target >= schema.property_terms.label_count]
        self._rules = PropertyRules([bound for bound in unseen if np.isnan(bound.weight)], schema)

    def votes(self, tokens: TokenTable, first: Ints, end: Ints) -> ClassHits:
        """On the spans over a verb's subject or object, if all its rules want one trained class."""
        if not self._rules.worded:
            return ClassHits.of([])
        triggers = Triggers(self._rules, tokens)
        words, tree = triggers.finder.words, triggers.finder.tree
        wanted: dict[int, dict[int, int]] = defaultdict(dict)  # per token, each class's rule
        for frame, (_, verb, before, after) in triggers.matches:
            for role, slot in (frame.before, before), (frame.after, after):
                for token in slot.parsed[0] if role and slot.parsed else ():
                    direct = tree.head_of(token) == verb and tree.role_of(token) in ("nsubj", "obj")
                    unknown = words[token].pos == "PROPN" and not words[token].synset
                    if role and direct and unknown and words[verb].pos == "VERB":
                        wanted[token][self._only_class(role)] = frame.bound.position
        agreed = ClassHits.of(
            [
                (token, class_id, rule, _WEIGHT)
                for token, rules in wanted.items()
                for class_id, rule in rules.items()
                if class_id >= 0 and len(rules) == 1
            ]
        )
        span, inside = ranges(first, end)
        members, found = join(inside, agreed.row)
        return ClassHits(
            span[members], agreed.classes[found], agreed.rule[found], agreed.weight[found]
        )

    def _only_class(self, role: Role) -> int:
        """The trained class that the role requires, or -1."""
        schema = self._rules.schema
        bounds = schema.restrictions(role.label, DOMAIN if role.name == SUBJECT else RANGE)
        classes = set(schema.class_terms.ids(iri for bound in bounds for iri in bound.classes))
        trained = max(classes, default=-1) < schema.class_terms.label_count
        return classes.pop() if trained and len(classes) == 1 else -1
