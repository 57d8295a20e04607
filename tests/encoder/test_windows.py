import numpy as np
import pytest
from hypothesis import given, strategies
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from iobie_py import Document
from iobie_py.preprocess.encoder.windows import Splitter, layout
from iobie_py.preprocess.parsing import Preprocessor

LETTERS = "abcdefghijklmnopqrstuvwxyz[]."
PIECES = ["[UNK]", "[CLS]", "[SEP]", *LETTERS, *(f"##{letter}" for letter in LETTERS)]


@pytest.fixture(scope="module")
def splitter():
    """One piece for each letter, 14 to a window."""
    tokenizer = Tokenizer(models.WordPiece({piece: n for n, piece in enumerate(PIECES)}))
    tokenizer.add_special_tokens(PIECES[:3])
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.enable_truncation(4)
    return Splitter(tokenizer.to_str(), 16, ["case"])


def windows_of(splitter, words):
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    spans = [(int(end) - len(word), int(end)) for word, end in zip(words, ends, strict=True)]
    tokens = Preprocessor("xx")([Document(text=" ".join(words), tokens=spans)])
    return splitter.windows(tokens, 0, len(tokens))


@given(strategies.integers(1, 5000), strategies.integers(4, 600))
def test_windows_overlap_and_cover_everything(total, room):
    starts, length = layout(total, room)
    assert length <= room and starts[0] == 0 and starts[-1] + length == total
    assert (np.diff(starts) <= length - room // 4).all()
    assert (len(starts) == 1) == (total <= room)


@given(
    strategies.lists(strategies.text("abcxyz", min_size=1, max_size=30), min_size=1, max_size=40)
)
def test_every_word_is_read_at_its_own_first_and_last_piece(splitter, words):
    pieces, _, places = windows_of(splitter, words)
    assert pieces.shape[1] <= 16 and (pieces[:, 0] == 1).all() and (pieces[:, -1] == 2).all()
    found = [[PIECES[piece][-1] for piece in pair] for pair in pieces.ravel()[places]]
    assert found == [[word[0], word[-1]] for word in words]


def test_a_word_is_not_read_at_the_edge_of_a_window(splitter):
    pieces, _, places = windows_of(splitter, ["a"] * 100)
    assert set(places[1:-1, 0] % pieces.shape[1]) <= set(range(2, pieces.shape[1] - 2))


def test_markers_in_a_text_are_text_and_an_invisible_word_keeps_its_place(splitter):
    pieces, hints, places = windows_of(splitter, ["[SEP]", "\u200b", "B", "b"])
    assert "".join(PIECES[piece].lstrip("#") for piece in pieces[0, 1:-1]) == "[sep].bb"
    assert places.tolist() == [[1, 5], [6, 6], [7, 7], [8, 8]]
    assert hints[0, 7] != hints[0, 8]
