"""Relations between the mentions of a sentence.

Label 0 is "unrelated". Property p has label 2p + 1 where the earlier mention is its subject, and
2p + 2 where the later one is.
"""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Flags, Ints, locate
from iobie_py.crf.lattice import Lattice
from iobie_py.tasks import skip_mention
from iobie_py.tasks.entities import entity_classes, f1
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View
from iobie_py.tasks.settings import PairSettings
from iobie_py.templates.tables import Links, Mentions


class Relations:
    """Poses its problems when made; `resolve` takes their lattices."""

    def __init__(
        self, view: View, mentions: Mentions, learner: Learner, settings: PairSettings
    ) -> None:
        self.view, self.mentions, self.learner, self.settings = view, mentions, learner, settings
        self.problems: list[Problem] = []
        if not learner.knows("relations"):
            return
        self.properties = np.arange(mentions.spans.knowledge.trained_properties)
        rows = np.arange(len(mentions))
        self.pairs = skip_mention.skip_pairs(mentions, rows, mentions.sentence, settings.distance)
        self.gold = self._gold() if view.training else None
        label_count = 2 * len(self.properties) + 1
        self.problems = skip_mention.problems(
            "relations", self.pairs, settings, label_count, self.gold
        )

    def _gold(self) -> Ints:
        gold, pairs = self.view.gold, self.pairs
        subject, object_, label, _ = gold.relations
        stated = np.append((subject << 32) + object_, (object_ << 32) + subject)
        labels = np.concatenate([2 * label + 1, 2 * label + 2, [0]])
        rows = gold.rows_of(self.mentions)
        found = labels[locate(stated, (rows[pairs.a] << 32) | rows[pairs.b])]
        return np.where(gold.states_relations[self.mentions.document[pairs.a]], found, UNKNOWN)

    def _admitted(self, entity: Ints) -> Flags:
        """Pair x label: what the domains and ranges allow."""
        schema, classes = (
            self.mentions.spans.knowledge.schema,
            entity_classes(self.mentions, entity),
        )
        a, b = classes[self.pairs.a, None], classes[self.pairs.b, None]
        admitted = np.ones((len(self.pairs), 2 * len(self.properties) + 1), bool)
        admitted[:, 1::2] = schema.admits(self.properties, a, b)
        admitted[:, 2::2] = schema.admits(self.properties, b, a)
        admitted[entity[self.pairs.a] == entity[self.pairs.b], 1:] = False
        return admitted

    def resolve(self, lattices: Sequence[Lattice], entity: Ints) -> Links:
        if not self.problems:
            return Links.none()
        # Ruled-out labels lose their probability rather than hand it to the next best relation.
        marginals = skip_mention.probabilities(lattices, self.settings) * self._admitted(entity)
        label, confidence = marginals[:, 1:].argmax(axis=1) + 1, marginals[:, 1:].max(axis=1)

        def quality(threshold: float) -> float:
            assert self.gold is not None
            wanted = len(self.view.gold.relations.label)
            return f1(self.gold, self.gold == label, confidence >= threshold, wanted)

        threshold = self.learner.choose(
            f"relations.{self.view.mode}", skip_mention.thresholds(self.settings), quality
        )
        forward, a, b = label % 2 == 1, self.pairs.a, self.pairs.b
        found = Links(
            np.where(forward, a, b), np.where(forward, b, a), (label - 1) // 2, confidence
        )
        return found.only(confidence >= threshold)
