"""Resolve the ends of open statements to a document's entities, its subject or noun phrases."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from iobie_py.config import OpenSettings
from iobie_py.document import Document, Span
from iobie_py.knowledge import Schema
from iobie_py.lang import Language
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.open_relations.patterns import Options
from iobie_py.tasks.open_relations.phrases import NounPhrases
from iobie_py.tasks.open_relations.statements import extract_statements, mention_of_tokens


class Argument(Struct, array_like=True, frozen=True):
    span: Span
    entity: str | None  # None for a noun phrase, and "" for a page's subject that is never named


class OpenStatement(Struct, array_like=True):
    subject: Argument
    object: Argument
    options: Options


def resolved_statements(
    documents: Sequence[Document], tokens: TokenTable, schema: Schema, settings: OpenSettings
) -> list[list[OpenStatement]]:
    """For each extracted document, the statements both of whose arguments could be resolved."""
    mentions = [mention for document in documents for mention in document.mentions]
    places = [(number, *m.span) for number, d in enumerate(documents) for m in d.mentions]
    spans = tokens.covering(*np.array(places, np.int64).reshape(-1, 3).T)
    mention_of = mention_of_tokens(tokens, *spans)
    words, phrases = Words(tokens), NounPhrases(tokens, mention_of.tolist())
    page_subjects = [page_subject(document, schema, tokens.lang) for document in documents]
    is_subject = tokens.tree.has_role("nsubj")
    named_subjects = {
        (tokens.document.item(token), mentions[mention_of.item(token)].entity)
        for token in np.flatnonzero(is_subject & (tokens["pronoun"] == 0) & (mention_of >= 0))
    }

    def argument(token: int, row: int) -> Argument | None:
        pronoun, number = words[token].pronoun, tokens.document.item(token)
        if pronoun and not settings.pronouns:
            return None
        mention, about = mentions[row] if row >= 0 else None, page_subjects[number]
        if pronoun in tokens.lang.reference.gendered and about is not None:
            if mention is None:
                return Argument((tokens.start.item(token), tokens.end.item(token)), about)
            # Someone who is only ever named in passing is seldom what "he" means on a titled page.
            titled = "title" in documents[number].meta and tokens.tree.role_of(token) == "nsubj"
            if (
                titled
                and mention.entity != about
                and (number, mention.entity) not in named_subjects
            ):
                return None
        return Argument(mention.span, mention.entity) if mention else None

    found: list[list[OpenStatement]] = [[] for _ in documents]
    everywhere = np.ones(len(tokens), bool)
    for a, b, path, options in extract_statements(tokens, mention_of, everywhere, settings):
        subject, target = argument(path.subject, a), argument(path.object, b)
        if target is None and (span := phrases.at(path.object, path.steps[-1].role == "predicate")):
            target = Argument(span, None)
        if subject and target and subject.entity != target.entity:
            found[tokens.document.item(path.object)].append(OpenStatement(subject, target, options))
    return found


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
