"""Feature templates. Importing a family's module registers its functions."""

from iobie_py.templates import iterative, location, navigation, preprocessing, semantic, shape

__all__ = ["iterative", "location", "navigation", "preprocessing", "semantic", "shape"]
