"""The readable formats, and which of them a file is in."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from iobie_py.formats.files import EXTENSIONS, RDF_EXTENSIONS, annotation_files, extension
from iobie_py.formats.readers import (
    ace,
    brat,
    conll2012,
    conllu,
    dialects,
    docbin,
    docx,
    html,
    mail,
    markdown,
    nif,
    pdf,
    pubtator,
    table,
    tags,
    text,
)
from iobie_py.formats.source import Found, Source

FORMATS: dict[str, Callable[[Source], Iterable[Found]]] = {
    "text": text.read,
    "markdown": markdown.read,
    "html": html.read,
    "html-whole": partial(html.read, whole=True),
    "email": mail.read,
    "csv": table.read,
    "pdf": pdf.read,
    "docx": docx.read,
    "json": dialects.read,
    **{name: partial(dialects.read, dialect=name) for name in dialects.DIALECTS},
    "brat": brat.read,
    "ace": partial(ace.read, span="head"),
    "ace-extents": partial(ace.read, span="extent"),
    "conll2012": conll2012.read,
    "conllu": conllu.read,
    "tags": tags.read,
    "pubtator": pubtator.read,
    "spacy": docbin.read,
    "nif": nif.read,
}

_MAGIC = {b"%PDF-": "pdf", b"PK\x03\x04": "docx"}
_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_SIGNATURES: dict[str, Callable[[str], object]] = {
    "json": re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:').match,
    "conll2012": re.compile(r"(#[^\r\n]*[\r\n]+)*?#\s*begin document").match,
    "conllu": re.compile(r"(#[^\r\n]*[\r\n]+)*(1(-\d+)?|0\.1)(\t[^\t\r\n]*){9}(?![^\r\n])").match,
    "pubtator": re.compile(r"[^\s|]+\|t\|").match,
    "html": re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE).match,
    "nif": re.compile(r"(?is)(@prefix|@base|prefix \S*:|<\w+:).*/nlp2rdf/ontologies/nif-").match,
    "email": mail.resembles,
    "tags": tags.resembles,
}
# These extensions are given to files of many formats.
_VAGUE = ("", ".txt", ".text", ".tsv", ".conll")


def recognise(source: Source) -> str:
    suffix = extension(source.path)
    usual = "nif" if suffix in RDF_EXTENSIONS else EXTENSIONS.get(suffix)
    if usual and suffix not in _VAGUE:
        return usual
    if annotation_files(source.path):
        return "brat"
    for magic, name in _MAGIC.items():
        if source.magic.startswith(magic):
            return name
    if source.magic.startswith(_OLE_MAGIC):
        problem = "this is an Outlook message or an old Office file, which is not read"
        raise source.error(None, problem, "save it as .eml, .docx or .csv")
    if source.head.startswith("#FORMAT=WebAnno"):
        fix = "export the project from WebAnno or INCEpTION as NIF or CoNLL 2002"
        raise source.error(1, "this is WebAnno TSV, which is not supported", fix)
    shown = (name for name, matches in _SIGNATURES.items() if matches(source.head))
    return next(shown, usual or "text")
