"""Link mentions that refer to the same thing, and cluster the links into entities."""

from collections.abc import Sequence

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.crf.lattice import Lattice
from iobie_py.evaluation import conll_f1
from iobie_py.preprocess.keys import combine, number_keys
from iobie_py.tasks import skip_mention
from iobie_py.tasks.clustering import cluster
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View
from iobie_py.tasks.settings import CoreferenceSettings
from iobie_py.templates.paths import column
from iobie_py.templates.tables import Links, Mentions, Pairs


class Coreference:
    """Poses its problems when made; `resolve` takes their lattices."""

    def __init__(
        self, view: View, mentions: Mentions, learner: Learner, settings: CoreferenceSettings
    ) -> None:
        self.view, self.mentions, self.learner, self.settings = view, mentions, learner, settings
        self.problems: list[Problem] = []
        if view.given == "entities" or not learner.knows("coreference"):
            return
        self.pairs = candidates(mentions, settings)
        if settings.sieve:
            cells = column(self.pairs, settings.sieve)
            self.pairs = self.pairs.only(learner.sieve(view.mode, cells, self._gold()))
        self.problems = skip_mention.problems("coreference", self.pairs, settings, 2, self._gold())

    def _gold(self) -> Ints | None:
        if not self.view.training:
            return None
        gold, a, b = self.view.gold, self.pairs.a, self.pairs.b
        entity = gold.entities_of(self.mentions)
        annotated = gold.has("coreference")[self.mentions.document[a]]
        return np.where(annotated, (entity[a] == entity[b]) & (entity[a] >= 0), UNKNOWN)

    def resolve(self, lattices: Sequence[Lattice]) -> tuple[Ints, Links]:
        """Each mention's entity, and every link that was weighed."""
        if self.view.given == "entities":
            return self.view.gold.entity, Links.none()
        if not self.problems:
            return cluster(self.mentions, Links.none(), one_antecedent=True), Links.none()
        probability = skip_mention.probabilities(lattices, self.settings)[:, 1]
        links = Links(self.pairs.a, self.pairs.b, np.ones(len(probability), np.int64), probability)

        def entities(threshold: float) -> Ints:
            best_only = self.settings.clustering == "best-antecedent"
            likely = links.only(probability >= threshold)
            return cluster(self.mentions, likely, one_antecedent=best_only)

        threshold = self.learner.choose(
            f"coreference.{self.view.mode}",
            skip_mention.thresholds(self.settings),
            lambda threshold: self._quality(entities(threshold)),
        )
        return entities(threshold), links

    def _quality(self, entity: Ints) -> float:
        gold = self.view.gold
        annotated = gold.has("coreference")
        rows = gold.rows_of(self.mentions)
        spurious = entity[(rows < 0) & annotated[self.mentions.document]]
        response = np.append(entity, -1)[locate(rows, np.arange(len(gold.spans)))]
        scored = annotated[gold.spans.document]
        key = np.append(gold.entity[scored], np.full(len(spurious), -1))
        return conll_f1(key, np.append(response[scored], spurious))


def candidates(mentions: Mentions, settings: CoreferenceSettings) -> Pairs:
    """The skip-mention pairs, then further ones among mentions that share a `far` value."""
    rows = np.arange(len(mentions))
    parts = [skip_mention.skip_pairs(mentions, rows, mentions.document, settings.distance)]
    taken = np.zeros(0, np.int64)
    for template in settings.far:
        values = column(mentions, template)
        groups = combine(number_keys(mentions.document), values).view(np.int64)
        members = np.flatnonzero(values)
        members = members[np.argsort(groups[members], kind="stable")]
        far = skip_mention.skip_pairs(mentions, members, groups[members], settings.far_distance)
        ids = (far.a << 32) + far.b
        new = (far.b - far.a > settings.distance + 1) & ~np.isin(ids, taken)
        far.skip += settings.distance + 1
        parts.append(far.only(new))
        taken = np.append(taken, ids[new])
    a, b, skip = (np.concatenate([getattr(p, name) for p in parts]) for name in ("a", "b", "skip"))
    return Pairs(mentions, a, b, skip)
