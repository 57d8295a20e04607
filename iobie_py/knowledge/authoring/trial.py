"""Rules tried on a corpus: how often each fires, and how often gold agrees."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct

from iobie_py.arrays import Flags, Ints, join, ranges, rank_in_group
from iobie_py.document import Document
from iobie_py.knowledge.knowledge import Knowledge
from iobie_py.knowledge.rules.definitions import Rule
from iobie_py.knowledge.rules.hits import MentionHits, SpanHits
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import TokenTable

Verdicts = tuple[Ints, Flags, Flags]  # per hit: its rule, whether gold can judge it, and if right


class RuleScore(Struct, frozen=True):
    """`judged` counts the hits in documents that annotate what the rule finds."""

    rule: Rule
    hits: int
    judged: int
    correct: int

    @property
    def precision(self) -> float | None:
        return self.correct / self.judged if self.judged else None


def is_annotated(document: Document) -> bool:
    """Mentions that a model found give rules something to act on, but cannot judge them."""
    return "mentions" in document.layers or any(m.confidence is None for m in document.mentions)


class Gold:
    """A corpus's mentions as token spans, and its facts between numbered entities."""

    def __init__(self, documents: Sequence[Document], tokens: TokenTable) -> None:
        self.tokens = tokens
        found = [
            (number, m) for number, document in enumerate(documents) for m in document.mentions
        ]
        places = np.array([(number, *m.span) for number, m in found], np.int64).reshape(-1, 3)
        first, end = tokens.covering(*places.T)
        rows = np.lexsort((-end, first))
        rows = rows[first[rows] < end[rows]]
        self.first, self.end = first[rows], end[rows]
        self.types = [found[row][1].type for row in rows]
        self.entities = [(found[row][0], found[row][1].entity) for row in rows]
        self.facts = [
            ((number, relation.subject), relation.type, (number, relation.object))
            for number, document in enumerate(documents)
            for relation in document.relations
            if not relation.inferred
        ]
        self.has_mentions = np.array([is_annotated(document) for document in documents], bool)
        self.has_relations = np.array(
            [bool(d.relations) or "relations" in d.layers for d in documents], bool
        )


def span_heads(tokens: TokenTable, first: Ints, end: Ints) -> Ints:
    """The token of each span that is highest in the parse; among equals, the last."""
    rows, members = ranges(first, end)
    depth = np.where(among(tokens["pos"], "PUNCT"), len(tokens), tokens.depth)[members]
    highest: Flags = rank_in_group(rows, depth * len(tokens) - members) == 0
    return members[highest]


def score_rules(knowledge: Knowledge, gold: Gold) -> list[RuleScore]:
    """A score for every stated rule, and for every name that occurs."""
    hits, judged, correct = Counter[int](), Counter[int](), Counter[int]()
    for rules, known, right in _Trial(knowledge, gold).verdicts():
        hits.update(rules.tolist())
        judged.update(rules[known].tolist())
        correct.update(rules[known & right].tolist())
    shown = sorted({*range(len(knowledge.rules.stated)), *hits})
    return [RuleScore(knowledge.rules[i], hits[i], judged[i], correct[i]) for i in shown]


class _Trial:
    """Rules see the gold mentions; elsewhere, those that rules or a model found."""

    def __init__(self, knowledge: Knowledge, gold: Gold) -> None:
        self.knowledge, self.gold, self.tokens = knowledge, gold, gold.tokens
        self.schema = knowledge.schema
        ids = [self.schema.class_ids.get(name or "", -1) for name in gold.types]
        self.gold_classes = np.array(ids, np.int64)
        self.named = knowledge.mention_hits(self.tokens)
        self.cued = knowledge.cued_spans(self.tokens)
        found: list[MentionHits | SpanHits] = [
            hits[~self._annotated(hits.first)]
            for hits in (self.named[self.named.plausible], self.cued)
        ]
        found.append(knowledge.triggers_in(self.tokens).literal_spans())
        first = np.concatenate([gold.first, *(hits.first for hits in found)])
        end = np.concatenate([gold.end, *(hits.end for hits in found)])
        classes = np.concatenate([self.gold_classes, *(hits.classes for hits in found)])
        _, self.origin = np.unique(first << 32 | (len(self.tokens) - end), return_index=True)
        self.first, self.end, self.classes = (
            first[self.origin],
            end[self.origin],
            classes[self.origin],
        )

    def verdicts(self) -> Iterator[Verdicts]:
        named = self.named
        yield self._on_spans(named.first, named.end, named.classes, named.rule)
        yield from self._cues_and_nevers()
        yield self._triggers()

    def _annotated(self, first: Ints) -> Flags:
        return self.gold.has_mentions[self.tokens.document[first]]

    def _on_spans(self, first: Ints, end: Ints, classes: Ints, rules: Ints) -> Verdicts:
        """A hit is right if gold has its span, with its class or one above or below it."""
        rows, matches = join(first << 32 | end, self.gold.first << 32 | self.gold.end)
        ours, theirs = classes[rows], self.gold_classes[matches]
        agree = self.schema.is_subclass(ours, theirs) | self.schema.is_subclass(theirs, ours)
        return rules, self._annotated(first), np.isin(np.arange(len(first)), rows[agree])

    def _cues_and_nevers(self) -> Iterator[Verdicts]:
        knowledge, cued = self.knowledge, self.cued
        nevers = {bound.position: bound.target for bound in knowledge.bound("never")}
        votes = knowledge.cue_hits(self.tokens, self.first, self.end)
        worded = [bound.position for bound in knowledge.bound("trigger", "template")]
        votes = votes[~np.isin(votes.rule, worded)]  # these are scored by their facts
        bans = knowledge.never_hits(self.tokens, self.first, self.end)
        for hits in (votes, bans):
            # A ban has a row for each subclass too, but is one hit.
            pairs = zip(hits.rule.tolist(), hits.classes.tolist(), strict=True)
            hits = hits[np.array([nevers.get(rule, kind) == kind for rule, kind in pairs], bool)]
            first, end = self.first[hits.row], self.end[hits.row]
            rules, known, right = self._on_spans(first, end, hits.classes, hits.rule)
            yield rules, known, right ^ (np.isin(rules, list(nevers)) | (hits.weight < 0))
        # A cue also proposes a span of its own, which is wrong where it touches no mention.
        voted = {
            (edge, rule)
            for row, rule in zip(votes.row.tolist(), votes.rule.tolist(), strict=True)
            for edge in range(self.first[row], self.end[row])
        }
        spans = zip(cued.first.tolist(), cued.end.tolist(), cued.rule.tolist(), strict=True)
        alone = [all((token, rule) not in voted for token in range(a, b)) for a, b, rule in spans]
        stray = cued[np.array(alone, bool)]
        yield self._on_spans(stray.first, stray.end, stray.classes, stray.rule)

    def _triggers(self) -> Verdicts:
        gold, schema = self.gold, self.schema
        head = span_heads(self.tokens, self.first, self.end)
        hits = self.knowledge.triggers_in(self.tokens).hits(
            self.first, self.end, head, self.classes
        )
        near = np.abs(hits.subject - hits.object) - 1 <= schema.max_distance[hits.properties]
        hits = hits[near & ~hits.denied]
        true = {(a, schema.property_iri(name), b) for a, name, b in gold.facts}
        entity = dict(enumerate(gold.entities))
        iris = [schema.property_terms.iris[position] for position in hits.properties]
        right = [
            (entity.get(a), iri, entity.get(b)) in true
            or (schema.has_trait(p, "Symmetric") and (entity.get(b), iri, entity.get(a)) in true)
            for a, b, p, iri in zip(
                self.origin[hits.subject],
                self.origin[hits.object],
                hits.properties,
                iris,
                strict=True,
            )
        ]
        known = gold.has_relations[self.tokens.document[self.first[hits.subject]]]
        return hits.rule, known, np.array(right, bool)
