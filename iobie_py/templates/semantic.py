"""Features from meaning: types, the lexicon and the ontology."""

import numpy as np

from iobie_py.arrays import Bag, Flags, Ints, Keys, ranges
from iobie_py.knowledge import unasserted
from iobie_py.tables.keys import among, key, keys, sequence_keys
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.pairs import Pairs
from iobie_py.tables.spans import Spans
from iobie_py.tables.tokens import TokenTable
from iobie_py.templates import buckets
from iobie_py.templates.paths import column
from iobie_py.templates.registry import feature, gather
from iobie_py.templates.shape import strings

_WITHIN_PHRASE = "nmod", "nmod:poss", "poss", "compound", "amod", "appos", "flat", "nummod"


def class_keys(spans: Spans, classes: Ints) -> Keys:
    """Of trained classes; any other is "untyped"."""
    names = spans.knowledge.schema.classes[: spans.knowledge.trained_classes]
    return keys(*names, "untyped")[np.minimum(classes, len(names))]


@feature("mention", "type")
def mention_type(mentions: Mentions) -> Keys:
    return class_keys(mentions.spans, mentions.trained_type)


@feature("mention")
def parent_types(mentions: Mentions) -> Bag:
    """The superclasses of the mention's type in the ontology."""
    schema = mentions.spans.knowledge.schema
    present = np.unique(mentions.type[mentions.type >= 0]).tolist()
    parents = [
        (number, iri) for number in present for iri in schema.parents(schema.classes[number])
    ]
    table = Bag(np.array([n for n, _ in parents], np.int64), keys(*(iri for _, iri in parents)))
    found = gather(table, mentions.type)
    assert isinstance(found, Bag)
    return found


@feature("mention")
def confidence(mentions: Mentions) -> Ints:
    return buckets.percent(mentions.confidence)


@feature("pair")
def possible_relations(pairs: Pairs) -> Keys:
    """The trained properties whose domain and range admit the pair, in either direction."""
    knowledge, types = pairs.mentions.spans.knowledge, pairs.mentions.type + 1
    width = types.max(initial=0) + 1
    distinct, inverse = np.unique(types[pairs.a] * width + types[pairs.b], return_inverse=True)
    a, b = distinct[:, None] // width - 1, distinct[:, None] % width - 1
    names = knowledge.schema.properties[: knowledge.trained_properties]
    properties = np.arange(len(names))
    forward, backward = (knowledge.schema.admits(properties, *ends) for ends in ((a, b), (b, a)))
    admitted = np.hstack([keys(*names) * forward, keys(*(f"^{n}" for n in names)) * backward])
    edges = np.arange(len(distinct) + 1) * admitted.shape[1]
    return sequence_keys(admitted.ravel(), edges[:-1], edges[1:])[inverse]


@feature("mention")
def given(mentions: Mentions) -> Ints:
    """Whether the span came with the input."""
    return np.full(len(mentions), int(mentions.spans.proposals is None))


@feature("token")
def doubted(tokens: TokenTable) -> Flags:
    """Whether the token lies in a clause that is denied or only hypothetical."""
    return unasserted(tokens)


@feature("pair")
def denied(pairs: Pairs) -> Flags:
    """Whether what joins the two is denied or only hypothetical."""
    if not len(pairs):
        return np.zeros(0, bool)
    tokens, path = pairs.tokens, pairs.path
    a, b = pairs.mentions.head[pairs.a], pairs.mentions.head[pairs.b]
    marked = column(tokens, "doubted") != 0
    # A subject is marked by its own verb, which says nothing of "Born in Paris, Ada never ...".
    argument = np.where(among(tokens["dep"][b], "nsubj", "nsubj:pass", "nsubjpass"), a, b)
    phrasal = among(tokens["dep"], *_WITHIN_PHRASE) & (marked == marked[tokens.head])
    clausal = (path.top < 0) | (np.bincount(path.pair, ~phrasal[path.token], len(pairs)) > 0)
    aside = marked[a] & (path.top >= 0) & ~marked[path.top]
    return np.asarray(clausal & (marked[argument] | aside))


@feature("span")
def gender(spans: Spans) -> Keys:
    """Of the head; for a name, of its title or first word if that has one."""
    genders = spans.tokens["gender"]
    named = among(spans.tokens["pos"][spans.first], "PROPN") & among(column(spans, "kind"), "PROPN")
    found = np.where(named & (genders[spans.first] != 0), genders[spans.first], genders[spans.head])
    return np.where(found != 0, found, np.uint64(key("unknown")))


@feature("span")
def number(spans: Spans) -> Keys:
    """Of the head; a coordination is plural."""
    tokens = spans.tokens
    conjuncts = np.flatnonzero(among(tokens["dep"], "conj"))[::-1]
    second = np.full(len(tokens), len(tokens))
    second[tokens.head[conjuncts]] = conjuncts
    found = np.where(second[spans.head] < spans.end, key("plural"), tokens["number"][spans.head])
    return np.where(found != 0, found, np.uint64(key("unknown")))


@feature("span")
def animate(spans: Spans) -> Ints:
    gendered = among(column(spans, "gender"), "male", "female", "either")
    speaker = among(column(spans, "kind"), *spans.tokens.lang.reference.speakers)
    living = among(column(spans, "head.supersense"), "noun.person", "noun.animal")
    return (gendered | speaker | living).astype(np.int64)


@feature("span")
def speaks(spans: Spans) -> Flags:
    """Whether the span is the subject of a verb of communication."""
    verb = among(column(spans, "head.parent.supersense"), "verb.communication")
    return verb & among(column(spans, "head.dep"), "nsubj")


@feature("span")
def initials(spans: Spans) -> Keys:
    """An acronym's letters, or the initials of the words of a longer span up to any bracket."""
    tokens = spans.tokens
    letters = [_initials(lexeme.word, lexeme.pos, lexeme.case) for lexeme in tokens.lexemes]
    sizes = np.array([len(text) for text in letters], np.int64)
    ends = np.cumsum(sizes)
    _, members = ranges((ends - sizes)[tokens.lexeme], ends[tokens.lexeme])
    codes = np.frombuffer("".join(letters).encode("utf-32-le"), np.uint32).astype(np.uint64)
    edges = np.concatenate([[0], np.cumsum(sizes[tokens.lexeme])])
    openings = np.append(np.flatnonzero(among(tokens["word"], "(")), len(tokens))
    end = np.minimum(spans.end, openings[np.searchsorted(openings, spans.first)])
    first, end = edges[spans.first], edges[end]
    return sequence_keys(codes[members], first, end * ((end - first > 1) & (end - first < 8)))


def _initials(word: str, pos: str, case: str) -> str:
    if pos in ("DET", "ADP", "CCONJ", "PART") or case == "none":
        return ""
    if case == "upper" or (case == "mixed" and word[:2].isupper()):
        return "".join(filter(str.isupper, word)).lower()
    return "".join(part[:1] for part in word.lower().split("-"))


@feature("pair")
def alias(pairs: Pairs) -> Flags:
    """Whether one mention is the other's acronym."""
    mentions = pairs.mentions
    letters = column(mentions, "initials")
    short = among(column(mentions, "head.case"), "upper", "mixed")
    equal = (letters[pairs.a] == letters[pairs.b]) & (letters[pairs.a] != 0)
    return np.asarray(np.logical_and(equal, short[pairs.a] != short[pairs.b]))


@feature("pair")
def similarity(pairs: Pairs) -> Ints:
    """One less the edit distance between the texts as a share of the longer, in fifths."""
    from rapidfuzz import process
    from rapidfuzz.distance import Levenshtein

    scores = process.cpdist(*strings(pairs), scorer=Levenshtein.normalized_similarity)
    return np.asarray((5 * scores.ravel()).astype(np.int64))


@feature("pair")
def wordnet_relation(pairs: Pairs) -> Keys:
    """Whether b's head is a synonym, a hypernym or a hyponym of a's, or has the same hypernym."""
    tokens, known = pairs.tokens, pairs.tokens.lang.lexicon
    heads, inverse = np.unique(tokens.lexeme[pairs.mentions.head], return_inverse=True)
    chains = [known.ancestry(tokens.lexemes[head].last_part, "n") for head in heads.tolist()]
    depths = np.array([len(chain) for chain in chains], np.int64)
    ancestors = np.full((len(chains), depths.max(initial=0) + 2), -1)
    ancestors[ranges(np.zeros_like(depths), depths)] = [node for chain in chains for node in chain]
    a, b = inverse[pairs.a], inverse[pairs.b]
    level = np.minimum(depths[a], depths[b]) - 1
    on_one_line = (level >= 0) & (ancestors[a, level] == ancestors[b, level])
    siblings = (level > 0) & (ancestors[a, depths[a] - 2] == ancestors[b, depths[b] - 2])
    found = np.where(on_one_line, 3 + np.sign(depths[a] - depths[b]), siblings)
    return np.asarray(keys("", "sibling", "hyponym", "synonym", "hypernym")[found])


@feature("pair")
def claim(pairs: Pairs) -> Keys:
    """In a joint factor: the role of a towards b that the row stands for, or that they corefer."""
    return np.zeros(len(pairs), np.uint64) if pairs.claim is None else pairs.claim
