"""One view of a parse, whichever label scheme the parser uses."""

from functools import cached_property

import numpy as np

from iobie_py.arrays import Flags, Ints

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


class Tree:
    """The parse in the shape of Universal Dependencies: content words head function words."""

    def __init__(self, head: Ints, dep: Ints, dep_names: list[str], copula: Flags) -> None:
        """The arguments are the columns of a `TokenTable`; `copula` marks the copular verbs."""
        named = [_ROLES.get(name, name.partition(":")[0].lower()) for name in dep_names]
        self.role_names = [*named, "case", "cop"]
        self.head, self.role = head.copy(), dep.copy()
        self.parsed = any(dep_names)
        labelled = {name: dep == number for number, name in enumerate(dep_names)}
        if "pobj" in labelled:
            self._promote(labelled["pobj"], demoted_role=len(named))
        for label in {"attr", "acomp"} & labelled.keys():
            self._promote(labelled[label] & copula[self.head], demoted_role=len(named) + 1)

    def has_role(self, *roles: str) -> Flags:
        """Of shape (tokens,). A role is a dependency label under its name in `role_names`."""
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
        roles = np.where(self.head == np.arange(len(self.head)), -1, self.role)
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
