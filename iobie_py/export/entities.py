"""Entities for documents that list only mentions, as gold corpora do."""

from collections import defaultdict

from msgspec.structs import replace

from iobie_py.document import Document, Entity, Mention
from iobie_py.lang import DEFAULT_LANGUAGE, Language, language_of


def entity_id(mention: Mention) -> str:
    return mention.entity or f"@{mention.start}-{mention.end}"


def complete_entities(document: Document, code: str = DEFAULT_LANGUAGE) -> list[Entity]:
    """Every entity, with the name and the type that its mentions give it where it has none."""
    chains: dict[str, list[Mention]] = defaultdict(list)
    for mention in document.mentions:
        chains[entity_id(mention)].append(mention)
    listed = {entity.id: entity for entity in document.entities}
    entities = []
    for name in chains | listed:
        entity = listed.get(name) or Entity(name)
        if name in chains and not (entity.name and entity.type):
            entity = replace(
                entity,
                name=entity.name or _best_name(document.text, chains[name], language_of(code)),
                type=entity.type or _voted_type(chains[name]),
            )
        entities.append(entity)
    return entities


def _best_name(text: str, mentions: list[Mention], language: Language) -> str:
    """The first proper name, else the first description, else the first pronoun."""

    def rank(words: list[str]) -> tuple[bool, bool]:
        phrase = " ".join(words)
        # Only the first letter is lowered, because "US" and "WHO" are names.
        is_pronoun = language.reference.is_pronoun(phrase[:1].lower() + phrase[1:])
        return is_pronoun, not (words and words[-1][0].isupper())

    return " ".join(min((text[m.start : m.end].split() for m in mentions), key=rank))


def _voted_type(mentions: list[Mention]) -> str | None:
    votes: dict[str, float] = defaultdict(float)
    for mention in mentions:
        if mention.type:
            votes[mention.type] += 1 if mention.confidence is None else mention.confidence
    return max(votes, key=votes.__getitem__, default=None)
