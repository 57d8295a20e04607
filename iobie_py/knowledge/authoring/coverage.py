"""The classes and properties of an ontology that nothing can ever produce."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from iobie_py.knowledge.authoring.lint import MOST_NAMED, some_of, warning_of_rule
from iobie_py.knowledge.knowledge import Knowledge
from iobie_py.knowledge.loading.findings import Finding, place
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.periods import END, START, TIME
from iobie_py.knowledge.rules.definitions import GENERAL
from iobie_py.knowledge.schema.naming import Naming

_CLASS_FIX = (
    "add an iobie:pattern, a cue or named individuals, declare it equivalent to a class of the "
    "model, or train a model on it"
)
_PROPERTY_FIX = (
    "add an iobie:trigger or an iobie:template, declare it equivalent to a property of the model, "
    "or train a model on it"
)


def unproducible(knowledge: Knowledge, own: Collection[int]) -> Iterator[Finding]:
    """Warnings on the terms and rules of the files at the positions `own`.

    The knowledge must have the labels of a model or a corpus.
    """
    schema, classes = knowledge.schema, _found_classes(knowledge)
    ids = np.array([*classes, *[schema.literal_class] * (schema.literal_class >= 0)], np.int64)
    stated = knowledge.bound("trigger", "template")
    for _, target, rule in stated:
        if rule.source in own and not schema.admits(np.array(target), ids[:, None], ids).any():
            fault = "can never fire: nothing finds mentions that fit its domain and range"
            fix = "give their classes an iobie:corpusLabel, individuals or an iobie:pattern"
            yield warning_of_rule(knowledge, rule, fault, fix)
    above = {ancestor for found in classes for ancestor in schema.hierarchy.lineages[found]}
    yield from _missing(knowledge, own, schema.class_terms, above, "class", _CLASS_FIX)
    properties = _found_properties(knowledge)
    yield from _missing(
        knowledge, own, schema.property_terms, properties, "property", _PROPERTY_FIX
    )


def _found_classes(knowledge: Knowledge) -> set[int]:
    ruled = knowledge.bound("pattern", "precededBy", "followedBy")
    return {
        *range(knowledge.trained_classes),
        *(bound.target for bound in ruled if not bound.weight <= 0),
        *np.unique(knowledge.individuals.classes).tolist(),
        *knowledge.value_classes.ids.values(),
    } - {-1}


def _found_properties(knowledge: Knowledge) -> set[int]:
    """Those of the model, of rules and of known facts, and all that axioms infer from them."""
    schema, naming = knowledge.schema, knowledge.schema.property_terms
    ruled = [bound for bound in knowledge.bound("trigger", "template") if not bound.weight <= 0]
    found = {
        *range(naming.label_count),
        *(bound.target for bound in ruled),
        *naming.ids(iri for bound in ruled for _, iri in bound.rule.slots),
        *naming.ids(knowledge.individuals.register.facts),
        *(schema.property_ids[name] for name in (TIME, START, END) if name in schema.property_ids),
    }
    chains = [
        ({naming.id_of_iri.get(step.property, -1) for step in chain}, position)
        for position, terms in enumerate(naming.members)
        for term in terms
        for chain in term.chains
    ]
    while True:
        inferred = {
            other for p in found for other in schema.property_lineages[p] + schema.inverses(p)
        }
        inferred |= {conclusion for steps, conclusion in chains if steps <= found}
        if inferred <= found:
            return found
        found |= inferred


def _missing(
    knowledge: Knowledge,
    own: Collection[int],
    naming: "Naming[Any]",
    found: set[int],
    kind: str,
    fix: str,
) -> Iterator[Finding]:
    """A warning for each of a few terms, or one for many."""
    missing = [
        (local_name(naming.iris[position]), knowledge.files[terms[0].home])
        for position, terms in enumerate(naming.members)
        if position not in found and terms and not naming.iris[position].startswith(GENERAL)
        if all(term.home in own for term in terms) and not all(term.deprecated for term in terms)
    ]
    if len(missing) > MOST_NAMED:
        plural = "classes" if kind == "class" else "properties"
        names = some_of([name for name, _ in missing])
        problem = f"nothing can produce {len(missing)} {plural}: {names}"
        yield Finding("warning", problem, f"for each that you need, {fix}", missing[0][1].name)
        return
    for name, file in missing:
        problem = f"nothing can produce the {kind} {name}: no rule, no model label, no inference"
        yield Finding("warning", problem, fix, *place(file, name))
