"""The iteration: every round runs all tasks, each seeing what the last round concluded."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from iobie_py.tasks.coreference import Coreference
from iobie_py.tasks.entities import find_mentions
from iobie_py.tasks.learning import Learner, View
from iobie_py.tasks.relations import Relations
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Results


def iterate(
    views: Sequence[View], learner_of: Callable[[int], Learner], settings: FeatureSet, rounds: int
) -> Iterator[list[Results]]:
    """Yield each round's results, one for each view."""
    for number in range(1, rounds + 1):
        results = _round(views, learner_of(number), settings)
        for view, result in zip(views, results, strict=True):
            view.previous = result
        yield results


def _round(views: Sequence[View], learner: Learner, settings: FeatureSet) -> list[Results]:
    found = find_mentions(views, learner, settings)
    tasks = [
        (
            Coreference(view, mentions, learner, settings.coreference),
            Relations(view, mentions, learner, settings.relations),
        )
        for view, (mentions, _, _) in zip(views, found, strict=True)
    ]
    # Posed together, so that both tasks train at once.
    lattices = iter(learner.lattices([p for pair in tasks for task in pair for p in task.problems]))
    results = []
    for (mentions, *beliefs), (coreference, relations) in zip(found, tasks, strict=True):
        entity, antecedents = coreference.resolve(list(islice(lattices, len(coreference.problems))))
        related = relations.resolve(list(islice(lattices, len(relations.problems))), entity)
        results.append(Results(mentions, entity, related, beliefs[0], beliefs[1], antecedents))
    return results
