import pickle

import msgspec
import pytest

from iobie_py.errors import OntologyError
from iobie_py.knowledge import Knowledge, OntologyFile, combine, read_ontology

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
XML = f'<rdf:RDF xmlns:rdf="{RDF}" xmlns:owl="{OWL}">\n<owl:Class rdf:about="#Café"/>\n</rdf:RDF>'
LAUGHS = "".join(f"<!ENTITY e{n + 1} '{f'&e{n};' * 10}'>" for n in range(6))


def read(tmp_path, name, data):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_ontology(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("my terms.ttl", f"\ufeff@prefix owl: <{OWL}> .\r\n<#Café> a owl:Class .\r\n"),
        ("a.nt", f"<urn:x:Café> <{RDF}type> <{OWL}Class> ."),
        ("a.owl", XML),
        ("a.owl", '<!DOCTYPE r [<!ENTITY c "Café">]>' + XML.replace("Café", "&c;")),
        ("a.rdf", f'<?xml version="1.0" encoding="ISO-8859-1"?>{XML.replace("é", "&#233;")}'),
        ("a.owl", f"<Café> a <{OWL}Class> .".encode("utf-16")),
        ("a.jsonld", f'{{"@id": "#Café", "@type": "{OWL}Class"}}'),
    ],
)
def test_every_syntax_is_read_without_leaking_the_path(tmp_path, name, data):
    file = read(tmp_path, name, data)
    iri = Knowledge([file]).schema.class_iri("Café")
    assert (file.identity, file.name) == (name, name)
    assert iri.endswith("Café") and "file:" not in iri and tmp_path.name not in iri
    assert msgspec.json.decode(msgspec.json.encode(file), type=OntologyFile) == file
    assert pickle.loads(pickle.dumps(file)) == file


@pytest.mark.parametrize(
    ("name", "data", "line", "advice"),
    [
        ("a.ttl", "<a> <b> <c> .\n<a> <b> <c> <d> .", 2, "missing '.'"),
        ("a.ttl", "\n\nex:a <b> <c> .", 3, "@prefix ex:"),
        ("a.ttl", '<a> <b> "\\d+" .', 1, "backslash"),
        ("a.ttl", b'\n<a> <b> "\xe9" .', 2, "UTF-8"),
        ("a.rdf", '<?xml encoding="latin1"?>\n<a b="é"/>'.encode("latin-1"), 2, "UTF-8"),
        ("a.rdf", XML.removesuffix("</rdf:RDF>"), 3, "markup"),
        ("a.jsonld", '{"@context": "context.json"}', None, "paste the context"),
        ("a.owl", f'<?xml version="1.0"?>\n<Ontology xmlns="{OWL}"/>', None, "robot convert"),
        ("a.owl", f"<!DOCTYPE r [<!ENTITY e0 'laugh'>{LAUGHS}]>{XML}", None, "plain Turtle"),
        ("a.ttl", "<a> <b> " + "<<( <a> <b> " * 200, None, "plain Turtle"),
        ("a.jsonld", '{"urn:a":' * 200 + "1" + "}" * 200, None, "plain Turtle"),
        ("a.txt", "format-version: 1.2\n\n[Term]\nid: X:1", None, "robot convert"),
    ],
)
def test_a_bad_file_is_named_with_line_and_fix(tmp_path, name, data, line, advice):
    with pytest.raises(OntologyError) as caught:
        read(tmp_path, name, data)
    assert (caught.value.path, caught.value.line) == (tmp_path / name, line)
    assert advice in caught.value.fix


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(OntologyError, match=r"absent\.ttl"):
        read_ontology(tmp_path / "absent.ttl")


def test_a_given_file_replaces_the_stored_one_of_the_same_identity(turtle):
    stored = [turtle(":o a owl:Ontology .", "old.ttl"), turtle("", "a.ttl"), turtle("", "b.ttl")]
    given = [turtle(":o a owl:Ontology .", "new.ttl"), turtle(":A a owl:Class .", "a.ttl")]
    assert combine(stored, given) == [*given, stored[2]]
