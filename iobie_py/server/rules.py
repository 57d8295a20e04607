"""A rule made of selected words, as Turtle to append to the ontology."""

from typing import Literal
from zlib import crc32

from iobie_py.errors import OntologyError
from iobie_py.export.notation import Turtle
from iobie_py.knowledge import OntologyFile, Schema
from iobie_py.knowledge.authoring.derive import quoted
from iobie_py.knowledge.loading.files import is_turtle, statements
from iobie_py.knowledge.loading.iris import IOBIE, OWL, RDFS, STANDARD_PREFIXES, mint_names

Kind = Literal["name", "never", "precededBy", "followedBy", "trigger"]
_OWN = "urn:iobie:own:"


def rule_text(file: OntologyFile, schema: Schema, kind: Kind, words: str, term: str) -> str:
    """A term that the schema lacks is declared. So are the prefixes that the file lacks."""
    if not is_turtle(file):
        raise OntologyError("rules can be added only to Turtle", "convert the file to Turtle")
    declared: dict[str, str] = {}
    subjects = {str(quad.subject) for quad in statements(file.name, file.content, declared)}
    offered = {"my": _OWN} | {p or "gen": n for p, n in schema.prefixes.items()} | STANDARD_PREFIXES
    spare = {p: n for p, n in offered.items() if p not in declared and n not in declared.values()}
    notation, own = Turtle(spare | declared), declared.get("", _OWN)
    known = schema.property_ids if kind == "trigger" else schema.class_ids
    iri_of = schema.property_iri if kind == "trigger" else schema.class_iri
    node, lines = notation.iri(iri_of(term) if term in known else own + mint_names([term])[0]), []
    if term not in known:
        lines.append(
            f"{node} a {notation.iri(OWL + ('ObjectProperty' if kind == 'trigger' else 'Class'))} ."
        )
    if kind == "name":
        iri = own + mint_names([words])[0]
        iri += f"_{crc32(f'{words} {term}'.encode()):x}" * (f"<{iri}>" in subjects)
        lines.append(
            f"{notation.iri(iri)} a {node} ; {notation.iri(RDFS + 'label')} {quoted(words)} ."
        )
    else:
        lines.append(f"{node} {notation.iri(IOBIE + kind)} {quoted(words)} .")
    used = [f"@prefix {p}: <{n}> ." for p, n in spare.items() if p in notation.declared]
    return "\n" * (not file.content.endswith("\n")) + "\n".join([*used, *lines, ""])
