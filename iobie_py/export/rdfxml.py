"""RDF/XML from a stream of triples.

pyoxigraph's writer will not do: it makes an element of every class, whether or not that gives an
XML name, and leaves carriage returns for XML parsers to turn into newlines.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from html import escape
from itertools import groupby
from typing import BinaryIO

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, Triple

from iobie_py.errors import OutputError
from iobie_py.export.iris import LETTERS
from iobie_py.formats.namespaces import NAMESPACES

_FINAL_NAME = re.compile(f"[{LETTERS}_][{LETTERS}0-9_.-]*$")
_STRING = NAMESPACES["xsd"] + "string"
_PREFIXES: Mapping[str, str] = {namespace: prefix for prefix, namespace in NAMESPACES.items()}


def write_rdfxml(quads: Iterable[Quad | Triple], stream: BinaryIO) -> None:
    declarations = "".join(f'\n    xmlns:{prefix}="{iri}"' for prefix, iri in NAMESPACES.items())
    stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF{declarations}>\n'.encode())
    for subject, group in groupby(quads, lambda quad: _reference(quad.subject, "about")):
        properties = "".join(map(_property, group))
        node = f"  <rdf:Description {subject}>\n{properties}  </rdf:Description>\n"
        stream.write(node.encode())
    stream.write(b"</rdf:RDF>\n")


def _reference(node: object, attribute: str) -> str:
    if isinstance(node, NamedNode):
        return f'rdf:{attribute}="{escape(node.value)}"'
    if isinstance(node, BlankNode):
        return f'rdf:nodeID="b{node.value.encode().hex()}"'  # which has to be an XML name
    raise OutputError("RDF/XML cannot express a triple as a term", "write Turtle instead")


def _property(quad: Quad | Triple) -> str:
    (name, namespace), object = _element(quad.predicate.value), quad.object
    if not isinstance(object, Literal):
        return f"    <{name}{namespace} {_reference(object, 'resource')}/>\n"
    datatype = object.datatype.value
    attribute = "" if datatype == _STRING else f' rdf:datatype="{escape(datatype)}"'
    if object.language:
        attribute = f' xml:lang="{object.language}"'
    text = escape(object.value, quote=False).replace("\r", "&#13;")
    return f"    <{name}{namespace}{attribute}>{text}</{name}>\n"


@cache
def _element(predicate: str) -> tuple[str, str]:
    """The element's name, and the declaration of its namespace unless the root has it."""
    name = _FINAL_NAME.search(predicate)
    if not name:
        raise OutputError(
            f"RDF/XML cannot express the property <{predicate}>, which ends in no name",
            "write Turtle, N-Triples or JSON-LD instead",
        )
    namespace = predicate[: name.start()]
    if namespace in _PREFIXES:
        return f"{_PREFIXES[namespace]}:{name[0]}", ""
    return name[0], f' xmlns="{escape(namespace)}"'
