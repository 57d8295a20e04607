"""What other models make of a batch's tokens, for feature templates to read."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Ints, Keys

Scores = NDArray[np.float32]


class BaseEvidence(NamedTuple):
    """The first round of the model that training built on."""

    type: Keys  # (tokens,): the class of its mention over the token
    place: Keys  # (tokens,): the token's place in that mention
    entity: Ints  # (tokens,): the number of that mention's entity, or -1
    pairs: Ints  # (roles,): two entities that it may relate, as `first << 32 | second`
    roles: Keys  # (roles,): the role of the first towards the second


class EncoderEvidence(Protocol):
    """The heads of a fine-tuned encoder. All scores are log-odds."""

    @property
    def tags(self) -> Scores:
        """Of shape (tokens, layers of nesting, tags)."""

    def has(self, head: str) -> bool: ...

    def spans(self, first: Ints, end: Ints) -> Scores:
        """Of shape (spans, 1 + classes): of being a mention, and then of each class."""

    def pairs(self, head: str, first: Ints, end: Ints, source: Ints, target: Ints) -> Scores:
        """Of shape (pairs, labels). `source` and `target` are rows of the spans."""
