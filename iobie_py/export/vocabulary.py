"""The terms and literals of one export, each spelt once."""

import re
from collections.abc import Mapping
from decimal import Decimal
from functools import cache
from typing import Protocol

from iobie_py.document import Entity
from iobie_py.errors import CorpusError
from iobie_py.export.iris import is_iri
from iobie_py.export.notation import NTriples, string
from iobie_py.formats.checks import NUMBER
from iobie_py.formats.namespaces import BUILT_IN_QUALIFIERS, NAMESPACES, SCHEMA_ORG
from iobie_py.knowledge.loading.iris import open_iri
from iobie_py.knowledge.schema.natures import Nature

# Identifiers such as MESH:D003920 have the syntax of an IRI without being one.
_IRI_START = re.compile(r"[a-z][a-z0-9+.-]*://|(urn|tag|mailto|did|info):", re.IGNORECASE)
_STRING_TYPES = NAMESPACES["xsd"] + "string", NAMESPACES["rdf"] + "langString"


class _Labelled(Protocol):
    @property
    def label_count(self) -> int:
        """The terms with a lower id are a corpus's labels."""


class Terms(Protocol):
    """The ontology's IRIs for the labels that documents carry."""

    @property
    def prefixes(self) -> Mapping[str, str]: ...

    @property
    def class_ids(self) -> Mapping[str, int]: ...

    @property
    def property_ids(self) -> Mapping[str, int]: ...

    @property
    def property_terms(self) -> _Labelled: ...

    def class_iri(self, label: str) -> str: ...

    def property_iri(self, label: str) -> str: ...

    def nature(self, label: str | None, /) -> Nature: ...

    def takes_literal(self, property_id: int, class_id: int, /) -> bool: ...


class Vocabulary:
    def __init__(self, terms: Terms, notation: NTriples) -> None:
        self.notation, self._terms = notation, terms
        self.class_term = cache(lambda label: notation.iri(terms.class_iri(label)))
        self.property_term = cache(lambda label: notation.iri(terms.property_iri(label)))
        self.open_term = cache(lambda pattern: notation.iri(open_iri(pattern)))
        self.nature = cache(terms.nature)
        self.takes_literal = cache(self._takes_literal)
        self._namespaces = tuple(filter(None, terms.prefixes.values()))
        declared = terms.prefixes.get("schema", "")
        schema = declared if declared in SCHEMA_ORG else SCHEMA_ORG[0]
        self._schema_term = cache(lambda name: notation.iri(schema + name))

    def qualifier_term(self, label: str) -> str:
        if label in BUILT_IN_QUALIFIERS:
            position = self._terms.property_ids.get(label)
            if position is None or position >= self._terms.property_terms.label_count:
                return self.notation[f"iobie:{label}"]
        return self.property_term(label)

    def _takes_literal(self, label: str, class_label: str | None) -> bool:
        terms = self._terms
        return label in terms.property_ids and terms.takes_literal(
            terms.property_ids[label], terms.class_ids.get(class_label or "", -1)
        )

    def individual(self, link: str) -> str | None:
        absolute = _IRI_START.match(link) or link.startswith(self._namespaces)
        return self.notation.iri(link) if absolute and is_iri(link) else None

    def literal(self, entity: Entity) -> str:
        value, datatype = entity.value or "", entity.datatype
        if entity.unit and not datatype:
            return self._number(value)
        if datatype and datatype.startswith("xsd:"):
            datatype = NAMESPACES["xsd"] + datatype.removeprefix("xsd:")
        if not datatype or datatype in _STRING_TYPES:
            return string(value)
        if not is_iri(datatype):
            raise CorpusError(
                f"the datatype {datatype!r} of {value!r} is no IRI", "write one such as xsd:date"
            )
        return f"{string(value)}^^{self.notation.iri(datatype)}"

    def amount(self, value: str, unit: str) -> list[tuple[str, str]]:
        """The predicates and objects that describe an amount in schema.org's terms."""
        term = self._schema_term
        kind, code = (
            ("MonetaryAmount", "currency")
            if _is_currency(unit)
            else ("QuantitativeValue", "unitCode")
        )
        return [
            (self.notation.is_a, term(kind)),
            (term("value"), self._number(value)),
            (term(code), string(unit)),
        ]

    def _number(self, value: str) -> str:
        if not NUMBER.fullmatch(value):
            return string(value)
        return f'"{Decimal(value):f}"^^{self.notation["xsd:decimal"]}'


@cache
def _is_currency(unit: str) -> bool:
    """A unit code may have three capitals too, so only the list can tell."""
    from babel.numbers import is_currency

    return is_currency(unit)
