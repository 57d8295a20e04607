"""One view of a parse for the rules, whichever label scheme the parser uses."""

from functools import cached_property
from typing import cast

import numpy as np

from iobie_py.arrays import Flags
from iobie_py.preprocess.lexemes import Lexeme
from iobie_py.preprocess.tokens import TokenTable

ARTICLES = frozenset({"a", "an", "the"})
QUOTES = frozenset({'"', "'", "``", "''", "«", "»"})

# Universal Dependencies subtypes that matter here, and ClearNLP labels, under one name each.
_ROLES = {
    "nsubj:pass": "nsubj",
    "nsubjpass": "nsubj",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "nmod:poss": "poss",
    "dobj": "obj",
    "dative": "iobj",
    "neg": "advmod",
    "oprd": "xcomp",
    "compound:prt": "prt",
    "cc:preconj": "preconj",
    "pobj": "obl",
}
_CHUNK_PARTS = ("NOUN", "PROPN", "ADJ", "NUM")
_JOINERS = ("-", "&")


class Words:
    """The lexeme of each token."""

    def __init__(self, tokens: TokenTable) -> None:
        self.tokens = tokens

    def __getitem__(self, token: int) -> Lexeme:
        return self.tokens.lexemes[self.tokens.lexeme.item(token)]


class Tree:
    """The parse in the shape of Universal Dependencies: content words head function words."""

    def __init__(self, tokens: TokenTable) -> None:
        self.tokens = tokens
        named = [_ROLES.get(name, name.partition(":")[0].lower()) for name in tokens.dep_names]
        self.role_names = [*named, "case", "cop"]
        self.head, self.role = tokens.head.copy(), tokens.dep.copy()
        self.parsed = any(tokens.dep_names)
        labelled = {name: tokens.dep == number for number, name in enumerate(tokens.dep_names)}
        if "pobj" in labelled:
            self._promote(labelled["pobj"], demoted_role=len(named))
        for label in {"attr", "acomp"} & labelled.keys():
            copular = np.array([word.lemma == "be" for word in tokens.lexemes])[tokens.lexeme]
            self._promote(labelled[label] & copular[self.head], demoted_role=len(named) + 1)

    def has_role(self, *roles: str) -> Flags:
        return np.array([name in roles for name in self.role_names])[self.role]

    def role_of(self, token: int) -> str:
        return self._roles[token]

    def head_of(self, token: int) -> int:
        return int(self.head.item(token))

    def children(self, token: int, *roles: str) -> list[int]:
        (order, bounds), own = self._children, self._roles
        return [child for child in order[bounds[token] : bounds[token + 1]] if own[child] in roles]

    @cached_property
    def _roles(self) -> list[str]:
        roles = np.where(self.head == self.tokens.index, -1, self.role)
        return list(np.array([*self.role_names, "root"], object)[roles].tolist())

    @cached_property
    def _children(self) -> tuple[list[int], list[int]]:
        order = np.argsort(self.head, kind="stable")
        return order.tolist(), np.searchsorted(self.head[order], np.arange(len(order) + 1)).tolist()

    def _promote(self, content: Flags, demoted_role: int) -> None:
        """Let content words change places with the function words that head them."""
        content = content & ~content[self.head]
        function, first = np.unique(self.head[content], return_index=True)
        promoted = np.flatnonzero(content)[first]
        successor = np.arange(len(self.head))
        successor[function] = promoted
        self.head[promoted] = self.head[function]
        self.head = successor[self.head]
        self.head[function] = promoted
        inherits = ~self.has_role("prep", "agent", "iobj")[function]
        self.role[promoted[inherits]] = self.role[function[inherits]]
        self.role[function] = demoted_role


def tree_of(tokens: TokenTable) -> Tree:
    """Made once for each batch."""
    if Tree not in tokens.memo:
        tokens.memo[Tree] = Tree(tokens)
    return cast(Tree, tokens.memo[Tree])


def phrase_beside(
    words: Words, edge: int, step: int, barred: Flags | None = None
) -> tuple[int, int] | None:
    """The name, else the noun chunk, that starts at `edge` (step 1) or ends there (step -1)."""
    tokens = words.tokens
    origin = edge if step > 0 else edge - 1
    if not 0 <= origin < len(tokens):
        return None
    limit = tokens.sentence_end[origin] if step > 0 else tokens.sentence_start[origin] - 1
    outwards = range(origin, limit, step)
    named = _is_name(words, origin)
    run: list[int] = []
    for token in outwards:
        word = words[token]
        joins = word.word in _JOINERS or (word.word.isdecimal() and step > 0)
        fits = _is_name(words, token) if named else word.pos in _CHUNK_PARTS
        if not (fits or (joins and run)) or (barred is not None and barred[token]):
            break
        run.append(token)
    if not run and not words[origin].pos and words[origin].word.isalnum():
        run = [origin]  # with no tags, one word is all that can be said
    run.sort()
    while run and ((words[run[-1]].pos == "ADJ" and not named) or words[run[-1]].word in _JOINERS):
        run.pop()
    while run and words[run[0]].word in _JOINERS:
        run.pop(0)
    return (run[0], run[-1] + 1) if run else None


def _is_name(words: Words, token: int) -> bool:
    word = words[token]
    if word.pos == "PROPN":
        return True
    opening = words.tokens.opens_sentence[token] and word.pos != ""
    return word.word[0].isupper() and not opening and word.pos != "PRON"
