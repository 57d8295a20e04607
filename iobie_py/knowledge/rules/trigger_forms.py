"""A rule's words, made ready for matching, and the nouns that stand for its verb."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import regex

from iobie_py.knowledge.rules.phrases import fold
from iobie_py.lang import Language

WORD = regex.compile(r"'s\b|[\w\p{M}]+|\S")
_INFLECTED_TAGS = ("VBZ", "VBD", "VBG", "NNS")


class Form(NamedTuple):
    """One word of a trigger. "founded" has the lemma "found", which the past of "find" has not."""

    spelling: str
    lemmas: frozenset[str]


@dataclass(frozen=True)
class Trigger:
    """Words less articles and leading auxiliaries. `marker` is the last, if it is a preposition."""

    forms: tuple[Form, ...]
    marker: str | None
    participle: bool = False
    passive: bool = False
    copular: bool = False
    # Of a noun that stands for a verb:
    derived: bool = False
    action: bool = False  # it names the action, not the agent
    swapped: bool = False  # the verb's rule puts the patient first, as in "acquired by"
    of_patient: bool = False  # what the verb's rule says is said of the patient: "founded in"

    @property
    def core(self) -> tuple[Form, ...]:
        return self.forms[:-1] if self.marker else self.forms


def forms_of(text: str, language: Language) -> tuple[Form, ...]:
    """Each word but for articles, with its possible lemmas."""
    words: list[str] = WORD.findall(fold(text))
    lexicon = language.lexicon
    return tuple(
        Form(word, frozenset({word, *(lexicon.lemma(word, tag) for tag in tags)}))
        for word in [word for word in words if word not in language.grammar.articles] or words
        for tags in [() if word in lexicon.clitics else _INFLECTED_TAGS]  # "'s" is not "is"
    )


def trigger_of(text: str, language: Language) -> Trigger:
    grammar, forms = language.grammar, forms_of(text, language)
    # In "is a suspected", the article shows that the participle is no passive.
    attributive = not grammar.articles.isdisjoint(fold(text).split()[1:2])
    passive = False
    while len(forms) > 1 and _is_auxiliary(forms[0].spelling, forms[1].spelling, language):
        if attributive and is_participle(forms[1].spelling, language):
            break
        passive, forms = passive or forms[0].spelling in grammar.be, forms[1:]
    first, last = forms[0].spelling, forms[-1].spelling
    # Without a list of prepositions, only the parse can tell whether the last word is one.
    marked = len(forms) > 1 and (last in grammar.prepositions or not grammar.prepositions)
    participle = is_participle(first, language)
    marker = last if marked else None
    return Trigger(forms, marker, participle, passive and participle, first in grammar.be)


def nominalised(trigger: Trigger, language: Language) -> Iterator[Trigger]:
    """For "acquired": "acquisition of" and "acquirer of". For "invests in": "investor in"."""
    grammar, marker = language.grammar, trigger.marker
    if len(trigger.core) != 1 or trigger.copular or (trigger.passive and not marker):
        return
    word = trigger.core[0].spelling
    verb = language.lexicon.lemma(word, "VBN" if trigger.participle else "VBZ")
    if verb == word and word in language.lexicon.senses.get("n", ()):
        return  # "head of" is a noun already
    swapped = trigger.participle and marker == grammar.agentive
    oblique = bool(marker) and not swapped
    if marker == grammar.genitive:
        return  # after a noun, it would introduce the direct object
    of_patient = oblique and trigger.participle and verb not in grammar.intransitive_verbs
    for noun, agent, markers in grammar.nominals(verb, language.lexicon):
        for own in [marker] if oblique else markers:
            if own and not (agent and of_patient):
                forms = Form(noun, frozenset({noun})), Form(own, frozenset({own}))
                derived = Trigger(forms, own, derived=True, action=not agent, swapped=swapped)
                yield replace(derived, of_patient=of_patient)


def is_participle(word: str, language: Language) -> bool:
    regular = word.endswith(language.grammar.participle_endings)
    return regular or language.lexicon.lemma(word, "VBN") != word


def _is_auxiliary(word: str, following: str, language: Language) -> bool:
    grammar = language.grammar
    if following in grammar.prepositions:
        return False
    return word in grammar.be or (word in grammar.have and is_participle(following, language))
