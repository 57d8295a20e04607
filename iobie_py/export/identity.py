"""Which unlinked entities get one node in every document.

An entity's shared name follows from its own document alone. So the graph does not depend on the
order of documents or on how they are split between runs, and no IRI changes as more are added.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Literal

from iobie_py.document import Document, Entity, Mention
from iobie_py.export.entities import entity_id
from iobie_py.knowledge.schema.natures import Nature
from iobie_py.lang import DEFAULT_LANGUAGE, Language, language_of

Name = tuple[str, ...]  # the segments of an IRI

_WORD = re.compile(r"[^\W_]+")
_REGNAL = re.compile(r"[IVX]+")
_FULL_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST = 8  # words


def _any_of(words: Iterable[str]) -> str:
    """A regular expression, which matches nothing if there are no words."""
    return f"(?:{'|'.join(map(re.escape, words)) or '(?!)'})"


@lru_cache(maxsize=1 << 16)
def _distinctiveness(
    name: str, nature: Nature, language: Language
) -> tuple[str, Literal["no", "common", "unless the", "yes"]]:
    """A name's plain form, and whether it is enough to tell its bearer from all others."""
    names, reference = language.names, language.reference
    name = unicodedata.normalize("NFC", name).replace("’", "'")
    name = re.sub(rf"(?i)^{_any_of(reference.definite_articles)} ", "", name)
    if nature == "person":
        name = re.sub(rf"^(?:{_any_of(names.titles)}\.? )+", "", name)
    words, known = name.split(), language.lexicon
    if nature == "value" or not 0 < len(words) <= _LONGEST or reference.is_pronoun(name.lower()):
        return name, "no"
    capitalised = words[0][0].isupper() and not words[-1][0].islower()
    if nature == "person":
        generations = [word.title() + stop for word in names.generations for stop in ("", ".")]
        words = [word for word in words if not (_REGNAL.fullmatch(word) or word in generations)]
        if len(words) < 2 or not capitalised or len(words[0].rstrip(".")) < 2:
            return name, "no"
        plain = unicodedata.normalize("NFKD", f"{words[0]} {words[-1]}").encode("ascii", "ignore")
        first, _, last = plain.decode().lower().partition(" ")
        # Some names put the family first; titles such as "King" are common words.
        family_first = first in names.common_surnames() and words[0] not in known.genders
        return name, "common" if last in names.common_surnames() or family_first else "yes"
    if not any(map(str.isalpha, name)) or len(name) < 3 or (len(words) > 1 and not capitalised):
        return name, "no"
    parts = _WORD.findall(name)
    if not all((len(w) < 3 and w.islower()) or known.is_common_word(w.lower()) for w in parts):
        coined = name.isupper() and name.isalpha() and name not in known.clusters
        return name, "no" if coined else "yes"
    return name, "unless the" if capitalised and len(words) == 1 else "no"


def shared_names(
    document: Document,
    entities: list[Entity],
    nature_of: Callable[[str | None], Nature],
    code: str = DEFAULT_LANGUAGE,
) -> dict[str, list[Name]]:
    """For each entity that has any, the names under which other documents may know it."""
    chains: dict[str, list[Mention]] = defaultdict(list)
    for mention in document.mentions:
        chains[entity_id(mention)].append(mention)
    language = language_of(code)
    by_id = {entity.id: entity for entity in entities}
    starting = {mention.start: by_id[entity_id(mention)] for mention in document.mentions}
    found: dict[str, list[Name]] = {}
    common: dict[str, Name] = {}
    for entity in entities:
        if entity.link or entity.value is not None or not (entity.name and entity.type):
            continue
        nature, own = nature_of(entity.type), chains[entity.id]
        name, verdict = _distinctiveness(entity.name, nature, language)
        if verdict == "common":
            common[entity.id] = entity.type, name
        elif verdict == "yes" or (
            verdict == "unless the" and not _has_article(document, own, name, language)
        ):
            regions = (
                _regions(document, entity, own, starting, language)
                if nature == "thing"
                else iter(())
            )
            found[entity.id] = [(entity.type, ", ".join([name, *sorted(regions)[:1]]))]
    for relation in document.relations:
        one, other = found.get(relation.subject), found.get(relation.object)
        if one and one == other:  # what is related to its namesake is not that namesake
            del found[relation.object]
    for key, detail in sorted(set(_disambiguators(document, by_id, common, found, nature_of))):
        found.setdefault(key, []).append((*common[key], *detail[1:]))
    return found


def _has_article(
    document: Document, mentions: list[Mention], name: str, language: Language
) -> bool:
    """ "The Senate" is a different one in each country."""
    phrases = tuple(f"{article} {name.lower()}" for article in language.reference.definite_articles)
    return any(
        document.text[max(m.start - 8, 0) : m.end].lower().endswith(phrases) for m in mentions
    )


def _regions(
    document: Document,
    entity: Entity,
    mentions: list[Mention],
    starting: dict[int, Entity],
    language: Language,
) -> Iterator[str]:
    """The "Texas" of "Paris, Texas". A linked one is a country, and a list goes on after it."""
    conjunction = _any_of([*language.phrases.additive, *language.phrases.alternative])
    for mention in mentions:
        after = starting.get(mention.end + 2)
        if after and after.name and after.type == entity.type and not after.link:
            rest = document.text[mention.end : mention.end + len(after.name) + 8]
            if rest.startswith(f", {after.name}") and not re.search(rf" {conjunction}\b", rest):
                yield after.name


def _disambiguators(
    document: Document,
    entities: dict[str, Entity],
    common: dict[str, Name],
    distinct: dict[str, list[Name]],
    nature_of: Callable[[str | None], Nature],
) -> Iterator[tuple[str, Name]]:
    """What tells apart the bearers of a common name: a full date, else a related rare name."""
    for relation in document.relations:
        other = entities[relation.object]
        if relation.subject in common and not relation.open and not relation.inferred:
            if _FULL_DATE.fullmatch(other.value or ""):
                yield relation.subject, ("1", relation.type, other.value or "")
            elif other.id in distinct and nature_of(other.type) == "person":
                yield relation.subject, ("2", relation.type, distinct[other.id][0][1])
