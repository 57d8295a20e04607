"""An ontology written from a corpus's annotations, for the user to edit."""

import json
from collections import defaultdict
from collections.abc import Iterable

from pyoxigraph import NamedNode

from iobie_py.document import Document
from iobie_py.errors import SettingsError
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.loading.iris import (
    DEFAULT_BASE,
    DERIVED_IDENTITY,
    STANDARD_PREFIXES,
    mint_names,
    words_of,
)
from iobie_py.knowledge.schema.schema import Schema

_INTRODUCTION = """\
# The classes and properties of a corpus. Edit this file and pass it with --ontology: it replaces
# the copy inside a model, as long as the next line stays."""


def derive_ontology(documents: Iterable[Document], base: str = DEFAULT_BASE) -> str:
    """Turtle with a term for each label, whose domains and ranges admit every gold relation."""
    classes, arguments = _survey(documents)
    names = mint_names([*classes, *arguments])
    name_of = dict(zip(classes, names, strict=False))
    prefixes = {"": _namespace(base)} | STANDARD_PREFIXES
    blocks = [
        "\n".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in prefixes.items()),
        f"{_INTRODUCTION}\n<{DERIVED_IDENTITY}> a owl:Ontology .",
    ]
    blocks += [_describe(name_of[label], "owl:Class", label, []) for label in classes]
    for name, (label, sides) in zip(names[len(classes) :], arguments.items(), strict=True):
        restrictions = [
            f"rdfs:{side} {_union(sorted(name_of[member] for member in members))}"
            for side, members in zip(("domain", "range"), sides, strict=True)
            if members
        ]
        blocks.append(_describe(name, "owl:ObjectProperty", label, restrictions))
    return "\n\n".join(blocks) + "\n"


def derived_file(documents: Iterable[Document]) -> OntologyFile:
    """What a model stores when it is trained without an ontology."""
    return OntologyFile(DERIVED_IDENTITY, "corpus.ttl", derive_ontology(documents))


def inherited_properties(schema: Schema, labels: Iterable[str]) -> OntologyFile:
    """Another model's properties, free of the domains and ranges that name its classes."""
    lines = [f"@prefix {prefix}: <{iri}> ." for prefix, iri in STANDARD_PREFIXES.items()]
    for label in labels:
        datatypes = schema.datatypes[schema.property_ids[label]]
        kind = f"DatatypeProperty ; rdfs:range <{datatypes[0]}>" if datatypes else "ObjectProperty"
        lines.append(
            f"<{schema.property_iri(label)}> a owl:{kind} ; iobie:corpusLabel {quoted(label)} ."
        )
    return OntologyFile("urn:iobie:ontology:inherited", "inherited.ttl", "\n".join(lines))


def corpus_labels(documents: Iterable[Document]) -> tuple[list[str], list[str]]:
    """The class labels and the property labels that a corpus uses, sorted."""
    classes, arguments = _survey(documents)
    return classes, list(arguments)


def quoted(text: str) -> str:
    """A Turtle string. Every escape that JSON writes is valid there too."""
    return json.dumps(text, ensure_ascii=False)


def _survey(documents: Iterable[Document]) -> tuple[list[str], dict[str, list[set[str]]]]:
    """The class labels, and for each property label the classes of its subjects and objects."""
    classes: set[str] = set()
    arguments: dict[str, list[set[str]]] = defaultdict(lambda: [set(), set()])
    for document in documents:
        # Any of a chain's types can win the vote, or be that of the mention chosen as evidence.
        types: dict[str | None, set[str]] = defaultdict(set)
        for owner, label in [(entity.id, entity.type) for entity in document.entities] + [
            (mention.entity, mention.type) for mention in document.mentions
        ]:
            if label is not None:
                types[owner].add(label)
                classes.add(label)
        for relation in document.relations:
            subjects, objects = arguments[relation.type]
            subjects |= types[relation.subject]
            objects |= types[relation.object]
            for side, row in zip((subjects, objects), relation.mentions or (), strict=False):
                side.update(filter(None, [document.mentions[row].type]))
    return sorted(classes), dict(sorted(arguments.items()))


def _namespace(base: str) -> str:
    try:
        NamedNode(base)
    except ValueError:
        fix = "give one such as https://example.org/terms/"
        raise SettingsError(f"the base {base!r} is not an absolute IRI", fix) from None
    return base if base.endswith(("/", "#", ":")) else base + "/"


def _describe(name: str, kind: str, label: str, more: list[str]) -> str:
    lines = [f"rdfs:label {quoted(words_of(label) or label)}", f"iobie:corpusLabel {quoted(label)}"]
    return " ;\n    ".join([f":{name} a {kind}", *lines, *more]) + " ."


def _union(names: list[str]) -> str:
    members = " ".join(":" + name for name in names)
    return members if len(names) == 1 else f"[ a owl:Class ; owl:unionOf ( {members} ) ]"
