"""What every task is given: a batch of documents, and the spans to choose mentions from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from typing import get_args

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.document import Document, Given
from iobie_py.errors import SettingsError
from iobie_py.knowledge import Knowledge
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.coverage import Coverage
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.chains import Decoder, decode
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.mentions.rules import RuleMatches

_NONE = np.zeros(0, np.int64)


class Mode(Enum):
    """How much of the answer comes with the input: the user's `given`, resolved."""

    TEXT = "text"
    BOUNDARIES = "boundaries"
    MENTIONS = "mentions"
    ENTITIES = "entities"

    @classmethod
    def of(cls, given: Given | None) -> "Mode":
        if given not in (None, *get_args(Given)):
            raise SettingsError(f"{given!r} cannot be given", f"use {', '.join(get_args(Given))}")
        return cls(given or "text")

    @property
    def has_spans(self) -> bool:
        return self is not Mode.TEXT

    @property
    def has_types(self) -> bool:
        return self in (Mode.MENTIONS, Mode.ENTITIES)

    @property
    def has_entities(self) -> bool:
        return self is Mode.ENTITIES


@dataclass(frozen=True, eq=False)
class Batch:
    """Parsed documents, with all the evidence that does not change between rounds."""

    documents: Sequence[Document]
    tokens: TokenTable
    knowledge: Knowledge
    linker: Linker
    decode: Decoder = decode  # `explain` passes one that keeps its inputs
    offered: tuple[Ints, Ints] = (_NONE, _NONE)  # first and end tokens of further candidate spans

    @cached_property
    def rules(self) -> RuleMatches:
        return RuleMatches(self.tokens, self.knowledge, self.documents)

    @cached_property
    def annotations(self) -> Annotations:
        """The documents' own: what is given in extraction, and gold in training."""
        annotations = Annotations(self.documents, self.tokens, self.knowledge)
        self.rules.attach(annotations.spans)
        return annotations

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.annotations)


@dataclass(frozen=True, eq=False)
class View:
    """A batch in one mode. `spans` are proposed ones, or those of its annotations."""

    batch: Batch
    mode: Mode
    spans: Spans

    def candidates(self, previous: Results | None) -> Mentions:
        """Every span as a mention, with its type where that is given."""
        mentions = Mentions.untyped(self.spans, previous)
        if not self.mode.has_types:
            return mentions
        types = self.batch.annotations.type
        return replace(mentions, type=types, trained_type=types)

    def link(self, results: Results) -> Results:
        """Link entities to known ones, changing nothing that is given."""
        mode = self.mode
        return self.batch.linker.link(
            results, regroup=not mode.has_entities, retype=not mode.has_types
        )
