"""Dependency paths from a predicate to its objects, as sequences for the CRF to label.

The way from the subject to the predicate holds no part of a pattern, so it is summed up as the
path's `origin`. Prepositions, a copula and a direct object hang beside the path, and join it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.knowledge.rules.clauses import Clauses
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates.paths import column

_OBJECTS = "obj", "iobj", "obl", "nmod", "xcomp", "appos"
_NOUNS = "NOUN", "PROPN"
_MOST_NOUNS = 2  # between the predicate and the object
_MOST_CONJUNCTS = 30
POSSESSIVE, APPOSITION, TITLE = "possessive", "apposition", "title"


class Step(NamedTuple):
    """One position of a path, as the CRF sees it."""

    word: str  # as it would stand in a pattern
    tag: str
    role: str
    note: str = ""  # a noun's supersense, or the kind of a verb's complement


class Path(NamedTuple):
    subject: int
    object: int
    origin: str  # how the subject is attached to the predicate
    steps: tuple[Step, ...]  # the last is the object


class PathFinder:
    """`named`, of shape (tokens,), marks mentions: a path may end at one, but not pass through."""

    def __init__(self, tokens: TokenTable, named: Flags) -> None:
        self.tokens, self.named = tokens, named.tolist()
        self.tree = tokens.tree
        self.clauses = Clauses(tokens)
        self.words, self.phrases = self.clauses.words, tokens.lang.phrases
        self.copula = Step(self.phrases.copula, "VB", "cop")

    def paths(self, wanted: Flags) -> Iterator[Path]:
        """Of the predicates among the wanted tokens, unless they are denied or hypothetical."""
        tokens, tree = self.tokens, self.tree
        if not tree.parsed:
            return
        wanted = wanted & (column(tokens, "doubted") == 0)
        free = wanted & ~np.array(self.named, bool)
        verb = among(tokens["pos"], "VERB") & ~tree.has_role(
            "aux", "auxpass", "cop", "amod", "case"
        )
        copular = np.zeros(len(tokens), bool)
        copular[tree.head[tree.has_role("cop")]] = True
        noun = among(tokens["pos"], *_NOUNS)
        copular |= copular[tree.head] & tree.has_role("conj") & noun
        for token in _rows(free & verb & ~copular):
            yield from self._from_verb(token)
        for token in _rows(wanted & copular):
            yield from self._from_copula(token)
        for token in _rows(free & noun & ~copular):
            yield from self._from_noun(token)

    def _from_verb(self, verb: int) -> Iterator[Path]:
        tree, word = self.tree, self.words[verb]
        # A verb that the lexicon lacks is more often a tagging error than a new word.
        mistagged = (
            word.tag in ("VB", "VBN", "VBP") and not word.supersense and word.lower == word.lemma
        )
        if mistagged or not (subjects := self._subjects(verb)):
            return
        origin, objects = self._origin(verb), tree.children(verb, "obj")
        participle = word.tag in self.phrases.participle_tags
        reduced = participle and not (objects or tree.children(verb, "aux", "nsubj"))
        passive = self.clauses.is_passive(verb) or reduced
        adverbs = (self.words[t].lower for t in tree.children(verb, "prt", "advmod") if t > verb)
        particles = [adverb for adverb in adverbs if adverb in self.phrases.particles][:1]
        complements = tree.children(verb, "obj", "ccomp", "xcomp")
        lead = Step(
            " ".join([word.lower if passive else word.lemma, *particles]),
            "passive" if passive else word.tag,
            "verb",
            self._complement(complements[0]) if complements else "",
        )
        beside = [self._step(token, "beside") for token in objects[:1] if self._is_noun(token)]
        for child in tree.children(verb, *_OBJECTS):
            before = (lead, *beside) if tree.role_of(child) == "obl" else (lead,)
            for target, steps in self._objects_below(child, before, _MOST_NOUNS):
                yield from self._paths_for_conjuncts(verb, subjects, target, origin, steps)
        if not objects and not passive and tree.role_of(verb) == "relcl":
            for target in self.clauses.direct_objects(verb):
                yield from self._paths_for_conjuncts(
                    verb, subjects, target, origin, (lead, self._end(target, "gap"))
                )

    def _from_copula(self, token: int) -> Iterator[Path]:
        subjects, lead = self._subjects(token), (self.copula,)
        for target, steps in self._objects_below(token, lead, _MOST_NOUNS, "predicate"):
            yield from self._paths_for_conjuncts(
                token, subjects, target, self._origin(token), steps
            )

    def _from_noun(self, noun: int) -> Iterator[Path]:
        """Of "Ada, the founder of Acme", "founder Ada" and "Bob's sister Ada"."""
        tree, described = self.tree, self.clauses.described(noun)
        described = [t for t in described if self.named[t] or self.words[t].pos == "PROPN"]
        if not described:
            return
        title = tree.role_of(noun) in ("compound", "nmod") or bool(tree.children(noun, "flat"))
        owners = tree.children(noun, "poss") or tree.children(described[0], "poss") * title
        if owners and self.words[min(noun + 1, len(self.named) - 1)].word == "-":
            return  # a brother-in-law is no brother
        if owners:
            steps = (
                Step(self.phrases.possession, "VB", "verb"),
                self._step(noun),
                self._end(described[0]),
            )
            yield from self._paths_for_conjuncts(noun, owners, described[0], POSSESSIVE, steps)
        elif tree.role_of(noun) != "obl":  # "served as" has a verb of its own
            for target, found in self._objects_below(
                noun, (self.copula,), 1, "predicate", marked=False
            ):
                yield from self._paths_for_conjuncts(
                    noun, described, target, TITLE if title else APPOSITION, found
                )

    def _objects_below(
        self,
        token: int,
        before: tuple[Step, ...],
        nouns: int,
        role: str | None = None,
        *,
        marked: bool = True,
    ) -> Iterator[tuple[int, tuple[Step, ...]]]:
        """Each object at or below the token, and the steps to it."""
        tree, word = self.tree, self.words[token]
        nominal = self.named[token] or word.pos in (*_NOUNS, "NUM") or word.pronoun
        if not (nominal or (role and word.pos in ("ADJ", "VERB"))):
            return
        cases = tree.children(token, "case") * marked
        markers = [
            self.words[child].lower for child in cases if child < token and not self.named[child]
        ]
        before += (Step(" ".join(markers), "IN", "case"),) * bool(markers)
        # "The son" is no argument where the text says "the son of Ada".
        below = () if self.named[token] else tree.children(token, "nmod")
        marked_below = (" ".join(self.clauses.markers(child)) for child in below)
        if nominal and not any(marker in self.phrases.genitive for marker in marked_below):
            yield token, (*before, self._end(token, role))
        if nouns and not self.named[token]:
            through = *before, self._step(token, role)
            for child in tree.children(token, "obl", "nmod", "appos"):
                if tree.role_of(child) != "appos" or role is None:
                    yield from self._objects_below(child, through, nouns - 1)

    def _paths_for_conjuncts(
        self, predicate: int, subjects: list[int], target: int, origin: str, steps: tuple[Step, ...]
    ) -> Iterator[Path]:
        # A coordinated predicate noun has paths of its own.
        alone = steps[-1].role == "predicate" and origin not in (APPOSITION, TITLE)
        targets = [target] if alone else self.clauses.conjuncts(target)[:_MOST_CONJUNCTS]
        for first in subjects:
            for subject in self.clauses.partners(first, predicate)[:_MOST_CONJUNCTS]:
                if not self.named[subject]:  # in "her sister, Ada" the name hangs below
                    below = self.tree.children(subject, "appos", "flat")
                    subject = next((token for token in below if self.named[token]), subject)
                yield from (Path(subject, other, origin, steps) for other in targets)

    def _subjects(self, predicate: int) -> list[int]:
        """In "Ada is a chemist who works for Acme", it is Ada who works there."""
        found = []
        for subject in self.clauses.subjects(predicate):
            tree, first = self.tree, subject
            while tree.role_of(first) == "conj":
                first = tree.head_of(first)
            copular = tree.children(first, "cop") and not self.clauses.markers(first)
            described = self._is_noun(subject) and copular and first != predicate
            found += self.clauses.subjects(first) if described else [subject]
        return found

    def _origin(self, predicate: int) -> str:
        own = self.tree.children(predicate, "nsubj")
        if own and self.words[own[0]].lower not in self.tokens.lang.grammar.relative_pronouns:
            return "own" if len(own) == 1 else "several"
        return self.tree.role_of(predicate)

    def _is_noun(self, token: int) -> bool:
        return not self.named[token] and self.words[token].pos in _NOUNS

    def _complement(self, token: int) -> str:
        kind = "name" if self.named[token] else self.words[token].pos.lower()
        return f"{self.tree.role_of(token)}:{kind}"

    def _step(self, token: int, role: str | None = None) -> Step:
        word = self.words[token]
        kind = word.supersense.partition(".")[2]
        return Step(word.lemma, word.tag, role or self.tree.role_of(token), kind)

    def _end(self, token: int, role: str | None = None) -> Step:
        """Its note says whether it is a mention, or a noun with or without more to it."""
        step = self._step(token, role)
        if self.named[token] or self.words[token].pronoun:
            return Step("", step.tag, step.role, "mention")
        partial = self.tree.children(token, "nmod", "obl", "appos", "flat", "acl", "poss")
        return step._replace(note=f"{'partial' if partial else 'whole'}:{step.note}")


def _rows(flags: Flags) -> list[int]:
    rows: Ints = np.flatnonzero(flags)
    return list(rows.tolist())
