"""Which mentions stand in the places that a rule's words leave for their arguments."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from iobie_py.arrays import Flags, Ints, ranges
from iobie_py.knowledge.rules.kinds import Kinds
from iobie_py.knowledge.rules.trigger_matching import Slot, TriggerFinder
from iobie_py.tables.syntax import QUOTES

Fits = Callable[[int], bool]  # of a mention row

_MOST_SKIPPED = 4
_MOST_STEPS = 3  # from an argument's noun to its name
_MOST_SENTENCES_BACK = 3


class Arguments:
    """`doubtful` has a row for each token, and the other arrays one for each mention."""

    def __init__(
        self,
        finder: TriggerFinder,
        kinds: Kinds,
        doubtful: Flags,
        first: Ints,
        end: Ints,
        head: Ints,
        classes: Ints,
    ) -> None:
        self.tokens, self.words, self.grammar = finder.tokens, finder.words, finder.grammar
        self.tree, self.clauses, self.phrases = finder.tree, finder.clauses, finder.phrases
        self._kinds, self._doubtful, self._stop_words = kinds, doubtful, finder.language.stop_words
        self.first: list[int] = first.tolist()
        self.end: list[int] = end.tolist()
        self.head: list[int] = head.tolist()
        self.classes: list[int] = classes.tolist()
        rows, members = ranges(first, end)
        order = np.lexsort(((end - first)[rows], members))
        self._rows: list[int] = rows[order].tolist()
        self._bounds = np.append(0, np.bincount(members, minlength=len(self.tokens)).cumsum())

    def fill(self, slot: Slot, predicate: int, fits: Fits) -> list[int]:
        found = (self._along_parse(tokens, predicate, fits) for tokens in slot.parsed)
        rows = next(filter(None, found), None) or self._in_text(slot, predicate, fits)
        if rows and slot.partners:
            return list(dict.fromkeys(rows + self._along_parse(slot.partners, predicate, fits)))
        return rows

    def beside(self, slot: Slot, predicate: int, fits: Fits) -> int | None:
        """The mention next to the slot's edge, whatever part it plays in the sentence."""
        edge = slot.edge if slot.step > 0 else self._before_aside(slot.edge)
        return self._beside(edge, slot.step, predicate, fits, partial(self._skippable, slot))

    def covering(self, token: int) -> list[int]:
        """The mentions over a token, the shortest first."""
        return self._rows[self._bounds.item(token) : self._bounds.item(token + 1)]

    def _named_by(self, token: int, predicate: int) -> list[int]:
        """The mentions that the token heads, then those that hold it but not the predicate."""
        rows = self.covering(token)
        headed = [row for row in rows if self.head[row] == token]
        return headed + [row for row in rows if not self.first[row] <= predicate < self.end[row]]

    def _along_parse(
        self, tokens: Sequence[int], predicate: int, fits: Fits, steps: int = _MOST_STEPS
    ) -> list[int]:
        members = (member for lead in tokens for member in self.clauses.partners(lead, predicate))
        found = (row for token in members for row in self._referents(token, predicate, fits, steps))
        return list(dict.fromkeys(found))

    def _referents(self, token: int, predicate: int, fits: Fits, steps: int) -> list[int]:
        """The mention at a token, or else those that the phrase there stands for."""
        # In "her employer, Acme" and "5 dollars" the mention hangs below the argument.
        words = token, *self.tree.children(token, "appos", "flat", "nummod")
        rows = filter(fits, (row for word in words for row in self._named_by(word, predicate)))
        if (row := next(rows, None)) is not None:
            return [row]
        if not steps or self.words[token].pos in ("PROPN", "PRON", "VERB"):
            return []
        phrases = self.phrases
        further = partial(self._along_parse, predicate=predicate, fits=fits, steps=steps - 1)
        if names := self._names(token, predicate):
            return further(names)
        found = further(phrases.quantified(token))
        if phrases.is_common(token):
            found += self._classified(token, predicate, fits) + further(phrases.examples(token))
            found += filter(self._is_term, further(phrases.fields(token)))
            if not found and phrases.is_anaphoric(token):
                return [row for row in self._antecedents(token)[:1] if fits(row)]
        return found

    def _names(self, noun: int, predicate: int) -> list[int]:
        """The words that name what a noun describes: "X is a group that", "its rival X"."""
        copular = self.phrases.copular_noun(noun)
        if copular is not None and copular != predicate and not self._doubtful[copular]:
            return self.clauses.subjects(copular)
        return self.phrases.name_of(noun) if self.phrases.is_common(noun) else []

    def _is_term(self, row: int) -> bool:
        """Whether the mention is a common noun that only a rule finds, such as a sector."""
        lower = self.words[self.end[row] - 1].case == "lower"
        return lower and self._kinds.is_foreign(self.classes[row])

    def _classified(self, noun: int, predicate: int, fits: Fits) -> list[int]:
        """The mention in "the Zorblat backdoor" and "energy companies", not in "Acme shares"."""
        word, kinds = self.words[noun], self._kinds

        def is_classified(row: int) -> bool:
            named = kinds.is_noun_for(word, self.classes[row])
            if self._is_term(row):
                return named or word.lemma in self.grammar.member_nouns
            single = self.end[row] == noun and not self.phrases.is_plural(noun)
            single = single and self.phrases.determiner(noun) in self.grammar.definite_articles
            if kinds.is_foreign(self.classes[row]):
                return named or (single and kinds.may_be_noun_for(word, self.classes[row]))
            return named and single and self.words[noun - 1].pos == "PROPN"

        rows = (r for t in self.phrases.classified(noun) for r in self._named_by(t, predicate)[:1])
        return [row for row in rows if self.end[row] <= noun and fits(row) and is_classified(row)]

    def _antecedents(self, noun: int) -> list[int]:
        """What "this group" is: what was last called a group, or else the last named subject."""
        for earlier in self.phrases.introductions(noun):
            named = (r for name in self._names(earlier, noun) for r in self._named_by(name, noun))
            return list(named) or self._classified(earlier, noun, lambda _: True)
        word, sentence = self.words[noun], self.tokens.sentence
        collective = word.lemma in self.grammar.collective_nouns
        for row in self._foreign_subject(noun):
            near = sentence[noun] - sentence[self.first[row]] <= _MOST_SENTENCES_BACK
            if near and (collective or self._kinds.is_noun_for(word, self.classes[row])):
                return [row]
        return []

    def _foreign_subject(self, noun: int) -> list[int]:
        """The last named subject, if only rules find its class. The model resolves the others."""
        window = self.phrases.earlier(noun)
        rows = self._rows[self._bounds.item(window.start) : self._bounds.item(noun)]
        for row in reversed(rows):
            head = self.head[row]
            named = self.words[head].case != "lower" and self.words[head].pos != "PRON"
            if named and self.tree.role_of(head) == "nsubj":
                return [row] if self._kinds.is_foreign(self.classes[row]) else []
        return []

    def _in_text(self, slot: Slot, predicate: int, fits: Fits) -> list[int]:
        """The mention next to the trigger: all there is without a parse, or after a wrong one."""
        row = self.beside(slot, predicate, fits) if slot.step else None
        if row is None or self._is_modifier(row, slot, predicate):
            return []
        rows = [row]
        if self.tree.parsed:
            partners = self.clauses.conjuncts(self.head[row])[1:] if slot.step > 0 else []
            return list(dict.fromkeys(rows + self._along_parse(partners, predicate, fits)))
        while True:
            edge = self.end[row] if slot.step > 0 else self.first[row]
            row = self._beside(edge, slot.step, predicate, fits, self._is_conjunction)
            if row is None or edge in (self.first[row], self.end[row]):
                return rows
            rows.append(row)

    def _before_aside(self, edge: int) -> int:
        """Step back over ", a chemist," where it ends at the edge."""
        if not edge or self.words[edge - 1].word != ",":
            return edge
        before = range(max(self.tokens.sentence_start[edge - 1], edge - 8), edge - 1)
        commas = [token for token in before if self.words[token].word == ","]
        aside = commas and self.words[commas[-1] + 1].lower in self.grammar.articles
        return commas[-1] if aside else edge

    def _beside(
        self, edge: int, step: int, predicate: int, fits: Fits, skippable: Callable[[int], bool]
    ) -> int | None:
        sentence = range(self.tokens.sentence_start[predicate], self.tokens.sentence_end[predicate])
        origin = edge if step > 0 else edge - 1
        for token in range(origin, origin + step * (_MOST_SKIPPED + 1), step):
            if token not in sentence:
                break
            ends = self.first if step > 0 else self.end
            touching = [row for row in self.covering(token) if ends[row] == token + (step < 0)]
            if touching:
                return next(filter(fits, reversed(touching)), None)
            if not skippable(token):
                break
        return None

    def _is_conjunction(self, token: int) -> bool:
        return self.words[token].lower in self.grammar.conjunctions

    def _skippable(self, slot: Slot, token: int) -> bool:
        word, grammar = self.words[token], self.grammar
        if word.lower in grammar.articles or word.lower in QUOTES:
            return True
        if not word.pos:
            return word.lower in self._stop_words and word.lower not in grammar.conjunctions
        if slot.step > 0:
            attribute = word.pos == "VERB" and self.tree.role_of(token) == "amod"
            return attribute or word.pos in ("ADV", "ADJ") or word.lower in grammar.approximations
        relative = word.lower in grammar.relative_pronouns
        relative |= word.lower == "," and not any(slot.parsed)
        auxiliary = word.pos == "AUX" or word.lower in grammar.have
        return relative or auxiliary or word.pos == "ADV" or word.lemma in grammar.negations

    def _is_modifier(self, row: int, slot: Slot, predicate: int) -> bool:
        """Whether the mention only qualifies the argument: "Ada's sister", "a rival of Acme"."""
        role = self.tree.role_of(self.head[row])
        if slot.step < 0:
            return any(slot.parsed) and role in ("nmod", "obl", "obj")
        after = self.end[row]
        if after == self.tokens.sentence_end[after - 1]:
            return False
        if self.words[after].word == "-" and self.tokens.end[after - 1] == self.tokens.start[after]:
            return self.phrases.last_noun(after) != predicate  # "Boston-based"
        if self.words[after - 1].pos == "ADJ" and role == "amod":
            # "Is a Polish firm" and "targets Polish firms" speak of Poland; "bought a Polish firm"
            # does not.
            noun = self.phrases.last_noun(after)
            return not (noun is None or noun == predicate or self.words[noun].tag == "NNS")
        return self.words[after].tag == "POS" or (
            self.words[after].pos == "NOUN" and self.tree.role_of(after - 1) == "compound"
        )
