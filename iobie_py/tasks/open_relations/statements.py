"""Open statements: two arguments, and the weighted patterns that may join them."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from iobie_py.arrays import Flags, Ints, ranges
from iobie_py.config import OpenSettings
from iobie_py.document import Document, Span
from iobie_py.knowledge import Schema
from iobie_py.lang import Language
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.open_relations.paths import APPOSITION, POSSESSIVE, TITLE, Path, PathFinder
from iobie_py.tasks.open_relations.patterns import Options, pattern_options
from iobie_py.tasks.open_relations.phrases import NounPhrases

_WORTH_KEEPING = 0.3
_NEVER_PEOPLE = "group", "location", "time", "event"


class Argument(Struct, array_like=True, frozen=True):
    span: Span
    entity: str | None  # None for a noun phrase, and "" for a page's subject that is never named


class OpenStatement(Struct, array_like=True):
    subject: Argument
    object: Argument
    options: Options


def _owners(tokens: TokenTable, first: Ints, end: Ints) -> Ints:
    """For each token, the longest of the spans whose head it may be, or -1."""
    owner, order = np.full(len(tokens), -1), np.argsort(first - end, kind="stable")
    span, token = ranges(first[order], end[order])
    owner[token[::-1]] = order[span[::-1]]
    inside = (first[order][span] <= tokens.head[token]) & (tokens.head[token] < end[order][span])
    heads = np.flatnonzero(~inside | (tokens.head[token] == token))[::-1]
    owner[token[heads]] = order[span[heads]]
    return owner


def _scored(paths: Iterator[Path], settings: OpenSettings) -> Iterator[tuple[Path, Options]]:
    unwanted = [POSSESSIVE] * (not settings.possessives) + [APPOSITION, TITLE] * (
        not settings.appositions
    )
    for path in paths:
        if path.origin not in unwanted:
            options = pattern_options(path.origin, path.steps)
            if sum(chance for _, chance in options) >= _WORTH_KEEPING:
                yield path, options[:1] if settings.pipeline else options


def between_mentions(
    mentions: Mentions, wanted: Flags, settings: OpenSettings
) -> Iterator[tuple[int, int, Options]]:
    """The statements of the wanted tokens, with the rows of their two mentions."""
    owner = _owners(mentions.tokens, mentions.first, mentions.end)
    paths = PathFinder(mentions.tokens, owner >= 0).paths(wanted)
    usable = (p for p in paths if 0 <= owner[p.subject] != owner[p.object] >= 0)
    for path, options in _scored(usable, settings):
        yield owner.item(path.subject), owner.item(path.object), options


def in_documents(
    documents: Sequence[Document], tokens: TokenTable, schema: Schema, settings: OpenSettings
) -> list[list[OpenStatement]]:
    """Each extracted document's statements."""
    mentions = [mention for document in documents for mention in document.mentions]
    places = [(number, *m.span) for number, d in enumerate(documents) for m in d.mentions]
    owner = _owners(tokens, *tokens.covering(*np.array(places, np.int64).reshape(-1, 3).T)).tolist()
    finder, phrases = PathFinder(tokens, np.array(owner, np.int64) >= 0), NounPhrases(tokens, owner)
    subjects = [page_subject(document, schema, tokens.lang) for document in documents]

    leading = {
        (tokens.document.item(token), mentions[owner[token]].entity)
        for token in np.flatnonzero(
            finder.tree.has_role("nsubj") & (tokens["pronoun"] == 0)
        ).tolist()
        if owner[token] >= 0
    }

    def argument(token: int) -> Argument | None:
        pronoun = finder.words[token].pronoun
        if pronoun and not settings.pronouns:
            return None
        number, span = (
            tokens.document.item(token),
            (tokens.start.item(token), tokens.end.item(token)),
        )
        mention = mentions[owner[token]] if owner[token] >= 0 else None
        if pronoun in tokens.lang.reference.gendered and subjects[number] is not None:
            # Someone who is only ever named in passing is seldom what "he" means on a titled page.
            titled = "title" in documents[number].meta and finder.tree.role_of(token) == "nsubj"
            if mention is None:
                return Argument(span, subjects[number])
            if (
                titled
                and mention.entity != subjects[number]
                and (number, mention.entity) not in leading
            ):
                return None
        return mention and Argument(mention.span, mention.entity)

    found: list[list[OpenStatement]] = [[] for _ in documents]
    paths = finder.paths(np.ones(len(tokens), bool))
    usable = (path for path in paths if argument(path.subject))
    for path, options in _scored(usable, settings):
        subject, target = argument(path.subject), argument(path.object)
        if target is None and (span := phrases.at(path.object, path.steps[-1].role == "predicate")):
            target = Argument(span, None)
        if subject and target and subject.entity != target.entity:
            kind = mentions[owner[path.subject]].type if owner[path.subject] >= 0 else None
            if kind and not _may_describe(path, schema.nature(kind) == "person"):
                continue
            found[tokens.document.item(path.object)].append(OpenStatement(subject, target, options))
    return found


def _may_describe(path: Path, person: bool) -> bool:
    """A wrong parse makes a town a daughter, or a man a school."""
    sense = next((s.note.rpartition(":")[2] for s in path.steps if s.role == "predicate"), "")
    return sense not in (_NEVER_PEOPLE if person else ("person",)) or path.steps[1].role == "case"


def page_subject(document: Document, schema: Schema, language: Language) -> str | None:
    """The person whom a document is about: that of its title, else one who opens and leads it."""
    title = str(document.meta.get("title") or "").partition(" (")[0].split()
    persons = {
        e.id: (e.name or "").split() for e in document.entities if schema.nature(e.type) == "person"
    }
    if title:
        named = [
            (len(name), key)
            for key, name in persons.items()
            if {*name} <= {*title} or {*title} <= {*name}
        ]
        return max(named)[1] if named else "" if looks_like_a_person(title, language) else None
    counts = Counter(mention.entity for mention in document.mentions)
    first = document.mentions[0].entity if document.mentions else None
    return first if first in persons and counts[first] == max(counts.values()) else None


def looks_like_a_person(words: Sequence[str], language: Language) -> bool:
    capitalised = all(word[0].isupper() for word in words)
    return len(words) > 1 and words[0] in language.lexicon.genders and capitalised
