"""What is known of single words: inflection, senses, first names and word clusters."""

from functools import cache

import msgspec

Ending = tuple[str, str]  # of an inflected form, and of its lemma


class Lexicon(msgspec.Struct, omit_defaults=True):
    """Parts of speech are WordNet's "n", "v" and "a".

    `senses` maps a part of speech and a lemma to the number of the lemma's commonest synset.
    `irregular` maps a part of speech and an inflected form to its lemma.
    """

    senses: dict[str, dict[str, int]] = {}
    irregular: dict[str, dict[str, str]] = {}
    hypernym: list[int] = []  # per synset; -1 at the top
    supersense: list[int] = []  # per synset, into `supersense_names`
    supersense_names: list[str] = []
    proper: set[str] = set()  # nouns that WordNet knows only as names
    genders: dict[str, str] = {}
    clusters: dict[str, int] = {}  # leaves of a 64 x 8 x 8 x 8 tree, so octal digits are the path
    inflections: dict[str, tuple[str, list[Ending]]] = {}  # per tag: its part of speech and endings
    clitics: dict[str, str] = {}  # the lemmas of contracted verbs and adverbs

    def lemma(self, lower: str, tag: str) -> str:
        if lower in self.clitics and tag.startswith(("VB", "MD", "RB")):
            return self.clitics[lower]
        if tag not in self.inflections or not self.senses:
            return lower
        part, endings = self.inflections[tag]
        if lower in self.irregular[part]:
            return self.irregular[part][lower]
        stems = [lower.removesuffix(old) + new for old, new in endings if lower.endswith(old)]
        known = next((stem for stem in stems if stem in self.senses[part]), None)
        return known or (stems[0] if stems and stems[0] and tag == "NNS" else lower)

    def ancestry(self, lemma: str, part: str) -> list[int]:
        """The lemma's commonest synset and its hypernyms, most general first."""
        synset = self.senses.get(part, {}).get(lemma, -1)
        chain = []
        while synset >= 0:
            chain.append(synset)
            synset = self.hypernym[synset]
        return chain[::-1]

    def noun_supersense(self, lemma: str) -> str | None:
        """Of its commonest sense, such as "noun.person"."""
        synset = self.senses.get("n", {}).get(lemma)
        return None if synset is None else self.supersense_names[self.supersense[synset]]

    def is_common_word(self, lower: str) -> bool:
        """Whether a dictionary has the word as something other than a name."""
        lemmas = {lower, *(self.lemma(lower, tag) for tag in self.inflections)}
        return any(
            lemma in known and not (part == "n" and lemma in self.proper)
            for part, known in self.senses.items()
            for lemma in lemmas
        )


@cache
def stop_words(code: str) -> frozenset[str]:
    """spaCy's list for the language."""
    from spacy.util import get_lang_class  # slow to import, and file formats need none of it

    return frozenset(get_lang_class(code).Defaults.stop_words)
