"""Features from lemmas, tags, chunks and the parse."""

from operator import itemgetter

import numpy as np

from iobie_py.arrays import Flags, Ints, Keys
from iobie_py.preprocess.chunks import chunk_tags
from iobie_py.tables.keys import among, combine, key, keys, sequence_keys
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import Lexeme, TokenTable
from iobie_py.templates import buckets
from iobie_py.templates.paths import column
from iobie_py.templates.registry import feature

for _name in (*Lexeme._fields, "dep"):
    feature("token", _name)(lambda tokens, name=_name: itemgetter(name)(tokens))

feature("token", "chunk")(chunk_tags)


@feature("token")
def depth(tokens: TokenTable) -> Ints:
    """Arcs from the root."""
    return buckets.size(tokens.depth)


@feature("token")
def parent_offset(tokens: TokenTable) -> Ints:
    return np.asarray(np.clip(tokens.head - tokens.index, -3, 3))


@feature("token")
def root_path(tokens: TokenTable) -> Keys:
    """The first three arcs towards the root."""
    arcs = tokens["dep"]
    return combine(combine(arcs, arcs[tokens.head]), arcs[tokens.head[tokens.head]])


@feature("token")
def marker(tokens: TokenTable) -> Keys:
    """The preposition or conjunction that introduces the token's phrase."""
    markers = np.flatnonzero(among(tokens["dep"], "case", "mark"))
    found = np.full(len(tokens), key("none"), np.uint64)
    found[tokens.head[markers]] = tokens["lemma"][markers]
    return found


def _is_nominal(tokens: TokenTable) -> Flags:
    modifier = among(tokens["dep"], "flat", "compound", "nummod")
    return among(tokens["pos"], "NOUN", "PROPN", "PRON", "NUM") & ~modifier


@feature("token")
def opens_phrases(tokens: TokenTable) -> Ints:
    """How many noun phrases of the parse begin here."""
    return np.minimum(np.bincount(tokens.subtree[0][_is_nominal(tokens)], None, len(tokens)), 3)


@feature("token")
def closes_phrases(tokens: TokenTable) -> Ints:
    return np.minimum(np.bincount(tokens.subtree[1][_is_nominal(tokens)], None, len(tokens)), 3)


@feature("token")
def phrase_depth(tokens: TokenTable) -> Ints:
    """How many noun phrases of the parse the token lies in."""
    first, last = (edge[_is_nominal(tokens)] for edge in tokens.subtree)
    size = len(tokens) + 1
    changes = np.bincount(first, None, size) - np.bincount(last + 1, None, size)
    return np.minimum(np.cumsum(changes)[:-1], 4)


@feature("span")
def kind(spans: Spans) -> Keys:
    """A personal pronoun's base form, else the head's part of speech."""
    pronoun = spans.tokens["pronoun"][spans.head]
    pos = spans.tokens["pos"][spans.head]
    return np.where(pronoun != 0, pronoun, np.where(pos != 0, pos, np.uint64(key("untagged"))))


@feature("span")
def is_pronoun(spans: Spans) -> Ints:
    return np.asarray((spans.tokens["pronoun"][spans.head] != 0).astype(np.int64))


@feature("span")
def is_anaphor(spans: Spans) -> Flags:
    """Whether the span is a pronoun, or a lower-case definite phrase such as "the company"."""
    tokens = spans.tokens
    definite = among(tokens["lower"][spans.first], *tokens.lang.reference.anaphoric_determiners)
    common = among(tokens["case"][spans.end - 1], "lower")
    pronoun = (tokens["pronoun"][spans.head] != 0) & (spans.end - spans.first == 1)
    return np.asarray(pronoun | definite & common)


@feature("span")
def is_subject(spans: Spans) -> Flags:
    """Whether the head is a subject or a root, or in apposition to one."""
    tokens = spans.tokens
    subject = tokens.tree.has_role("nsubj", "root")
    attached = among(tokens["dep"], "appos", "flat") & subject[tokens.head]
    return np.asarray((subject | attached)[spans.head])


@feature("span")
def possesses_conjunct(spans: Spans) -> Flags:
    """Whether the span begins as "his" does in "Bob and his wife"."""
    tokens, first, language = spans.tokens, spans.first, spans.tokens.lang
    found = among(tokens["lower"][first - 1], *language.phrases.additive)
    found &= among(tokens["tag"][first], *language.reference.possessive_tags)
    return found & among(tokens["dep"][tokens.head[first]], "conj") & ~tokens.opens_sentence[first]


@feature("span")
def determiner(spans: Spans) -> Keys:
    """Whether the phrase is definite, demonstrative, indefinite, possessive or bare."""
    tokens, reference = spans.tokens, spans.tokens.lang.reference
    words = np.select(
        [
            among(tokens["lower"], *reference.definite_articles),
            among(tokens["lower"], *reference.demonstratives),
            among(tokens["tag"], *reference.possessive_tags),
            among(tokens["pos"], "DET", "NUM"),
        ],
        [1, 2, 3, 4],
    )
    # Some corpora leave the determiner out of the mention.
    outside = np.where(tokens.opens_sentence[spans.first], 0, words[spans.first - 1])
    found = np.where(words[spans.first] > 0, words[spans.first], outside)
    return keys("bare", "definite", "demonstrative", "possessive", "indefinite")[found]


@feature("span")
def tags(spans: Spans) -> Keys:
    """The parts of speech of a span of up to five tokens."""
    short = spans.end - spans.first <= 5
    return sequence_keys(spans.tokens["pos"], spans.first, spans.end * short)


@feature("span")
def roots(spans: Spans) -> Ints:
    """How many tokens attach outside the span; a phrase has one."""
    owner, token = spans.members
    head = spans.tokens.head[token]
    outside = (head < spans.first[owner]) | (head >= spans.end[owner]) | (head == token)
    return np.minimum(np.bincount(owner[outside], None, len(spans)), 3)


def _cut_off(spans: Spans, side: int) -> Keys:
    tokens = spans.tokens
    child = np.flatnonzero(np.sign(tokens.index - tokens.head) == side)
    child = child[~among(tokens["pos"][child], "PUNCT")]
    # Sorted by head, then outwards, so the first one past the span's edge is found by bisection.
    places = np.append(np.sort(tokens.head[child] * 2**32 + 2**31 + side * child), -1)
    edge = spans.end if side > 0 else 1 - spans.first
    found = places[np.searchsorted(places[:-1], spans.head * 2**32 + 2**31 + edge)]
    dependent = np.abs(found % 2**32 - 2**31)
    arcs = tokens["dep"].take(dependent, mode="clip")
    return np.where(found >> 32 == spans.head, arcs, np.uint64(key("none")))


@feature("span")
def cut_left(spans: Spans) -> Keys:
    """The arc to the nearest dependent of the head that lies before the span."""
    return _cut_off(spans, -1)


@feature("span")
def cut_right(spans: Spans) -> Keys:
    """The arc to the nearest dependent of the head that lies after the span."""
    return _cut_off(spans, 1)


@feature("span")
def ends_phrase(spans: Spans) -> Ints:
    """Whether the span ends before (-1), with (0) or after (1) its head's phrase."""
    return np.asarray(np.sign(spans.end - 1 - spans.tokens.subtree[1][spans.head]))


def _along_path(pairs: Pairs, arcs: Keys) -> Keys:
    path = pairs.path
    directed = combine(keys("down", "up")[path.rising.astype(np.int64)], arcs[path.token])
    edges = np.concatenate([[0], np.cumsum(np.bincount(path.pair, None, len(pairs)))])
    found = sequence_keys(directed, edges[:-1], edges[1:])
    return np.where(found != 0, found, keys("far", "direct")[(path.top >= 0).astype(np.int64)])


@feature("pair")
def path(pairs: Pairs) -> Keys:
    """The arcs from a's head to b's."""
    return _along_path(pairs, pairs.tokens["dep"])


@feature("pair")
def marked_path(pairs: Pairs) -> Keys:
    """The arcs with their prepositions, skipping coordination, apposition and compounds."""
    tokens = pairs.tokens
    skipped = among(tokens["dep"], "conj", "appos", "compound", "flat")
    return _along_path(pairs, column(tokens, "dep & marker") * ~skipped)


@feature("pair")
def worded_path(pairs: Pairs) -> Keys:
    """The verbs and prepositions along the path."""
    tokens = pairs.tokens
    verb = among(tokens["pos"], "VERB")
    marker = column(tokens, "marker")
    return _along_path(pairs, np.where(verb, tokens["lemma"], marker * (marker != key("none"))))


@feature("pair")
def path_length(pairs: Pairs) -> Ints:
    return np.where(pairs.path.top < 0, -1, np.bincount(pairs.path.pair, None, len(pairs)))


@feature("pair")
def siblings(pairs: Pairs) -> Flags:
    """Whether both heads have the same parent."""
    parents = pairs.tokens.head[pairs.mentions.head]
    return np.equal(parents[pairs.a], parents[pairs.b])
