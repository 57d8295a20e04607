"""Cross-fitting: one CRF per fold scores the rows that it has not seen, and their mean is kept."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from iobie_py.arrays import Bag, Flags, Floats, Ints, Keys, Values
from iobie_py.crf.crfsuite import BIAS, Sequences
from iobie_py.crf.lattice import Lattice
from iobie_py.crf.logistic import Examples
from iobie_py.crf.weights import Crf, KeyIndex, TemplateWeights

Fit = tuple[Floats, Floats]  # state and transition weights


class TrainingSet:
    """Rows with a label of -1 are scored but not learned from. `targets`, if any, has the
    real labels, several to a row. A value seen under `min_count` times cannot be shown to help."""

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
        min_count: int = 2,
        min_passages: int = 1,
    ) -> None:
        self.targets, self.offset = targets, offset
        self.labels, self.label_count, self.starts = labels, label_count, starts
        # A chain is held out whole.
        self.folds = folds[starts][np.cumsum(starts) - 1]
        self._vocabulary: dict[str, tuple[int, Keys]] = {}
        everyone = np.arange(len(labels), dtype=np.int32)
        rows, attributes, count = [everyone], [np.full(len(labels), BIAS, np.int32)], 1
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
            rows.append(owners[found > 0].astype(np.int32))
            attributes.append((found[found > 0] + count - 1).astype(np.int32))
            self._vocabulary[template] = count, kept[1:]
            count += len(kept) - 1
        all_rows = np.concatenate(rows)
        # Built by columns first, as the conversion then keeps an attribute's repeats apart.
        order = sparse.csc_array(
            (np.concatenate(attributes), all_rows, [0, len(all_rows)]), shape=(len(labels), 1)
        ).tocsr()
        self._matrix = sparse.csr_array(
            (np.ones(len(all_rows), np.float32), order.data, order.indptr),
            shape=(len(labels), count),
        )

    def without(self, fold: int) -> Sequences | Examples:
        rows = np.flatnonzero((self.folds != fold) & (self.labels >= 0))
        matrix = self._matrix[rows]
        starts = self.starts[rows] | (np.diff(rows, prepend=-2) > 1)
        if self.targets is not None:
            offset = None if self.offset is None else self.offset[rows]
            return Examples(matrix, self.targets[rows], offset, starts)
        return Sequences(
            matrix.indptr,
            matrix.indices,
            self.labels[rows],
            starts,
            matrix.shape[1],
            self.label_count,
        )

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
