"""Link mentions that refer to the same thing, and cluster the links into entities."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from iobie_py.arrays import Flags, Ints, locate
from iobie_py.crf.lattice import Lattice
from iobie_py.evaluation import conll_f1
from iobie_py.preprocess.keys import combine, number_keys
from iobie_py.tasks import skip_mention
from iobie_py.tasks.clustering import cluster
from iobie_py.tasks.habits import with_habits
from iobie_py.tasks.learning import UNKNOWN, Learner, Problem, View, settle
from iobie_py.tasks.settings import CoreferenceSettings
from iobie_py.templates.paths import column
from iobie_py.templates.tables import Links, Mentions, Pairs


class Coreference:
    """Poses its problems when made; `resolve` takes their lattices. `entity` may settle it all."""

    def __init__(
        self,
        view: View,
        mentions: Mentions,
        learner: Learner,
        settings: CoreferenceSettings,
        entity: Ints | None = None,
    ) -> None:
        self.view, self.mentions, self.learner, self.settings = view, mentions, learner, settings
        self.name, self.problems = view.setting("coreference"), list[Problem]()
        if entity is None and not learner.knows("coreference"):
            entity = cluster(mentions, Links.none(), one_antecedent=True)
        self.entity = entity
        if entity is not None or learner.keeps(self.name):
            return
        self.pairs = candidates(mentions, settings)
        if not settings.pronoun_antecedents:
            self.pairs = self.pairs.only(column(mentions, "head.pronoun")[self.pairs.a] == 0)
        if settings.sieve:
            cells = column(self.pairs, settings.sieve)
            self.pairs = self.pairs.only(
                learner.sieve(self.name, cells, gold_links(view, self.pairs))
            )
        gold = gold_links(view, self.pairs)
        if gold is not None and not view.teaches(None, "boundaries"):
            gold[:] = UNKNOWN
        self.problems = skip_mention.problems("coreference", self.pairs, settings, 2, gold)

    def resolve(self, lattices: Sequence[Lattice]) -> tuple[Ints, Links]:
        """Each mention's entity, and every link that was weighed."""
        if self.entity is not None:
            self.learner.choose(f"keep.{self.name}", [int(self.view.previous is not None)], float)
            return self.entity, Links.none()
        fresh = None
        if self.problems:
            chance = skip_mention.probabilities(lattices, self.settings)[:, 1]
            fresh = Links(self.pairs.a, self.pairs.b, np.ones(len(chance), np.int64), chance)
            if self.settings.prose_habits:
                fresh = with_habits(self.mentions, fresh)
        return group(self.view, self.mentions, fresh, self.learner, self.settings)


def group(
    view: View,
    mentions: Mentions,
    fresh: Links | None,
    learner: Learner,
    settings: CoreferenceSettings,
) -> tuple[Ints, Links]:
    """Each mention's entity, and the links from which it came: these, or the last round's."""

    def entities(links: Links, threshold: float) -> Ints:
        likely = links.only(links.confidence >= threshold)
        return cluster(mentions, likely, one_antecedent=settings.clustering == "best-antecedent")

    links, threshold = settle(
        learner,
        view.setting("coreference"),
        fresh,
        None if view.previous is None else partial(mentions.carry, view.previous.antecedents),
        skip_mention.thresholds(settings),
        lambda links, threshold: _quality(view, mentions, entities(links, threshold)),
    )
    return entities(links, threshold), links


def gold_links(view: View, pairs: Pairs) -> Ints | None:
    if not view.training:
        return None
    entity = view.gold.entities_of(pairs.mentions)
    linked = (entity[pairs.a] == entity[pairs.b]) & (entity[pairs.a] >= 0)
    return np.where(_annotated(view)[pairs.mentions.document[pairs.a]], linked, UNKNOWN)


def _annotated(view: View) -> Flags:
    """Found mentions can be judged only where every mention was annotated."""
    return view.gold.has("coreference") & (view.gold.has("mentions") | bool(view.given))


def _quality(view: View, mentions: Mentions, entity: Ints) -> float:
    gold, annotated = view.gold, _annotated(view)
    rows = gold.rows_of(mentions)
    spurious = entity[(rows < 0) & annotated[mentions.document]]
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
        members = members[np.lexsort((values[members], mentions.document[members]))]
        far = skip_mention.skip_pairs(mentions, members, groups[members], settings.far_distance)
        ids = (far.a << 32) + far.b
        new = (far.b - far.a > settings.distance + 1) & ~np.isin(ids, taken)
        far.skip += settings.distance + 1
        parts.append(far.only(new))
        taken = np.append(taken, ids[new])
    a, b, skip = (np.concatenate([getattr(p, name) for p in parts]) for name in ("a", "b", "skip"))
    return Pairs(mentions, a, b, skip)
