"""Which tokens lie in a clause that is denied or merely hypothetical."""

import numpy as np

from iobie_py.arrays import Flags, Ints, run_starts
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import TokenTable
from iobie_py.tables.tree import Tree

_NEGATIONS = """not n't never no neither nor cannot nobody none nothing
    nicht kein keine nie niemals pas jamais nunca non não niet nooit не"""
_MODALS = "can ca could may might must shall should will wo 'll would ought"
_HEDGES = "allegedly supposedly purportedly perhaps maybe possibly hardly"
_CONDITIONS = "if unless whether"
# Words whose complement need not be true: "plans to", "denied that", "unlikely to".
_NON_FACTIVE = """agree aim allege apply ask aspire attempt claim consider decide decline deny doubt
    dream expect fail false hope imagine intend intention likely need offer plan possible prepare
    pretend promise propose refuse rumor rumored rumour rumoured schedule seek suppose suspect
    threaten try unable unclear unlikely untrue urge want wish wonder"""
_FINITE_TAGS = ("VBD", "VBZ", "VBP")


def unasserted(tokens: TokenTable) -> Flags:
    """Mark what negation, a modal, a condition, a question or a word like "plan" governs.

    Relative clauses and appositions stay asserted: "Bob never met Ada, who runs Acme".
    """
    tree = tokens.tree
    questions = np.zeros(len(tokens), bool)
    questions[tokens.sentence_start[among(tokens["word"], "?")]] = True
    questioned: Flags = questions[tokens.sentence_start]
    if not tree.parsed:
        return questioned | _until_punctuation(tokens)
    # "Was Ada born in London?" is easily parsed as a noun and a clause that describes it.
    asked = questioned & ((tree.head == tokens.index) | tree.has_role("acl"))
    return _spread(tokens, tree, _governed(tokens, tree) | asked)


def _words(tokens: TokenTable, column: str, *lists: str) -> Flags:
    return among(tokens[column], *" ".join(lists).split())


def _negations(tokens: TokenTable) -> Flags:
    emphatic = np.roll(_words(tokens, "lower", "only just merely doubt"), -1)
    abbreviation = among(tokens["word"], "No", "NO") & ~tokens.opens_sentence
    return _words(tokens, "lower", _NEGATIONS) & ~emphatic & ~abbreviation


def _governed(tokens: TokenTable, tree: Tree) -> Flags:
    """The tokens that head a denied or hypothetical clause or phrase."""
    head, lower = tree.head, tokens["lower"]
    negation = _negations(tokens)
    modal = _words(tokens, "lower", _MODALS) & among(tokens["pos"], "AUX")
    ceased = np.roll(negation, 1) & among(lower, "longer")
    operator = negation | ceased | modal | _words(tokens, "lower", _HEDGES)
    condition = _words(tokens, "lower", _CONDITIONS)
    verb = among(tokens["pos"], "VERB")
    non_factive = _words(tokens, "lemma", _NON_FACTIVE)
    marked = np.zeros(len(tokens), bool)

    marked[head[operator | condition]] = True
    marked[
        head[among(lower, "without", "instead", "rather") & tree.has_role("mark", "case", "cc")]
    ] = True
    # "No one works there" and "if she joins, she leads" deny the clause above, too.
    negated_argument = _has_child(tree, negation) & tree.has_role("nsubj", "obj")
    marked[head[negated_argument | _has_child(tree, condition) & tree.has_role("advcl")]] = True
    to = among(lower, "to")
    infinitive = _has_child(tree, to & tree.has_role("mark", "aux"))
    complement = (
        tree.has_role("xcomp", "ccomp", "csubj") | tree.has_role("advcl", "acl") & infinitive
    )
    marked |= complement & non_factive[head]

    # Word order finds the verb again where the parser attached the operator wrongly.
    prospective = non_factive | _words(tokens, "lower", "going about set due")
    opener = operator | to & np.roll(prospective, 1)
    following = _next_where(~among(tokens["pos"], "ADV", "AUX", "PART"))[opener]
    marked[following[verb[following] & (tokens.sentence[following] == tokens.sentence[opener])]] = (
        True
    )
    return marked


def _spread(tokens: TokenTable, tree: Tree, marked: Flags) -> Flags:
    """Pass marks down the tree, but not into clauses that make an assertion of their own."""
    head = tree.head
    finite = among(tokens["tag"], *_FINITE_TAGS)
    independent = finite | _has_child(
        tree, tree.has_role("nsubj") | finite & tree.has_role("aux", "auxpass", "cop")
    )
    contrasted = _has_child(tree, among(tokens["lower"], "but") & tree.has_role("cc"))
    contrasted |= np.roll(among(tokens["lower"], "but"), 1)
    conditional = _has_child(tree, _words(tokens, "lower", _CONDITIONS))[head]
    barrier = (
        tree.has_role("relcl", "appos", "parataxis", "acl")
        | tree.has_role("conj") & (independent | contrasted) & ~conditional
        | tree.has_role("advcl") & (independent | among(tokens["tag"], "VBN"))
    )
    ancestor = np.where(barrier, tokens.index, head)
    for _ in range(int(np.bincount(tokens.sentence).max()).bit_length()):
        marked, ancestor = marked | marked[ancestor], ancestor[ancestor]
    return marked


def _has_child(tree: Tree, condition: Flags) -> Flags:
    found = np.zeros(len(condition), bool)
    found[tree.head[condition]] = True
    return found


def _next_where(condition: Flags) -> Ints:
    """For each token, the next one that meets the condition; the last token where none does."""
    places = np.append(np.flatnonzero(condition), len(condition) - 1)
    return places[np.searchsorted(places[:-1], np.arange(len(condition)), "right")]


def _until_punctuation(tokens: TokenTable) -> Flags:
    """With no parse, a clause is the words between two punctuation marks."""
    operator = _negations(tokens)
    if tokens.language == "en":
        operator |= _words(tokens, "word", _MODALS) | _words(tokens, "lower", _HEDGES, _CONDITIONS)
    breaks = among(tokens["word"], ",", ";", ":", "(", ")") | run_starts(tokens.sentence)
    clause = np.cumsum(breaks)
    return np.isin(clause, clause[operator])
