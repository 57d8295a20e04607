"""Where a trigger's words occur, and where each occurrence expects its two arguments."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import regex

from iobie_py.knowledge.rules.clauses import Clauses
from iobie_py.knowledge.rules.hits import Bound, in_language
from iobie_py.knowledge.rules.phrases import fold
from iobie_py.lang import language_of
from iobie_py.tables.syntax import ARTICLES, Words
from iobie_py.tables.tokens import TokenTable

_BE = frozenset({"be", "is", "are", "was", "were", "been", "being", "am"})
_HAVE = frozenset({"have", "has", "had"})
_PREPOSITIONS = """about after against as at before between by during for from in inside into
    near of off on over since through to under until with within"""
_WORD = regex.compile(r"'s\b|[\w\p{M}]+|\S")
_INFLECTED_TAGS = ("VBZ", "VBD", "VBG", "NNS")
_DEPUTIES = frozenset({"vice", "deputy", "lieutenant", "grand", "step"})
_MOST_INSERTED = 2


class Slot(NamedTuple):
    """Where one argument is sought: among the `parsed` tokens, else in the text beside `edge`.

    `parsed` lists alternatives, the likeliest first. `step` is 1 to look right of the edge, -1 to
    look left, and 0 where the text offers nothing.
    """

    parsed: list[list[int]]
    edge: int
    step: int


class TriggerMatch(NamedTuple):
    bound: Bound
    predicate: int
    subject: Slot
    object: Slot


class Form(NamedTuple):
    """One word of a trigger. "founded" has the lemma "found", which the past of "find" has not."""

    spelling: str
    lemmas: set[str]


class Trigger:
    """A trigger's words, less articles and leading auxiliaries, each with its possible lemmas."""

    def __init__(self, bound: Bound, language: str) -> None:
        self.bound = bound
        words: list[str] = _WORD.findall(fold(bound.rule.text))
        self.passive = self.copular = False
        prepositions = _PREPOSITIONS.split()
        if language == "en":
            words = [word for word in words if word not in ARTICLES] or words
            while len(words) > 1 and words[1] not in prepositions and _is_auxiliary(*words[:2]):
                self.passive |= words.pop(0) in _BE
            self.copular = words[0] in _BE
        self.forms = [
            Form(
                word,
                {
                    word,
                    *(language_of(language).lexicon.lemma(word, tag) for tag in _INFLECTED_TAGS),
                },
            )
            for word in words
        ]
        self.participle = _is_participle(words[0], language)
        self.passive &= self.participle
        # In other languages, only the parse can tell whether the last word is a preposition.
        marked = len(words) > 1 and (words[-1] in prepositions or language != "en")
        self.marker = words[-1] if marked else None
        self.core = self.forms[:-1] if marked else self.forms


@lru_cache(maxsize=8)
def _by_opening(rules: tuple[Bound, ...], language: str) -> dict[str, list[Trigger]]:
    found: dict[str, list[Trigger]] = {}
    for bound in in_language(rules, language):
        trigger = Trigger(bound, language)
        for form in trigger.forms[0].lemmas:
            found.setdefault(form, []).append(trigger)
    return found


def _is_participle(word: str, language: str) -> bool:
    return language_of(language).lexicon.lemma(word, "VBN") != word or word.endswith("ed")


def _is_auxiliary(word: str, following: str) -> bool:
    return word in _BE or (
        word in _HAVE and (following == "been" or _is_participle(following, "en"))
    )


class TriggerFinder:
    def __init__(self, tokens: TokenTable) -> None:
        self.tokens = tokens
        self.words = Words(tokens)
        self.tree = tokens.tree
        self.clauses = Clauses(tokens)

    def find(self, rules: Sequence[Bound]) -> Iterator[TriggerMatch]:
        tokens = self.tokens
        by_opening = _by_opening(tuple(rules), tokens.language)
        opened = [
            []
            if by_opening.keys().isdisjoint(forms)
            else list(dict.fromkeys(t for form in forms for t in by_opening.get(form, ())))
            for forms in self._forms
        ]
        for token in np.flatnonzero(
            np.array(list(map(bool, opened)), bool)[tokens.lexeme]
        ).tolist():
            for trigger in opened[tokens.lexeme[token]]:
                if slots := self._slots(trigger, token):
                    subject, target = slots[::-1] if trigger.bound.rule.inverse else slots
                    yield TriggerMatch(trigger.bound, self._predicate(token), subject, target)

    @cached_property
    def _forms(self) -> list[tuple[str, ...]]:
        """Per lexeme: its spelling and its lemma, then the first piece of a token like "co-led"."""
        spellings = [fold(word.word) for word in self.tokens.lexemes]
        return [
            (spelling, word.lemma, *(() if spelling.isalpha() else _WORD.findall(spelling)[:1]))
            for spelling, word in zip(spellings, self.tokens.lexemes, strict=True)
        ]

    def _predicate(self, token: int) -> int:
        return self.tree.head_of(token) if self.tree.role_of(token) == "cop" else token

    def _slots(self, trigger: Trigger, token: int) -> tuple[Slot, Slot] | None:
        """The slots of the trigger's own subject and object, if its words are all here."""
        in_text = self._in_text(trigger.forms, token)
        members = self._in_text(trigger.core, token) or self._in_parse(trigger.core, token)
        if not members or self._is_deputy(token):
            return None
        top = next((m for m in members if self.tree.head_of(m) not in members), members[0])
        left = Slot([self.clauses.subjects(self._predicate(top))], token, -1)
        edge, step = (in_text[-1] + 1, 1) if in_text else (token, 0)
        if trigger.copular and self.tree.role_of(token) == "cop":
            complement = self.tree.head_of(token)
            fits = self.clauses.markers(complement)[:1] == list(filter(None, [trigger.marker]))
            return left, Slot([[complement] if fits else []], edge, step)
        is_verb = self.clauses.is_verb(top)
        if is_verb and (trigger.marker is None or (trigger.marker == "by" and trigger.participle)):
            return self._by_voice(trigger, top, members, left)
        marker = trigger.marker or "of"
        if trigger.marker is None and self._may_be_verb(top):
            return None
        objects = [found for member in members for found in self.clauses.obliques(member, marker)]
        if is_verb and trigger.participle and len(members) == 1:
            # "founded in" is said of what was founded, "joined in" of who joined.
            patients = self.tree.children(top, "obj")
            if patients and not self.clauses.is_passive(top):
                fallback = [] if trigger.passive else left.parsed
                left = Slot([patients, *fallback], token, 0 if trigger.passive else -1)
            objects = objects or [o for p in patients for o in self.clauses.obliques(p, marker)]
        return left, Slot([objects], edge, step)

    def _is_deputy(self, token: int) -> bool:
        """The vice president of a firm is not its president."""
        before = range(max(token - 2, self.tokens.sentence_start[token]), token)
        words = [self.words[place].lower for place in before if self.words[place].word != "-"]
        return bool(words) and words[-1] in _DEPUTIES and not self.clauses.is_verb(token)

    def _may_be_verb(self, noun: int) -> bool:
        """Read as a noun and as a verb, "Acme funds Globex" says opposite things."""
        word = self.words[noun]
        homograph = word.tag == "NNS" and word.lemma in language_of(
            self.tokens.language
        ).lexicon.senses.get("v", ())
        return homograph and not self.tree.children(noun, "nmod", "poss")

    def _by_voice(
        self, trigger: Trigger, verb: int, members: list[int], left: Slot
    ) -> tuple[Slot, Slot]:
        clauses, after = self.clauses, max(members) + 1
        by_follows = after < self.tokens.sentence_end[verb] and self.words[after].lower == "by"
        participle = _is_participle(self.words[verb].lower, "en") or self.words[verb].tag == "VBN"
        passive = clauses.is_passive(verb) or (by_follows and participle)
        if passive and not (trigger.passive and trigger.marker is None):
            agent, patient = Slot([clauses.obliques(verb, "by")], after + 1, int(by_follows)), left
        elif trigger.passive and trigger.marker is None and not passive:
            agent, patient = (
                Slot([self.tree.children(verb, "iobj")], verb, 0),
                Slot([self.tree.children(verb, "obj")], verb, 0),
            )
        else:
            objects = [token for token in clauses.direct_objects(verb) if token not in members]
            objects = objects or [
                t for m in members for t in self.tree.children(m, "xcomp", "appos")
            ]
            agent, patient = left, Slot([objects], after, 1)
        return (patient, agent) if trigger.marker else (agent, patient)

    def _in_text(self, forms: list[Form], token: int) -> list[int]:
        """The tokens that spell the words from here on; articles and modifiers may intervene."""
        members: list[int] = []
        matched = inserted = 0
        for place in range(token, self.tokens.sentence_end[token]):
            if size := self._spells(place, forms[matched:]):
                members.append(place)
                matched, inserted = matched + size, 0
                if matched == len(forms):
                    return members
            elif members and inserted < _MOST_INSERTED and self._may_intervene(place):
                inserted += 1
            else:
                break
        return []

    def _may_intervene(self, token: int) -> bool:
        word = self.words[token]
        return word.lower in ARTICLES or word.pos in ("ADV", "ADJ") or word.lemma == "not"

    def _spells(self, token: int, forms: list[Form]) -> int:
        """How many of the words this one token accounts for."""
        spelling, lemma, *split = self._forms[self.tokens.lexeme.item(token)]
        if spelling == forms[0].spelling or lemma in forms[0].lemmas:
            return 1
        pieces = _WORD.findall(spelling) if split else []
        agree = sum(piece in form.lemmas for piece, form in zip(pieces, forms, strict=False))
        return agree if agree == len(pieces) else 0

    def _in_parse(self, forms: list[Form], token: int) -> list[int]:
        """The words as one connected piece of the tree: "set Acme up"."""
        members = [token] if self._spells(token, forms[:1]) else []
        for form in forms[1:]:
            roles = ("prt", "obj", "xcomp", "advmod")
            below = [child for member in members for child in self.tree.children(member, *roles)]
            match = next((child for child in below if self._spells(child, [form])), None)
            if match is None:
                return []
            members.append(match)
        return members
