"""A `Learner` that fits what it is asked for, and answers with out-of-fold predictions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import call

import numpy as np

from iobie_py.arrays import Bag, Flags, Floats, Ints, Keys, Values
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.training import Fit, TrainingSet
from iobie_py.inference.parameters import Parameters
from iobie_py.parallel import ordered_map
from iobie_py.preprocess.tokens import TokenTable
from iobie_py.tasks.learning import Marks, Problem
from iobie_py.templates.paths import evaluate
from iobie_py.templates.tables import Pairs

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, out of how much
_SIEVE_RATE = 0.02
_BIN_SIZE, _MAX_BINS = 100, 15
_PASSAGE_TOKENS = 1500
_MOST_CACHED = 10_000_000  # values
_SMALL = 3000  # rows below which starting workers takes longer than the work


def assign_folds(tokens: TokenTable, count: int, seed: int) -> Ints:
    """Each token's fold: by document or, where there are too few, by runs of sentences."""
    units = tokens.document
    if len(np.unique(units)) < count:
        units = tokens.sentence * count // (tokens.sentence.max() + 1)
    distinct, inverse = np.unique(units, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(distinct)) % count)[inverse]


def assign_passages(tokens: TokenTable) -> Ints:
    """Number the documents for each token, counting a long one as several."""
    place = tokens.index - np.searchsorted(tokens.document, tokens.document)
    return np.asarray(np.cumsum(place % _PASSAGE_TOKENS == 0) - 1)


@dataclass(eq=False)
class Fitter:
    round: int
    parameters: Parameters
    folds: Ints
    passages: Ints
    fold_count: int
    jobs: int | str
    progress: Progress
    idle: bool  # the last round changed nothing, so this one could not either

    def keeps(self, name: str) -> bool:
        if self.idle:
            self.parameters.choices[f"keep.{name}"] = 1
        return self.idle

    def knows(self, task: str) -> bool:
        return self.parameters.knows(task)

    def choose(
        self, name: str, options: Sequence[float], quality: Callable[[float], float]
    ) -> float:
        # A small corpus gives many ties, and the middle of them is the safest.
        qualities = np.array([quality(option) for option in options])
        best = np.flatnonzero(qualities == qualities.max())
        self.parameters.choices[name] = options[best[(len(best) - 1) // 2]]
        return self.parameters.choices[name]

    def sieve(self, name: str, cells: Keys, gold: Ints | None) -> Flags:
        assert gold is not None
        distinct, inverse = np.unique(cells[gold >= 0], return_inverse=True)
        rate = (np.bincount(inverse, gold[gold >= 0]) + 1) / (np.bincount(inverse) + 1)
        self.parameters.sieves[name] = np.union1d(
            np.zeros(1, np.uint64), distinct[rate < _SIEVE_RATE]
        )
        return self.parameters.sieve(name, cells, gold)

    def calibrate(self, name: str, confidence: Floats, marks: Callable[[], Marks]) -> Floats:
        right, known, _ = marks()
        self.parameters.curves[name] = calibration_curve(confidence[known], right[known])
        return self.parameters.calibrate(name, confidence, marks)

    def lattices(self, problems: Sequence[Problem]) -> list[Lattice]:
        pooled: dict[str, list[Problem]] = defaultdict(list)
        for problem in problems:
            pooled[problem.name].append(problem)
        sets = {name: self._training_set(parts) for name, parts in pooled.items()}
        fits = (
            (
                parts[0].trainer,
                sets[name].without(fold, parts[0].settings.max_rows),
                parts[0].settings.crfsuite(),
            )
            for name, parts in pooled.items()
            for fold in range(self.fold_count)
        )
        jobs = self.jobs if sum(len(problem.starts) for problem in problems) > _SMALL else 1
        fitted = self._reported(ordered_map(call, fits, jobs), pooled)
        answers = {}
        for name, parts in pooled.items():
            crf, whole = sets[name].combine(list(islice(fitted, self.fold_count)))
            self.parameters.crfs[name] = crf
            edges = np.cumsum([len(part.starts) for part in parts])[:-1]
            for part, scores in zip(parts, np.split(whole.scores, edges), strict=True):
                answers[part] = Lattice(scores, whole.transitions, part.starts)
        return [answers[problem] for problem in problems]

    def _reported(self, fits: Iterator[Fit], pooled: dict[str, list[Problem]]) -> Iterator[Fit]:
        tasks = " and ".join(dict.fromkeys(name.partition(".")[0] for name in pooled))
        label = "Joint factors" if tasks == "joint" else f"Round {max(self.round, 1)}: {tasks}"
        total = len(pooled) * self.fold_count
        if total:
            self.progress(label, 0, total)
        for done, fit in enumerate(fits, start=1):
            self.progress(label, done, total)
            yield fit

    def _training_set(self, parts: Sequence[Problem]) -> TrainingSet:
        templates = parts[0].settings.templates(iterative=self.round > 1)
        golds = [part.gold for part in parts if part.gold is not None]
        targets = [part.targets for part in parts if part.targets is not None]
        offsets = [part.offset for part in parts if part.offset is not None]
        anchors = np.concatenate([part.anchor for part in parts])
        return TrainingSet(
            ((template, _pooled_values(parts, template)) for template in templates),
            np.concatenate(golds),
            parts[0].label_count,
            np.concatenate([part.starts for part in parts]),
            self.folds[anchors],
            self.passages[anchors],
            np.concatenate(targets) if targets else None,
            np.concatenate(offsets) if offsets else None,
            # Every view that is learned from shows the same words again.
            min_count=1 + sum(bool((gold >= 0).any()) for gold in golds),
            min_passages=min(parts[0].settings.min_documents, 1 + self.passages[-1] // 20),
        )


def calibration_curve(confidence: Floats, right: Flags) -> Floats:
    """Rising points (confidence, share right), by isotonic regression over equal bins."""
    from scipy.optimize import isotonic_regression

    if len(confidence) < _BIN_SIZE:
        return np.array([[0.0, 1.0], [0.0, 1.0]])
    count = min(len(confidence) // _BIN_SIZE, _MAX_BINS)
    bins = np.array_split(np.argsort(confidence, kind="stable"), count)
    claimed = np.array([confidence[rows].mean() for rows in bins])
    rates = isotonic_regression([(right[rows].sum() + 0.5) / (len(rows) + 1) for rows in bins]).x
    # A trace of the raw confidence keeps the order of predictions within a flat stretch.
    return np.array([[0, *claimed, 1], [0, *(0.98 * rates + 0.02 * claimed), (1 + rates[-1]) / 2]])


def _pooled_values(parts: Sequence[Problem], template: str) -> Values:
    values = [evaluate(part.table, template) for part in parts]
    for part in parts:
        if isinstance(part.table, Pairs) and len(part.table.cache) * len(part.table) > _MOST_CACHED:
            part.table.cache.clear()  # quickly made again from the mentions' own columns
    bags = [found for found in values if isinstance(found, Bag)]
    if not bags:
        return np.concatenate(values)
    offsets = np.cumsum([0, *(len(part.starts) for part in parts)])
    rows = [bag.rows + offset for bag, offset in zip(bags, offsets, strict=False)]
    return Bag(np.concatenate(rows), np.concatenate([bag.keys for bag in bags]))
