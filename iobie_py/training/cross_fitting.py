"""Fit a CRF once for each fold, so that every training row is scored by one that never saw it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import call
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Bag, Flags, Floats, Ints, Values
from iobie_py.config import CrfSettings
from iobie_py.crf import partial
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.training_set import Fit, TrainingSet
from iobie_py.crf.weights import Crf
from iobie_py.parallel import ordered_map
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.chains import Chains
from iobie_py.templates.feature_sets import round_templates
from iobie_py.templates.paths import entries, evaluate

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, out of how much
Trainer = Callable[[Any, dict[str, float]], Fit]
UNKNOWN = -1  # the label of a row that is scored, but not learned from
_PASSAGE_TOKENS = 1500
_MOST_CACHED = 10_000_000  # values
_SMALL = 3000  # rows below which starting workers takes longer than the work
_ENOUGH_FOR_ONE_FOLD = 20_000  # rows, from which one fold tells whether the base model helps
_WORTH_A_BASE = 0.995  # of the loss without it


class Labelled(NamedTuple):
    """One view's input to a CRF, with gold labels.

    Where a row may have several labels, `targets` has them and `labels` only marks the unknown.
    """

    chains: Chains
    anchor: Ints  # (rows,): a token, which decides the row's fold
    labels: Ints  # (rows,)
    targets: Flags | None = None  # (rows, labels)
    offset: NDArray[np.floating[Any]] | None = None  # (rows, labels): what the weights add to
    ruled_out: Floats | None = None  # (rows, labels), from 0 to 1; by default all but the label

    @classmethod
    def weighted(cls, chains: Chains, anchor: Ints, labels: Ints, ruled_out: Floats) -> "Labelled":
        """A row's own label is never ruled out, and one that rules nothing out is unknown."""
        ruled_out[np.arange(len(labels)), labels] = 0
        labels = np.where(ruled_out.any(axis=1), labels, UNKNOWN)
        return cls(chains, anchor, labels, ruled_out=ruled_out)


class CrossFit(NamedTuple):
    crf: Crf  # the mean of the folds
    lattices: list[Lattice]  # out of fold, one for each part


@dataclass(frozen=True, eq=False)
class CrossFitter:
    folds: Ints  # (tokens,)
    passages: Ints  # (tokens,)
    fold_count: int
    jobs: int | str
    progress: Progress
    stage: str = "Round 1"
    iterative: bool = False  # templates may read the previous round
    base_helps: dict[str, bool] = field(default_factory=dict)  # by task, as found when first fitted

    def fit(
        self,
        task: str,
        settings: CrfSettings,
        label_count: int,
        parts: Sequence[Labelled],
        trainer: Trainer = partial.train,
    ) -> CrossFit:
        """One CRF, on the rows of all the parts."""
        return self.fit_many(task, settings, label_count, [parts], trainer)[0]

    def fit_many(
        self,
        task: str,
        settings: CrfSettings,
        label_count: int,
        groups: Sequence[Sequence[Labelled]],
        trainer: Trainer = partial.train,
    ) -> list[CrossFit]:
        """One CRF for each group of parts, all at once. The base model's features stay only if
        they lower the task's loss out of fold."""
        sets = [self._training_set(settings, label_count, parts) for parts in groups]
        based = [
            template
            for template in round_templates(settings, iterative=self.iterative)
            if any(entry.base for entry in entries(settings.level, template))
        ]
        hidden = [data.attributes(based) for data in sets]
        rows = sum(len(data.labels) for data in sets)

        def fitted(folds: range, with_base: bool) -> list[list[Fit]]:
            """For each set, the fit of each of these folds."""
            work = (
                (
                    trainer,
                    data.without(fold, settings.max_rows, None if with_base else own),
                    settings.crfsuite(),
                )
                for data, own in zip(sets, hidden, strict=True)
                for fold in folds
            )
            fits = ordered_map(call, work, self.jobs if rows > _SMALL else 1)
            done = list(self._reported(task, fits, len(sets) * len(folds)))
            return [done[n * len(folds) : (n + 1) * len(folds)] for n in range(len(sets))]

        def loss(fits: list[list[Fit]], folds: range) -> float:
            return sum(d.loss(f, own[f]) for d, own in zip(sets, fits, strict=True) for f in folds)

        every = range(self.fold_count)
        fits = fitted(every, self.base_helps.get(task, True))
        if task not in self.base_helps and any(own.any() for own in hidden):
            trial = every if rows <= _ENOUGH_FOR_ONE_FOLD else range(1)
            plain = fitted(trial, with_base=False)
            self.base_helps[task] = loss(fits, trial) < _WORTH_A_BASE * loss(plain, trial)
            if not self.base_helps[task]:
                fits = plain if trial == every else fitted(every, with_base=False)
        self.base_helps.setdefault(task, False)
        return list(map(_combined, sets, fits, groups))

    def _reported(self, task: str, fits: Iterator[Fit], total: int) -> Iterator[Fit]:
        self.progress(label := f"{self.stage}: {task}", 0, total)
        for done, fit in enumerate(fits, start=1):
            self.progress(label, done, total)
            yield fit

    def _training_set(
        self, settings: CrfSettings, label_count: int, parts: Sequence[Labelled]
    ) -> TrainingSet:
        templates = round_templates(settings, iterative=self.iterative)
        anchors = np.concatenate([part.anchor for part in parts])
        return TrainingSet(
            ((template, _pooled_values(parts, template)) for template in templates),
            np.concatenate([part.labels for part in parts]),
            label_count,
            np.concatenate([part.chains.starts for part in parts]),
            self.folds[anchors],
            self.passages[anchors],
            _joined(part.targets for part in parts),
            _joined(part.offset for part in parts),
            _joined(part.ruled_out for part in parts),
            # Every view that is learned from shows the same words again.
            min_count=1 + sum(bool((part.labels >= 0).any()) for part in parts),
            min_passages=min(settings.min_documents, 1 + self.passages[-1] // 20),
        )


def _combined(data: TrainingSet, fits: list[Fit], parts: Sequence[Labelled]) -> CrossFit:
    crf, whole = data.combine(fits)
    edges = np.cumsum([len(part.labels) for part in parts])[:-1]
    lattices = [
        Lattice(scores, whole.transitions, part.chains.starts)
        for part, scores in zip(parts, np.split(whole.scores, edges), strict=True)
    ]
    return CrossFit(crf, lattices)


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


def _joined(arrays: Iterable[NDArray[Any] | None]) -> NDArray[Any] | None:
    present = [array for array in arrays if array is not None]
    return np.concatenate(present) if present else None


def _pooled_values(parts: Sequence[Labelled], template: str) -> Values:
    tables = [part.chains.table for part in parts]
    values = [evaluate(table, template) for table in tables]
    for table in tables:
        if isinstance(table, Pairs) and len(table.cache) * len(table) > _MOST_CACHED:
            table.cache.clear()  # quickly made again from the mentions' own columns
    bags = [found for found in values if isinstance(found, Bag)]
    if not bags:
        return np.concatenate(values)
    offsets = np.cumsum([0, *map(len, tables)])
    rows = [bag.rows + offset for bag, offset in zip(bags, offsets, strict=False)]
    return Bag(np.concatenate(rows), np.concatenate([bag.keys for bag in bags]))
