"""Train every round on the out-of-fold results of the round before."""

from collections.abc import Iterator, Sequence

from iobie_py.document import Document, Given
from iobie_py.inference.fitting import Fitter, Progress, assign_folds
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.rounds import iterate
from iobie_py.knowledge import Knowledge
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.learning import View
from iobie_py.tasks.proposals import propose
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Results


def train_rounds(
    documents: Sequence[Document],
    tokens: TokenTable,
    knowledge: Knowledge,
    settings: FeatureSet,
    parameters: Sequence[Parameters],
    *,
    given: Given | None,
    seed: int,
    jobs: int,
    progress: Progress,
) -> Iterator[tuple[View, Results]]:
    """Fill in `parameters`, yielding each round's out-of-fold results with `given` given."""
    folds = assign_folds(tokens, settings.folds, seed)

    def fitter(number: int) -> Fitter:
        return Fitter(number, parameters[number], folds, settings.folds, jobs, progress)

    gold = Annotations(documents, tokens, knowledge)
    proposed = propose(tokens, knowledge, fitter(0), settings.tokens, gold)
    # Found mentions teach the mistakes that extraction will meet; gold ones hold every example.
    modes: list[Given | None] = [None, "boundaries", given]
    views = {
        mode: View(gold.spans if mode else proposed, mode, gold, training=True) for mode in modes
    }
    for results in iterate(list(views.values()), fitter, settings, len(parameters) - 1):
        yield views[given], results[list(views).index(given)]
