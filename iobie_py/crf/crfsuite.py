"""Train one CRF with CRFsuite, and read its exact weights back as arrays."""

import struct
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pycrfsuite

from iobie_py.arrays import Flags, Floats, Ints

BIAS = 0  # the attribute that every position has
_RECORD = np.dtype([("kind", "<u4"), ("source", "<u4"), ("label", "<u4"), ("weight", "<f8")])


class Sequences(NamedTuple):
    """Labelled chains, end to end."""

    matrix: Any  # sparse, (positions, attributes); a repeated attribute counts as often
    labels: Ints
    starts: Flags
    label_count: int
    ruled_out: Floats | None = None  # (positions, labels), where `labels` is not the last word


def train_to_file(data: Sequences, parameters: dict[str, float], path: Path) -> None:
    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    trainer.set_params({**parameters, "feature.possible_transitions": True})
    label_names = [str(label) for label in range(data.label_count)]
    # One example of each label: CRFsuite then knows them all, and never meets an empty corpus.
    for label in label_names:
        trainer.append([[str(BIAS)]], [label])
    names = np.array([b"%d" % number for number in range(data.matrix.shape[1])], object)
    offsets, labels = data.matrix.indptr.tolist(), [label_names[y] for y in data.labels.tolist()]
    for first, end in pairwise([*np.flatnonzero(data.starts).tolist(), len(labels)]):
        items = [
            names[data.matrix.indices[start:stop]].tolist()
            for start, stop in pairwise(offsets[first : end + 1])
        ]
        trainer.append(items, labels[first:end])
    trainer.train(str(path))


def read_weights(model: bytes, attribute_count: int, label_count: int) -> tuple[Floats, Floats]:
    """State and transition weights. CRFsuite's own dump rounds them, so this reads its file."""
    features_at, labels_at, attributes_at = struct.unpack_from("<3I", model, 28)
    (count,) = struct.unpack_from("<I", model, features_at + 8)
    records = np.frombuffer(model, _RECORD, count, features_at + 12)
    labels, attributes = _numbered_names(model, labels_at), _numbered_names(model, attributes_at)
    state, transitions = np.zeros((attribute_count, label_count)), np.zeros((label_count,) * 2)
    for kind, (weights, sources) in enumerate(((state, attributes), (transitions, labels))):
        chosen = records[records["kind"] == kind]
        weights[sources[chosen["source"]], labels[chosen["label"]]] = chosen["weight"]
    return state, transitions


def _numbered_names(model: bytes, chunk: int) -> Ints:
    count, index_at = struct.unpack_from("<2I", model, chunk + 16)
    names_at = [chunk + at + 8 for at in struct.unpack_from(f"<{count}I", model, chunk + index_at)]
    return np.array([int(model[at : model.index(0, at)]) for at in names_at], np.int64)


def train(data: Sequences, parameters: dict[str, float]) -> tuple[Floats, Floats]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.crfsuite")
        train_to_file(data, parameters, path)
        return read_weights(path.read_bytes(), data.matrix.shape[1], data.label_count)
