"""Train every round on the out-of-fold results of the round before."""

from collections.abc import Iterator, Sequence

from iobie_py.document import Given
from iobie_py.inference.fitting import Fitter, Progress, assign_folds, assign_passages
from iobie_py.inference.joint import infer_jointly
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.rounds import iterate
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.learning import View
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.mention_rules import RuleSpans
from iobie_py.tasks.proposals import propose
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.tables import Base, Results


def train_rounds(
    gold: Annotations,
    settings: FeatureSet,
    parameters: Sequence[Parameters],
    *,
    given: Given | None,
    base: Base | None,
    linker: Linker,
    seed: int,
    jobs: int | str,
    progress: Progress,
) -> Iterator[tuple[View, Results]]:
    """Fill in `parameters`, yielding each round's out-of-fold results with `given` given,
    and then those of joint inference."""
    tokens, knowledge = gold.spans.tokens, gold.spans.knowledge
    folds, passages = assign_folds(tokens, settings.folds, seed), assign_passages(tokens)

    def fitter(number: int) -> Fitter:
        idle = number > 2 and not parameters[number - 1].crfs
        return Fitter(
            number, parameters[number], folds, passages, settings.folds, jobs, progress, idle
        )

    rules = RuleSpans(tokens, knowledge)
    gold.spans.base = base
    proposed = propose(tokens, knowledge, fitter(0), settings.tokens, gold, rules, base)
    # Found mentions teach the mistakes that extraction will meet; gold ones hold every example.
    modes: list[Given | None] = [None, "boundaries", "entities", given]
    views = {
        mode: View(gold.spans if mode else proposed, mode, gold, training=True, linker=linker)
        for mode in modes
    }
    rounds = iterate(list(views.values()), fitter, settings, len(parameters) - 1)
    for learned, results in zip(parameters[1:], rounds, strict=True):
        learned.drop_unused()
        yield views[given], results[list(views).index(given)]
    results = infer_jointly(list(views.values()), fitter(len(parameters) - 1), settings)
    yield views[given], results[list(views).index(given)]
