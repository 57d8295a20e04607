"""Everything that extraction asks of an ontology."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from iobie_py.arrays import Flags, Ints
from iobie_py.document import Document
from iobie_py.knowledge.contents import read_contents
from iobie_py.knowledge.individuals.gazetteer import name_hits
from iobie_py.knowledge.individuals.register import Individuals
from iobie_py.knowledge.individuals.signatures import Signatures, stated_sightings
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.reasoning import Axioms
from iobie_py.knowledge.rules.argument_votes import ArgumentVotes
from iobie_py.knowledge.rules.cues import Cues
from iobie_py.knowledge.rules.definitions import ANY_PROPERTY, Rule
from iobie_py.knowledge.rules.hits import Bound, ClassHits, MentionHits, SpanHits
from iobie_py.knowledge.rules.negative_facts import NegativeFacts
from iobie_py.knowledge.rules.patterns import Patterns
from iobie_py.knowledge.rules.property_names import name_triggers
from iobie_py.knowledge.rules.triggers import PropertyRules, Triggers
from iobie_py.knowledge.schema.natures import Nature
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.knowledge.schema.terms import WORDED_RULES
from iobie_py.knowledge.valuation import with_values
from iobie_py.knowledge.value_classes import ValueClasses
from iobie_py.tables.tokens import TokenTable


class RuleBook:
    """Every rule by index: the `stated` ones, then one for each name of an individual."""

    def __init__(self, stated: list[Rule], individuals: Individuals) -> None:
        self.stated = stated
        self._individuals = individuals

    def __len__(self) -> int:
        return len(self.stated) + len(self._individuals.register.text)

    def __getitem__(self, index: int) -> Rule:
        name = index - len(self.stated)
        return self.stated[index] if name < 0 else self._individuals.rule(name)

    def __iter__(self) -> Iterator[Rule]:
        return map(self.__getitem__, range(len(self)))


class Knowledge:
    """Ontology files, joined to the labels of the corpus on which a model was trained.

    A faulty rule raises an `OntologyError`; with `strict` off it is left out, and is among the
    `findings`. Spans are runs of tokens, `end` exclusive.
    """

    def __init__(
        self,
        files: Sequence[OntologyFile],
        class_labels: Sequence[str] = (),
        property_labels: Sequence[str] = (),
        qualifier_labels: Sequence[str] = (),
        *,
        natures: Mapping[str, Nature] | None = None,
        strict: bool = True,
    ) -> None:
        self.files = list(files)
        # Ids below these are corpus labels; the rest are terms that only the ontology has.
        self.trained_classes, self.trained_properties = len(class_labels), len(property_labels)
        contents = read_contents(self.files)
        self.findings = contents.findings
        for finding in self.findings:
            if strict and finding.severity == "error":
                raise finding.as_error()
        labels = list(dict.fromkeys([*property_labels, *qualifier_labels]))
        self.trained_qualifiers: Ints = np.array(
            list(map(labels.index, qualifier_labels)), np.int64
        )
        ruled = {
            (rule.term,) for rule in contents.rules if rule.kind not in (*WORDED_RULES, "never")
        }
        self.schema = Schema(
            contents.terms,
            class_labels,
            labels,
            contents.max_distances,
            [*contents.register.kinds, *sorted(ruled)],
            natures,
        )
        self.individuals = Individuals(contents.register, self.schema)
        implied = name_triggers(self.schema, contents.rules, self.files)
        self.rules = RuleBook([*contents.rules, *implied], self.individuals)
        self._patterns = Patterns(self.bound("pattern"), self.files)
        self._cues = Cues(self.bound("precededBy", "followedBy", "never"), self.schema)
        self.qualifies = self._qualifies(contents.qualifies)
        is_qualifier, triggers = self.qualifies.sum(axis=1), self.bound("trigger")
        unqualified = [bound for bound in triggers if not is_qualifier[bound.target]]
        others = self.bound("template", "unless", "followedBy")
        self._triggers = PropertyRules(unqualified + others, self.schema)
        self._arguments = ArgumentVotes(unqualified + self.bound("template"), self.schema)
        self.negative_facts = NegativeFacts(contents.negative_facts, self.schema)
        self.qualifier_triggers = [bound for bound in triggers if is_qualifier[bound.target]]
        self.value_classes = ValueClasses(self.schema)
        self._axioms = Axioms(self.schema)
        self.has_triggers = bool(self.bound("trigger", "template"))
        # For each class, and for the unknown one: the nearest that the model knows, or -1.
        self.trained_ancestors: Ints = np.array(
            [
                next((above for above in lineage if above < self.trained_classes), -1)
                for lineage in [*self.schema.hierarchy.lineages, []]
            ]
        )

    def _qualifies(self, declared: list[tuple[str, str]]) -> Flags:
        """Of shape (properties, properties): whether the first may qualify the second."""
        ids, lineages = self.schema.property_terms.id_of_iri, self.schema.property_lineages
        table = np.zeros((len(lineages),) * 2, bool)
        for qualifier, qualified in declared:
            table[ids[qualifier]] |= [
                qualified == ANY_PROPERTY or ids.get(qualified) in lineage for lineage in lineages
            ]
        return table

    def bound(self, *kinds: str) -> list[Bound]:
        """The stated rules of these kinds, each with its index and its class or property id."""
        classes, properties = self.schema.class_terms, self.schema.property_terms
        return [
            Bound(
                index,
                (properties if rule.kind in WORDED_RULES else classes).id_of_iri[rule.term],
                rule,
            )
            for index, rule in enumerate(self.rules.stated)
            if rule.kind in kinds
        ]

    @cached_property
    def signatures(self) -> Signatures:
        sightings = stated_sightings(self.schema, self.individuals, self.bound("trigger"))
        return Signatures(self.schema, sightings)

    def mention_hits(self, tokens: TokenTable) -> MentionHits:
        """Names and pattern matches. Of those that decide, no two spans overlap unless equal."""
        names = name_hits(self.individuals, tokens, len(self.rules.stated))
        hits = MentionHits.of([*names, *self._patterns.hits(tokens)])
        hits = hits[np.lexsort((hits.rule, hits.kind, -hits.end, hits.first))]
        kept = np.ones(len(hits), bool)
        winner = (0, 0)
        rows = np.flatnonzero(hits.decides)
        for row, first, end in zip(rows, hits.first[rows], hits.end[rows], strict=True):
            if first >= winner[1]:
                winner = first, end
            kept[row] = (first, end) == winner
        return hits[kept]

    def cue_hits(self, tokens: TokenTable, first: Ints, end: Ints) -> ClassHits:
        """Votes on candidate spans. A weighted `never` comes here too, its weight negated."""
        cues = self._cues.votes(tokens, first, end)
        return cues.joined(self._arguments.votes(tokens, first, end))

    def cued_spans(self, tokens: TokenTable) -> SpanHits:
        """The name or noun chunk next to each cue."""
        return self._cues.spans(tokens)

    def never_hits(self, tokens: TokenTable, first: Ints, end: Ints) -> ClassHits:
        """The classes, subclasses included, that candidate spans must not get."""
        return self._cues.forbidden(tokens, first, end)

    def triggers_in(self, tokens: TokenTable) -> Triggers:
        return Triggers(self._triggers, tokens)

    def relates(self, classes: Ints) -> bool:
        """Whether a trigger may take mentions of these classes as things, not as literals."""
        ids = self.schema.property_terms.id_of_iri
        targets = [b.target for b in self._triggers.worded if not self.schema.datatypes[b.target]]
        targets += [ids[iri] for bound in self._triggers.worded for _, iri in bound.rule.slots]
        properties, unknown = np.array(targets, np.int64)[:, None], np.array(-1)
        admits = self.schema.admits
        return bool(
            (admits(properties, unknown, classes) | admits(properties, classes, unknown)).any()
        )

    def known_facts(self, subject_individuals: Ints, object_individuals: Ints) -> tuple[Ints, Ints]:
        """The rows whose individuals the ontology relates, and by which property. -1 is nobody."""
        return self.individuals.facts_between(subject_individuals, object_individuals)

    def complete(self, document: Document, language: str = "en") -> Document:
        """Read values, enforce functional properties and add the facts that axioms imply."""
        document = self._axioms.complete(with_values(document, self.value_classes, language))
        return self.negative_facts.removed_from(document)
