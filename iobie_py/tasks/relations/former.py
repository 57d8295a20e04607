"""Which relations a text says no longer hold."""

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.knowledge.rules.moods import moods, phrase_ends
from iobie_py.tables.edges import Edges
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.tokens import TokenTable


def is_former(mentions: Mentions, edges: Edges, predicate: Ints, by_model: Flags) -> Flags:
    """`predicate` is each relation's token, or -1; `by_model` says that no rule chose it."""
    if not len(predicate):
        return np.zeros(0, bool)
    tokens = mentions.tokens
    former = np.append(_marked_former(tokens) | (verbs_of_leaving(tokens) >= 0), False)[predicate]
    # "Former French minister Ada Brun" is no minister now, but still French.
    for rows in edges.source, edges.target:
        former &= ~(by_model & (mentions.individual[rows] >= 0) & (mentions.head[rows] < predicate))
    return np.asarray(former)


def _marked_former(tokens: TokenTable) -> Flags:
    """The noun phrase after "former", and the verb after "no longer" with its complement."""
    modality, pos = tokens.lang.modality, tokens["pos"]
    marks = among(tokens["lower"], *modality.former)
    for phrase in modality.former_phrases:
        marks |= phrase_ends(tokens, "lower", phrase)
    if not marks.any():
        return marks
    adverbial = marks & ~among(pos, "ADJ", "NOUN", "PROPN", "X")
    nominal = among(pos, "ADJ", "NOUN", "PROPN", "NUM", "X") | among(tokens["word"], "-", "&")
    marked = _runs_after(tokens, marks & ~adverbial, nominal | among(tokens["tag"], "VBG"))
    marked[tokens.tree.head[adverbial & among(pos, "ADV")]] = True
    auxiliary = among(pos, "ADV", "AUX", "DET", "PART")
    after = np.roll(adverbial | _runs_after(tokens, adverbial, auxiliary), 1)
    return np.asarray(marked | after & among(pos, "VERB", "NOUN") & ~tokens.opens_sentence)


def _runs_after(tokens: TokenTable, marks: Flags, members: Flags) -> Flags:
    """The members that follow a mark without a break."""
    run = np.cumsum(~members | marks | tokens.opens_sentence)
    return np.asarray(np.isin(run, run[marks]) & members & ~marks)


def verbs_of_leaving(tokens: TokenTable) -> Ints:
    """For a noun that gives the role of someone who leaves it, that verb; else -1."""
    tree, found = tokens.tree, np.full(len(tokens), -1)
    leaves = np.zeros(len(tokens), bool)
    for phrase in tokens.lang.modality.leaving:
        leaves |= np.roll(phrase_ends(tokens, "lemma", phrase), 1 - len(phrase))
    leaves &= among(tokens["pos"], "VERB") & ~tree.has_role("amod")
    if not leaves.any():
        return found
    leaves &= moods(tokens) == 0
    subject = tree.has_role("nsubj") & leaves[tree.head]
    found[subject] = tree.head[subject]
    described = tree.has_role("appos", "compound", "flat", "list") & subject[tree.head]
    found[described] = found[tree.head[described]]
    return np.where(among(tokens["pos"], "NOUN", "PROPN"), found, -1)
