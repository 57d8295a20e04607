"""Well-known namespaces, and the way between labels and IRIs."""

import re
import unicodedata
from collections.abc import Sequence

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOSXL = "http://www.w3.org/2008/05/skos-xl#"
SCHEMAS = ("https://schema.org/", "http://schema.org/")
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
IOBIE = "urn:iobie:vocab:"

OPEN = "urn:iobie:open:"
DEFAULT_BASE = "urn:iobie:corpus:"
DERIVED_IDENTITY = "urn:iobie:ontology:corpus"
STANDARD_PREFIXES = {"rdf": RDF, "rdfs": RDFS, "owl": OWL, "xsd": XSD, "skos": SKOS, "iobie": IOBIE}

_SAFE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")


def local_name(iri: str) -> str:
    trimmed = iri.rstrip("/#:")
    return trimmed[max(map(trimmed.rfind, "/#:")) + 1 :]


def open_iri(pattern: str) -> str:
    """The property of an open pattern. Its local name is legal in every RDF syntax."""
    return OPEN + _transliterate(pattern)


def words_of(name: str) -> str:
    """Split a name such as `worksFor` or `USED-FOR` into words."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name).split())


def mint_names(labels: Sequence[str]) -> list[str]:
    """A distinct local name for each label, legal in Turtle and as an XML element."""
    reserved = {label for label in labels if _SAFE_NAME.fullmatch(label)}
    names: dict[str, None] = {}
    for label in labels:
        name = stem = label if label in reserved else _transliterate(label)
        copy = 1
        while name in names or (name != label and name in reserved):
            copy += 1
            name = f"{stem}_{copy}"
        names[name] = None
    return list(names)


def _transliterate(label: str) -> str:
    letters = "".join(
        f"u{ord(character):04X}" if character.isalpha() and not character.isascii() else character
        for character in unicodedata.normalize("NFKD", label)
        if not unicodedata.combining(character)
    )
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", letters).strip("_")
    return name if _SAFE_NAME.fullmatch(name) else "_" + name
