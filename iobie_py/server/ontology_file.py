"""The one file that the workbench may write."""

from hashlib import sha256
from pathlib import Path
from threading import Lock

import webencodings  # type: ignore[import-untyped]

from iobie_py.errors import OntologyError, OutputError
from iobie_py.knowledge.loading.iris import STANDARD_PREFIXES
from iobie_py.output import atomic_output

_NEW = "".join(
    f"@prefix {name}: <{STANDARD_PREFIXES[name]}> .\n" for name in ("iobie", "owl", "rdfs")
)
_NEW += "\n# Write rules here, or select words of the text.\n"


class ChangedOnDiskError(OutputError):
    pass


class EditedFile:
    """Without a path, there is only the text to start from."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.name, self._saving = path, path.name if path else "workbench.ttl", Lock()

    def _bytes(self) -> bytes | None:
        try:
            return self.path.read_bytes() if self.path and self.path.exists() else None
        except OSError as error:
            raise OntologyError(
                f"cannot be read: {error.strerror}", "give a file", self.name
            ) from None

    def read(self) -> tuple[str, str | None]:
        """The content, and the revision that a save must name."""
        data = self._bytes()
        try:
            content = _NEW if data is None else webencodings.decode(data, "utf-8", "strict")[0]
        except UnicodeError:
            raise OntologyError(
                "the file is not Unicode text", "save it as UTF-8", self.name
            ) from None
        return content.replace("\r\n", "\n"), _revision(data) if self.path else None

    def save(self, content: str, revision: str) -> str:
        """In the file's own encoding and line ends, which a browser does not keep."""
        if self.path is None:
            raise OutputError("there is no file to save to", "start with --ontology FILE")
        with self._saving, atomic_output(self.path) as stream:
            if _revision(old := self._bytes()) != revision:
                fix = "copy your edits, reload the page, and paste them in"
                raise ChangedOnDiskError(
                    "the file was changed on disk, and was not overwritten", fix, self.name
                )
            text, encoding = webencodings.decode(old or b"", "utf-8", "strict")
            mark = (old or b"").removesuffix(webencodings.encode(text, encoding))
            if "\r\n" in text:
                content = content.replace("\r\n", "\n").replace("\n", "\r\n")
            stream.write(data := mark + webencodings.encode(content, encoding, "replace"))
        return _revision(data)


def _revision(data: bytes | None) -> str:
    return "new" if data is None else sha256(data).hexdigest()
