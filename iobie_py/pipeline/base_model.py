"""The model that training built on, run for one round on a batch."""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Ints, locate
from iobie_py.config import FeatureSet
from iobie_py.pipeline.rounds import Round, run_round
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.spans import Spans
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.coreference.resolution import score_antecedents
from iobie_py.tasks.mentions.detection import find_mentions
from iobie_py.templates.paths import column


class BaseRun:
    """Its `results` are features. Its coreference and relations can be had for other mentions."""

    def __init__(self, view: View, parameters: Round, settings: FeatureSet) -> None:
        self._view, self._parameters, self._settings = view, parameters, settings
        self.results: Results = run_round(view, None, parameters, settings)

    @property
    def anaphors(self) -> tuple[Ints, Ints]:
        """The first and end tokens of its mentions that are not names."""
        mentions = self.results.mentions
        anaphor = column(mentions, "is_anaphor") != 0
        return mentions.first[anaphor], mentions.end[anaphor]

    def coreference(self, mentions: Mentions) -> Edges:
        """The pairs of another model's mentions that it takes to corefer."""
        batch, parameters, settings = self._view.batch, self._parameters, self._settings
        spans = Spans.over(batch.tokens, batch.knowledge, mentions.first, mentions.end)
        view = replace(self._view, mode=Mode.BOUNDARIES, spans=spans)
        typed = find_mentions(view, None, parameters.mentions, settings).mentions
        edges = score_antecedents(view, typed, parameters.coreference, settings.coreference)
        return edges.only(edges.confidence >= parameters.coreference.decisions[view.mode].threshold)

    def relations(self, mentions: Mentions) -> Edges:
        """Its relations in another model's terms, between the mentions with the same heads."""
        own_ids = mentions.spans.knowledge.schema.property_ids
        names = self._view.batch.knowledge.schema.properties
        labels = np.array([own_ids.get(name, -1) for name in names], np.int64)
        edges = self.results.relations.moved(locate(mentions.head, self.results.mentions.head))
        edges = edges._replace(label=labels[edges.label])
        return edges.only(edges.label >= 0)
