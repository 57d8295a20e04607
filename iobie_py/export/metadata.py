"""A document's `meta` as Dublin Core."""

from collections.abc import Collection, Iterator, Mapping
from datetime import date
from typing import Any

import msgspec

from iobie_py.export.notation import NTriples, string

_DUBLIN_CORE = {
    "contributor",
    "creator",
    "date",
    "description",
    "language",
    "license",
    "publisher",
    "rights",
    "source",
    "subject",
    "title",
}
_SYNONYMS = {"author": "creator", "url": "source"}


def metadata(
    meta: Mapping[str, Any], wanted: Collection[str], notation: NTriples
) -> Iterator[tuple[str, str]]:
    """Predicates and objects. Fields that Dublin Core lacks may be private, so only the `wanted`
    ones are exported, together as a JSON object.
    """
    others, chosen = {}, {name.casefold() for name in wanted}
    for key, field in meta.items():
        term = _SYNONYMS.get(key.lower(), key.lower())
        if term not in _DUBLIN_CORE:
            if key.casefold() in chosen:
                others[key] = field
            continue
        for value in field if isinstance(field, list) else [field]:
            if value is not None:
                text = value if isinstance(value, str) else _json(value)
                datatype = f"^^{notation['xsd:date']}" if term == "date" and _is_day(text) else ""
                yield notation[f"dcterms:{term}"], string(text) + datatype
    if others:
        yield notation["iobie:meta"], string(_json(others))


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
