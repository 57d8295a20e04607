"""Contradictions in an ontology, and rules that can never fire."""

from collections.abc import Iterator, Sequence

import numpy as np

from iobie_py.knowledge.knowledge import Knowledge
from iobie_py.knowledge.loading.findings import Finding, place
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.rules.definitions import Rule, compile_pattern
from iobie_py.knowledge.rules.phrases import normalise
from iobie_py.knowledge.schema.schema import DOMAIN, RANGE

MOST_NAMED = 5
_PROBE_SECONDS = 0.2
_PROBE_LENGTH = 60


def lint(knowledge: Knowledge) -> Iterator[Finding]:
    linter = _Linter(knowledge)
    yield from linter.imports()
    yield from linter.classes()
    yield from linter.properties()
    yield from linter.individuals()
    yield from linter.facts()
    yield from linter.nevers()
    yield from linter.patterns()
    yield from linter.idle_rules()


def warning_of_rule(knowledge: Knowledge, rule: Rule, fault: str, fix: str) -> Finding:
    where = place(knowledge.files[rule.source], local_name(rule.term), rule.text)
    return Finding("warning", f"the rule that {rule.description} {fault}", fix, *where)


def some_of(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + f" and {more} more" * (more > 0)


class _Linter:
    def __init__(self, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self.schema = knowledge.schema
        self.register = knowledge.individuals.register

    def warn(self, iri: str, problem: str, fix: str) -> Finding:
        """A warning at the first place where the term is named, the user's files first."""
        places = (place(file, local_name(iri)) for file in reversed(self.knowledge.files))
        return Finding("warning", problem, fix, *next((p for p in places if p[1]), (None, None)))

    def imports(self) -> Iterator[Finding]:
        for iri in self.schema.unresolved_imports:
            fix = "download it and give it as one more ontology file"
            yield self.warn("imports", f"the import <{iri}> is not loaded", fix)

    def classes(self) -> Iterator[Finding]:
        ids = np.arange(len(self.schema.class_terms.names))
        for position in np.flatnonzero(self.schema.disjoint(ids, ids)):
            name = self.schema.classes[position]
            problem = f"nothing can be of class {name}: it lies below classes that are disjoint"
            fix = "remove an rdfs:subClassOf or the disjointness"
            yield self.warn(self.schema.class_iri(name), problem, fix)

    def properties(self) -> Iterator[Finding]:
        schema = self.schema
        for label, iri in schema.property_terms.declined:
            problem = f"<{iri}> is not used for {label}, as it cannot hold that label's facts"
            yield self.warn(iri, problem, f'to use it anyway, add `iobie:corpusLabel "{label}"`')
        ids = np.arange(len(schema.classes))
        for position, name in enumerate(schema.properties):
            iri = schema.property_iri(name)
            fitting = (
                schema.admits(np.array(position), ids, np.array(-1)),
                schema.admits(np.array(position), np.array(-1), ids),
            )
            for side, word in ((DOMAIN, "domain"), (RANGE, "range")):
                stated = schema.restrictions(position, side)
                required = schema.class_terms.ids(c for bound in stated for c in bound.classes)
                if required and not fitting[side][required].any():
                    problem = f"the {word}s of {name} are disjoint, and all must hold at once"
                    fix = f"for either class, write rdfs:{word} [ owl:unionOf ( :A :B ) ]"
                    yield self.warn(iri, problem, fix)
            if (
                schema.has_trait(position, "Symmetric")
                and not np.logical_and(*fitting).any()
                and len(ids)
            ):
                problem = f"{name} is symmetric, but no class fits both its domain and its range"
                yield self.warn(iri, problem, "give it an owl:inverseOf instead")
            if schema.has_trait(position, "Functional") and schema.has_trait(
                position, "Transitive"
            ):
                problem = f"{name} is functional, so being transitive can add nothing to it"
                yield self.warn(iri, problem, "make only a super-property transitive")

    def individuals(self) -> Iterator[Finding]:
        register, schema = self.register, self.schema
        if register.untyped:
            names = some_of(list(map(local_name, register.untyped)))
            problem = f"the names of {names} are never looked for"
            yield self.warn(register.untyped[0], problem, "give each a class, as in `a :Person`")
        for kind, iris in enumerate(register.kinds):
            ids = np.array(schema.class_terms.ids(iris))
            if len(ids) > 1 and schema.disjoint(ids[:, None], ids).any():
                iri = register.iris[int((register.kind == kind).argmax())]
                classes = ", ".join(map(local_name, iris))
                problem = f"{local_name(iri)} belongs to classes that are disjoint: {classes}"
                yield self.warn(iri, problem, "remove one class, or the disjointness")

    def facts(self) -> Iterator[Finding]:
        schema, individuals = self.schema, self.knowledge.individuals
        for iri, ends in self.register.facts.items():
            position = schema.property_terms.id_of_iri[iri]
            pairs = np.unique(np.reshape(ends, (-1, 2)), axis=0)
            wrong = ~schema.admits(np.array(position), *individuals.classes[pairs].T)
            for subject, target in pairs[wrong][:MOST_NAMED]:
                words = map(local_name, (individuals.iris[subject], iri, individuals.iris[target]))
                problem = f"the fact `{' '.join(words)}` violates the property's domain or range"
                fix = "correct the fact, or widen the domain or range"
                yield self.warn(individuals.iris[subject], problem, fix)
            owners, counts = np.unique(pairs[:, 0], return_counts=True)
            for owner in owners[counts > 1][
                : MOST_NAMED * schema.has_trait(position, "Functional")
            ]:
                name = local_name(individuals.iris[owner])
                problem = f"{name} has several values of the functional property {local_name(iri)}"
                yield self.warn(individuals.iris[owner], problem, "keep one of them")

    def nevers(self) -> Iterator[Finding]:
        individuals = self.knowledge.individuals
        for _, target, never in self.knowledge.bound("never"):
            below = self.schema.hierarchy.descendants[target] if never.weight is None else []
            for row in self.register.index.positions(never.text):
                name = individuals.rule(row)
                same = normalise(name.text) == normalise(never.text)
                if same and individuals.classes[self.register.owner[row]] in below:
                    fault = f"is overruled, because {never.description}"
                    yield warning_of_rule(self.knowledge, name, fault, "remove one of the two")

    def patterns(self) -> Iterator[Finding]:
        for _, _, rule in self.knowledge.bound("pattern"):
            pattern = compile_pattern(rule.text)
            try:
                for character in sorted({*rule.text, "a", "A", "1", " "}):
                    pattern.search(character * _PROBE_LENGTH + "\0", timeout=_PROBE_SECONDS)
            except TimeoutError:
                fix = "avoid alternatives or repetitions that overlap inside a repetition"
                yield warning_of_rule(self.knowledge, rule, "can run away", fix)
            if rule.text.startswith("^") or (rule.text.endswith("$") and rule.text[-2:] != r"\$"):
                fault = "is anchored to an end of the whole document"
                yield warning_of_rule(
                    self.knowledge, rule, fault, "remove ^ and $, or start with (?m) for lines"
                )

    def idle_rules(self) -> Iterator[Finding]:
        for rule in self.knowledge.rules.stated:
            if rule.weight == 0:
                yield warning_of_rule(
                    self.knowledge, rule, "has no effect", "give it a weight other than 0"
                )
