"""Something amiss in an ontology, and where."""

import re
from typing import Literal

from msgspec import Struct

from iobie_py.errors import OntologyError
from iobie_py.knowledge.loading.files import OntologyFile


class Finding(Struct, frozen=True):
    """An error stops extraction; a warning marks what is probably not what the author meant."""

    severity: Literal["error", "warning"]
    problem: str
    fix: str
    path: str | None = None
    line: int | None = None

    @classmethod
    def of(cls, error: OntologyError) -> "Finding":
        path = None if error.path is None else str(error.path)
        return cls("error", error.problem, error.fix, path, error.line)

    def as_error(self) -> OntologyError:
        return OntologyError(self.problem, self.fix, self.path, self.line)

    def __str__(self) -> str:
        labelled = f"{self.severity}: {self.problem}"
        return str(OntologyError(labelled, self.fix, self.path, self.line))


def place(file: OntologyFile, *strings: str) -> tuple[str, int | None]:
    """The file's name, and the line of the last string, each being sought after the one before.

    RDF parsers do not say where a triple came from, so this searches the text.
    """
    position = None
    for string in strings:
        spelt = re.escape(string).replace("\\\\", "\\\\+")
        whole = re.compile(rf"(?<!\w){spelt}(?!\w)")
        if found := whole.search(file.content, position or 0):
            position = found.start()
    return file.name, None if position is None else file.content.count("\n", 0, position) + 1
