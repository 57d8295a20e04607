"""Pronouns and determiners."""

from iobie_py.lang.reference import Pronoun, Reference

_FORMS = {
    Pronoun("i", 1, "", "singular"): "i me my mine myself",
    Pronoun("we", 1, "", "plural"): "we us our ours ourselves",
    Pronoun("you", 2, "", ""): "you your yours yourself yourselves",
    Pronoun("he", 3, "male", "singular"): "he him his himself",
    Pronoun("she", 3, "female", "singular"): "she her hers herself",
    Pronoun("it", 3, "neuter", "singular"): "it its itself",
    Pronoun("they", 3, "", "plural"): "they them their theirs themselves",
}

REFERENCE = Reference(
    pronouns={form: pronoun for pronoun, forms in _FORMS.items() for form in forms.split()},
    acronyms=("US", "IT"),
    relatives=("who", "which"),
    definite_articles=("the",),
    demonstratives=("this", "that", "these", "those"),
    anaphoric_determiners=("the", "this"),
    possessive_tags=("PRP$",),
)
