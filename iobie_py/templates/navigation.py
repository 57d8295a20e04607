"""Steps between tables, and operators that compare rows."""

from functools import partial

import numpy as np

from iobie_py.arrays import Bag, Ints, Keys, locate, ranges, rank_in_group
from iobie_py.tables.keys import among, combine, keys, number_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates.registry import Inner, gather, operator, single, step

ToToken = tuple[TokenTable, Ints]
ToTokens = tuple[TokenTable, tuple[Ints, Ints]]
ToMention = tuple[Mentions, Ints]
_MAX_BAG = 12  # keeps the cost per row bounded, however long a span or gap is


def _shifted(tokens: TokenTable, origin: Ints, offset: int) -> Ints:
    moved = origin + offset
    inside = (moved >= tokens.sentence_start[origin]) & (moved < tokens.sentence_end[origin])
    return np.where(inside, moved, -1)


def _neighbour(tokens: TokenTable, offset: int) -> ToToken:
    return tokens, _shifted(tokens, tokens.index, offset)


for _offset in (-3, -2, -1, 1, 2, 3):
    step("token", "token", f"{_offset:+}")(partial(_neighbour, offset=_offset))


@step("token", "token")
def parent(tokens: TokenTable) -> ToToken:
    """The token's head in the parse."""
    return tokens, np.where(tokens.head == tokens.index, -1, tokens.head)


@step("token", "token")
def children(tokens: TokenTable) -> ToTokens:
    """The token's dependents, less punctuation."""
    dependents = np.flatnonzero((tokens.head != tokens.index) & ~among(tokens["pos"], "PUNCT"))
    dependents = dependents[np.argsort(tokens.head[dependents], kind="stable")]
    dependents = dependents[rank_in_group(tokens.head[dependents], dependents) < _MAX_BAG]
    return tokens, (tokens.head[dependents], dependents)


def _climb(tokens: TokenTable, *arcs: str) -> ToToken:
    above = np.where(among(tokens["dep"], *arcs), tokens.head, tokens.index)
    return tokens, above[above][above[above]]


@step("token", "token")
def noun(tokens: TokenTable) -> ToToken:
    """The noun that the token modifies, or the token itself."""
    return _climb(tokens, "compound", "amod", "flat", "nummod", "det")


@step("token", "token")
def conjunct(tokens: TokenTable) -> ToToken:
    """The first member of the token's coordination or apposition, or the token itself."""
    return _climb(tokens, "conj", "appos")


@step("token", "token")
def long_form(tokens: TokenTable) -> ToToken:
    """For "DOX" in a document that says "doxorubicin (DOX)": the word before the bracket."""
    return tokens, long_forms(tokens)


@step("token", "token")
def meant(tokens: TokenTable) -> ToToken:
    """The token's long form, or else the token itself."""
    found = long_forms(tokens)
    return tokens, np.where(found < 0, tokens.index, found)


def long_forms(tokens: TokenTable) -> Ints:
    """Of shape (tokens,): the last token of an acronym's long form, or -1."""
    word = tokens["word"]
    short = np.flatnonzero(among(tokens["case"], "upper", "mixed"))
    closed = among(word.take(short + 1, mode="clip"), ")", ",", ";")
    defined = short[
        among(word[short - 1], "(") & closed & (short - 2 >= tokens.sentence_start[short])
    ]
    here = combine(number_keys(tokens.document), word)
    found = np.full(len(tokens), -1)
    found[short] = np.append(defined - 2, -1)[locate(here[defined], here[short])]
    return found


@step("token", "token")
def description(tokens: TokenTable) -> ToToken:
    """The noun that says what the token is: "band" in "Blur, a band" or "Blur is a band"."""
    found, head = np.full(len(tokens), -1), tokens.head
    common = among(tokens["pos"], "NOUN")
    modifiers = np.flatnonzero(common & among(tokens["dep"], "appos", "compound", "nmod:desc"))
    found[head[modifiers]] = modifiers
    described = among(tokens["dep"], "nsubj", "appos") & common[head]
    return tokens, np.where(described, head, found)


@step("span", "token")
def head(spans: Spans) -> ToToken:
    return spans.tokens, spans.head


@step("span", "token")
def first(spans: Spans) -> ToToken:
    return spans.tokens, spans.first


@step("span", "token")
def last(spans: Spans) -> ToToken:
    return spans.tokens, spans.end - 1


@step("span", "token")
def before(spans: Spans) -> ToToken:
    return spans.tokens, _shifted(spans.tokens, spans.first, -1)


@step("span", "token")
def after(spans: Spans) -> ToToken:
    return spans.tokens, _shifted(spans.tokens, spans.end - 1, 1)


@step("span", "token")
def left(spans: Spans) -> ToTokens:
    """The four tokens before the span, within its sentence."""
    start = np.maximum(spans.first - 4, spans.tokens.sentence_start[spans.first])
    return spans.tokens, ranges(start, spans.first)


@step("span", "token")
def right(spans: Spans) -> ToTokens:
    """The four tokens after it."""
    end = np.minimum(spans.end + 4, spans.tokens.sentence_end[spans.end - 1])
    return spans.tokens, ranges(spans.end, end)


@step("span", "token")
def inside(spans: Spans) -> ToTokens:
    """The span's first tokens."""
    return spans.tokens, ranges(spans.first, np.minimum(spans.end, spans.first + _MAX_BAG // 2))


def _nearby(mentions: Mentions, offset: int) -> ToMention:
    moved = np.arange(len(mentions)) + offset
    same_document = mentions.document.take(moved, mode="clip") == mentions.document
    return mentions, np.where(same_document & (moved >= 0) & (moved < len(mentions)), moved, -1)


for _offset in (-5, -4, -3, -2, -1, 1, 2, 3, 4, 5):
    step("mention", "mention", f"{_offset:+}")(partial(_nearby, offset=_offset))


def headed_by(mentions: Mentions, heads: Ints) -> Ints:
    """For each mention, the shortest other mention that has the given token as its head."""
    owner = np.full(len(mentions.tokens), -1)
    owner[mentions.head] = np.arange(len(mentions))
    return np.where(heads == mentions.head, -1, owner[heads])


@step("mention", "mention")
def governor(mentions: Mentions) -> ToMention:
    """The mention whose head is the parent of this one's head."""
    return mentions, headed_by(mentions, mentions.tokens.head[mentions.head])


@step("pair", "mention")
def a(pairs: Pairs) -> ToMention:
    return pairs.mentions, pairs.a


@step("pair", "mention")
def b(pairs: Pairs) -> ToMention:
    return pairs.mentions, pairs.b


@step("pair", "token")
def between(pairs: Pairs) -> ToTokens:
    """The tokens between two mentions that are not far apart."""
    start, end = pairs.mentions.end[pairs.a], pairs.mentions.first[pairs.b]
    return pairs.tokens, ranges(start, np.where(end - start > _MAX_BAG, start, end))


@step("pair", "token")
def top(pairs: Pairs) -> ToToken:
    """The lowest common ancestor of the two heads."""
    return pairs.tokens, pairs.path.top


@step("pair", "token")
def up(pairs: Pairs) -> ToTokens:
    """The tokens on the way from a's head up to the common ancestor."""
    path = pairs.path
    return pairs.tokens, (path.pair[path.rising], path.token[path.rising])


@step("pair", "token")
def down(pairs: Pairs) -> ToTokens:
    """The tokens on the way from the common ancestor down to b's head."""
    path = pairs.path
    return pairs.tokens, (path.pair[~path.rising], path.token[~path.rising])


@operator("pair", "mention")
def same(pairs: Pairs, inner: Inner) -> Keys:
    """Whether both mentions have the same value, or share one: "same", "different" or "unknown"."""
    values = inner(pairs.mentions)
    left, right = gather(values, pairs.a), gather(values, pairs.b)
    if isinstance(left, Bag) and isinstance(right, Bag):
        these, those = (combine(number_keys(side.rows), side.keys) for side in (left, right))
        equal = np.bincount(left.rows[np.isin(these, those) & (these != 0)], None, len(pairs)) > 0
        known = np.isin(np.arange(len(pairs)), np.intersect1d(left.rows, right.rows))
    else:
        equal, known = single(left) == single(right), (single(left) != 0) & (single(right) != 0)
    return keys("unknown", "different", "same").take(known * (1 + equal))


@operator("pair", "pair")
def nearer(pairs: Pairs, inner: Inner) -> Keys:
    """The value, with how many of b's partners that are nearer have it too: 0, 1, 2 or more."""
    values = single(inner(pairs))
    ranks = rank_in_group(combine(number_keys(pairs.b), values), -pairs.a)
    return combine(values, number_keys(np.minimum(ranks, 2)))
