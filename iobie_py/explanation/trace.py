"""One document's extraction, with everything that each round weighed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import as_file, files

import numpy as np

from iobie_py.arrays import Bag, Flags
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.weights import Crf
from iobie_py.document import Document
from iobie_py.knowledge import Rule, read_ontology
from iobie_py.knowledge.contents import read_contents
from iobie_py.knowledge.rules.definitions import GENERAL
from iobie_py.model import Model
from iobie_py.pipeline.pipeline import Options
from iobie_py.tables.keys import keys, spelling
from iobie_py.tables.mentions import Results
from iobie_py.tasks.chains import Chains, decode
from iobie_py.templates.paths import evaluate
from iobie_py.templates.registry import Table

_MAX_FEATURES = 6
_STEP = re.compile(r" over [\d.]+%")


@dataclass
class Explanation:
    """`rules` are those that fired, and `unfired` says why others of the user's did not.

    `statements` has the status and the qualifiers of each statement of a fact that has any.
    `features` has, under each question, the heaviest features and their weights in log-odds; they
    are printed only with `weights`.
    """

    subject: str
    verdict: str
    rounds: dict[str, str] = field(default_factory=dict)
    rules: list[str] = field(default_factory=list)
    features: dict[str, list[tuple[str, float]]] = field(default_factory=dict)
    unfired: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    weights: bool = False

    def __str__(self) -> str:
        lines = [*self.unfired, f"{self.subject}: {self.verdict}"]
        lines += [f"  {statement}" for statement in self.statements]
        lines += [f"  {stage}: {text}" for stage, text in self.rounds.items()]
        lines += [f"  rule: {rule}" for rule in self.rules]
        for question, features in self.features.items() if self.weights else ():
            lines += [f"  {question}:", *(f"    {w:+.2f}  {text}" for text, w in features)]
        return "\n".join(lines)


class Trace:
    def __init__(self, model: Model, document: Document, options: Options) -> None:
        self.model, self.text = model, document.text
        self.rounds = model.data.parameters.rounds[: options.rounds]
        self._joint = options.inference == "joint"
        self._inputs: dict[Crf, Table] = {}
        with spelling() as self._spelling:
            self.view, self.results = model.pipeline.run(
                [document], options._replace(every_stage=True), self._decode
            )
            self.tokens = self.view.spans.tokens
            # Words' keys are cached between runs, so they may never have been noted.
            keys("none", *{text for lexeme in self.tokens.lexemes for text in lexeme})
        self._stages = [f"round {number + 1}" for number in range(options.rounds)]
        self._stages += ["joint"] * self._joint
        [[output]] = model.pipeline.documents(self.view, self.results[-1:], options)
        self.output = output.with_anaphors()

    def _decode(self, crf: Crf, chains: Chains) -> Lattice:
        self._inputs[crf] = chains.table
        return decode(crf, chains)

    def is_users(self, rule: Rule) -> bool:
        """Whether it is not among the bundled rules, though it may be in an edited copy of them."""
        return rule.id not in self._bundled

    @cached_property
    def _bundled(self) -> set[str]:
        if all(file.identity != GENERAL for file in self.model.knowledge.files):
            return set()
        with as_file(files("iobie_py.ontology") / "general.ttl") as path:
            return {rule.id for rule in read_contents([read_ontology(path)]).rules}

    def by_stage(self, describe: Callable[[Results], str]) -> dict[str, str]:
        return dict(zip(self._stages, map(describe, self.results), strict=True))

    @property
    def mention_threshold(self) -> float:
        decisions = (own.mentions.decisions[self.view.mode] for own in reversed(self.rounds))
        return next(decision.threshold for decision in decisions if not decision.keep_previous)

    @property
    def relation_threshold(self) -> float:
        mode = self.view.mode
        if self._joint:
            return self.model.data.parameters.joint.decisions[mode].relations.threshold
        last = next(own for own in reversed(self.rounds) if not own.changes_nothing(mode))
        return last.relations.decisions[mode].threshold

    def heaviest(
        self,
        crfs: Iterable[Crf | None],
        is_row: Callable[[Table], Flags],
        label: int,
        rival: int | None = 0,
    ) -> list[tuple[str, float]]:
        """What speaks for a label against its rival, in the last CRF that scored the row."""
        for crf in reversed([crf for crf in crfs if crf and crf in self._inputs]):
            if (rows := is_row(self._inputs[crf])).any():
                return self._weights(crf, int(rows.argmax()), label, rival)
        return []

    def _weights(
        self, crf: Crf, row: int, label: int, rival: int | None
    ) -> list[tuple[str, float]]:
        totals: dict[str, float] = Counter()  # type: ignore[assignment]
        shown = {}
        for template, table in crf.templates.items():
            values = evaluate(self._inputs[crf], template)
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
