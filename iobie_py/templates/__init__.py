"""Feature templates. Importing a family's module registers its functions."""

from iobie_py.templates import (  # noqa: F401
    encoded,
    facts,
    iterative,
    location,
    navigation,
    outside,
    preprocessing,
    qualifiers,
    semantic,
    shape,
)
