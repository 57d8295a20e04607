"""The words that build phrases: for features, coordinations, heads and open relations."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    """Words are in lower case. The defaults are those of a language that has no folder."""

    articles: tuple[str, ...] = ()
    additive: tuple[str, ...] = ()  # conjunctions: "and"
    alternative: tuple[str, ...] = ()  # conjunctions: "or"
    respectively: tuple[str, ...] = ()  # words that pair two coordinations in order
    genitive: tuple[str, ...] = ()  # prepositions that give a noun its argument: "son of"
    particles: tuple[str, ...] = ()  # of phrasal verbs
    hearst_patterns: tuple[str, ...] = ()  # lemmas between a class and an example, or the reverse
    after_head: frozenset[str] = frozenset()  # words that end the part of a phrase with its head
    finite_tags: tuple[str, ...] = ()
    participle_tags: tuple[str, ...] = ()  # of the passive
    chunk_tags: tuple[str, ...] = ("NN",)  # how the tags of a noun chunk's words begin
    # Lemmas. They also spell the open patterns of appositions and of possessives.
    copula: str = "be"
    possession: str = "have"
