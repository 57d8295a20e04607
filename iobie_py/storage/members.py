"""Arrays, CRFs and encoders as members of the archive, with a reference to each in its JSON."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray

from iobie_py.crf.weights import Crf, TemplateWeights
from iobie_py.preprocess.encoder.runtime import Encoder


class Members(dict[str, bytes]):
    """The archive's contents, by name. `encode` and `decode` are hooks for msgspec."""

    def encode(self, value: object) -> object:
        name = str(len(self))
        if isinstance(value, Crf):
            bias = TemplateWeights(np.zeros(1, np.uint64), value.bias[None])
            blocks = [bias, *value.templates.values()]
            self._add(f"{name}/keys", np.concatenate([block.keys for block in blocks]))
            self._add(f"{name}/weights", np.concatenate([block.weights for block in blocks]))
            self._add(f"{name}/transitions", value.transitions)
            return name, {template: len(block.keys) for template, block in value.templates.items()}
        if isinstance(value, Encoder):
            self[f"{name}/tokenizer.json"] = value.tokenizer.encode()
            self.update({f"{name}/{graph}.onnx": data for graph, data in value.graphs.items()})
            return name, value.window, value.hints, list(value.graphs)
        if isinstance(value, np.ndarray):
            self._add(name, value)
            return name
        raise NotImplementedError(type(value))

    def decode(self, kind: type, reference: Any) -> object:
        if kind is Crf:
            return self.crf(*reference)
        return self.encoder(*reference) if kind is Encoder else self.array(reference)

    def array(self, name: str) -> Any:
        return np.load(io.BytesIO(self[f"{name}.npy"]), allow_pickle=False)

    def crf(self, name: str, sizes: dict[str, int]) -> Crf:
        """`sizes` has the number of rows of each template."""
        edges = np.cumsum([1, *sizes.values()])[:-1]
        keys, weights = (np.split(self.array(f"{name}/{p}"), edges) for p in ("keys", "weights"))
        bias, *blocks = map(TemplateWeights, keys, weights)
        templates = dict(zip(sizes, blocks, strict=True))
        return Crf(bias.weights[0], self.array(f"{name}/transitions"), templates)

    def encoder(self, name: str, window: int, hints: list[str], graphs: list[str]) -> Encoder:
        files = {graph: self[f"{name}/{graph}.onnx"] for graph in graphs}
        return Encoder(self[f"{name}/tokenizer.json"].decode(), window, hints, files)

    def _add(self, name: str, array: NDArray[Any]) -> None:
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        self[f"{name}.npy"] = buffer.getvalue()
