"""Which common nouns say what kind of thing a mention is: "backdoor" in "the Zorblat backdoor"."""

from collections.abc import Sequence
from functools import cache

from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.rules.hits import Bound
from iobie_py.knowledge.schema.class_names import head_word
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.lang import Language
from iobie_py.tables.tokens import Lexeme

# A name before such a noun is its owner or its topic: "Acme shares", "the Zorblat author".
_OTHER_THINGS = ("person", "possession", "act", "event", "state", "attribute", "time")


def class_words(schema: Schema, class_id: int) -> set[str]:
    """The last word of each name and label of the class and of its ancestors."""
    naming = schema.class_terms
    names = (
        name
        for above in schema.hierarchy.lineages[class_id]
        if above < len(naming.names)
        for name in (
            *map(local_name, [naming.names[above], *naming.groups[above]]),
            *(label for term in naming.members[above] for label in term.labels),
        )
    )
    return set(map(head_word, names))


def _names_a_thing(noun: Lexeme) -> bool:
    return noun.supersense.removeprefix("noun.") not in _OTHER_THINGS


class Kinds:
    def __init__(self, schema: Schema, cues: Sequence[Bound], language: Language) -> None:
        self._schema, self._cues, self._grammar = schema, cues, language.grammar
        self._nouns = cache(self._find_nouns)

    def is_foreign(self, class_id: int) -> bool:
        """Whether only rules find the class, so that the model knows nothing of its mentions."""
        if class_id < 0 or class_id == self._schema.literal_class:
            return False
        # An intersection with a trained class goes by the name of its other class.
        own = self._schema.class_ids[self._schema.classes[class_id]]
        lineage = self._schema.hierarchy.lineages[own]
        return min(lineage) >= self._schema.class_terms.label_count

    def is_noun_for(self, noun: Lexeme, class_id: int) -> bool:
        """Whether the noun is in the class's name, a usual word for it, or one of its cues."""
        if class_id < 0:
            return False
        named, cued = self._nouns(class_id)
        return noun.lemma in named or (noun.lemma in cued and _names_a_thing(noun))

    def may_be_noun_for(self, noun: Lexeme, class_id: int) -> bool:
        """For a class whose usual words are unknown, any noun for a thing may be one."""
        unknown = self._grammar.kind_nouns.keys().isdisjoint(self._nouns(class_id)[0])
        return unknown and _names_a_thing(noun)

    def _find_nouns(self, class_id: int) -> tuple[set[str], set[str]]:
        words, lineage = (
            class_words(self._schema, class_id),
            self._schema.hierarchy.lineages[class_id],
        )
        usual = (self._grammar.kind_nouns.get(word, ()) for word in words)
        cued = {bound.rule.text.lower() for bound in self._cues if bound.target in lineage}
        return words.union(*usual), cued
