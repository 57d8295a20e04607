"""English verbs that the tagger takes for nouns, as in "Ada chairs Acme".

A clause that is left without a verb is parsed again, with an unmistakable verb in the noun's place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from iobie_py.lang import language_of
from iobie_py.preprocess.lexemes import describe
from iobie_py.tables.keys import among
from iobie_py.tables.tokens import Lexeme, TokenTable

_FINITE = ("VBZ", "VBP", "VBD", "MD")
_RELATIVES = frozenset({"who", "which"})
_CLAUSE_OPENERS = _RELATIVES | {"that", "while", "whereas", "because", "although", "though", "but"}
_CLAUSE_OPENERS |= {"if", "when", "where", "whether", ";", ":"}
_REPORTING = frozenset({"say", "report", "confirm", "announce", "write", "add", "claim", "deny"})
_OPENS_OBJECT = ("NNP", "NNPS", "DT", "PRP$", "CD", "JJ", "NN", "NNS", "``", "IN", "TO")
# Whether a preposition follows, and whether the verb ends in -s.
_STAND_INS = {
    (False, True): "includes",
    (False, False): "include",
    (True, True): "belongs",
    (True, False): "belong",
}
_LONGEST_SENTENCE = 80  # tokens


def with_verbs_restored(nlp: Language, tokens: TokenTable) -> TokenTable:
    """The table with new tags and arcs for the sentences in which a verb was missed."""
    suspects = list(_suspects(tokens))
    if not suspects:
        return tokens
    lexeme, head, dep = tokens.lexeme.copy(), tokens.head.copy(), tokens.dep.copy()
    dep_numbers = {name: number for number, name in enumerate(tokens.dep_names)}
    described: list[tuple[Lexeme, list[int]]] = []
    docs = (_with_stand_ins(nlp, words, verbs) for _, words, verbs in suspects)
    for (first, words, verbs), doc in zip(suspects, nlp.pipe(docs), strict=True):
        if not all(doc[verb].tag_.startswith("VB") for verb in verbs):
            continue
        for token, word in zip(doc, words, strict=True):
            head[first + token.i] = first + token.head.i
            dep[first + token.i] = dep_numbers.setdefault(token.dep_, len(dep_numbers))
            if token.tag_ != word.tag:
                lexeme[first + token.i] = len(tokens.lexemes) + len(described)
                described.append(describe("en", word.word, token.tag_, token.pos_, ""))
    new_keys = np.array([row for _, row in described], np.uint64).reshape(-1, len(Lexeme._fields))
    return replace(
        tokens,
        head=head,
        dep=dep,
        dep_names=list(dep_numbers),
        lexeme=lexeme,
        lexemes=[*tokens.lexemes, *(entry for entry, _ in described)],
        lexeme_keys=np.vstack([tokens.lexeme_keys, new_keys]),
        _columns={},
    )


def _with_stand_ins(nlp: Language, words: Sequence[Lexeme], verbs: list[int]) -> Doc:
    spellings = [word.word for word in words]
    for verb in verbs:
        spellings[verb] = _STAND_INS[words[verb + 1].tag in ("IN", "TO"), words[verb].tag == "NNS"]
    return Doc(nlp.vocab, words=spellings, sent_starts=[n == 0 for n in range(len(words))])


def _suspects(tokens: TokenTable) -> Iterator[tuple[int, list[Lexeme], list[int]]]:
    """A sentence's first token, its words, and the places of its nouns that should be verbs."""
    tag = tokens["tag"]
    homograph = np.array([_is_homograph(word) for word in tokens.lexemes], bool)[tokens.lexeme]
    after_name = np.roll(among(tokens["case"], "title", "upper", "mixed"), 1)
    before_name = np.roll(among(tag, "NNP", "NNPS", "DT"), -1)
    possible = homograph & np.roll(among(tag, *_OPENS_OBJECT), -1)
    possible &= np.where(among(tag, "NNS"), after_name | before_name, after_name & before_name)
    possible &= ~tokens.opens_sentence & (tokens.index + 1 < tokens.sentence_end)
    possible &= tokens.sentence_end - tokens.sentence_start <= _LONGEST_SENTENCE
    for first in np.unique(tokens.sentence_start[possible]).tolist():
        end = tokens.sentence_end[first]
        words = [tokens.lexemes[row] for row in tokens.lexeme[first:end].tolist()]
        tags = [word.tag if word.case == "lower" or word.pos != "VERB" else "NNP" for word in words]
        verbs = []
        for place in np.flatnonzero(possible[first:end]).tolist():
            if _follows_subject(words, tags, place) and _precedes_object(words, tags, place):
                verbs.append(place)
                tags[place] = "VBZ" if tags[place] == "NNS" else "VBP"
        if verbs:
            yield first, words, verbs


def _is_homograph(word: Lexeme) -> bool:
    if word.tag not in ("NN", "NNS") or word.case != "lower":
        return False
    known = language_of("en").lexicon
    lemma = known.lemma(word.last_part if word.tag == "NN" else word.lower.split("-")[-1], "VBZ")
    return lemma in known.senses["v"] and (word.tag == "NN" or word.lower.endswith("s"))


def _follows_subject(words: list[Lexeme], tags: list[str], place: int) -> bool:
    """Whether the words before `place` are a subject that has no verb yet, or a verb and "and"."""
    plural = tags[place] == "NN"
    while place > 1 and tags[place - 1] == "RB":
        place -= 1
    before = place - 1
    if words[before].lower in _RELATIVES:
        return not plural
    if words[before].lower in ("and", "but") or tags[before] == ",":
        verbs = [n for n in range(before) if tags[n] in _FINITE]
        if tags[before] != "," or (verbs and "," not in tags[:before]):
            # "Acme makes cars and parts for Globex" has a plural noun on both sides.
            named = tags[place + 1] in ("NNP", "NNPS", "DT", "RB")
            single = named and tags[before - 1] != "NNS"
            return not plural and single and any(tags[n] == "VBZ" for n in verbs)
        # Step over an aside: "Ada, who is a chemist, chairs Acme".
        before = next(
            (n for n in range(before) if tags[n] == "," and n and _is_noun(tags[n - 1])), 0
        )
        before -= 1
    elif tags[before] == "-RRB-" and "-LRB-" in tags[:before]:
        before = max(n for n in range(before) if tags[n] == "-LRB-") - 1
    if before < 0 or not (_is_noun(tags[before]) or words[before].case == "title"):
        return False
    start = before
    while start and not _ends_clause(words, tags, start - 1):
        start -= 1
    subject = tags[start : before + 1]
    if any(tag in _FINITE for tag in subject):
        return False
    return not plural or "CC" in subject or subject[-1] in ("NNS", "NNPS")


def _is_noun(tag: str) -> bool:
    return tag.startswith("NN") or tag in ("PRP", "CD")


def _ends_clause(words: list[Lexeme], tags: list[str], place: int) -> bool:
    word = words[place]
    reports = tags[place] in _FINITE and word.lemma in _REPORTING
    conjoins = word.lower == "and" and place > 0 and tags[place - 1] == ","
    return reports or conjoins or word.lower in _CLAUSE_OPENERS


def _precedes_object(words: list[Lexeme], tags: list[str], place: int) -> bool:
    """Whether no later verb claims these words as its subject: "Acme rivals Ada and Bob left"."""
    if words[place + 1].lower == "of":
        return False
    if tags[place + 1] not in ("NNP", "NNPS", "DT") and "." not in tags[place:]:
        return False  # a heading: "Acme plans for 2020"
    for later in range(place + 1, len(words)):
        if tags[later] in _FINITE:
            conjoined = tags[later - 1] in ("CC", ",") or tags[later - 2 : later] == ["CC", "RB"]
            reports = words[later].lemma in _REPORTING and "," in tags[place:later]
            quoted = reports and len(words) - later <= len(("said", "on", "Monday", "."))
            return quoted or (conjoined and (tags[later - 1] != "," or tags[later] == "VBZ"))
        if _ends_clause(words, tags, later):
            return True
    return True
