"""IRIs for documents and for what is in them: valid, readable, and the same in every run."""

import re
from collections.abc import Iterable
from hashlib import sha256
from urllib.parse import quote

from pyoxigraph import NamedNode

from iobie_py.document import Document
from iobie_py.errors import CorpusError, SettingsError

DEFAULT_BASE = "urn:iobie:doc:"
SHARED = "urn:iobie:entity:"

# Characters that stand unescaped both in an IRI and in a prefixed name of Turtle.
LETTERS = "A-Za-z\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u167f\u1681-\u1fff\u3041-\ud7ff"
_WORD = re.compile(f"[{LETTERS}0-9]+")
_UNSAFE = re.compile(f"[^{LETTERS}0-9_.~/-]+")
_EVIDENCE_NAME = re.compile(r"offset_\d+_\d+|(fact|claim)_\d+(_\d+)?")
_LONGEST_NAME = 60


def is_iri(text: str) -> bool:
    try:
        NamedNode(text)
    except ValueError:
        return False
    return True


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda unsafe: quote(unsafe[0], errors="surrogatepass"), text)


class DocumentIris:
    """Names the documents of one export."""

    def __init__(self, base: str | None) -> None:
        base = base or DEFAULT_BASE
        self._base = base if base.endswith(("/", "#", ":")) else base + "/"
        self.separator = ":" if "#" in base else "#"  # an IRI holds one "#" at most
        self._seen: set[str] = set()
        if not is_iri(f"{self._base}document{self.separator}entity"):
            raise SettingsError(
                f"the base {base!r} is no absolute IRI", "give one like https://example.org/graph/"
            )

    def shared(self, segments: Iterable[str]) -> str:
        """The IRI of an entity of many documents. No document's has a colon after the base."""
        start = SHARED if self._base == DEFAULT_BASE else self._base + "entity:"
        return start + ":".join(
            _escaped(part.replace(" ", "_")).replace("/", "%2F") for part in segments
        )

    def mint(self, document: Document) -> str:
        if not document.id:
            digest = sha256(document.text.encode(errors="replace")).hexdigest()
            return f"{self._base}text-{digest[:16]}"
        if document.id in self._seen:
            raise CorpusError(
                f"two documents have the id {document.id!r}", "give each document its own id"
            )
        self._seen.add(document.id)
        path = _escaped(document.id)
        if {"", ".", ".."} & set(path.split("/")):  # parsers would resolve these segments away
            path = path.replace("/", "%2F").replace(".", "%2E")
        return self._base + path


class LocalNames:
    """Names the entities of one document: `Ada_Lovelace`, and `Ada_Lovelace-2` for a namesake."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def mint(self, name: str) -> str:
        local = "_".join(_WORD.findall(name))[:_LONGEST_NAME] or "entity"
        uses = self._uses[local] = self._uses.get(local, 0) + 1
        return local if uses == 1 and not _EVIDENCE_NAME.fullmatch(local) else f"{local}-{uses}"
