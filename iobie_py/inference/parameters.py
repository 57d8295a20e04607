"""Everything that one round learned, and how extraction applies it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from iobie_py.arrays import Flags, Floats, Ints, Keys
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf, KeyIndex
from iobie_py.encoder.runtime import Encoder
from iobie_py.tasks.learning import Marks, Problem
from iobie_py.templates.paths import evaluate

_TASK_OF = {"spans": "mentions", "types": "mentions", "facts": "relations"}
_TASK_OF |= {task: task for task in ("coreference", "relations")}


@dataclass(eq=False)
class Parameters:
    """A `Learner` that has finished learning. Round 0 holds the token CRFs and any encoder."""

    tasks: list[str]
    crfs: dict[str, Crf] = field(default_factory=dict)
    choices: dict[str, float] = field(default_factory=dict)
    sieves: dict[str, Keys] = field(default_factory=dict)  # the cells that are turned away
    curves: dict[str, Floats] = field(default_factory=dict)  # confidences, and their true rates
    encoder: Encoder | None = None

    def knows(self, task: str) -> bool:
        return task in self.tasks

    def keeps(self, name: str) -> bool:
        return bool(self.choices.get(f"keep.{name}"))

    def drop_unused(self) -> None:
        """Forget the CRFs of the tasks for which this round only keeps the earlier answer."""
        for name in list(self.crfs):
            task = _TASK_OF[name.partition(".")[0]]
            if all(keep for n, keep in self.choices.items() if n.startswith(f"keep.{task}.")):
                del self.crfs[name]

    def lattices(self, problems: Sequence[Problem]) -> list[Lattice]:
        return [self._lattice(problem) for problem in problems]

    def _lattice(self, problem: Problem) -> Lattice:
        crf = self.crfs[problem.name]
        features = ((template, evaluate(problem.table, template)) for template in crf.templates)
        return crf.lattice(features, problem.starts)

    def choose(
        self, name: str, options: Sequence[float], quality: Callable[[float], float]
    ) -> float:
        return self.choices[name]

    def sieve(self, name: str, cells: Keys, gold: Ints | None) -> Flags:
        return np.equal(KeyIndex(self.sieves[name]).find(cells), 0)

    def calibrate(self, name: str, confidence: Floats, marks: Callable[[], Marks]) -> Floats:
        return np.interp(confidence, *self.curves[name])
