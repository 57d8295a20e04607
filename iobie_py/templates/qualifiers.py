"""Features of a mention as a further argument of a relation."""

import numpy as np

from iobie_py.arrays import Ints, Keys, Values, rank_in_group
from iobie_py.tables.keys import combine, keys, number_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Arguments, Pairs
from iobie_py.templates.registry import Inner, feature, operator, single, step


@step("argument", "mention")
def value(arguments: Arguments) -> tuple[Mentions, Ints]:
    """The mention that may be a qualifier."""
    return arguments.mentions, arguments.value


@step("argument", "mention")
def subject(arguments: Arguments) -> tuple[Mentions, Ints]:
    return arguments.mentions, arguments.relations.source


@step("argument", "mention", "object")
def object_(arguments: Arguments) -> tuple[Mentions, Ints]:
    return arguments.mentions, arguments.relations.target


@step("argument", "pair")
def with_subject(arguments: Arguments) -> tuple[Pairs, Ints]:
    """The pair of the mention and the relation's subject."""
    return arguments.with_subject, np.arange(len(arguments))


@step("argument", "pair")
def with_object(arguments: Arguments) -> tuple[Pairs, Ints]:
    return arguments.with_object, np.arange(len(arguments))


@feature("argument", "property")
def property_(arguments: Arguments) -> Keys:
    """That of the relation."""
    return keys(*arguments.mentions.spans.knowledge.schema.properties)[arguments.relations.label]


@feature("argument")
def after_subject(arguments: Arguments) -> Ints:
    """How many mentions after the subject it comes, from -3 to 3."""
    return np.asarray(np.clip(arguments.value - arguments.relations.source, -3, 3))


@feature("argument")
def after_object(arguments: Arguments) -> Ints:
    return np.asarray(np.clip(arguments.value - arguments.relations.target, -3, 3))


@operator("argument", "argument")
def nearer(arguments: Arguments, inner: Inner) -> Values:
    """The value, with how many mentions nearer to the object have it too: 0, 1, 2 or more."""
    values, first = single(inner(arguments)), arguments.mentions.first
    gap = np.abs(first[arguments.value] - first[arguments.relations.target])
    ranks = rank_in_group(combine(number_keys(np.cumsum(arguments.starts)), values), gap)
    return combine(values, number_keys(np.minimum(ranks, 2)))
