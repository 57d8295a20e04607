"""One document's extraction, with everything that each round weighed."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from iobie_py.arrays import Bag, Flags
from iobie_py.crf.lattice import Lattice
from iobie_py.document import Document
from iobie_py.inference.parameters import Parameters
from iobie_py.model import Model, Options
from iobie_py.preprocess.keys import keys, spelling
from iobie_py.tasks.learning import Problem
from iobie_py.templates.paths import evaluate
from iobie_py.templates.tables import Results, Table

_MAX_FEATURES = 6
_STEP = re.compile(r" over [\d.]+%")


@dataclass
class Explanation:
    """`features` has, under each question, the heaviest features and their weights in log-odds."""

    subject: str
    verdict: str
    rounds: dict[str, str] = field(default_factory=dict)
    rules: list[str] = field(default_factory=list)
    features: dict[str, list[tuple[str, float]]] = field(default_factory=dict)

    def __str__(self) -> str:
        lines = [f"{self.subject}: {self.verdict}"]
        lines += [f"  {stage}: {text}" for stage, text in self.rounds.items()]
        lines += [f"  rule: {rule}" for rule in self.rules]
        for question, features in self.features.items():
            lines += [f"  {question}:", *(f"    {w:+.2f}  {text}" for text, w in features)]
        return "\n".join(lines)


@dataclass(eq=False)
class _Recorder(Parameters):
    posed: list[tuple[Problem, Lattice]] = field(default_factory=list)

    def lattices(self, problems: Sequence[Problem]) -> list[Lattice]:
        lattices = super().lattices(problems)
        self.posed += zip(problems, lattices, strict=True)
        return lattices


class Trace:
    def __init__(self, model: Model, document: Document, options: Options) -> None:
        self.model, self.text = model, document.text
        self.learners = [_Recorder(**vars(parameters)) for parameters in model.parameters]
        with spelling() as self._spelling:
            stages = list(model.iterate([document], options, self.learners))
            self.view, self.results = stages[0][0], [results for _, results in stages]
            self.tokens = self.view.spans.tokens
            # Words' keys are cached between runs, so they may never have been noted.
            keys("none", *{text for lexeme in self.tokens.lexemes for text in lexeme})
        self._stages = [f"round {number + 1}" for number in range(options.rounds)]
        self._stages += ["joint"] * (options.inference == "joint")
        [self.output] = model.documents([document], self.view, self.results[-1])

    def by_stage(self, describe: Callable[[Results], str]) -> dict[str, str]:
        return dict(zip(self._stages, map(describe, self.results), strict=True))

    def threshold(self, task: str) -> float:
        joint = "joint" in self._stages and task != "mentions"  # it keeps the rounds' mentions
        name = "joint." * joint + self.view.setting(task)
        return next((r.choices[name] for r in reversed(self.learners) if name in r.choices), 0)

    def heaviest(
        self,
        task: str,
        is_row: Callable[[Table], Flags],
        label: int,
        rival: int | None = 0,
        rounds: slice = slice(None),
    ) -> list[tuple[str, float]]:
        """What speaks for a label against its rival, in the last round that weighed the row."""
        for learner in reversed(self.learners[rounds]):
            for problem, _ in learner.posed:
                if problem.name.rstrip(".0123456789") == task and is_row(problem.table).any():
                    row = int(is_row(problem.table).argmax())
                    return self._weights(learner, problem, row, label, rival)
        return []

    def _weights(
        self, learner: Parameters, problem: Problem, row: int, label: int, rival: int | None
    ) -> list[tuple[str, float]]:
        totals: dict[str, float] = Counter()  # type: ignore[assignment]
        shown = {}
        for template, table in learner.crfs[problem.name].templates.items():
            values = evaluate(problem.table, template)
            own = values.keys[values.rows == row] if isinstance(values, Bag) else values[[row]]
            weights = table.of(own)
            margins = weights[:, label] - (0 if rival is None else weights[:, rival])
            for value, margin in zip(own.tolist(), margins.tolist(), strict=True):
                text = f"{template} = {self._spelling.words(value)}"
                # The steps of one encoder score add up, under the name of the highest.
                shown[feature := _STEP.sub("", text)] = text
                totals[feature] += margin
        ranked = sorted(totals.items(), key=lambda item: -abs(item[1]))[:_MAX_FEATURES]
        return [(shown[feature], weight) for feature, weight in ranked if abs(weight) >= 0.005]

    def span_row(self, start: int, end: int) -> int:
        """The candidate span over these characters, or -1."""
        spans = self.view.spans
        first, stop = self.tokens.covering(*np.array([[0], [start], [end]]))
        return int(np.append(np.flatnonzero((spans.first == first) & (spans.end == stop)), -1)[0])

    def quoted(self, start: int, end: int) -> str:
        return f'"{" ".join(self.text[start:end].split())}" at {start}'
