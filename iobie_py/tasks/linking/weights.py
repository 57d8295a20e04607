"""The weights of the linker, and the defaults that ship."""

from functools import cache
from importlib.resources import files

import msgspec

Weights = dict[str, float]


@cache
def default_weights() -> Weights:
    """One for each feature of a candidate, and `relation` and `signature` for the joint model."""
    packed = files("iobie_py").joinpath("data/link_weights.json").read_bytes()
    return msgspec.json.decode(packed, type=Weights)
