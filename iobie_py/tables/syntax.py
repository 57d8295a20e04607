"""The words of a batch one at a time, for rules, and the phrase beside a token."""

from iobie_py.arrays import Flags
from iobie_py.tables.tokens import Lexeme, TokenTable

QUOTES = frozenset({'"', "'", "``", "''", "«", "»"})

_CHUNK_PARTS = ("NOUN", "PROPN", "ADJ", "NUM")
_JOINERS = ("-", "&")


class Words:
    """The lexeme of each token."""

    def __init__(self, tokens: TokenTable) -> None:
        self.tokens = tokens

    def __getitem__(self, token: int) -> Lexeme:
        return self.tokens.lexemes[self.tokens.lexeme.item(token)]


def phrase_beside(
    words: Words, edge: int, step: int, barred: Flags | None = None
) -> tuple[int, int] | None:
    """The name, else the noun chunk, that starts at `edge` (step 1) or ends there (step -1).

    Returns its first and end token. `barred`, of shape (tokens,), marks tokens it may not hold.
    """
    tokens = words.tokens
    origin = edge if step > 0 else edge - 1
    if not 0 <= origin < len(tokens):
        return None
    limit = tokens.sentence_end[origin] if step > 0 else tokens.sentence_start[origin] - 1
    outwards = range(origin, limit, step)
    named = _is_name(words, origin)
    run: list[int] = []
    for token in outwards:
        word = words[token]
        joins = word.word in _JOINERS or (word.word.isdecimal() and step > 0)
        fits = _is_name(words, token) if named else word.pos in _CHUNK_PARTS
        if not (fits or (joins and run)) or (barred is not None and barred[token]):
            break
        run.append(token)
    if not run and not words[origin].pos and words[origin].word.isalnum():
        run = [origin]  # with no tags, one word is all that can be said
    run.sort()
    while run and ((words[run[-1]].pos == "ADJ" and not named) or words[run[-1]].word in _JOINERS):
        run.pop()
    while run and words[run[0]].word in _JOINERS:
        run.pop(0)
    return (run[0], run[-1] + 1) if run else None


def _is_name(words: Words, token: int) -> bool:
    word = words[token]
    if word.pos == "PROPN":
        return True
    opening = words.tokens.opens_sentence[token] and word.pos != ""
    return word.word[0].isupper() and not opening and word.pos != "PRON"
