"""Verbs that the tagger takes for nouns, as in "Ada chairs Acme"."""

from collections.abc import Sequence

from iobie_py.lang.en.lexicon import load_lexicon
from iobie_py.lang.parsing import Homographs, TaggedWord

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
_OPENS_NAME = "NNP", "NNPS", "DT"


def _stand_ins(words: Sequence[TaggedWord], places: list[int]) -> dict[int, str]:
    tags = [word.tag if word.case == "lower" or word.pos != "VERB" else "NNP" for word in words]
    found = {}
    for place in places:
        if _follows_subject(words, tags, place) and _precedes_object(words, tags, place):
            tags[place] = "VBZ" if tags[place] == "NNS" else "VBP"
            found[place] = _STAND_INS[words[place + 1].tag in ("IN", "TO"), tags[place] == "VBZ"]
    return found


def _is_homograph(word: TaggedWord) -> bool:
    if word.tag not in ("NN", "NNS") or word.case != "lower":
        return False
    known = load_lexicon()
    lemma = known.lemma(word.last_part if word.tag == "NN" else word.lower.split("-")[-1], "VBZ")
    return lemma in known.senses["v"] and (word.tag == "NN" or word.lower.endswith("s"))


def _follows_subject(words: Sequence[TaggedWord], tags: list[str], place: int) -> bool:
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
            named = tags[place + 1] in (*_OPENS_NAME, "RB")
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


def _ends_clause(words: Sequence[TaggedWord], tags: list[str], place: int) -> bool:
    word = words[place]
    reports = tags[place] in _FINITE and word.lemma in _REPORTING
    conjoins = word.lower == "and" and place > 0 and tags[place - 1] == ","
    return reports or conjoins or word.lower in _CLAUSE_OPENERS


def _precedes_object(words: Sequence[TaggedWord], tags: list[str], place: int) -> bool:
    """Whether no later verb claims these words as its subject: "Acme rivals Ada and Bob left"."""
    if words[place + 1].lower == "of":
        return False
    if tags[place + 1] not in _OPENS_NAME and "." not in tags[place:]:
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


HOMOGRAPHS = Homographs(
    _is_homograph,
    _stand_ins,
    _OPENS_OBJECT,
    _OPENS_NAME,
    likely=("NNS",),
    verb_tags=("VB", "VBD", "VBG", "VBN", "VBP", "VBZ"),
)
