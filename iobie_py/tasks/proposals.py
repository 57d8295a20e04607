"""Token CRFs that propose spans: one for each layer of nesting, read through its marginals."""

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, locate, ranges, without_clashes
from iobie_py.crf.lattice import Lattice
from iobie_py.knowledge import Knowledge
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem
from iobie_py.tasks.mention_rules import RuleSpans
from iobie_py.tasks.settings import TokenSettings
from iobie_py.templates.tables import Base, Spans, span_ids

TAGS = 5
OUTSIDE, BEGIN, INSIDE, LAST, UNIT = range(TAGS)
LAYERS = ("outer", "inner", "middle")
_MIN_PROBABILITY = 0.02
_MIN_LAYER_SHARE = 0.05  # of all mentions, that a further layer must add to be worth its time


def propose(
    tokens: TokenTable,
    knowledge: Knowledge,
    learner: Learner,
    settings: TokenSettings,
    gold: Annotations | None,
    rules: RuleSpans,
    base: Base | None,
) -> Spans:
    """Every span that some layer finds at all likely, or that a rule or the base model offers."""
    layers = layer_members(gold.spans) if gold else []
    count = learner.choose("layers", [len(layers)], float)
    problems = [
        Problem(
            f"tokens.{name}",
            settings,
            tokens,
            tokens.opens_sentence,
            TAGS,
            tokens.index,
            layer_tags(gold, layers[number]) if gold else None,
        )
        for number, name in enumerate(LAYERS[: int(count)])
    ]
    found = [likely_spans(lattice, _MIN_PROBABILITY) for lattice in learner.lattices(problems)]
    offered = [span[:2] for span in found] + [(rules.first, rules.end)]
    if base and learner.knows("inherited coreference"):
        offered.append(base.anaphors)
    first, end = (np.concatenate(column) for column in zip(*offered, strict=True))
    ids, examples = np.unique(span_ids(first, end), return_index=True)
    first, end = first[examples], end[examples]
    proposals = np.column_stack(
        [np.append(probability, 0)[locate(span_ids(*span), ids)] for *span, probability in found]
    )
    characters = np.column_stack([tokens.start[first], tokens.end[end - 1]])
    spans = Spans(tokens, knowledge, first, end, characters, proposals, base)
    rules.attach(spans)
    return spans


def likely_spans(lattice: Lattice, floor: float) -> tuple[Ints, Ints, Floats]:
    """The first token, end and exact probability of each span that is at least `floor` likely."""
    marginals = lattice.marginals
    first = np.flatnonzero(marginals[:, UNIT] >= floor)
    found = [(first, first + 1, marginals[first, UNIT])]
    # A last row of zeros ends the spans that are still open at the last token.
    following, inside = (np.pad(lattice.following(y), ((0, 1), (0, 0))) for y in (BEGIN, INSIDE))
    first = np.flatnonzero(marginals[:, BEGIN] >= floor)
    so_far, position = marginals[first, BEGIN], first + 1
    while len(first):
        closed, so_far = so_far * following[position, LAST], so_far * following[position, INSIDE]
        likely, going_on = closed >= floor, so_far >= floor
        found.append((first[likely], position[likely] + 1, closed[likely]))
        first, so_far, position = first[going_on], so_far[going_on], position[going_on] + 1
        following = inside
    first, end, probability = (np.concatenate(column) for column in zip(*found, strict=True))
    return first, end, probability


def layer_members(spans: Spans) -> list[Flags]:
    """The outermost spans; if the corpus nests, the innermost; then the longest of the rest."""
    sentence = spans.tokens.sentence
    usable = sentence[spans.first] == sentence[spans.end - 1]
    lengths = spans.end - spans.first
    outer, inner = _flat(spans, usable, -lengths), _flat(spans, usable, lengths)
    layers = [outer]
    for layer in (inner, _flat(spans, usable & ~outer & ~inner, -lengths)):
        if (layer & ~outer).sum() <= _MIN_LAYER_SHARE * len(spans):
            break
        layers.append(layer)
    return layers


def _flat(spans: Spans, usable: Flags, priority: Ints) -> Flags:
    return without_clashes(usable, *spans.overlaps, -priority.astype(np.float64))


def layer_tags(gold: Annotations, members: Flags) -> Ints:
    first, end = gold.spans.first[members], gold.spans.end[members]
    tags = np.where(gold.has("mentions")[gold.spans.tokens.document], OUTSIDE, UNKNOWN)
    tags[ranges(first, end)[1]] = INSIDE
    tags[first] = BEGIN
    tags[end - 1] = np.where(end - first == 1, UNIT, LAST)
    return tags
