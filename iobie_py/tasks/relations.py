"""Relations between the mentions of a sentence.

Label 0 is "unrelated". Property p has label 2p + 1 where the earlier mention is its subject, and
2p + 2 where the later one is.
"""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.crf.lattice import Lattice
from iobie_py.tasks import skip_mention
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View
from iobie_py.tasks.settings import PairSettings
from iobie_py.templates.tables import Links, Mentions

_WORTH_WEIGHING = 0.01


class Relations:
    """Poses its problems when made; `weigh` takes their lattices."""

    def __init__(
        self, view: View, mentions: Mentions, learner: Learner, settings: PairSettings
    ) -> None:
        self.view, self.mentions, self.settings = view, mentions, settings
        self.problems: list[Problem] = []
        if not learner.knows("relations") or learner.keeps(view.setting("relations")):
            return
        rows = np.arange(len(mentions))
        self.pairs = skip_mention.skip_pairs(mentions, rows, mentions.sentence, settings.distance)
        label_count = 2 * mentions.spans.knowledge.trained_properties + 1
        gold = self._gold() if view.training else None
        self.problems = skip_mention.problems("relations", self.pairs, settings, label_count, gold)

    def _gold(self) -> Ints:
        gold, mentions, a, b = self.view.gold, self.mentions, self.pairs.a, self.pairs.b
        subject, object_, label, _ = gold.relations
        stated = np.append((subject << 32) + object_, (object_ << 32) + subject)
        labels = np.concatenate([2 * label + 1, 2 * label + 2, [0]])
        rows = gold.rows_of(mentions)
        known = gold.states_relations[mentions.document[a]] & self.view.teaches(None, "entities")
        known &= ~mentions.inherited[a] & ~mentions.inherited[b]
        return np.where(known, labels[locate(stated, (rows[a] << 32) | rows[b])], UNKNOWN)

    def weigh(self, lattices: Sequence[Lattice]) -> Links:
        """Every relation that is at all likely."""
        if not self.problems:
            return Links.none()
        marginals = skip_mention.probabilities(lattices, self.settings)[:, 1:]
        rows, label = np.nonzero(marginals >= _WORTH_WEIGHING)
        forward, a, b = label % 2 == 0, self.pairs.a[rows], self.pairs.b[rows]
        subject, object_ = np.where(forward, a, b), np.where(forward, b, a)
        return Links(subject, object_, label // 2, marginals[rows, label])
