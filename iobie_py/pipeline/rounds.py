"""The iteration: every round runs all tasks, each seeing what the previous round concluded."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.config import FeatureSet
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tasks.batch import Mode, View
from iobie_py.tasks.coreference.resolution import CoreferenceParameters, resolve_coreference
from iobie_py.tasks.mentions.detection import MentionParameters, ScoredMentions, find_mentions
from iobie_py.tasks.relations.assertion import RelationParameters, find_relations


@dataclass(frozen=True)
class Round:
    """The parameters of one round."""

    mentions: MentionParameters
    coreference: CoreferenceParameters
    relations: RelationParameters

    def changes_nothing(self, mode: Mode) -> bool:
        tasks = self.mentions, self.coreference, self.relations
        return all(task.decisions[mode].keep_previous for task in tasks)


def run_rounds(view: View, rounds: Sequence[Round], settings: FeatureSet) -> Iterator[Results]:
    """The results of each round."""
    results = None
    for parameters in rounds:
        if results is None or not parameters.changes_nothing(view.mode):
            results = run_round(view, results, parameters, settings)
        yield results


def run_round(
    view: View, previous: Results | None, parameters: Round, settings: FeatureSet
) -> Results:
    scored = find_mentions(view, previous, parameters.mentions, settings)
    recall_individuals(scored.mentions)
    entity, antecedents = resolve_coreference(
        view, scored.mentions, parameters.coreference, settings.coreference
    )
    grouped = linked_results(view, scored, entity, antecedents)
    return find_relations(view, grouped, parameters.relations, settings)


def recall_individuals(mentions: Mentions) -> None:
    """What the last round linked is an identity for clustering, and brings its known facts."""
    if mentions.previous is not None:
        earlier = np.append(mentions.previous.mentions.individual, -1)[mentions.earlier]
        mentions.individual = np.where(earlier >= 0, earlier, mentions.individual)


def linked_results(view: View, scored: ScoredMentions, entity: Ints, antecedents: Edges) -> Results:
    beliefs = scored.span_beliefs, scored.type_beliefs
    return view.link(Results(scored.mentions, entity, *beliefs, antecedents))
