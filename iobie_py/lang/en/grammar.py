"""The function words and constructions that rules see through."""

from iobie_py.lang.grammar import Grammar

GRAMMAR = Grammar()
