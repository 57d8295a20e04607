"""Triggers for properties that have no rule, from names such as `exploits` and `worksFor`."""

from collections.abc import Iterator, Sequence

from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.loading.iris import local_name, words_of
from iobie_py.knowledge.rules.definitions import Rule
from iobie_py.knowledge.rules.trigger_forms import is_participle
from iobie_py.knowledge.schema.schema import DOMAIN, RANGE, Schema
from iobie_py.lang import Language, languages

_OWN_TERMS = "urn:iobie:"


def name_triggers(
    schema: Schema, stated: Sequence[Rule], files: Sequence[OntologyFile]
) -> Iterator[Rule]:
    """For each property that the model does not know, with a class as its domain and its range.

    Its file must be written for extraction, that is, use a term of iobie's. In published schemas,
    such names ("issuedBy", "reportsTo") mean something narrower than their words.
    """
    naming, own_files = schema.property_terms, [_OWN_TERMS in file.content for file in files]
    ruled = set(naming.ids(rule.term for rule in stated if rule.kind in ("trigger", "template")))
    for position in range(naming.label_count, len(naming.names)):
        terms, iri = naming.members[position], naming.iris[position]
        if position in ruled or any(t.deprecated or not own_files[t.home] for t in terms):
            continue
        names = [local_name(iri), *(label for term in terms for label in term.labels)]
        phrases = (words_of(name).lower() for name in names)
        verbs = ((p, own.code) for p in phrases for own in languages() if _is_verb_phrase(p, own))
        verb = next(verbs, None)
        if verb and all(_has_class(schema, position, side) for side in (DOMAIN, RANGE)):
            yield Rule("trigger", iri, *verb, source=terms[0].home, implied=True)


def _has_class(schema: Schema, property_id: int, side: int) -> bool:
    bounds = schema.restrictions(property_id, side)
    return any(bound.classes for bound in bounds) and not any(bound.datatypes for bound in bounds)


def _is_verb_phrase(phrase: str, language: Language) -> bool:
    """One finite verb or participle, perhaps after "is" and before a preposition."""
    grammar, lexicon, words = language.grammar, language.lexicon, phrase.split()
    words = words[1:] if words[1:] and words[0] in grammar.be else words
    if not words or len(words) > 2 or not grammar.prepositions.issuperset(words[1:]):
        return False
    word = words[0]
    lemma = lexicon.lemma(word, "VBN" if is_participle(word, language) else "VBZ")
    if (
        lemma == word
        or word in grammar.be | grammar.have
        or lemma not in lexicon.senses.get("v", ())
    ):
        return False
    # As the name of a property, "sponsors" or "parents" is more often a list of people.
    noun = lexicon.senses["n"].get(lexicon.lemma(word, "NNS"))
    return noun is None or lexicon.supersense_names[lexicon.supersense[noun]] != "noun.person"
