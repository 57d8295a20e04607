"""Where a rule's words occur, and where each occurrence expects its two arguments."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from iobie_py.knowledge.rules.clauses import Clauses
from iobie_py.knowledge.rules.noun_phrases import NounPhrases
from iobie_py.knowledge.rules.phrases import fold
from iobie_py.knowledge.rules.trigger_forms import WORD, Form, Trigger, is_participle
from iobie_py.tables.tokens import TokenTable

_MOST_INSERTED = 2
_MOST_BEFORE_PARTNER = 12
_ACTIONS = ("noun.act", "noun.event", "noun.communication")

Item = TypeVar("Item")


class Slot(NamedTuple):
    """Where one argument is sought: among the `parsed` tokens, else in the text beside `edge`.

    `parsed` lists alternatives, the likeliest first. `step` is 1 to look right of the edge, -1 to
    look left, and 0 where the text offers nothing. `partners` share the place with what is found.
    """

    parsed: list[list[int]]
    edge: int
    step: int
    partners: Sequence[int] = ()

    @property
    def is_absent(self) -> bool:
        """Whether the sentence has no such place, as a passive may have none for the agent."""
        return not (self.step or any(self.parsed))


class Occurrence(NamedTuple):
    """A trigger's tokens, and the places of what it is written after and before."""

    members: list[int]
    predicate: int
    before: Slot
    after: Slot


@lru_cache(maxsize=1 << 16)
def _forms(word: str, lemma: str) -> tuple[str, ...]:
    """A word's spelling and its lemma, then the first piece of a token like "co-led"."""
    spelling = fold(word)
    return spelling, lemma, *(() if spelling.isalpha() else WORD.findall(spelling)[:1])


class TriggerFinder:
    def __init__(self, tokens: TokenTable) -> None:
        self.tokens, self.tree = tokens, tokens.tree
        self.language = tokens.lang
        self.grammar = self.language.grammar
        self.clauses = Clauses(tokens)
        self.words = self.clauses.words
        self.phrases = NounPhrases(self.clauses)

    @cached_property
    def _forms(self) -> list[tuple[str, ...]]:
        return [_forms(word.word, word.lemma) for word in self.tokens.lexemes]

    def openings(self, index: Mapping[str, Sequence[Item]]) -> Iterator[tuple[int, Item]]:
        """Each token that is a form in the index, with each item under that form."""
        opened = [
            []
            if index.keys().isdisjoint(forms)
            else list(dict.fromkeys(item for form in forms for item in index.get(form, ())))
            for forms in self._forms
        ]
        lexeme = self.tokens.lexeme
        for token in np.flatnonzero(np.array(list(map(bool, opened)), bool)[lexeme]).tolist():
            yield from ((token, item) for item in opened[lexeme.item(token)])

    def occurrence(self, trigger: Trigger, token: int, dated: bool = False) -> Occurrence | None:
        """The trigger from this token on, if its words are all here. It may be `dated`: followed
        by a date, before which "in" is as good as "on"."""
        if trigger.derived and self.words[token].pos != "NOUN":
            return None
        members = self.in_text(trigger.core, token) or self._in_parse(trigger.core, token)
        if not members or self._is_deputy(token):
            return None
        tree, clauses = self.tree, self.clauses
        # The "'s" of "'s takeover of" hangs on the owner, but does not head the words.
        content = [member for member in members if tree.role_of(member) != "case"] or members
        top = next(m for m in content if tree.head_of(m) == m or tree.head_of(m) not in content)
        predicate = tree.head_of(top) if tree.role_of(top) == "cop" else top
        spelt = self.in_text(trigger.forms, token)
        right = Slot([], spelt[-1] + 1, 1) if spelt else Slot([], token, 0)
        left = Slot([clauses.subjects(predicate)], self._left_edge(token), -1)
        markers = [trigger.marker or self.grammar.genitive]
        if dated and markers[0] in self.grammar.temporal:
            markers = sorted(self.grammar.temporal)

        if trigger.copular and tree.role_of(token) == "cop":
            predicate = tree.head_of(token)
            fits = clauses.markers(predicate)[:1] == list(filter(None, [trigger.marker]))
            left = left._replace(parsed=[clauses.subjects(predicate)])
            places = left, right._replace(parsed=[[predicate] if fits else []])
        elif compound := self._hyphenated(members[-1], trigger):
            places = compound[::-1] if trigger.marker else compound
        elif not clauses.is_verb(top):
            if trigger.marker is None and self._may_be_verb(top):
                return None
            if self._is_action(trigger, top) and clauses.is_thwarted(top):
                return None
            places = self._of_noun(trigger, top, members, markers, left, right)
        elif trigger.marker is None or (
            trigger.marker == self.grammar.agentive and trigger.participle
        ):
            places = self._by_voice(trigger, top, members, left)
        else:
            places = self._with_marker(trigger, top, members, markers, left, right)
        before, after = places[::-1] if trigger.swapped else places
        if trigger.marker and after.is_absent:
            return None
        return Occurrence(members, predicate, before, after)

    def _left_edge(self, token: int) -> int:
        return token - 2 if self._has_joint_prefix(token) else token

    def _has_joint_prefix(self, token: int) -> bool:
        """Whether it is "founded" in "co-founded"."""
        joint = self._follows_hyphen(token)
        return joint and self.words[token - 2].lower in self.grammar.joint_words

    def _follows_hyphen(self, token: int) -> bool:
        tokens = self.tokens
        return bool(
            token - 2 >= tokens.sentence_start[token]
            and self.words[token - 1].word == "-"
            and tokens.end[token - 2] + 1 == tokens.start[token]
        )

    def _hyphenated(self, last: int, trigger: Trigger) -> tuple[Slot, Slot] | None:
        """The two ends of "Boston-based firm" and of "Acme-owned Globex"."""
        if not self._follows_hyphen(last) or self.words[last - 2].case == "lower":
            return None
        plain = len(trigger.core) == 1 or trigger.core[0].spelling == "-"
        if not plain or self._has_joint_prefix(last):
            return None
        if trigger.derived or not is_participle(self.words[last].lower, self.language):
            return None
        noun = self.phrases.last_noun(last + 1)
        modified = self.clauses.subjects(last) if noun is None else [noun]
        return Slot([[last - 2]], last, 0), Slot([modified], last, 0)

    def _with_marker(
        self,
        trigger: Trigger,
        verb: int,
        members: list[int],
        markers: list[str],
        left: Slot,
        right: Slot,
    ) -> tuple[Slot, Slot]:
        clauses = self.clauses
        objects = [t for m in members for marker in markers for t in clauses.obliques(m, marker)]
        patients = self.tree.children(verb, "obj")
        if len(members) == 1 and patients:
            # "founded in" is said of what was founded, "joined in" of who joined.
            if trigger.participle and not clauses.is_passive(verb):
                only = trigger.passive or self.words[verb].lemma in self.grammar.patient_verbs
                left = Slot([patients] + left.parsed * (not only), left.edge, 0 if only else -1)
            nouns = (noun for patient in patients for noun in clauses.conjuncts(patient))
            below = (t for p in nouns for marker in markers for t in clauses.marked(p, marker))
            objects = objects or list(below)
        return left, right._replace(parsed=[objects])

    def _of_noun(
        self,
        trigger: Trigger,
        noun: int,
        members: list[int],
        markers: list[str],
        left: Slot,
        right: Slot,
    ) -> tuple[Slot, Slot]:
        clauses, grammar = self.clauses, self.grammar
        objects = [t for m in members for marker in markers for t in clauses.obliques(m, marker)]
        if not self._is_action(trigger, noun):
            # A modifier need not be the object ("a Boston supplier"), and an owner whose "'s" is
            # among the words comes before them.
            others = self.tree.children(noun, "compound") if trigger.derived else []
            others += [self.tree.head_of(member) for member in members if member < noun]
            return left, right._replace(parsed=[[t for t in objects if t not in others]])
        owners = self.tree.children(noun, "poss")
        agents = clauses.agents_of_action(noun)
        patients = clauses.marked(noun, grammar.genitive)
        if trigger.of_patient:  # "its founding in 1990", "the founding of Acme in 1990"
            objects += [
                t for p in patients for marker in markers for t in clauses.marked(p, marker)
            ]
            return Slot([patients or owners], noun, 0), right._replace(parsed=[objects])
        # The owner acts in "Acme's takeover of Globex", but not in "Globex's takeover by Acme".
        if not agents:
            objects = [token for token in objects if token not in owners]
        actors = agents or owners or clauses.performers(noun)
        # Without them, the tagger may have taken a verb for a noun: "Acme bid for Globex".
        before = Slot([actors], noun, 0) if actors or trigger.derived else left
        return before, right._replace(parsed=[objects])

    def _is_action(self, trigger: Trigger, noun: int) -> bool:
        """Whether the words are like "takeover of", not like "owner of"."""
        if trigger.derived:
            return trigger.action
        return bool(trigger.marker) and self.words[noun].supersense in _ACTIONS

    def _is_deputy(self, token: int) -> bool:
        """The vice president of a firm is not its president."""
        before = token - 1 - (token > 0 and self.words[token - 1].word == "-")
        return (
            before >= self.tokens.sentence_start[token]
            and self.words[before].lower in self.grammar.deputies
            and not self.clauses.is_verb(token)
        )

    def _may_be_verb(self, noun: int) -> bool:
        """Read as a noun and as a verb, "Acme funds Globex" says opposite things."""
        word = self.words[noun]
        homograph = word.tag == "NNS" and word.lemma in self.language.lexicon.senses.get("v", ())
        return homograph and not self.tree.children(noun, "nmod", "poss")

    def _by_voice(
        self, trigger: Trigger, verb: int, members: list[int], left: Slot
    ) -> tuple[Slot, Slot]:
        clauses, after, by = self.clauses, max(members) + 1, self.grammar.agentive
        by_follows = after < self.tokens.sentence_end[verb] and self.words[after].lower == by
        word = self.words[verb]
        participle = is_participle(word.lower, self.language) or word.tag == "VBN"
        passive = clauses.is_passive(verb) or (by_follows and participle)
        if passive and not (trigger.passive and trigger.marker is None):
            agent, patient = Slot([clauses.obliques(verb, by)], after + 1, int(by_follows)), left
        elif trigger.passive and trigger.marker is None and not passive:
            agent, patient = (
                Slot([self.tree.children(verb, "iobj")], verb, 0),
                Slot([self.tree.children(verb, "obj")], verb, 0),
            )
        else:
            # The object of "agreed to buy" hangs on its last verb.
            last = max(filter(clauses.is_verb, members))
            objects = [token for token in clauses.direct_objects(last) if token not in members]
            objects = objects or [
                t for m in members for t in self.tree.children(m, "xcomp", "appos")
            ]
            agent, patient = left, Slot([objects], after, 1)
        agent = agent._replace(partners=self._partners(members[-1], members[0]))
        return (patient, agent) if trigger.marker else (agent, patient)

    def _partners(self, verb: int, first: int) -> list[int]:
        """Bob in "Ada co-founded Acme with Bob"."""
        grammar, words = self.grammar, self.words
        joint = words[verb].lemma in grammar.joint_verbs or self._has_joint_prefix(verb)
        joint |= self._forms[self.tokens.lexeme.item(first)][-1] in grammar.joint_words
        for token in range(verb + 1, self.tokens.sentence_end[verb] - 1)[:_MOST_BEFORE_PARTNER]:
            if words[token].lower == grammar.comitative:
                if joint or words[token - 1].lower in grammar.joint_words:
                    return [noun] if (noun := self.introduced(token)) is not None else []
                break
            if words[token].pos in ("VERB", "AUX", "CCONJ") or words[token].word == ";":
                break
        return []

    def introduced(self, marker: int) -> int | None:
        """The noun that a preposition introduces."""
        if self.tree.role_of(marker) == "case" and self.tree.head_of(marker) > marker:
            return self.tree.head_of(marker)
        return self.phrases.last_noun(marker + 1)

    def in_text(self, forms: Sequence[Form], token: int) -> list[int]:
        """The tokens that spell the words from here on; articles and modifiers may intervene."""
        members: list[int] = []
        matched = inserted = 0
        for place in range(token, self.tokens.sentence_end.item(token)):
            if size := self._spells(place, forms[matched:]):
                members.append(place)
                matched, inserted = matched + size, 0
                if matched == len(forms):
                    return members
            elif members and inserted < _MOST_INSERTED and self.may_intervene(place):
                inserted += 1
            else:
                break
        return []

    def may_intervene(self, token: int) -> bool:
        word = self.words[token]
        particle = word.pos == "PART" and word.lemma in self.grammar.negations
        return particle or word.lower in self.grammar.articles or word.pos in ("ADV", "ADJ")

    def _spells(self, token: int, forms: Sequence[Form]) -> int:
        """How many of the words this one token accounts for."""
        spelling, lemma, *split = self._forms[self.tokens.lexeme.item(token)]
        if spelling == forms[0].spelling or lemma in forms[0].lemmas:
            return 1
        pieces = WORD.findall(spelling) if split else []
        agree = sum(piece in form.lemmas for piece, form in zip(pieces, forms, strict=False))
        return agree if agree == len(pieces) else 0

    def _in_parse(self, forms: Sequence[Form], token: int) -> list[int]:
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
