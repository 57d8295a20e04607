"""Everything besides a document that decides its graph."""

from hashlib import sha256
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from iobie_py.export import Evidence
from iobie_py.model import Model
from iobie_py.pipeline.pipeline import Options


class Export(NamedTuple):
    evidence: Evidence = "spans"
    base: str | None = None
    merge: bool = True
    meta: tuple[str, ...] = ()


def digest(*parts: Any) -> str:
    return sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:32]


def settings_digest(model: Model, options: Options, export: Export) -> str:
    return digest(version("iobie-py"), model.serialized.digest, options, export)
