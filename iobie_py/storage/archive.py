"""Pack a model into bytes, and unpack it after checking its version and checksum."""

import hashlib
import io
import zipfile
import zlib

import msgspec

from iobie_py.errors import ModelError
from iobie_py.pipeline.parameters import ModelData
from iobie_py.storage.format1 import from_format_1
from iobie_py.storage.members import Members

FORMAT_VERSION = 2


class _Version(msgspec.Struct):
    format_version: int


class _Manifest(_Version):
    model: ModelData


def pack(model: ModelData) -> bytes:
    members = Members()
    manifest = msgspec.json.encode(_Manifest(FORMAT_VERSION, model), enc_hook=members.encode)
    members["model.json"] = manifest
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in (members | {"sha256": _checksum(members)}).items():
            # A ZipInfo has a fixed date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def unpack(packed: bytes) -> ModelData:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            members = Members({name: archive.read(name) for name in archive.namelist()})
        manifest = members["model.json"]
        version = msgspec.json.decode(manifest, type=_Version).format_version
        if version > FORMAT_VERSION:
            raise ModelError(f"the model has the newer format {version}", "upgrade iobie")
        if members.pop("sha256") != _checksum(members):
            raise ValueError("its checksum does not match")
        if version == 1:
            return from_format_1(members, unpack(members["base"]) if "base" in members else None)
        return msgspec.json.decode(manifest, type=_Manifest, dec_hook=members.decode).model
    except ModelError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise ModelError(
            f"this is not an iobie model, or it is damaged ({error})",
            "copy the model again, or make a new one with `iobie train`",
        ) from None


def _checksum(members: Members) -> bytes:
    digest = hashlib.sha256()
    for name in sorted(members):
        digest.update(name.encode() + hashlib.sha256(members[name]).digest())
    return digest.hexdigest().encode()
