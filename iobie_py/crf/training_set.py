"""Cross-fitting: one CRF per fold scores the rows that it has not seen, and their mean is kept."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from iobie_py.arrays import Bag, Flags, Floats, Ints, Keys, Values
from iobie_py.crf import logistic, partial
from iobie_py.crf.crfsuite import BIAS, Sequences
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.logistic import Examples
from iobie_py.crf.weights import Crf, KeyIndex, TemplateWeights

Fit = tuple[Floats, Floats]  # state and transition weights
_GOLDEN_RATIO = (5**0.5 - 1) / 2  # its multiples spread evenly


class TrainingSet:
    """Rows with a label of -1 are scored but not learned from. `targets`, if any, has the
    real labels, several to a row, and `ruled_out` makes labels partial. A value seen under
    `min_count` times cannot be shown to help."""

    def __init__(
        self,
        features: Iterable[tuple[str, Values]],
        labels: Ints,
        label_count: int,
        starts: Flags,
        folds: Ints,
        passages: Ints,
        targets: Flags | None = None,
        offset: Floats | None = None,
        ruled_out: Floats | None = None,
        min_count: int = 2,
        min_passages: int = 1,
    ) -> None:
        self.targets, self.offset, self.ruled_out = targets, offset, ruled_out
        self.labels, self.label_count, self.starts = labels, label_count, starts
        # A chain is held out whole.
        self.folds = folds[starts][np.cumsum(starts) - 1]
        self._vocabulary: dict[str, tuple[int, Keys]] = {}
        everyone = np.arange(len(labels), dtype=np.int32)
        rows: list[Any] = [np.ones(len(labels), bool)]
        attributes, count = [np.full(len(labels), BIAS, np.int32)], 1
        for template, values in features:
            owners, keys = values if isinstance(values, Bag) else (everyone, values)
            distinct, counts = np.unique(keys[labels[owners] >= 0], return_counts=True)
            kept = np.union1d(np.zeros(1, np.uint64), distinct[counts >= min_count])
            found = KeyIndex(kept).find(keys)
            if min_passages > 1:
                seen = np.unique(((found << 32) + passages[owners])[labels[owners] >= 0]) >> 32
                wide = np.bincount(seen, minlength=len(kept)) >= min_passages
                wide[0] = True
                kept, found = kept[wide], ((np.cumsum(wide) - 1) * wide)[found]
            rows.append(
                owners[found > 0].astype(np.int32) if isinstance(values, Bag) else found > 0
            )
            attributes.append((found[found > 0] + count - 1).astype(np.int32))
            self._vocabulary[template] = count, kept[1:]
            count += len(kept) - 1
        self._passages = passages
        self._matrix = _by_rows(rows, attributes, len(labels), count)

    def attributes(self, templates: Iterable[str]) -> Flags:
        """Which attributes are values of these templates."""
        chosen = np.zeros(self._matrix.shape[1], bool)
        for first, keys in map(self._vocabulary.__getitem__, templates):
            chosen[first : first + len(keys)] = True
        return chosen

    def without(
        self, fold: int, max_rows: int = 0, hidden: Flags | None = None
    ) -> Sequences | Examples:
        """What a fold's model learns from, less any `hidden` attributes."""
        rows = np.flatnonzero((self.folds != fold) & (self.labels >= 0))
        if 0 < max_rows < len(rows):
            # Each fold takes other passages, so that the mean of the folds has seen the most.
            share, passage = max_rows / len(rows), self._passages[rows]
            rows = rows[(passage * _GOLDEN_RATIO + fold * share) % 1 < share]
        data = self._examples(rows)
        if hidden is not None:
            data.matrix.data[hidden[data.matrix.indices]] = 0
            data.matrix.eliminate_zeros()
        return data

    def loss(self, fold: int, fit: Fit) -> float:
        """The negative log-likelihood of the rows that the fold held out."""
        data = self._examples(np.flatnonzero((self.folds == fold) & (self.labels >= 0)))
        return (
            logistic.loss(data, fit[0]) if isinstance(data, Examples) else partial.loss(data, *fit)
        )

    def _examples(self, rows: Ints) -> Sequences | Examples:
        starts = self.starts[rows] | (np.diff(rows, prepend=-2) > 1)
        offset, ruled_out = (None if a is None else a[rows] for a in (self.offset, self.ruled_out))
        if self.targets is not None:
            return Examples(self._matrix[rows], self.targets[rows], offset, starts, ruled_out)
        return Sequences(self._matrix[rows], self.labels[rows], starts, self.label_count, ruled_out)

    def combine(self, fitted: Sequence[Fit]) -> tuple[Crf, Lattice]:
        """From each fold's state and transition weights: the model, and out-of-fold scores."""
        scores = np.zeros((len(self.labels), self.label_count))
        for fold, (weights, _) in enumerate(fitted):
            rows = np.flatnonzero(self.folds == fold)
            scores[rows] = self._matrix[rows] @ weights
        state = np.asarray(sum(weights for weights, _ in fitted), np.float32) / len(fitted)
        transitions = np.mean([moves for _, moves in fitted], axis=0)
        templates = {}
        for template, (first, keys) in self._vocabulary.items():
            block = state[first : first + len(keys)]
            if (used := block.any(axis=1)).any():
                templates[template] = TemplateWeights(
                    np.insert(keys[used], 0, 0), np.insert(block[used], 0, 0, axis=0)
                )
        return Crf(state[BIAS], transitions, templates), Lattice(scores, transitions, self.starts)


def _by_rows(owners: list[Any], attributes: list[Any], size: int, width: int) -> Any:
    """Each template's attributes, with a flag or with the row for each, as a sparse matrix.

    It is filled in place, as this is where training needs most memory. Repeats stay apart.
    """
    from scipy import sparse  # which extraction need not wait for

    counts = sum(
        own if own.dtype == bool else np.bincount(own, minlength=size)
        for own in [np.zeros(0, np.int64), *owners]
    )
    edges = np.append(0, np.cumsum(counts))
    edges = edges.astype(np.int32 if edges[-1] < 2**31 else np.int64)
    columns, free = np.empty(edges[-1], edges.dtype), edges[:-1].copy()
    while owners:
        own, values = owners.pop(0), attributes.pop(0)
        if own.dtype == bool:
            columns[free[own]] = values
            free += own
        else:
            columns[free[own] + np.arange(len(own)) - own.searchsorted(own)] = values
            free += np.bincount(own, minlength=size)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, edges), (size, width))
