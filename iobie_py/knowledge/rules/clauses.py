"""The arguments of a predicate in a parse, as tokens."""

from collections.abc import Iterable

from iobie_py.knowledge.schema.terms import reachable
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable

RELATIVE_PRONOUNS = frozenset({"who", "whom", "which", "that"})


class Clauses:
    def __init__(self, tokens: TokenTable) -> None:
        self.tree, self.words = tokens.tree, Words(tokens)

    def subjects(self, predicate: int) -> list[int]:
        """What the predicate is said of, though an earlier verb or a noun may supply it."""
        tree = self.tree
        if own := tree.children(predicate, "nsubj"):
            return [self._antecedent(token, predicate) for token in own]
        head, role = tree.head_of(predicate), tree.role_of(predicate)
        if role in ("relcl", "acl", "amod"):
            return [head]
        if role == "xcomp":
            return tree.children(head, "obj") or self.subjects(head)
        inherited = self.subjects(head) if role in ("conj", "advcl") else []
        return inherited if self.is_verb(predicate) else inherited + self.described(predicate)

    def direct_objects(self, verb: int) -> list[int]:
        tree = self.tree
        if own := tree.children(verb, "obj"):
            return [self._antecedent(token, verb) for token in own]
        if shared := self._shared(verb, None):
            return shared
        gap = self._gap(verb)
        return [] if self._stranded(verb) else gap

    def obliques(self, predicate: int, marker: str) -> list[int]:
        """What follows a preposition, such as "Acme" in "works for Acme"."""
        tree = self.tree
        found = [self._antecedent(token, predicate) for token in self._marked(predicate, marker)]
        if marker == "of" and not self.is_verb(predicate):
            found += tree.children(predicate, "poss", "compound")
        if not found and marker in self._stranded(predicate):
            found = self._gap(predicate)
        return found or self._shared(predicate, marker)

    def conjuncts(self, token: int) -> list[int]:
        """The token and the nouns that are coordinated with it."""
        tree = self.tree

        def partners(member: int) -> Iterable[int]:
            for other in tree.children(member, "conj"):
                clause = self.is_verb(other) or tree.children(other, "nsubj", "cop")
                if not clause and self.markers(other) in ([], self.markers(token)):
                    yield other

        return reachable([token], partners)

    def partners(self, token: int, predicate: int) -> list[int]:
        """The conjuncts that share the predicate: not Bob in "Ada, born in 1815, and Bob"."""
        return [other for other in self.conjuncts(token) if not token < predicate < other]

    def is_passive(self, verb: int) -> bool:
        tree = self.tree
        if tree.children(verb, "auxpass"):
            return True
        if self.words[verb].tag not in ("VBN", "VBD") or tree.children(verb, "obj", "aux"):
            return False
        head, role = tree.head_of(verb), tree.role_of(verb)
        shares_auxiliary = role == "conj" and not tree.children(verb, "nsubj")
        return bool(self._marked(verb, "by")) or (shares_auxiliary and self.is_passive(head))

    def is_verb(self, token: int) -> bool:
        return self.words[token].pos in ("VERB", "AUX")

    def markers(self, token: int) -> list[str]:
        """The prepositions that introduce a noun or a clause."""
        return [self.words[child].lower for child in self.tree.children(token, "case", "mark")]

    def _marked(self, predicate: int, marker: str) -> list[int]:
        below = self.tree.children(predicate, "obl", "nmod", "advcl", "xcomp", "acl")
        return [token for token in below if marker in self.markers(token)]

    def described(self, noun: int) -> list[int]:
        """What a noun such as "CEO" describes, by apposition, as a title or across a copula."""
        tree = self.tree
        head, role = tree.head_of(noun), tree.role_of(noun)
        found = tree.children(noun, "appos", "flat")
        title = role == "compound" or (role == "nmod" and not self.markers(noun))
        if title or role == "appos" or (role == "nsubj" and tree.children(head, "cop")):
            found.append(head)
        elif role == "obl" and "as" in self.markers(noun):
            found += self.subjects(head)
        return found

    def _antecedent(self, token: int, verb: int) -> int:
        if self.words[token].lower in RELATIVE_PRONOUNS:
            while self.tree.role_of(verb) in ("conj", "xcomp"):
                verb = self.tree.head_of(verb)
            if self.tree.role_of(verb) in ("relcl", "acl"):
                return self.tree.head_of(verb)
        return token

    def _gap(self, verb: int) -> list[int]:
        """The noun that a relative clause leaves out: "the firm Ada founded"."""
        subjects = self.tree.children(verb, "nsubj")
        filled = any(self.words[token].lower not in RELATIVE_PRONOUNS for token in subjects)
        return [self.tree.head_of(verb)] if filled and self.tree.role_of(verb) == "relcl" else []

    def _stranded(self, verb: int) -> list[str]:
        below = self.tree.children(verb, "obl", "case", "prep", "prt", "advmod")
        return [self.words[token].lower for token in below if self.words[token].pos == "ADP"]

    def _shared(self, verb: int, marker: str | None) -> list[int]:
        """The object of both verbs in "founded and runs Acme", on whichever it hangs."""
        tree = self.tree
        partners = tree.children(verb, "conj")
        if tree.role_of(verb) == "conj":
            partners.append(tree.head_of(verb))
        return [
            token
            for partner in partners
            for token in (
                self._marked(partner, marker) if marker else tree.children(partner, "obj")
            )
            if token > max(verb, partner)
            and not tree.children(max(verb, partner), "nsubj")
            and self.words[min(verb, partner) + 1].pos in ("CCONJ", "PUNCT")
        ]
