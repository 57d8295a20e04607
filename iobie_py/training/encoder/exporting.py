"""A trained network as ONNX graphs, with the trunk's weights quantised to bytes."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
import onnxscript  # noqa: F401  # PyTorch would miss it only once training is over
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from torch.export import Dim

from iobie_py.errors import SettingsError
from iobie_py.training.encoder.network import Network, Trunk
from iobie_py.training.encoder.pretrained import FIRST_CHOICE


def exported(network: Network, hints: int) -> dict[str, bytes]:
    states = torch.zeros(9, network.tokens.tags.in_features)
    spans = torch.tensor([0, 2, 5]), torch.tensor([1, 4, 6])
    pairs = torch.tensor([0, 0, 1, 2]), torch.tensor([1, 2, 2, 0])
    graphs = {
        "trunk": _quantised(trunk_graph(network.trunk, hints)),
        "tokens": _graph(network.tokens, (states,), 0),
        "spans": _graph(network.spans, (states, *spans), 0),
    }
    graphs |= {n: _graph(head, (states, *spans, *pairs), 0) for n, head in network.pairs.items()}
    return {name: graph.SerializeToString() for name, graph in graphs.items()}


def trunk_graph(trunk: Trunk, hints: int) -> onnx.ModelProto:
    window = torch.ones(1, 7, dtype=torch.long), torch.ones(1, 7, hints, dtype=torch.long)
    try:
        return _graph(trunk, window, 1)
    except torch.onnx.OnnxExporterError as error:
        problem = "this kind of encoder cannot be exported to ONNX"
        raise SettingsError(problem, f"use another, such as {FIRST_CHOICE}") from error


def _graph(module: nn.Module, inputs: tuple[Tensor, ...], free_axis: int) -> onnx.ModelProto:
    shapes = [{free_axis: Dim.DYNAMIC}] * len(inputs)
    with _quiet():
        program = torch.onnx.export(module.eval(), inputs, dynamic_shapes=shapes, verbose=False)
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    for node in model.graph.node:
        node.ClearField("metadata_props")  # stack traces, with the paths of the trainer's machine
    return model


def _quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    with _quiet():
        from onnxruntime.quantization import matmul_nbits_quantizer as nbits

    model.graph.ClearField("value_info")
    # A scale for each block of activations; with one for a whole window, the error is threefold.
    blocks = nbits.DefaultWeightOnlyQuantConfig(128, is_symmetric=True, accuracy_level=4, bits=8)
    with TemporaryDirectory() as folder, _quiet():
        (layers := nbits.MatMulNBitsQuantizer(model, algo_config=blocks)).process()
        path, types = Path(folder, "trunk"), {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(layers.model.model, path, ["Gather"], extra_options=types)
        return onnx.load(path)


@contextmanager
def _quiet() -> Iterator[None]:
    """Both tools give advice that is meant for their own callers, and one would set up the
    program's logging if there were no handler."""
    before = logging.root.manager.disable
    logging.root.addHandler(handler := logging.NullHandler())
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
        logging.root.removeHandler(handler)
