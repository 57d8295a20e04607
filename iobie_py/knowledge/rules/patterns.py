"""Matches of iobie:pattern rules."""

from collections.abc import Iterator, Sequence

import numpy as np

from iobie_py.errors import OntologyError
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.loading.findings import place
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.knowledge.rules.definitions import compile_pattern
from iobie_py.knowledge.rules.hits import PATTERN, Bound, Row, in_language
from iobie_py.tables.tokens import TokenTable

SECONDS_PER_DOCUMENT = 2.0
_SECONDS_PER_CHARACTER = 1e-5


class Patterns:
    def __init__(self, rules: Sequence[Bound], files: Sequence[OntologyFile]) -> None:
        self._rules = rules
        self._files = files
        self._compiled = {bound.position: compile_pattern(bound.rule.text) for bound in rules}

    def hits(self, tokens: TokenTable) -> Iterator[Row]:
        """Rows of `MentionHits`."""
        for bound in in_language(self._rules, tokens.language):
            found = [
                (document, *span)
                for document, text in enumerate(tokens.texts)
                for span in self._spans(bound, text)
            ]
            documents, starts, ends = np.array(found, np.int64).reshape(-1, 3).T
            for span in zip(*tokens.covering(documents, starts, ends), starts, ends, strict=True):
                if span[0] < span[1]:
                    yield (
                        *span,
                        bound.target,
                        PATTERN,
                        bound.position,
                        -1,
                        bound.weight,
                        False,
                        True,
                    )

    def _spans(self, bound: Bound, text: str) -> Iterator[tuple[int, int]]:
        allowed = SECONDS_PER_DOCUMENT + _SECONDS_PER_CHARACTER * len(text)
        try:
            matches = list(self._compiled[bound.position].finditer(text, timeout=allowed))
        except (TimeoutError, MemoryError):
            rule, owner = bound.rule, local_name(bound.rule.term)
            raise OntologyError(
                f"the pattern /{rule.text}/ of {owner} ran away, and was stopped",
                "avoid a repetition inside a repetition, or make the inner one possessive: (a++)+",
                *place(self._files[rule.source], owner, "pattern", rule.text),
            ) from None
        for match in matches:
            if words := match[0].strip():
                start = match.start() + match[0].index(words)
                yield start, start + len(words)
