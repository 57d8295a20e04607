"""The rules that an ontology states, as plain data."""

import math
import zlib
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, NamedTuple

import regex
from msgspec import Struct
from msgspec.structs import replace

from iobie_py.knowledge.loading.findings import Finding, place
from iobie_py.knowledge.loading.graph import Graph, Node, Text, is_blank
from iobie_py.knowledge.loading.iris import IOBIE, OWL, RDF, local_name
from iobie_py.knowledge.rules.template_syntax import TemplateError, readings, slot_names
from iobie_py.knowledge.schema.terms import CLASS_RULES, WORDED_RULES, Terms, reachable

ANY_PROPERTY = OWL + "topObjectProperty"
GENERAL = "urn:iobie:general:"  # the bundled ontology, and the namespace of its terms
_DESCRIPTIONS = {
    "name": '"{text}" is a name of {term}',
    "pattern": "a match of /{text}/ is of class {term}",
    "precededBy": '"{text}" before a mention votes for {term}',
    "followedBy": '"{text}" after a mention votes for {term}',
    "never": '"{text}" is never of class {term}',
    "trigger": '"{text}" states {term}',
    "template": '"{text}" states {term}',
    "unless": '{term} does not hold under "{text}"',
}
# Scripts that are written without spaces have a word boundary at every character.
_LETTER = r"(?:(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}])[\p{L}\p{N}])"
_NOT_INSIDE_WORD = f"(?!(?<={_LETTER}){_LETTER})"


class Rule(Struct, frozen=True):
    """`kind` is an iobie: term or "name"; `term` is the IRI on which the rule sits.

    `source` is the position of its file. An `inverse` trigger reads "object WORDS subject".
    `slots` has the name and the IRI of each qualifier in a template. An `implied` trigger is the
    name of its property.
    """

    kind: str
    term: str
    text: str
    language: str | None = None
    weight: float | None = None
    source: int = 0
    inverse: bool = False
    slots: tuple[tuple[str, str], ...] = ()
    implied: bool = False

    @property
    def id(self) -> str:
        """Depends on nothing but what the rule matches and for which term."""
        content = f"{self.term}\n{self.text}\n{self.language}\n{self.inverse}"
        return f"{self.kind}:{local_name(self.term)}:{zlib.crc32(content.encode()):08x}"

    @property
    def description(self) -> str:
        term = ("the inverse of " if self.inverse else "") + local_name(self.term)
        words = _DESCRIPTIONS[self.kind].format(text=" ".join(self.text.split()), term=term)
        words += " (it is its name)" * self.implied
        return words if self.weight is None else f"{words} (weight {self.weight:g})"


class Wording(NamedTuple):
    text: str
    language: str | None
    weight: float | None


def compile_pattern(pattern: str) -> Any:
    """Compile a user's pattern so that no match starts or ends inside a word."""
    # A verbose pattern may end in a comment, which would swallow the closing bracket.
    closing = "\n)" if regex.compile(pattern).flags & regex.VERBOSE else ")"
    return regex.compile(f"{_NOT_INSIDE_WORD}(?:{pattern}{closing}{_NOT_INSIDE_WORD}")


class RuleReader:
    """Reads rules from a graph, and notes in `findings` those that it has to leave out."""

    def __init__(self, graph: Graph, terms: Terms) -> None:
        self.graph = graph
        self.terms = terms
        self.findings: list[Finding] = []
        self.weights = dict(self._weights())

    def rules(self) -> list[Rule]:
        found = [
            rule
            for kind in (*CLASS_RULES, *WORDED_RULES)
            for subject, node, source in self.graph.stated(IOBIE + kind)
            if (rule := self._rule(kind, subject, node, source))
        ]
        return list({rule.id: rule for rule in found}.values())

    def max_distances(self) -> dict[str, int]:
        limits = {}
        for iri, node, source in self.graph.stated(IOBIE + "maxDistance"):
            if iri not in self.terms.properties:
                self._reject(iri, "maxDistance", source, "is not on a property", "move it to one")
            elif isinstance(node, Text) and node.value.isdecimal():
                limits[iri] = int(node.value)
            else:
                self._reject(iri, "maxDistance", source, "is not a count", "give 0, 1, 2 or more")
        return limits

    def qualifies(self) -> list[tuple[str, str]]:
        """Each qualifier, with a property whose facts it may qualify."""
        found, properties = [], self.terms.properties
        for iri, node, source in self.graph.stated(IOBIE + "qualifies"):
            if iri in properties and (node == ANY_PROPERTY or node in properties):
                found.append((iri, str(node)))
            else:
                fix = "declare both as properties, or name owl:topObjectProperty for any"
                self._reject(iri, "qualifies", source, "does not join two properties", fix)
        return found

    def wording(self, owner: str, node: Node) -> Wording | None:
        """Read either `"text"` or `[ rdf:value "text" ; iobie:weight 1.5 ]`."""
        weight = self.weights.get(owner)
        if isinstance(node, str):
            weight = self.weights.get(node, weight)
            node = next(iter(self.graph.objects(node, RDF + "value")), node)
        if isinstance(node, str) or not node.value.strip():
            return None
        language = node.language and node.language.partition("-")[0].lower()
        return Wording(node.value, language, weight)

    def _rule(self, kind: str, subject: str, node: Node, source: int) -> Rule | None:
        inverses = self.graph.objects(subject, OWL + "inverseOf") if is_blank(subject) else []
        term = str(inverses[0]) if inverses else subject
        home = "property" if kind in WORDED_RULES else "class"
        wording = self.wording(subject, node)
        if term not in (self.terms.properties if home == "property" else self.terms.classes):
            self._reject(term, kind, source, f"is not on a {home}", f"move it to a {home}")
        elif wording is None:
            fix = 'write "words", or [ rdf:value "words" ; iobie:weight 1.5 ]'
            self._reject(term, kind, source, "has no text", fix)
        elif kind == "pattern" and (fault := _pattern_fault(wording.text)):
            self._reject(term, kind, source, *fault, wording.text)
        else:
            weight = self.weights.get(term) if wording.weight is None else wording.weight
            weight = None if kind == "unless" else weight
            rule = Rule(kind, term, wording.text, wording.language, weight, source, bool(inverses))
            try:
                return replace(rule, slots=self._slots(rule)) if kind == "template" else rule
            except TemplateError as error:
                self._reject(term, kind, source, error.args[0], error.args[1], wording.text)
        return None

    def _slots(self, template: Rule) -> tuple[tuple[str, str], ...]:
        """Each slot's qualifier, which it calls by its local name or by a label."""
        properties = self.terms.properties
        qualified = reachable(
            [template.term],
            lambda iri: (
                [*properties[iri].parents, *properties[iri].equivalents]
                if iri in properties
                else []
            ),
        )
        known = {
            name: iri
            for iri, target, _ in self.graph.links(IOBIE + "qualifies")
            if iri in properties and target in (*qualified, ANY_PROPERTY)
            for name in (*properties[iri].labels, local_name(iri))
        }
        names = slot_names(readings(template.text))
        for name in names:
            if name not in known:
                owner = local_name(template.term)
                close = get_close_matches(name, ["subject", "object", *known], n=1, cutoff=0.75)
                fix = f"declare `:{name} iobie:qualifies :{owner}`, with an rdfs:range"
                fault = f"has the slot {{{name}}}, which is no qualifier of {owner}"
                raise TemplateError(fault, f"write {{{close[0]}}}" if close else fix)
        return tuple((name, known[name]) for name in names)

    def _weights(self) -> Iterator[tuple[str, float]]:
        for subject, node, source in self.graph.stated(IOBIE + "weight"):
            try:
                weight = float(node.value) if isinstance(node, Text) else math.nan
            except ValueError:
                weight = math.nan
            if math.isfinite(weight):
                yield subject, weight
            else:
                self._reject(subject, "weight", source, "is not a number", "give one such as 1.5")

    def _reject(self, term: str, kind: str, source: int, fault: str, fix: str, *clues: str) -> None:
        owner = "a blank node" if is_blank(term) else local_name(term)
        where = place(self.graph.files[source], owner, kind, *clues)
        self.findings.append(Finding("error", f"the iobie:{kind} of {owner} {fault}", fix, *where))


def _pattern_fault(pattern: str) -> tuple[str, str] | None:
    if "\b" in pattern:
        return "holds a backspace", r'Turtle reads "\b" as one; write "\\b" for a word boundary'
    try:
        compile_pattern(pattern)
    except regex.error as error:
        fault = f"is not a regular expression: {error} of /{pattern}/"
        return fault, r'balance its brackets; for a literal one write "\\("'
    return None
