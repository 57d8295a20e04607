"""From words to the overlapping windows of word pieces that an encoder reads."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.tables.tokens import TokenTable

HINT_BUCKETS = 1021
_OVERLAP = 4  # neighbours share one part in so many


class Windows(NamedTuple):
    """Equally long windows over a run of words."""

    pieces: Ints  # (windows, positions)
    hints: Ints  # (windows, positions, columns); 0 for the tokenizer's own markers
    words: Ints  # (words, 2): where the first and last piece lie, counting through all windows


class Splitter:
    """`tokenizer` is the JSON of a Hugging Face tokenizer, and `size` counts its markers too."""

    def __init__(self, tokenizer: str, size: int, hints: Sequence[str]) -> None:
        from tokenizers import Tokenizer

        self._tokenizer, self._hints = Tokenizer.from_str(tokenizer), hints
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        sample = self._tokenizer.encode("a")
        own = [place for place, part in enumerate(sample.sequence_ids) if part is not None]
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]
        self._room = size - len(self._opening) - len(self._closing)
        self._pieces = lru_cache(1 << 16)(self._split)

    def _split(self, word: str) -> list[int]:
        # Byte-level vocabularies mark a word's start by its space. Others drop control characters,
        # which would leave a word with no piece.
        pieces: list[int] = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return pieces or self._tokenizer.encode(" .", add_special_tokens=False).ids or [0]

    def windows(self, tokens: TokenTable, first: int, end: int) -> Windows:
        split = [self._pieces(tokens.lexemes[row].word) for row in tokens.lexeme[first:end]]
        sizes = np.array([len(pieces) for pieces in split])
        pieces, word = np.concatenate(split), np.repeat(np.arange(first, end), sizes)
        hints = np.zeros((len(pieces), len(self._hints)), np.int64)
        for place, name in enumerate(self._hints):
            hints[:, place] = 1 + (tokens[name][word] + np.uint64(place)) % HINT_BUCKETS

        starts, length = layout(len(pieces), self._room)
        taken = starts[:, None] + np.arange(length)
        before, after = len(self._opening), len(self._closing)
        marked = np.pad(pieces[taken], ((0, 0), (before, after)))
        marked[:, :before], marked[:, before + length :] = self._opening, self._closing
        # A piece is read from the window in which it is nearest to the middle.
        edges = np.column_stack([np.cumsum(sizes) - sizes, np.cumsum(sizes) - 1])
        window = np.searchsorted((starts[:-1] + starts[1:] + length) // 2, edges, "right")
        places = window * marked.shape[1] + before + edges - starts[window]
        return Windows(marked, np.pad(hints[taken], ((0, 0), (before, after), (0, 0))), places)


def layout(total: int, room: int) -> tuple[Ints, int]:
    """The starts and the length of the fewest, shortest overlapping windows that cover `total`."""
    overlap = room // _OVERLAP
    count = max(-((overlap - total) // (room - overlap)), 1)
    length = -(-(total + (count - 1) * overlap) // count)
    return np.arange(count) * (total - length) // max(count - 1, 1), length
