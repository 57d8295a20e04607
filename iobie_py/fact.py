"""A relation with its names and words filled in, for people and programs to read."""

from typing import Literal, NamedTuple

Span = tuple[int, int]
Status = Literal["former", "planned", "alleged"]


class Argument(NamedTuple):
    """An entity in a fact. `words` are those that stand for it there, such as "She"."""

    name: str
    type: str | None
    words: str | None
    span: Span | None
    link: str | None
    value: str | None
    unit: str | None

    def __str__(self) -> str:
        return " ".join(filter(None, [self.value or self.name, self.unit]))

    def __repr__(self) -> str:
        return f"<{self.type or 'Entity'} {self}>"


class Fact(NamedTuple):
    """`evidence` is the text from its first argument to its last; if inferred, its premises'."""

    subject: Argument
    property: str
    object: Argument
    qualifiers: list[tuple[str, Argument]]
    status: Status | None
    confidence: float | None
    evidence: str
    inferred: bool

    def __str__(self) -> str:
        details = [*filter(None, [self.status]), *(f"{q}: {value}" for q, value in self.qualifiers)]
        triple = f"{self.subject} {self.property} {self.object}"
        return f"{triple} ({', '.join(details)})" if details else triple

    def __repr__(self) -> str:
        sure = "" if self.confidence is None else f", {self.confidence:.2f}"
        return f"<Fact {self}{sure}>"
