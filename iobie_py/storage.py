"""The model file: a ZIP archive of JSON, NumPy arrays, any ONNX graphs and a checksum."""

import hashlib
import io
import zipfile
import zlib
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from iobie_py.crf.weights import Crf, TemplateWeights
from iobie_py.document import Given, Inference, Layer
from iobie_py.encoder.runtime import Encoder
from iobie_py.errors import ModelError
from iobie_py.evaluation import Report
from iobie_py.inference.parameters import Parameters
from iobie_py.knowledge import OntologyFile
from iobie_py.tasks.linking.catalogue import Concept
from iobie_py.tasks.linking.weights import Weights
from iobie_py.tasks.settings import FeatureSet

FORMAT_VERSION = 1


class Recipe(msgspec.Struct, kw_only=True):
    """What a model was trained from, and how."""

    language: str
    pipeline: str | None
    features: FeatureSet
    ontologies: list[OntologyFile]
    classes: list[str]
    properties: list[str]
    layers: list[Layer]
    given: Given | None
    seed: int
    inference: Inference = "rounds"
    concepts: list[Concept] = []  # what the corpus was linked to
    link_weights: Weights = {}  # where they were learned
    named_only: bool = False  # leave out the entities that only anaphors mention
    fingerprints: list[int] = []  # of the documents, where other models are to build on this one
    reports: list[Report] = []  # out of fold: one per round, and one more if inference is joint


class _Encoder(msgspec.Struct):
    window: int
    hints: list[str]
    graphs: list[str]


class _Round(msgspec.Struct):
    tasks: list[str]
    choices: dict[str, float]
    sieves: list[str]
    curves: dict[str, list[list[float]]]
    crfs: dict[str, dict[str, int]]  # each CRF's templates, and how many rows each has
    encoder: _Encoder | None = None


class _Version(msgspec.Struct):
    format_version: int


class _Manifest(_Version):
    recipe: Recipe
    rounds: list[_Round]


def pack(recipe: Recipe, rounds: list[Parameters], base: bytes | None) -> bytes:
    """`base` is the packed model that this one builds on."""
    arrays: dict[str, NDArray[Any]] = {}
    members, outlines = {"base": base} if base else {}, []
    for number, parameters in enumerate(rounds):
        arrays |= {f"{number}/sieve.{name}": cells for name, cells in parameters.sieves.items()}
        sizes = {}
        for name, crf in parameters.crfs.items():
            blocks = [
                TemplateWeights(np.zeros(1, np.uint64), crf.bias[None]),
                *crf.templates.values(),
            ]
            arrays[f"{number}/{name}/keys"] = np.concatenate([block.keys for block in blocks])
            arrays[f"{number}/{name}/weights"] = np.concatenate([block.weights for block in blocks])
            arrays[f"{number}/{name}/transitions"] = crf.transitions
            sizes[name] = {template: len(block.keys) for template, block in crf.templates.items()}
        curves = {name: curve.tolist() for name, curve in parameters.curves.items()}
        outlines.append(
            _Round(parameters.tasks, parameters.choices, list(parameters.sieves), curves, sizes)
        )
        if encoder := parameters.encoder:
            outlines[-1].encoder = _Encoder(encoder.window, encoder.hints, list(encoder.graphs))
            members[f"{number}/tokenizer.json"] = encoder.tokenizer.encode()
            members |= {f"{number}/{name}.onnx": graph for name, graph in encoder.graphs.items()}
    members["model.json"] = msgspec.json.encode(_Manifest(FORMAT_VERSION, recipe, outlines))
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in (members | {"sha256": _checksum(members)}).items():
            # A ZipInfo has a fixed date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(packed: bytes) -> tuple[Recipe, list[Parameters], bytes | None]:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        version = msgspec.json.decode(members["model.json"], type=_Version).format_version
        if version > FORMAT_VERSION:
            raise ModelError(f"the model has the newer format {version}", "upgrade iobie")
        if members.pop("sha256") != _checksum(members):
            raise ValueError("its checksum does not match")
        manifest = msgspec.json.decode(members["model.json"], type=_Manifest)
        rounds = [
            _parameters(outline, f"{number}/", members)
            for number, outline in enumerate(manifest.rounds)
        ]
        return manifest.recipe, rounds, members.get("base")
    except ModelError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise ModelError(
            f"this is not an iobie model, or it is damaged ({error})",
            "copy the model again, or make a new one with `iobie train`",
        ) from None


def _parameters(outline: _Round, folder: str, members: dict[str, bytes]) -> Parameters:
    def array(name: str) -> Any:
        return np.load(io.BytesIO(members[f"{folder}{name}.npy"]), allow_pickle=False)

    crfs = {}
    for name, sizes in outline.crfs.items():
        edges = np.cumsum([1, *sizes.values()])[:-1]
        keys, weights = (np.split(array(f"{name}/{part}"), edges) for part in ("keys", "weights"))
        bias, *blocks = map(TemplateWeights, keys, weights)
        templates = dict(zip(sizes, blocks, strict=True))
        crfs[name] = Crf(bias.weights[0], array(f"{name}/transitions"), templates)
    sieves = {name: array(f"sieve.{name}") for name in outline.sieves}
    curves = {name: np.array(curve) for name, curve in outline.curves.items()}
    parameters = Parameters(outline.tasks, crfs, outline.choices, sieves, curves)
    if stored := outline.encoder:
        graphs = {name: members[f"{folder}{name}.onnx"] for name in stored.graphs}
        tokenizer = members[f"{folder}tokenizer.json"].decode()
        parameters.encoder = Encoder(tokenizer, stored.window, stored.hints, graphs)
    return parameters


def _checksum(members: dict[str, bytes]) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(name.encode() + hashlib.sha256(members[name]).digest())
    return digest.hexdigest().encode()
