"""Token CRFs that propose spans: one for each layer of nesting, read through its marginals."""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Floats, Ints, locate
from iobie_py.config import TokenSettings
from iobie_py.crf.lattice import Lattice
from iobie_py.tables.spans import Spans, span_ids
from iobie_py.tasks.batch import Batch
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.mentions.boundaries import widened

TAGS = 5
OUTSIDE, BEGIN, INSIDE, LAST, UNIT = range(TAGS)
_MIN_PROBABILITY = 0.02


def token_chains(batch: Batch, settings: TokenSettings) -> Chains:
    return Chains.of(batch.tokens, batch.tokens.opens_sentence, settings)


def proposed_spans(batch: Batch, layers: Sequence[Lattice]) -> Spans:
    """Every span that some layer's tags make at all likely, or that is offered otherwise."""
    tokens, rules = batch.tokens, batch.rules
    found = [
        widened(tokens, batch.knowledge, *likely_spans(lattice, _MIN_PROBABILITY))
        for lattice in layers
    ]
    offered = [span[:2] for span in found] + [(rules.first, rules.end), batch.offered]
    first, end = (np.concatenate(column) for column in zip(*offered, strict=True))
    ids, examples = np.unique(span_ids(first, end), return_index=True)
    spans = Spans.over(tokens, batch.knowledge, first[examples], end[examples])
    spans.proposals = np.column_stack(
        [np.append(probability, 0)[locate(span_ids(*span), ids)] for *span, probability in found]
    )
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
