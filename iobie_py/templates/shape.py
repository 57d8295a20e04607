"""Features from the strings of mentions."""

import numpy as np

from iobie_py.arrays import Bag, Flags, Ints, Keys, join, ranges
from iobie_py.tables.keys import among, key, keys, sequence_keys
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates import buckets
from iobie_py.templates.paths import column
from iobie_py.templates.registry import feature

_MAX_COMPARED = 8  # words of a mention that are looked for in another


def _running_count(tokens: TokenTable, changes: Ints, opening: Ints) -> Ints:
    running = np.cumsum(changes)
    return running - (running - changes)[opening]


@feature("token")
def quoted(tokens: TokenTable) -> Ints:
    opening = np.searchsorted(tokens.document, tokens.document)
    return _running_count(tokens, among(tokens["word"], '"').astype(np.int64), opening) % 2


@feature("token")
def bracketed(tokens: TokenTable) -> Ints:
    changes = among(tokens["word"], "(", "[").astype(np.int64) - among(tokens["word"], ")", "]")
    return np.clip(_running_count(tokens, changes, tokens.sentence_start), 0, 1)


@feature("token")
def content(tokens: TokenTable) -> Keys:
    """The lemma, unless the token is a determiner, a particle or punctuation."""
    return tokens["lemma"] * ~among(tokens["pos"], "DET", "PART", "PUNCT")


@feature("span")
def length(spans: Spans) -> Ints:
    return buckets.size(spans.end - spans.first)


@feature("span")
def text(spans: Spans) -> Keys:
    return sequence_keys(spans.tokens["lower"], spans.first, spans.end)


@feature("span")
def words(spans: Spans) -> Keys:
    """The span's content lemmas."""
    return sequence_keys(column(spans.tokens, "content"), spans.first, spans.end)


@feature("span")
def shapes(spans: Spans) -> Keys:
    """The word shapes of a span of up to four tokens."""
    short = spans.end - spans.first <= 4
    return sequence_keys(spans.tokens["shape"], spans.first, spans.end * short)


@feature("span")
def letters(spans: Spans) -> Bag:
    """Each run of four letters in the head."""
    tokens = spans.tokens
    words, inverse = np.unique(tokens.lexeme[spans.head], return_inverse=True)
    runs = [_letter_runs(tokens.lexemes[word].lower[:24]) for word in words.tolist()]
    owners = np.arange(len(runs)).repeat([len(found) for found in runs])
    rows, members = join(inverse, owners)
    return Bag(rows, keys(*(run for found in runs for run in found))[members])


def _letter_runs(word: str) -> list[str]:
    return [word[start : start + 4] for start in range(len(word) - 3)]


@feature("span")
def core(spans: Spans) -> Keys:
    """The content lemmas up to the head."""
    return sequence_keys(column(spans.tokens, "content"), spans.first, spans.head + 1)


@feature("span")
def name_end(spans: Spans) -> Keys:
    """The last word of a name such as "Ada Lovelace", else the head's lemma."""
    tokens = spans.tokens
    last = tokens.index.copy()
    parts = np.flatnonzero(among(tokens["dep"], "flat"))
    last[tokens.head[parts]] = parts
    return tokens["lemma"][np.minimum(last[spans.head], spans.end - 1)]


@feature("span")
def capitals(spans: Spans) -> Keys:
    """Whether none, some or all of the words start with a capital."""
    upper = spans.count(among(spans.tokens["case"], "title", "upper", "mixed"))
    lower = spans.count(among(spans.tokens["case"], "lower"))
    return np.asarray(keys("none", "some", "all")[(upper > 0) * (1 + (lower == 0))])


@feature("span")
def brackets(spans: Spans) -> Ints:
    """Brackets opened less brackets closed."""
    word = spans.tokens["word"]
    return np.asarray(
        np.sign(spans.count(among(word, "(", "[")) - spans.count(among(word, ")", "]")))
    )


@feature("pair")
def length_difference(pairs: Pairs) -> Ints:
    lengths = pairs.mentions.end - pairs.mentions.first
    difference = lengths[pairs.b] - lengths[pairs.a]
    return np.sign(difference) * buckets.size(np.abs(difference))


@feature("pair")
def gap_text(pairs: Pairs) -> Keys:
    """The content words and punctuation between two mentions up to five tokens apart."""
    tokens, start, end = pairs.tokens, pairs.mentions.end[pairs.a], pairs.mentions.first[pairs.b]
    close = end - start <= 5
    found = sequence_keys(tokens["lemma"] * ~among(tokens["pos"], "DET", "ADJ"), start, end * close)
    return np.where(close & (found == 0), np.uint64(key("nothing")), found)


@feature("pair")
def link_words(pairs: Pairs) -> Keys:
    """The few verbs and prepositions between two mentions, passing over other mentions."""
    tokens, mentions = pairs.tokens, pairs.mentions
    connecting = among(tokens["pos"], "VERB", "ADP", "PART", "AUX") | among(
        tokens["word"], "(", ":"
    )
    connecting[mentions.members[1]] = False
    start, end = mentions.end[pairs.a], mentions.first[pairs.b]
    running = np.concatenate([[0], np.cumsum(connecting)])
    few = running[end] - running[start] <= 3
    found = sequence_keys(tokens["lemma"] * connecting, start, end * few)
    return np.where(few & (found == 0), np.uint64(key("nothing")), found)


@feature("pair")
def hearst(pairs: Pairs) -> Flags:
    """Whether the mentions are joined as in "X such as Y" or "X and other Y"."""
    tokens, start, end = pairs.tokens, pairs.mentions.end[pairs.a], pairs.mentions.first[pairs.b]
    phrases = tokens.lang.phrases
    words = tokens["lemma"] * ~among(tokens["lower"], ",", *phrases.articles)
    sizes = np.array([len(pattern.split()) for pattern in phrases.hearst_patterns], np.int64)
    ends = np.cumsum(sizes)
    patterns = sequence_keys(keys(*" ".join(phrases.hearst_patterns).split()), ends - sizes, ends)
    return np.isin(sequence_keys(words, start, end * (end - start <= 4)), patterns)


@feature("pair")
def attachment(pairs: Pairs) -> Keys:
    """The arc, where one head governs the other: `appos` for an apposition."""
    tokens, a, b = pairs.tokens, pairs.mentions.head[pairs.a], pairs.mentions.head[pairs.b]
    arcs = [keys("same head"), tokens["dep"][b], tokens["dep"][a]]
    return np.select([a == b, tokens.head[b] == a, tokens.head[a] == b], arcs, np.uint64(0))


def _word_sets(pairs: Pairs) -> Keys:
    """Each mention's content words as bits, so that sets are compared in one operation."""
    mentions = pairs.mentions
    content = column(pairs.tokens, "content")
    bits = (content != 0).astype(np.uint64) << (content >> np.uint64(58))
    owner, token = ranges(mentions.first, np.minimum(mentions.end, mentions.first + _MAX_COMPARED))
    sets = np.zeros(len(mentions), np.uint64)
    np.bitwise_or.at(sets, owner, bits[token])
    return sets


def _occurrences(pairs: Pairs, within: Ints, sought: Keys) -> Flags:
    mentions = pairs.mentions
    first = mentions.first[within]
    owner, token = ranges(first, np.minimum(mentions.end[within], first + _MAX_COMPARED))
    return np.bincount(owner[pairs.tokens["lemma"][token] == sought[owner]], None, len(within)) > 0


@feature("pair")
def contains_head(pairs: Pairs) -> Keys:
    """Whether either mention has the other's head among its words."""
    heads = pairs.tokens["lemma"][pairs.mentions.head]
    a_has = _occurrences(pairs, pairs.a, heads[pairs.b])
    b_has = _occurrences(pairs, pairs.b, heads[pairs.a])
    return keys("neither", "a does", "b does", "both")[a_has + 2 * b_has]


@feature("pair")
def overlap(pairs: Pairs) -> Keys:
    """How the sets of content words compare: equal, one within the other, shared or disjoint."""
    mentions, content = pairs.mentions, column(pairs.tokens, "content")
    sets = _word_sets(pairs)
    # The bits rule out most pairs at once; the rest are compared word by word.
    likely = np.flatnonzero(sets[pairs.a] & sets[pairs.b])
    places = mentions.first[:, None] + np.arange(_MAX_COMPARED)
    words = content.take(places, mode="clip") * (places < mentions.end[:, None])
    a, b = words[pairs.a[likely]], words[pairs.b[likely]]
    equal = (a[:, :, None] == b[:, None, :]) & (a != 0)[:, :, None]
    a_within, b_within = (equal.any(2) | (a == 0)).all(1), (equal.any(1) | (b == 0)).all(1)
    found = np.zeros(len(pairs), np.int64)
    found[likely] = equal.any((1, 2)) * (1 + a_within + 2 * b_within)
    return keys("disjoint", "shared", "a within b", "b within a", "equal")[found]


def strings(pairs: Pairs) -> tuple[list[str], list[str]]:
    """The lower-case texts of a and of b."""
    mentions = pairs.mentions
    spans = zip(mentions.first.tolist(), mentions.end.tolist(), strict=True)
    texts = np.array([pairs.tokens.text(*span).lower() for span in spans], object)
    return texts[pairs.a].tolist(), texts[pairs.b].tolist()


@feature("pair")
def substring(pairs: Pairs) -> list[str]:
    """Whether one text is a prefix, a suffix or another substring of the other."""

    def relation(short: str, long: str) -> str:
        if short not in long:
            return ""
        return "prefix" if long.startswith(short) else "suffix" if long.endswith(short) else "infix"

    return [relation(a, b) or relation(b, a) for a, b in zip(*strings(pairs), strict=True)]
