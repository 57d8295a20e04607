"""From the noun in an argument's place to the words that name what it stands for."""

from collections.abc import Iterator

import numpy as np

from iobie_py.knowledge.rules.clauses import Clauses

_NOUNS = ("NOUN", "PROPN")
_PLURALS = ("NNS", "NNPS")
_MOST_MODIFIERS = 8
_MOST_BEFORE_EXAMPLES = 8
_MOST_BEFORE_ANAPHOR = 300  # tokens


class NounPhrases:
    """The parser often misplaces names and lists, so word order has a say too."""

    def __init__(self, clauses: Clauses) -> None:
        self.clauses, self.tokens, self.grammar = clauses, clauses.tokens, clauses.grammar
        self.tree, self.words = clauses.tree, clauses.words
        self._anaphoric = self.tokens.lang.reference.anaphoric_determiners

    def is_common(self, token: int) -> bool:
        return self.words[token].pos == "NOUN"

    def is_plural(self, token: int) -> bool:
        return self.words[token].tag in _PLURALS

    def determiner(self, noun: int) -> str:
        return next((self.words[t].lower for t in self.tree.children(noun, "det")), "")

    def last_noun(self, start: int) -> int | None:
        """The head of the noun phrase that starts here: the name, if one ends it."""
        last = None
        for token in range(start, self.tokens.sentence_end[start - 1])[: _MOST_MODIFIERS + 1]:
            word = self.words[token]
            if word.pos in _NOUNS:
                if word.pos == "NOUN" and last is not None and self._ends_phrase(last):
                    break
                last = token
            elif (last is not None and self._ends_phrase(last)) or not (
                word.pos in ("ADJ", "DET", "NUM")
                or word.word in ("-", "&")
                or self.tree.role_of(token) in ("amod", "compound")
            ):
                break
        return last

    def _ends_phrase(self, noun: int) -> bool:
        modifies = self.tree.role_of(noun) in ("compound", "amod", "nmod")
        return not (modifies and self.tree.head_of(noun) > noun)

    def name_of(self, noun: int) -> list[int]:
        """ "Acme" for the noun in "its rival Acme" and in "Acme, a firm that ..."."""
        tree, after = self.tree, noun + 1
        if after < self.tokens.sentence_end[noun] and self.words[after].pos == "PROPN":
            return [] if tree.role_of(after) == "nsubj" and self._ends_phrase(noun) else [after]
        return [tree.head_of(noun)] if tree.role_of(noun) == "appos" else []

    def copular_noun(self, noun: int) -> int | None:
        """The noun itself in "is a group", and "one" in "is one of the firms"."""
        head, markers = self.tree.head_of(noun), self.clauses.markers(noun)
        singled = self.words[head].lower in self.grammar.singling_words
        if singled and markers == [self.grammar.genitive]:
            noun, markers = head, self.clauses.markers(head)
        return noun if self.tree.children(noun, "cop") and not markers else None

    def quantified(self, noun: int) -> list[int]:
        """ "sectors" for the first noun of "a variety of sectors"."""
        if self.words[noun].lemma not in self.grammar.quantity_nouns:
            return []
        return self.clauses.marked(noun, self.grammar.genitive)

    def examples(self, noun: int) -> list[int]:
        """The first of those that follow: "sectors in Asia, including energy and mining"."""
        end = self.tokens.sentence_end.item(noun)
        for token in range(noun + 1, end - 1)[:_MOST_BEFORE_EXAMPLES]:
            word = self.words[token]
            for phrase in self.grammar.exemplifiers:
                after = token + len(phrase)
                if word.lower == phrase[0] and after < end:
                    if self.words[after - 1].lower != phrase[-1]:
                        continue
                    if self.tree.role_of(token) == "case" and self.tree.head_of(token) > token:
                        return [self.tree.head_of(token)]
                    return [last] if (last := self.last_noun(after)) is not None else []
            # A nearer noun would be the one that the examples illustrate.
            if word.pos in ("NOUN", "VERB", "AUX") or not (
                self.is_plural(noun) or word.word == ","
            ):
                break
        return []

    def classified(self, noun: int) -> list[int]:
        """The noun's modifiers, each of a list: "energy and mining companies"."""
        before = [t for t in self.tree.children(noun, "compound", "amod", "nmod") if t < noun]
        return [t for first in before for t in self.clauses.conjuncts(first) if t < noun]

    def fields(self, noun: int) -> list[int]:
        """ "sector" for the first noun of "companies in the energy sector"."""
        grammar = self.grammar
        if not (self.words[noun].lemma in grammar.member_nouns and self.is_plural(noun)):
            return []
        after = noun + 1
        if after == self.tokens.sentence_end[noun] or self.tree.role_of(after) != "case":
            return []
        return [self.tree.head_of(after)] if self.words[after].lower in grammar.locative else []

    def is_anaphoric(self, noun: int) -> bool:
        """ "This group" and "the threat group", not "the group of 1990" or "the other group"."""
        return (
            self.determiner(noun) in self._anaphoric
            and not self.is_plural(noun)
            and not self.tree.children(noun, "amod", "nmod", "relcl", "acl", "appos", "flat", "cop")
            and all(map(self.is_common, self.tree.children(noun, "compound")))
        )

    def earlier(self, noun: int) -> range:
        """The tokens before the noun in which an antecedent is sought."""
        document = self.tokens.document
        start = int(document.searchsorted(document[noun]))
        return range(max(start, noun - _MOST_BEFORE_ANAPHOR), noun)

    def introductions(self, noun: int) -> Iterator[int]:
        """The earlier uses of an anaphoric noun that are not anaphoric, the latest first."""
        lemma, window = self.tokens["lemma"], self.earlier(noun)
        same = np.flatnonzero(lemma[window.start : noun] == lemma[noun]) + window.start
        return (t for t in same[::-1].tolist() if self.is_common(t) and not self.is_anaphoric(t))
