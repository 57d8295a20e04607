"""Each mention's candidates, with the features that the rest of its document gives them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Floats, Ints, locate
from iobie_py.cleaning import clean_name
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.tables.mentions import Mentions
from iobie_py.tasks.linking.catalogue import Catalogue, NameMatch
from iobie_py.tasks.mentions import rules as mention_rules
from iobie_py.templates.navigation import long_forms

_LONGEST_NAME = 12  # tokens
_MAX_ANCHORS = 200


class InContext(NamedTuple):
    """The features of a candidate that follow from the rest of the document."""

    sentence_context: float
    document_context: float
    tied: float  # to an entity that the document names unambiguously
    coherence: float  # of its words with theirs
    established: float  # the document names it unambiguously elsewhere
    contradicted: float  # the chain has a fuller name, which is not one of its names
    short_form: float  # only the acronym matches, and not what the document says it stands for
    fitting_class: float
    other_class: float


FEATURES = NameMatch._fields + InContext._fields
_DOCUMENT_CONTEXT = FEATURES.index("document_context")


class Candidate(NamedTuple):
    row: int  # of the mention
    link: str
    individual: int  # of the ontology, or -1
    class_id: int
    certain: bool  # a rule linked it, and it is the only candidate
    features: tuple[float, ...]


Entry = tuple[Catalogue, int]  # a known entity, by its row


def feature_matrix(candidates: Sequence[Candidate]) -> Floats:
    """Of shape (candidates, features)."""
    matrix = np.array([c.features for c in candidates], np.float64).reshape(-1, len(FEATURES))
    # A long document has words of every entity, so only the difference between candidates tells.
    rows, overlap = np.array([c.row for c in candidates], int), matrix[:, _DOCUMENT_CONTEXT]
    overlap -= np.bincount(rows, overlap)[rows] / np.bincount(rows)[rows]
    return matrix


def queries(mentions: Mentions) -> dict[int, list[str]]:
    """The texts to look up for each mention that may be a name: any long form, then its own."""
    tokens, first, end = mentions.tokens, mentions.first, mentions.end
    rows = np.flatnonzero((tokens["pronoun"][mentions.head] == 0) & (end - first <= _LONGEST_NAME))
    spans = mentions.spans.characters[mentions.rows[rows]].tolist()
    found = {
        row: [clean_name(tokens.texts[document][start:stop])]
        for row, document, (start, stop) in zip(
            rows.tolist(), mentions.document[rows].tolist(), spans, strict=True
        )
    }
    defined = np.where(end - first == 1, long_forms(tokens)[first], -1)
    source = np.where(defined >= 0, locate(end - 1, defined), -1)
    for row in np.flatnonzero(source >= 0).tolist():
        if row in found and source.item(row) in found:
            found[row].insert(0, found[source.item(row)][-1])
    return found


class CandidateFinder:
    def __init__(self, mentions: Mentions, entity: Ints) -> None:
        self.mentions, self.entity, self.texts = mentions, entity.tolist(), queries(mentions)
        self.queries = {row: texts[0] for row, texts in self.texts.items()}
        self.named = mention_rules.named_rows(mentions)
        self.forbidden = set(
            zip(*(side.tolist() for side in mention_rules.forbidden(mentions)), strict=True)
        )
        tokens = mentions.tokens
        self.normaliser = normaliser_of(tokens.language)
        keys = [self.normaliser.word_key(word.lower) for word in tokens.lexemes]
        self.keys = np.array(keys, np.int64)[tokens.lexeme]
        self.names: dict[int, set[str]] = defaultdict(set)
        for row, text in self.queries.items():
            if text.istitle():
                self.names[self.entity[row]].add(text)

    def in_document(self, rows: range, catalogues: Sequence[Catalogue]) -> Iterator[Candidate]:
        options = {row: found for row in rows if (found := self._options(row, catalogues))}
        if not options:
            return
        named_by: dict[Entry, set[str]] = defaultdict(set)
        for row, found in options.items():
            exact = [m for m, match in found.items() if match.label or match.prior > 0]
            if len(exact) == 1 and not any(match.person_part for match in found.values()):
                named_by[exact[0]].add(self.queries[row])
        tokens, document = self.mentions.tokens, self.mentions.document[rows[0]]
        everywhere = self._words(*tokens.document.searchsorted([document, document + 1]))
        topic: dict[int, float] = defaultdict(float)
        for catalogue, known in list(named_by)[:_MAX_ANCHORS]:
            for word, weight in catalogue.context(known).items():
                topic[word] += weight
        general: dict[Entry, tuple[float, float, float]] = {}
        for row, found in options.items():
            first, individual = self.mentions.first.item(row), self.mentions.individual.item(row)
            own = self._words(first, self.mentions.end.item(row))
            around = (
                self._words(tokens.sentence_start.item(first), tokens.sentence_end.item(first))
                - own
            )
            for entry, match in found.items():
                catalogue, known = entry
                context = catalogue.context(known)
                if entry not in general:
                    ties = catalogue.directory.ties.under(known)[:_MAX_ANCHORS].tolist()
                    shared = sum(w * topic.get(word, 0) for word, w in context.items())
                    general[entry] = (
                        _overlap(context, everywhere - own),
                        any((catalogue, other) in named_by for other in ties if other != known),
                        min(max(shared - (entry in named_by), 0), 1),
                    )
                features = InContext(
                    _overlap(context, around),
                    *general[entry],
                    bool(named_by.get(entry, set()) - {self.queries[row]}),
                    self._contradicted(row, entry),
                    known not in catalogue.matches(self.queries[row]),
                    *self._class_fit(row, catalogue.classes.item(known)),
                )
                own_individual = known if catalogue.counts is None else -1
                certain = individual == own_individual >= 0 and len(found) == 1
                yield Candidate(
                    row,
                    catalogue.links[known],
                    own_individual,
                    catalogue.classes.item(known),
                    certain,
                    match + features,
                )

    def _options(self, row: int, catalogues: Sequence[Catalogue]) -> dict[Entry, NameMatch]:
        """A mention's candidates. The gazetteer alone decides on a name that only one individual
        has, and on words that merely look like a name."""
        found: dict[str, tuple[Entry, NameMatch]] = {}
        for catalogue in catalogues if row in self.queries else ():
            matches = catalogue.matches(self.queries[row])
            for text in self.texts[row][1:]:
                matches = {k: m for k, m in catalogue.matches(text).items() if m.variant} | matches
            if matches and catalogue.counts is None:
                spelt = any(match.label for match in matches.values())
                ruled = self.mentions.individual.item(row) >= 0
                if spelt and not ruled and (row not in self.named or len(matches) == 1):
                    continue
            for known, match in matches.items():
                if (row, catalogue.classes.item(known)) not in self.forbidden:
                    found.setdefault(catalogue.links[known], ((catalogue, known), match))
        return dict(found.values())

    def _words(self, first: int, end: int) -> set[int]:
        return set(self.keys[first:end].tolist())

    def _contradicted(self, row: int, entry: Entry) -> bool:
        name_words = self.normaliser.name_words
        words, (catalogue, known) = set(name_words(self.queries[row])), entry
        fuller = [name for name in self.names[self.entity[row]] if words < {*name_words(name)}]
        matches = (catalogue.matches(name).get(known) for name in fuller)
        return bool(fuller) and not any(match and match.near for match in matches)

    def _class_fit(self, row: int, class_id: int) -> tuple[bool, bool]:
        """A type that a rule gave is no evidence: the rule may be another candidate's name."""
        mentions, found = self.mentions, self.mentions.type.item(row)
        if found < 0 or class_id < 0 or mentions.ruled[row]:
            return False, False
        knowledge = mentions.spans.knowledge
        lineages = knowledge.schema.hierarchy.lineages
        fits = found in lineages[class_id] or class_id in lineages[found]
        return fits, not fits and knowledge.trained_ancestors[class_id] >= 0


def _overlap(context: dict[int, float], words: set[int]) -> float:
    return math.sqrt(sum(context[word] ** 2 for word in sorted(words & context.keys())))
