"""How N-Triples and Turtle spell terms and statements.

Plain strings, because building a library's term objects costs several times the whole export.
"""

import re
from collections.abc import Iterable, Mapping

from iobie_py.errors import OntologyError
from iobie_py.export.iris import LETTERS, SHARED, is_iri
from iobie_py.formats.namespaces import NAMESPACES, SCHEMA_ORG

Description = tuple[str, list[tuple[str, str]]]
"""A subject with its predicates and objects, each already spelt."""

_DOCUMENT_PREFIX = "doc"
_NEXT_PREDICATE = " ;\n    "
_PREFIX = re.compile(r"([A-Za-z][A-Za-z0-9_-]*)?")
_LOCAL_NAME = re.compile(f"[{LETTERS}0-9_][{LETTERS}0-9_:-]*")
_SPECIAL = re.compile('["\\\\\x00-\x1f\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": " ", "\v": " "}
_ESCAPES |= {end: f"\\u{ord(end):04X}" for end in "\x85\u2028\u2029"}  # line ends to some parsers


def string(text: str) -> str:
    """A string literal. What XML cannot hold is replaced, so that all syntaxes give one graph."""
    if _SPECIAL.search(text):
        text = _SPECIAL.sub(lambda special: _ESCAPES.get(special[0], "\ufffd"), text)
    return f'"{text}"'


def usable_prefixes(prefixes: Mapping[str, str]) -> dict[str, str]:
    """Our prefixes, and those of the ontology that clash with none of them."""
    return (
        NAMESPACES
        | {"entity": SHARED, "schema": SCHEMA_ORG[0]}
        | {
            prefix: str(namespace)
            for prefix, namespace in sorted(prefixes.items())
            if _PREFIX.fullmatch(prefix)
            and prefix not in (*NAMESPACES, _DOCUMENT_PREFIX, "entity")
            and is_iri(namespace)
        }
    )


class NTriples(dict[str, str]):
    """Every IRI in full, and a triple a line. Indexing spells our own terms: `["nif:Phrase"]`."""

    is_a = f"<{NAMESPACES['rdf']}type>"

    def __missing__(self, name: str) -> str:
        prefix, local = name.split(":")
        return self.setdefault(name, self.iri(NAMESPACES[prefix] + local))

    def iri(self, iri: str) -> str:
        if not is_iri(iri):
            raise OntologyError(
                f"{iri!r} is no valid IRI", "mend it in the ontology; write a space as %20"
            )
        return f"<{iri}>"

    def enter(self, namespace: str) -> tuple[str, str]:
        """Start a document. Returns what goes before and after each of its local names."""
        return f"<{namespace}", ">"

    def bare(self, value: str, datatype: str) -> str:
        """A decimal, integer or boolean, which Turtle writes without quotation marks."""
        return f'"{value}"^^{self[datatype]}'

    def text(self, descriptions: Iterable[Description]) -> str:
        return "".join([f"{s} {p} {o} .\n" for s, pairs in descriptions for p, o in pairs])


class Turtle(NTriples):
    """Grouped by subject. A prefix is declared before the first document that uses it."""

    is_a = "a"

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        super().__init__()
        self._prefixes = sorted(prefixes.items(), key=lambda item: -len(item[1]))
        self.declared: set[str] = set()
        self._pending: dict[str, str] = {}

    def iri(self, iri: str) -> str:
        for prefix, namespace in self._prefixes:
            if iri.startswith(namespace) and _LOCAL_NAME.fullmatch(iri, len(namespace)):
                if prefix not in self.declared:
                    self.declared.add(prefix)
                    self._pending[prefix] = namespace
                return f"{prefix}:{iri[len(namespace) :]}"
        return super().iri(iri)

    def enter(self, namespace: str) -> tuple[str, str]:
        self._pending[_DOCUMENT_PREFIX] = namespace
        return f"{_DOCUMENT_PREFIX}:", ""

    def bare(self, value: str, datatype: str) -> str:
        return value

    def text(self, descriptions: Iterable[Description]) -> str:
        blocks = [
            f"{subject} {_NEXT_PREDICATE.join(map(' '.join, pairs))} .\n\n"
            for subject, pairs in descriptions
        ]
        if not blocks:
            return ""
        header = [f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in sorted(self._pending.items())]
        self._pending.clear()
        return "".join([*header, "\n", *blocks])
