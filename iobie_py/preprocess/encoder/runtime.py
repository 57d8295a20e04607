"""A stored encoder, and its hidden states for a batch, which the heads score on demand."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iobie_py.arrays import Ints, run_starts
from iobie_py.errors import needing_extra
from iobie_py.preprocess.encoder.windows import Splitter
from iobie_py.tables.evidence import Scores
from iobie_py.tables.tokens import TokenTable

_MOST_ROWS = 10_000  # in one call of a head


class Encoder:
    """`graphs` has the ONNX files of the trunk, and of each head that the corpus could teach."""

    def __init__(
        self, tokenizer: str, window: int, hints: list[str], graphs: dict[str, bytes]
    ) -> None:
        self.tokenizer, self.window, self.hints, self.graphs = tokenizer, window, hints, graphs

    @cached_property
    def _runtime(self) -> tuple[Splitter, dict[str, Any]]:
        with needing_extra("onnx", "a model with an encoder"):
            import onnxruntime

            splitter = Splitter(self.tokenizer, self.window, self.hints)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more cores are for more jobs
        return splitter, {
            name: onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            for name, graph in self.graphs.items()
        }

    def run(self, graph: str, *inputs: NDArray[Any]) -> Scores:
        session = self._runtime[1][graph]
        names = [wanted.name for wanted in session.get_inputs()]
        scores: Scores = session.run(None, dict(zip(names, inputs, strict=True)))[0]
        return scores

    def states(self, tokens: TokenTable, first: int, end: int) -> Scores:
        """The hidden states of a run of tokens, of shape (tokens, features)."""
        pieces, hints, words = self._runtime[0].windows(tokens, first, end)
        # Singly, which bounds memory and, on one thread, costs no speed.
        read = [self.run("trunk", p[None], h[None])[0] for p, h in zip(pieces, hints, strict=True)]
        return np.asarray(np.concatenate(read)[words].mean(axis=1))


class Encodings:
    """The `EncoderEvidence` of a batch; each document is encoded once. In training there is an
    encoder for each fold, and `folds` says for each token which of them never learned from it."""

    def __init__(
        self, tokens: TokenTable, encoders: Sequence[Encoder], folds: Ints | None = None
    ) -> None:
        folds = np.zeros(len(tokens), np.int64) if folds is None else folds
        self._encoders, self._states = encoders, list[tuple[Encoder, int, Scores]]()
        opens = run_starts(tokens.document) | run_starts(folds)
        self._part = np.cumsum(opens) - 1
        for token in np.flatnonzero(opens):
            first, end = np.searchsorted(tokens.document, tokens.document[token] + np.arange(2))
            encoder = encoders[folds[token]]
            self._states.append((encoder, first, encoder.states(tokens, first, end)))

    def has(self, head: str) -> bool:
        return head in self._encoders[0].graphs

    @cached_property
    def tags(self) -> Scores:
        every = np.arange(len(self._part))
        return _gathered(
            (rows, encoder.run("tokens", states[rows - start]))
            for rows, (encoder, start, states) in self._calls(every)
        )

    def spans(self, first: Ints, end: Ints) -> Scores:
        def scored() -> Iterator[tuple[Ints, Scores]]:
            for rows, (encoder, start, states) in self._calls(first):
                near, *edges = _near(states, first[rows] - start, end[rows] - start)
                yield rows, encoder.run("spans", near, *edges)

        return _gathered(scored())

    def pairs(self, head: str, first: Ints, end: Ints, source: Ints, target: Ints) -> Scores:
        def scored() -> Iterator[tuple[Ints, Scores]]:
            for rows, (encoder, start, states) in self._calls(first[np.maximum(source, target)]):
                used, ends = np.unique([source[rows], target[rows]], return_inverse=True)
                near, *edges = _near(states, first[used] - start, end[used] - start)
                yield rows, encoder.run(head, near, *edges, *ends.reshape(2, -1))

        return _gathered(scored())

    def _calls(self, anchors: Ints) -> Iterator[tuple[Ints, tuple[Encoder, int, Scores]]]:
        """Rows that are asked about together, so that no other document can change their scores."""
        order = np.argsort(anchors, kind="stable")
        parts = self._part[anchors[order]]
        for low, high in pairwise([*np.flatnonzero(run_starts(parts)), len(order)]):
            for start in range(low, high, _MOST_ROWS):
                yield order[start : min(start + _MOST_ROWS, high)], self._states[parts[low]]


def _near(states: Scores, first: Ints, end: Ints) -> tuple[Scores, Ints, Ints]:
    low = first.min()
    return states[low : end.max()], first - low, end - low


def _gathered(parts: Iterator[tuple[Ints, Scores]]) -> Scores:
    """There must be some rows."""
    rows, scores = map(np.concatenate, zip(*parts, strict=True))
    return np.asarray(scores[np.argsort(rows)])
