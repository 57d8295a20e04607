"""The arguments of a predicate in a parse, as tokens."""

from collections.abc import Iterable

from iobie_py.knowledge.schema.terms import reachable
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable


class Clauses:
    def __init__(self, tokens: TokenTable) -> None:
        self.tokens, self.tree, self.words = tokens, tokens.tree, Words(tokens)
        self.grammar = tokens.lang.grammar

    def subjects(self, predicate: int) -> list[int]:
        """What the predicate is said of, though an earlier verb or a noun may supply it."""
        tree = self.tree
        if own := tree.children(predicate, "nsubj"):
            return [self._antecedent(token, predicate) for token in own]
        head, role = tree.head_of(predicate), tree.role_of(predicate)
        if role == "amod" and predicate and self.words[predicate - 1].lower in self.grammar.have:
            # "Has audited Acme" is a perfect.
            return tree.children(predicate - 1, "nsubj") or [head]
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
        found = [self._antecedent(token, predicate) for token in self.marked(predicate, marker)]
        for token in tree.children(predicate, "obl"):
            # The parser hangs the last phrase on the one before it in "bought for $5m in 2001",
            # and in "sold to Acme by Globex".
            agent = marker == self.grammar.agentive and self.words[token].pos == "PROPN"
            if agent or (marker in self.grammar.temporal and self.is_amount(token)):
                found += self.marked(token, marker)
        if marker == self.grammar.genitive and not self.is_verb(predicate):
            found += tree.children(predicate, "poss", "compound")
        if not found and marker in self._stranded(predicate):
            found = self._gap(predicate)
        return found or self._shared(predicate, marker)

    def complements(self, predicate: int) -> list[int]:
        """A verb's objects, or what else depends on a verb or a noun, bar its subject."""
        tree = self.tree
        if self.is_verb(predicate):
            return self.direct_objects(predicate) or tree.children(predicate, "obl")
        return tree.children(predicate, "nmod", "obl") or tree.children(predicate, "poss")

    def agents_of_action(self, noun: int) -> list[int]:
        """ "Acme" in "the takeover of Globex by Acme", on whichever noun it hangs."""
        heads = noun, *self.marked(noun, self.grammar.genitive)
        return [token for head in heads for token in self.marked(head, self.grammar.agentive)]

    def performers(self, noun: int) -> list[int]:
        """ "Acme" in "Acme completed the takeover"."""
        verb = self.tree.head_of(noun)
        light = self.words[verb].lemma in self.grammar.light_verbs
        return self.subjects(verb) if light and self.tree.role_of(noun) == "obj" else []

    def is_thwarted(self, noun: int) -> bool:
        """Whether the action did not take place: "blocked the takeover", "the takeover failed"."""
        tree = self.tree
        # The parser may take the verb after a long subject for its modifier.
        verbs = tree.children(noun, "acl", "relcl")
        verbs += [tree.head_of(noun)] * (tree.role_of(noun) in ("obj", "nsubj"))
        return any(self.words[verb].lemma in self.grammar.thwarting_verbs for verb in verbs)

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
        agents = self.marked(verb, self.grammar.agentive)
        return bool(agents) or (shares_auxiliary and self.is_passive(head))

    def is_verb(self, token: int) -> bool:
        return self.words[token].pos in ("VERB", "AUX")

    def is_amount(self, token: int) -> bool:
        numeral = self.words[token].word[0].isdecimal() or self.words[token].pos == "NUM"
        return numeral or bool(self.tree.children(token, "nummod"))

    def markers(self, token: int) -> list[str]:
        """The prepositions that introduce a noun or a clause."""
        return [self.words[child].lower for child in self.tree.children(token, "case", "mark")]

    def marked(self, predicate: int, marker: str) -> list[int]:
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
        elif role == "obl" and self.grammar.essive in self.markers(noun):
            found += self.subjects(head)
        return found

    def _antecedent(self, token: int, verb: int) -> int:
        if self.words[token].lower in self.grammar.relative_pronouns:
            while self.tree.role_of(verb) in ("conj", "xcomp"):
                verb = self.tree.head_of(verb)
            if self.tree.role_of(verb) in ("relcl", "acl"):
                return self.tree.head_of(verb)
        return token

    def _gap(self, verb: int) -> list[int]:
        """The noun that a relative clause leaves out: "the firm Ada founded"."""
        subjects = self.tree.children(verb, "nsubj")
        relative = self.grammar.relative_pronouns
        filled = any(self.words[token].lower not in relative for token in subjects)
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
            for token in (self.marked(partner, marker) if marker else tree.children(partner, "obj"))
            if token > max(verb, partner)
            and not tree.children(max(verb, partner), "nsubj")
            and self.words[min(verb, partner) + 1].pos in ("CCONJ", "PUNCT")
        ]
