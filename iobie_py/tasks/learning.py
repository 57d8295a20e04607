"""What a task asks of a model. Training answers by fitting, extraction by looking up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Flags, Floats, Ints, Keys
from iobie_py.crf import crfsuite
from iobie_py.crf.lattice import Lattice
from iobie_py.document import Given
from iobie_py.evaluation import Score
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.settings import CrfSettings
from iobie_py.templates.tables import Results, Spans, Table

UNKNOWN = -1  # the gold label of a row that is not learned from
_WORTH_A_ROUND = 0.001  # of F1, out of fold
_WORTH_NEW_MENTIONS = 0.005  # more, as the links and relations of dropped ones go with them
Answer = TypeVar("Answer")
Trainer = Callable[[Any, dict[str, float]], tuple[Floats, Floats]]


@dataclass(eq=False)
class Problem:
    """Chains to be labelled. Problems with one name share one CRF.

    Where a row may have several labels, `targets` has them and `gold` only marks what is unknown.
    """

    name: str
    settings: CrfSettings
    table: Table
    starts: Flags
    label_count: int
    anchor: Ints  # a token for each row, which decides its fold
    gold: Ints | None
    targets: Flags | None = None
    offset: NDArray[np.floating[Any]] | None = (
        None  # row x label: scores that the weights only add to
    )
    trainer: Trainer = crfsuite.train

    def __post_init__(self) -> None:
        if not self.settings.chains:
            self.starts = np.ones_like(self.starts)


class Marks(NamedTuple):
    """Predictions held against gold, which has `wanted` items and can judge the `known` rows."""

    right: Flags
    known: Flags
    wanted: int

    def f1(self, chosen: Flags) -> float:
        hits = (self.right & self.known & chosen).sum()
        return Score.from_counts(hits, (self.known & chosen).sum(), hits, self.wanted).f1


class Learner(Protocol):
    """One round's models."""

    def knows(self, task: str) -> bool:
        """Whether the training corpus had examples for the task."""

    def keeps(self, name: str) -> bool:
        """Whether it is already settled that the previous round's answer stands."""

    def lattices(self, problems: Sequence[Problem]) -> list[Lattice]: ...

    def choose(
        self, name: str, options: Sequence[float], quality: Callable[[float], float]
    ) -> float:
        """The option that did best out of fold."""

    def sieve(self, name: str, cells: Keys, gold: Ints | None) -> Flags:
        """Which rows fall in a cell where label 1 was not vanishingly rare."""

    def calibrate(self, name: str, confidence: Floats, marks: Callable[[], Marks]) -> Floats:
        """How often predictions of each confidence were right out of fold."""


def settle(
    learner: Learner,
    name: str,
    fresh: Answer | None,
    earlier: Callable[[], Answer] | None,
    thresholds: Sequence[float],
    quality: Callable[[Answer, float], float],
) -> tuple[Answer, float]:
    """This round's answer where it beat the last one's out of fold, and the threshold for it."""

    @cache
    def answer(keep: float) -> Answer:
        found = earlier() if keep and earlier else fresh
        assert found is not None
        return found

    measured = cache(lambda keep, threshold: quality(answer(keep), threshold))
    margin = _WORTH_NEW_MENTIONS if name == "mentions.found" else _WORTH_A_ROUND
    keep = learner.choose(
        f"keep.{name}",
        [keep for keep, source in enumerate((fresh, earlier)) if source is not None],
        lambda keep: max(measured(keep, t) for t in thresholds) + margin * keep,
    )
    return answer(keep), learner.choose(name, thresholds, partial(measured, keep))


@dataclass(eq=False)
class View:
    """One way of reading a batch: from its words alone, or with some layers given."""

    spans: Spans
    given: Given | None
    annotations: Annotations | None  # the input's own; needed where given, and to train
    training: bool = False
    previous: Results | None = None
    linker: Linker | None = None
    stage: str = ""  # sets the choices of joint inference apart from those of the last round

    def setting(self, task: str) -> str:
        """The name under which the task's choices are kept, as they depend on what is given."""
        given = self.given or "found"
        if given == "mentions":
            given = "boundaries" if task == "coreference" else "entities"
        return f"{self.stage}{task}.{given}"

    def linked(self, results: Results) -> Results:
        return self.linker.link(results, self.given) if self.linker else results

    def teaches(self, *settings: Given | None) -> bool:
        return self.training and self.given in settings

    @property
    def gold(self) -> Annotations:
        assert self.annotations is not None
        return self.annotations
