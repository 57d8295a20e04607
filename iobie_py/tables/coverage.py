"""How much a corpus's silence says: the chance that a true mention or relation was annotated.

It is 1 where a layer was annotated in full, a region's weight where that was judged, and 0 where
nothing is known. A rejection is a region that holds one span or one fact.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, join, locate
from iobie_py.document import Judged, Layer
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.keys import combine, number_keys, sequence_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.spans import span_ids

_RATE_BOUNDS = 0.1, 0.9
_LONGEST_REPEAT = 4  # tokens
_ENOUGH_REPEATS = 100
_UNJUDGED_RELATIONS = 0.5  # the share taken to be annotated, between two annotated mentions


class _Region(NamedTuple):
    document: int
    first: int
    end: int
    judged: Judged


class Coverage:
    def __init__(self, gold: Annotations) -> None:
        self.gold, self._tokens = gold, gold.spans.tokens
        self.is_partial = np.array([d.judged is not None for d in gold.documents], bool)
        self.is_weighted = bool(
            self.is_partial.any()
            or (gold.weight < 1).any()
            or (gold.facts.confidence < 1).any()
            or (gold.relations.confidence < 1).any()
        )

    @cached_property
    def tokens(self) -> Floats:
        """Of shape (tokens,): for a mention that starts there."""
        gold, tokens = self.gold, self._tokens
        annotated = gold.has("mentions")[tokens.document]
        judged = 1.0 * (annotated & ~self.is_partial[tokens.document])
        names = [mention.type for mention in gold.sources]
        shares: dict[tuple[str, ...], float] = {(): 1.0}
        for _, first, end, region in self._regions("mentions"):
            # Spans are found before they are typed, so some types count as a share of all.
            if (types := tuple(region.types or ())) not in shares:
                shares[types] = sum(name in types for name in names) / max(len(names), 1)
            judged[first:end] = np.maximum(judged[first:end], region.weight * shares[types])
        unjudged = annotated & (judged == 0)
        return np.asarray(judged + unjudged * self._annotation_rate(unjudged))

    def of_mentions(self, mentions: Mentions) -> Floats:
        """Of shape (mentions,)."""
        spans, types, weights = self.gold.rejected_spans
        classes = len(self.gold.spans.knowledge.schema.classes) + 1
        shares = np.bincount(self.gold.type % classes, minlength=classes) / len(self.gold.type)
        weights = weights * np.where(types < 0, 1, shares[types])
        rejected = np.append(weights, 0)[locate(spans, span_ids(mentions.first, mentions.end))]
        return np.asarray(np.maximum(self.tokens[mentions.first], rejected))

    def of_relations(
        self, mentions: Mentions, subject: Ints, object_: Ints, entities: Ints
    ) -> Floats:
        """Of shape (pairs, properties), for pairs of mention rows.

        `entities` has the gold entity of each mention, or -1.
        """
        gold, document = self.gold, mentions.document[subject]
        ends = entities[subject], entities[object_]
        found = self._judged_relations(
            document, mentions.first[np.array([subject, object_])], *ends
        )
        unjudged = gold.has("relations")[document] & (np.minimum(*ends) >= 0)
        found += (found == 0) * np.outer(unjudged, self._unjudged_relations)
        rejected = gold.rejected_facts
        rows, own = join((ends[0] << 32) | ends[1], (rejected.source << 32) | rejected.target)
        np.maximum.at(found, (rows, rejected.label[own]), rejected.confidence[own])
        return found

    def _judged_relations(
        self, document: Ints, places: Ints, subject: Ints, object_: Ints
    ) -> Floats:
        """`places` has shape (2, pairs): the first tokens of the two arguments."""
        complete = (self.gold.has("relations") & ~self.is_partial)[document]
        owner, first, end, low, high, weights = self._relation_regions
        found = np.repeat(1.0 * complete[:, None], weights.shape[1], axis=1)
        rows, own = join(document, owner)
        inside = (first[own] <= places.min(axis=0)[rows]) & (places.max(axis=0)[rows] < end[own])
        pair = np.minimum(subject, object_)[rows], np.maximum(subject, object_)[rows]
        inside &= (high[own] < 0) | (low[own] == pair[0]) & (high[own] == pair[1])
        np.maximum.at(found, rows[inside], weights[own[inside]])
        return found

    @cached_property
    def _relation_regions(self) -> tuple[Ints, Ints, Ints, Ints, Ints, Floats]:
        """Documents, first and end tokens, two entities or -1, and a weight for each property."""
        knowledge, regions = self.gold.spans.knowledge, list(self._regions("relations"))
        names = knowledge.schema.properties[: knowledge.trained_properties]
        places = [
            (
                *place,
                *sorted(self.gold.entity_of.get((place[0], e), -1) for e in r.pair or ("", "")),
            )
            for *place, r in regions
        ]
        weights = [[r.weight * (name in (r.types or names)) for name in names] for *_, r in regions]
        owner, first, end, low, high = np.array(places, np.int64).reshape(-1, 5).T
        return owner, first, end, low, high, np.reshape(weights, (len(regions), len(names)))

    @cached_property
    def _unjudged_relations(self) -> Floats:
        """For each property. Without examples outside the judged regions, nobody looked there."""
        spans, (source, target, label, _) = self.gold.spans, self.gold.as_annotated
        ends = np.array([source, target])
        judged = self._judged_relations(
            spans.document[source], spans.first[ends], *self.gold.entity[ends]
        )
        outside = label[judged[np.arange(len(label)), label] == 0]
        return np.where(np.isin(np.arange(judged.shape[1]), outside), _UNJUDGED_RELATIONS, 0.0)

    def _annotation_rate(self, unjudged: Flags) -> float:
        """Of the mentions outside judged regions: how often the words of an annotated one are
        annotated again where they recur. Within a document they are surest to mean the same."""
        if not unjudged[self.gold.spans.first].any():
            return 0.0
        rates = self._recurrences(unjudged, self._tokens.document)
        if len(rates) < _ENOUGH_REPEATS:
            rates = self._recurrences(unjudged, np.zeros(len(unjudged), np.int64))
        return float(np.clip(np.mean(rates or [0]), *_RATE_BOUNDS))

    def _recurrences(self, unjudged: Flags, scope: Ints) -> list[float]:
        """For each annotated mention whose words recur in its scope: the share that is marked."""
        spans, words, rates = self.gold.spans, self._tokens["word"], list[float]()
        taken = np.bincount(spans.members[1], minlength=len(words)) > 0
        for length in range(1, _LONGEST_REPEAT + 1):
            marked = np.isin(self._tokens.index, spans.first[spans.end - spans.first == length])
            starts = np.flatnonzero(
                (unjudged & (marked | ~taken))[: max(len(words) - length + 1, 0)]
            )
            keys = combine(
                sequence_keys(words, starts, starts + length), number_keys(scope[starts])
            )
            phrase, marked = np.unique(keys, return_inverse=True)[1], marked[starts]
            others = np.bincount(phrase)[phrase[marked]] - 1
            again = np.bincount(phrase, marked)[phrase[marked]] - 1
            rates += (again[others > 0] / others[others > 0]).tolist()
        return rates

    def _regions(self, layer: Layer) -> Iterator[_Region]:
        for number, document in enumerate(self.gold.documents):
            for region in document.judged or ():
                if region.layer == layer:
                    start, end = region.span or (0, len(document.text))
                    first, stop = self._tokens.covering(*np.array([[number], [start], [end]]))
                    yield _Region(number, first.item(), stop.item(), region)
