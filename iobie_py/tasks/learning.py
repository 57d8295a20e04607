"""What a task asks of a model. Training answers by fitting, extraction by looking up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from iobie_py.arrays import Flags, Ints, Keys
from iobie_py.crf.lattice import Lattice
from iobie_py.document import Given
from iobie_py.tasks.annotations import Annotations
from iobie_py.tasks.settings import CrfSettings
from iobie_py.templates.tables import Results, Spans, Table

UNKNOWN = -1  # the gold label of a row that is not learned from


@dataclass(eq=False)
class Problem:
    """Chains to be labelled. Problems with one name share one CRF."""

    name: str
    settings: CrfSettings
    table: Table
    starts: Flags
    label_count: int
    anchor: Ints  # a token for each row, which decides its fold
    gold: Ints | None


class Learner(Protocol):
    """One round's models."""

    def knows(self, task: str) -> bool:
        """Whether the training corpus had examples for the task."""

    def lattices(self, problems: Sequence[Problem]) -> list[Lattice]: ...

    def choose(
        self, name: str, options: Sequence[float], quality: Callable[[float], float]
    ) -> float:
        """The option that did best out of fold."""

    def sieve(self, name: str, cells: Keys, gold: Ints | None) -> Flags:
        """Which rows fall in a cell where label 1 was not vanishingly rare."""


@dataclass(eq=False)
class View:
    """One way of reading a batch: from its words alone, or with some layers given."""

    spans: Spans
    given: Given | None
    annotations: Annotations | None  # the input's own; needed where given, and to train
    training: bool = False
    previous: Results | None = None

    @property
    def mode(self) -> str:
        """Thresholds differ between found and given mentions."""
        return "given" if self.given else "found"

    @property
    def gold(self) -> Annotations:
        assert self.annotations is not None
        return self.annotations
