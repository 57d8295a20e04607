"""One mention convention for corpora that each have their own.

A mention is a name without its article or title, a calendar date, a third-person pronoun, or a
definite phrase such as "the company".
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from msgspec.structs import replace

from iobie_py import Document, Mention
from iobie_py.tables.tokens import Lexeme, TokenTable

DOCRED_CLASSES = {"PER": "Person", "ORG": "Organization", "LOC": "Place", "TIME": "Date"}
DOCRED_CLASSES |= {"MISC": "NamedThing"}
GUM_CLASSES = {"person": "Person", "organization": "Organization", "place": "Place"}
# Wikidata properties whose subject, or whose object, can only be a work.
OF_WORKS = {f"P{n}" for n in (50, 57, 58, 86, 123, 161, 162, 175, 178, 179, 264, 400, 449, 577)}
TO_WORKS = {"P179", "P800", "P1441"}

_NOUNS = {
    "Organization": """agency airline association band bank club college committee company
        corporation firm foundation group institute label league maker museum network newspaper
        organisation organization party school startup studio team university""",
    "Place": """airport bridge building church city country county district island lake mountain
        municipality park province region river state station town village""",
    "NamedThing": "album book episode festival film game movie novel series show single song",
}
_CLASS_OF_NOUN = {noun: name for name, nouns in _NOUNS.items() for noun in nouns.split()}
_CALENDAR = re.compile(
    r"\b(\d{4}|(Jan|Febr)uary|March|April|May|June|July|August|(Sept|Nov|Dec)ember|October"
    r"|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b"
)
_OF_IT = {"Organization", "NamedThing"}
_TITLES = {"mr", "mrs", "ms", "miss", "dr", "president", "senator", "professor", "governor"}
_CONNECTIVES = {"of", "for", "the", "&", "-", "de", "van", "von", "da", "la", "al", "bin"}


@dataclass
class Parsed:
    """One document's slice of a token table."""

    document: Document
    words: list[Lexeme]
    start: list[int]
    end: list[int]
    head: list[int]
    dep: list[str]
    depth: list[int]
    sentence: list[int]

    @classmethod
    def all(cls, documents: list[Document], tokens: TokenTable) -> Iterator["Parsed"]:
        edges = np.searchsorted(tokens.document, np.arange(len(documents) + 1))
        for document, first, end in zip(documents, edges, edges[1:], strict=False):
            rows = slice(first, end)
            yield cls(
                document,
                [tokens.lexemes[word] for word in tokens.lexeme[rows]],
                tokens.start[rows].tolist(),
                tokens.end[rows].tolist(),
                (tokens.head[rows] - first).tolist(),
                [tokens.dep_names[arc] for arc in tokens.dep[rows]],
                tokens.depth[rows].tolist(),
                (tokens.sentence[rows] - tokens.sentence[first]).tolist(),
            )

    def under(self, mention: Mention) -> range:
        first = np.searchsorted(self.end, mention.start, "right")
        return range(first, np.searchsorted(self.start, mention.end))

    def head_of(self, mention: Mention) -> int:
        return min(self.under(mention), key=lambda t: (self.words[t].pos == "PUNCT", self.depth[t]))

    def mention(self, first: int, last: int, kind: str | None, entity: str | None) -> Mention:
        return Mention(self.start[first], self.end[last], kind, entity)

    def anaphors(self, names: list[Mention]) -> Iterator[tuple[int, int]]:
        """The first and last token of each pronoun and definite phrase outside the names."""
        taken = {token for name in names for token in self.under(name)}
        for token, word in enumerate(self.words):
            if token in taken:
                continue
            if word.pronoun in ("he", "she", "it", "they"):
                yield token, token
            elif word.word in _CLASS_OF_NOUN and token and token - 1 not in taken:
                definite = self.words[token - 1].lower in ("the", "this")
                followed = token + 1 < len(self.words) and self.words[token + 1]
                restricted = followed and (followed.lower == "of" or token + 1 in taken)
                if definite and not restricted and self.dep[token] != "compound":
                    yield token - 1, token


def without_overlaps(mentions: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda m: (m.start, -m.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
    return kept


def from_docred(parsed: Parsed) -> Document:
    """DocRED has names only, so anaphors are added, and resolved by rule."""
    document, names = parsed.document, []
    for mention in document.mentions:
        words = document.text[mention.start : mention.end]
        if mention.type == "NUM" or (mention.type == "TIME" and not _CALENDAR.search(words)):
            continue
        start = mention.start + len("the ") * words.startswith("the ")
        names.append(replace(mention, start=start, type=DOCRED_CLASSES[mention.type]))
    names = without_overlaps(names)
    mentions = without_overlaps([*names, *_resolved_by_rule(parsed, names)])
    present = {mention.entity for mention in mentions}
    relations = [r for r in document.relations if {r.subject, r.object} <= present]
    return replace(document, mentions=mentions, entities=[], relations=relations)


def _resolved_by_rule(parsed: Parsed, names: list[Mention]) -> Iterator[Mention]:
    """The lead of an encyclopaedia article is about its first name, and mostly refers to that."""
    topic = next((name for name in names if name.type != "Date"), None)
    anaphors = list(parsed.anaphors(names))
    genders = [parsed.words[last].pronoun for _, last in anaphors]
    usual = Counter(form for form in genders if form in ("he", "she")).most_common(1)
    lead = {word.lower for word, n in zip(parsed.words, parsed.sentence, strict=True) if n == 0}
    for first, last in anaphors:
        word, referent = parsed.words[last], None
        earlier = [name for name in reversed(names) if name.end <= parsed.start[first]]
        about = topic.type if topic in earlier else None
        recent = partial(_recent, parsed, earlier, parsed.sentence[first])
        if word.pronoun in ("he", "she"):
            people = [name for name in earlier if name.type == "Person"]
            subjects = [p for p in people[:4] if parsed.dep[parsed.head_of(p)].startswith("nsubj")]
            is_topic = about == "Person" and word.pronoun == usual[0][0]
            others = [p for p in subjects + people if p.entity != topic.entity or about != "Person"]
            referent = topic if is_topic else next(iter(others), None)
        elif word.pronoun == "it":
            leading = parsed.dep[last].startswith("nsubj") or word.lower == "its"
            referent = (
                (recent(_OF_IT) if about == "Person" else topic) if leading and about else None
            )
        elif word.pronoun == "they":
            referent = (
                topic if about == "Organization" and lead & {"band", "group", "club"} else None
            )
        elif about == _CLASS_OF_NOUN[word.word] and word.word in lead:
            referent = topic
        else:
            text = parsed.document.text
            namesakes = (n for n in earlier if word.word in text[n.start : n.end].lower().split())
            kind = _CLASS_OF_NOUN[word.word]
            fitting = topic if about == kind != "Place" else recent({kind})
            referent = next(namesakes, fitting)
        kind, entity = (referent.type, referent.entity) if referent else (None, None)
        yield parsed.mention(first, last, kind, entity)


def _recent(
    parsed: Parsed, earlier: list[Mention], sentence: int, kinds: set[str]
) -> Mention | None:
    """The first name of a fitting class in the sentence before."""
    fitting = [
        name
        for name in earlier
        if name.type in kinds
        and parsed.sentence[parsed.head_of(name)] == sentence - 1
        and parsed.words[parsed.head_of(name)].pos != "ADJ"
    ]
    return fitting[-1] if fitting else None


def with_works(document: Document) -> Document:
    """DocRED does not tell works from other things, but their relations do."""
    works = {r.subject for r in document.relations if r.type in OF_WORKS}
    works |= {r.object for r in document.relations if r.type in TO_WORKS}
    mentions = [
        replace(m, type="Work") if m.type == "NamedThing" and m.entity in works else m
        for m in document.mentions
    ]
    return replace(document, mentions=mentions)


def from_phrases(parsed: Parsed, predicted: list[Mention]) -> Document:
    """GUM and LitBank mark whole noun phrases, which are cut down to their names.

    `predicted` mentions supply dates, nationalities, and names that do not head their phrase.
    """
    longest_first = sorted(parsed.document.mentions, key=lambda m: m.start - m.end)
    by_head = {parsed.head_of(phrase): phrase for phrase in longest_first}
    names = [
        parsed.mention(
            *_name_around(parsed, head, phrase), GUM_CLASSES.get(phrase.type), phrase.entity
        )
        for head, phrase in by_head.items()
        if parsed.words[head].pos == "PROPN"
        and parsed.words[head].word[0].isupper()
        and phrase.type != "time"
        and parsed.dep[head] != "nmod:desc"
    ]
    taken = {token for name in names for token in parsed.under(name)}
    by_end = {phrase.end: phrase for phrase in longest_first}
    for guess in predicted:
        if (
            taken.isdisjoint(parsed.under(guess))
            and parsed.words[parsed.under(guess)[-1]].case != "lower"
        ):
            same = by_end.get(guess.end) if guess.type != "Date" else None
            kind = GUM_CLASSES.get(same.type, guess.type) if same else guess.type
            names.append(Mention(guess.start, guess.end, kind, same and same.entity))
    names = [name for name in names if not parsed.words[parsed.head_of(name)].pronoun]
    names = without_overlaps(names)
    for first, last in list(parsed.anaphors(names)):
        phrase = by_head.get(last) or Mention(0, 0)
        names.append(parsed.mention(first, last, GUM_CLASSES.get(phrase.type), phrase.entity))
    return replace(parsed.document, mentions=without_overlaps(names), entities=[], relations=[])


def _name_around(parsed: Parsed, head: int, phrase: Mention) -> tuple[int, int]:
    within, words = parsed.under(phrase), parsed.words
    personal = phrase.type in ("person", None)

    def reach(step: int) -> int:
        edge, token = head, head + step
        while token in within:
            word = words[token]
            title = (
                personal and step < 0 and (word.supersense == "noun.person" or word.word[-1] == ".")
            )
            if word.word[0].isupper() and word.pos not in ("DET", "PRON"):
                if (personal and word.pos == "ADJ") or (
                    title and len(word.word) > 2 and parsed.dep[token] != "flat"
                ):
                    break
                edge = token
            elif personal and step > 0 and words[token - 1].word == "-":
                edge = token  # as in "Lee Cheuk-yan"
            elif word.lower not in _CONNECTIVES or (personal and word.lower in ("of", "for")):
                break
            token += step
        return edge

    first, last = reach(-1), reach(1)
    if personal and first < last and words[first].lower.strip(".") in _TITLES:
        first += 1
    return first, last
