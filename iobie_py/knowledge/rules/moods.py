"""Which tokens lie in a clause that is denied, hypothetical, alleged or planned."""

import re

import numpy as np

from iobie_py.arrays import Flags, Ints, run_starts
from iobie_py.lang import language_of
from iobie_py.lang.modality import Modality, Mood, Words
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import TokenTable
from iobie_py.tables.tree import Tree

DENIED, ALLEGED, PLANNED = 1, 2, 4  # bits; what is merely hypothetical counts as denied
_FINITE_TAGS = ("VBD", "VBZ", "VBP")


def unasserted(tokens: TokenTable) -> Flags:
    return np.asarray(moods(tokens) > 0)


def moods(tokens: TokenTable) -> Ints:
    """For each token, the bits of what governs it: a negation, a question, "plan", "allegedly".

    Relative clauses and appositions stay asserted: "Bob never met Ada, who runs Acme".
    """
    tree, words = tokens.tree, tokens.lang.modality
    questions = np.zeros(len(tokens), bool)
    questions[tokens.sentence_start[among(tokens["word"], "?")]] = True
    questioned: Flags = questions[tokens.sentence_start]
    if not tree.parsed:
        return DENIED * questioned | _until_punctuation(tokens, words)
    # "Was Ada born in London?" is easily parsed as a noun and a clause that describes it.
    asked = questioned & ((tree.head == tokens.index) | tree.has_role("acl"))
    clauses = _Clauses(tokens, words)
    reported = among(tokens["lower"], *words.reported_future) & tree.has_role("ccomp")[tree.head]
    prospective = clauses.to & np.roll(among(tokens["lower"], *words.prospective), 1)
    denied = clauses.marked(words.denied, passing=reported) | clauses.negated() | asked
    planned = clauses.marked(words.planned) | clauses.governed_by(reported)
    planned |= clauses.verbs_after(prospective)
    bits = DENIED * denied | ALLEGED * clauses.marked(words.alleged) | PLANNED * planned
    return _spread(tokens, words, bits) | _rumours(tokens, words)


def names_a_plan(wording: str, language: str) -> bool:
    """Whether a rule's own words make a plan of it: "is to buy", "will acquire"."""
    words = language_of(language).modality
    # Before a template's slot, or at the end, "to" is a preposition.
    followed = re.findall(r"([\w']+)(?=[\s|()[\]]+\w)", wording.lower())
    return not {*words.infinitive, *words.planned.auxiliaries}.isdisjoint(followed)


def phrase_ends(tokens: TokenTable, column: str, phrase: Words) -> Flags:
    """The last token of each occurrence of the words."""
    found = among(tokens[column], phrase[-1])
    for back, word in enumerate(reversed(phrase[:-1]), start=1):
        found &= np.roll(among(tokens[column], word), back) & (
            tokens.index - back >= tokens.sentence_start
        )
    return found


class _Clauses:
    """Each method marks the tokens that head a clause or phrase in some mood."""

    def __init__(self, tokens: TokenTable, words: Modality) -> None:
        self.tokens, self.tree, self.words = tokens, tokens.tree, words
        self.to = among(tokens["lower"], *words.infinitive)
        infinitive = _has_child(self.tree, self.to & self.tree.has_role("mark", "aux"))
        self.complement = self.tree.has_role("xcomp", "ccomp", "csubj")
        self.complement |= self.tree.has_role("advcl", "acl") & infinitive
        self.next_word = _next_where(~among(tokens["pos"], "ADV", "AUX", "PART"))

    def marked(self, mood: Mood, passing: Flags | bool = False) -> Flags:
        tokens, tree, lower = self.tokens, self.tree, self.tokens["lower"]
        auxiliary = among(lower, *mood.auxiliaries) & among(tokens["pos"], "AUX")
        operator = auxiliary & np.logical_not(passing) | among(lower, *mood.adverbs)
        adjective = among(lower, *mood.adjectives) & tree.has_role("amod")
        adjective &= among(tokens["case"], "lower") | tokens.opens_sentence  # not in a name
        governor = among(tokens["lemma"], *mood.governors)
        return np.asarray(
            self.governed_by(operator)
            | _has_child(tree, adjective)
            | self.complement & governor[tree.head]
            | self.verbs_after(self.to & np.roll(governor, 1))
        )

    def negated(self) -> Flags:
        tree, lower, words = self.tree, self.tokens["lower"], self.words
        negation, condition = _negations(self.tokens, words), among(lower, *words.conditions)
        excluded = among(lower, *words.exclusions) & tree.has_role("mark", "case", "cc")
        # "No one works there" and "if she joins, she leads" deny the clause above, too.
        upwards = _has_child(tree, negation) & tree.has_role("nsubj", "obj")
        upwards |= _has_child(tree, condition) & tree.has_role("advcl")
        return self.governed_by(negation) | _has_child(tree, condition | excluded | upwards)

    def governed_by(self, operator: Flags) -> Flags:
        return _has_child(self.tree, operator) | self.verbs_after(operator)

    def verbs_after(self, operator: Flags) -> Flags:
        """Word order finds the verb again where the parser attached the operator wrongly."""
        following, sentence = self.next_word[operator], self.tokens.sentence
        following = following[sentence[following] == sentence[operator]]
        marked = np.zeros(len(operator), bool)
        marked[following] = True
        return marked & among(self.tokens["pos"], "VERB")


def _negations(tokens: TokenTable, words: Modality) -> Flags:
    spared = np.roll(among(tokens["lower"], *words.emphatic), -1)
    spared |= among(tokens["word"], *words.abbreviations) & ~tokens.opens_sentence
    for phrase in words.former_phrases:  # what holds no longer did hold
        spared |= np.roll(phrase_ends(tokens, "lower", phrase), 1 - len(phrase))
    return among(tokens["lower"], *words.negations) & ~spared


def _rumours(tokens: TokenTable, words: Modality) -> Ints:
    """ "Rumours that …", up to the next comma; denied if the sentence refutes them."""
    opener = among(tokens["lower"], *words.complementizers)
    opener &= np.roll(
        among(tokens["lemma"], *words.alleged.nouns) & among(tokens["pos"], "NOUN"), 1
    )
    stretch = np.cumsum(opener | among(tokens["word"], ",", ";") | tokens.opens_sentence)
    refuted = np.isin(tokens.sentence, tokens.sentence[among(tokens["lemma"], *words.refuting)])
    return np.asarray(np.isin(stretch, stretch[opener]) * np.where(refuted, DENIED, ALLEGED))


def _spread(tokens: TokenTable, words: Modality, bits: Ints) -> Ints:
    """Pass marks down the tree, but not into clauses that make an assertion of their own."""
    tree, but = tokens.tree, among(tokens["lower"], *words.contrasts)
    finite = among(tokens["tag"], *_FINITE_TAGS)
    independent = finite | _has_child(
        tree, tree.has_role("nsubj") | finite & tree.has_role("aux", "auxpass", "cop")
    )
    contrasted = _has_child(tree, but & tree.has_role("cc")) | np.roll(but, 1)
    conditional = _has_child(tree, among(tokens["lower"], *words.conditions))[tree.head]
    purpose = _has_child(tree, among(tokens["lower"], *words.infinitive) & tree.has_role("mark"))
    barrier = (
        tree.has_role("relcl", "appos", "parataxis")
        | tree.has_role("acl") & ~purpose
        | tree.has_role("conj") & (independent | contrasted) & ~conditional
        | tree.has_role("advcl") & (independent | among(tokens["tag"], "VBN"))
    )
    ancestor = np.where(barrier, tokens.index, tree.head)
    for _ in range(int(np.bincount(tokens.sentence).max()).bit_length()):
        bits, ancestor = bits | bits[ancestor], ancestor[ancestor]
    return bits


def _has_child(tree: Tree, condition: Flags) -> Flags:
    found = np.zeros(len(condition), bool)
    found[tree.head[condition]] = True
    return found


def _next_where(condition: Flags) -> Ints:
    """For each token, the next one that meets the condition; the last token where none does."""
    places = np.append(np.flatnonzero(condition), len(condition) - 1)
    return places[np.searchsorted(places[:-1], np.arange(len(condition)), "right")]


def _until_punctuation(tokens: TokenTable, words: Modality) -> Ints:
    """With no parse, a clause is the words between two punctuation marks."""
    clause = np.cumsum(among(tokens["word"], ",", ";", ":", "(", ")") | run_starts(tokens.sentence))
    bits = np.zeros(len(tokens), np.int64)
    for bit, mood in (DENIED, words.denied), (ALLEGED, words.alleged), (PLANNED, words.planned):
        operator = among(tokens["word"], *mood.auxiliaries) | among(tokens["lower"], *mood.adverbs)
        if bit == DENIED:
            operator |= _negations(tokens, words) | among(tokens["lower"], *words.conditions)
        bits |= bit * np.isin(clause, clause[operator])
    return bits
