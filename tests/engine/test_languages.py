"""A language is one folder, and no English is outside its own."""

import ast
import re
import sys
from pathlib import Path

import pytest
import spacy

import iobie_py
from iobie_py import Document, Mention, lang
from iobie_py.export.entities import complete_entities
from iobie_py.knowledge import Knowledge
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.keys import keys
from iobie_py.templates.paths import column

MADE_UP = """
from iobie_py.lang import Language
from iobie_py.lang.class_names import ClassNames
from iobie_py.lang.matching import Matching
from iobie_py.lang.names import Names
from iobie_py.lang.parsing import Parsing
from iobie_py.lang.reference import Pronoun, Reference

LANGUAGE = Language(
    "qq",
    parsing=Parsing(in_sentence_case=lambda blocks: [b.replace("Lopa", "lopa") for b in blocks]),
    names=Names(abbreviations=("Snj",), inflect=lambda label, generic: [label + "oj"]),
    reference=Reference({"zi": Pronoun("zi", 3, "female", "singular")}, definite_articles=("ko",)),
    class_names=ClassNames(person_labels=("ulo",)),
    matching=Matching(frozenset({"ko"}), lambda word: word.removesuffix("oj"), str, str.split),
)
"""
ONTOLOGY = """
@prefix : <https://example.org/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Ulo a rdfs:Class .
:Besto a rdfs:Class .
:cat a :Besto ; rdfs:label "mirat"@qq .
"""


@spacy.registry.languages("qq")
class MadeUp(spacy.Language):
    lang = "qq"


@pytest.fixture
def made_up(tmp_path, monkeypatch):
    (tmp_path / "qq").mkdir()
    (tmp_path / "qq/__init__.py").write_text(MADE_UP)
    monkeypatch.setattr(lang, "__path__", [*lang.__path__, str(tmp_path)])
    lang.languages.cache_clear()
    yield Preprocessor("qq")
    lang.languages.cache_clear()
    sys.modules.pop("iobie_py.lang.qq", None)


def test_a_new_folder_is_used_in_preprocessing(made_up):
    tokens = made_up([Document(text="Zi Lopa she")])
    assert [tokens.lexemes[row].word for row in tokens.lexeme] == ["Zi", "lopa", "she"]
    assert tokens["gender"].tolist() == keys("female", "", "").tolist()


def test_a_new_folder_is_used_in_features_and_names(made_up):
    mentions = [Mention(0, 2, "Ulo", "a"), Mention(3, 11, "Ulo", "a"), Mention(12, 21, "Ulo", "b")]
    document = Document(text="Zi ko mirat the mirat", mentions=mentions)
    spans = Annotations([document], made_up([document]), Knowledge([], ["Ulo"])).spans
    assert column(spans, "determiner").tolist() == keys("bare", "definite", "bare").tolist()
    assert complete_entities(document, "qq")[0].name == "ko mirat"
    assert complete_entities(document, "en")[0].name == "Zi"


def test_a_new_folder_is_used_for_ontologies(made_up):
    knowledge = Knowledge([OntologyFile("https://example.org/", "made_up.ttl", ONTOLOGY)])
    hits = knowledge.mention_hits(made_up([Document(text="ko miratoj ko mirats")]))
    assert hits.first.tolist() == [1]
    assert [knowledge.schema.nature(name) for name in ("Ulo", "Besto")] == ["person", "thing"]
    normaliser = normaliser_of(knowledge.individuals.register.directory.language)
    assert normaliser.name_words("Ko miratoj of") == ("mirat", "of")


# Words that a list of English is likely to have, and that no tag set, format or field name has.
TELLTALES = """an the this these he she his her they who which and or but of was were been has have
    be without mr mrs dr inc ltd january monday million respectively wife north"""
ALLOWED = {
    # These ask whether the bundled English model applies.
    **dict.fromkeys(["training/trainer.py", "cli/authoring.py", "api/ontologies.py"], ("en",)),
}


def english_in(source):
    """Telltales that are a whole string, an alternative of a pattern, or in a list of words;
    and "en" where a language is compared with it."""
    tree, found = ast.parse(source), set()
    lists = {node.value for node in tree.body if isinstance(node, ast.Assign)}
    lists |= {n.value for n in ast.walk(tree) if isinstance(n, ast.Attribute) and n.attr == "split"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and "'en'" in ast.unparse(node):
            found.add("en")
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            text = node.value.lower()
            listed = (
                node in lists
                and node.value == text
                and "'" not in text
                and not re.search(r"[,`{]", text)
            )
            found.update({*(text.split() if listed else re.split(r"[|()]|\?:", text))} - {"en"})
    return sorted(found & {"en", *TELLTALES.split()})


@pytest.mark.parametrize(
    "source",
    [
        'among(lower, "x", "the")',
        'TITLES = "lord mrs lady"',
        'frozenset("lord mrs lady".split())',
        'compile("(?:mrs|lady)")',
        'language == "en"',
    ],
)
def test_a_list_of_english_is_noticed(source):
    assert english_in(source)


def test_no_english_is_outside_its_folder():
    root = Path(iobie_py.__file__).parent
    modules = {path.relative_to(root).as_posix(): path for path in root.rglob("*.py")}
    found = [
        (name, word)
        for name, path in modules.items()
        if not name.startswith("lang/")
        for word in english_in(path.read_text("utf-8"))
        if word not in ALLOWED.get(name, ())
    ]
    assert found == []
