"""The function words and constructions that rules see through."""

from iobie_py.lang.en.derivation import nominals
from iobie_py.lang.en.phrases import PHRASES
from iobie_py.lang.en.reference import REFERENCE
from iobie_py.lang.grammar import Grammar, WordSet


def _words(text: str) -> WordSet:
    return frozenset(text.split())


_ORGANIZATIONS = _words(
    """agency airline bank brand business chain company conglomerate consortium corporation
    enterprise firm group institution manufacturer operator organisation organization provider
    retailer"""
)
_PLACES = _words("area city country county district province region state town village")
_EXEMPLIFIERS = "including, such as, like, namely, notably, particularly, especially, among them"

GRAMMAR = Grammar(
    articles=frozenset(PHRASES.articles),
    definite_articles=frozenset(REFERENCE.definite_articles),
    relative_pronouns=frozenset({*REFERENCE.relatives, "whom", "that"}),
    conjunctions=frozenset({",", "&", *PHRASES.additive, *PHRASES.alternative}),
    be=_words("be is are was were been being am"),
    have=_words("have has had"),
    negations=_words("not no"),
    participle_endings=("ed",),
    prepositions=_words(
        """about across after against as at before between by during for from in inside into near
        of off on over since through to under until with within"""
    ),
    genitive=PHRASES.genitive[0],
    agentive="by",
    essive="as",
    comitative="with",
    temporal=_words("in on"),
    locative=_words("in across within"),
    approximations=_words("about around over under some :"),
    percent_signs=_words("% percent cent"),
    deputies=_words("vice deputy lieutenant grand step"),
    quantity_nouns=_words(
        """all array both couple dozen each handful host hundred list multitude number range series
        set several spectrum string thousand total variety"""
    ),
    singling_words=_words("one"),
    exemplifiers=tuple(tuple(phrase.split()) for phrase in _EXEMPLIFIERS.split(",")),
    kind_nouns=dict.fromkeys(_words("company firm org organisation organization"), _ORGANIZATIONS)
    | dict.fromkeys(_words("city country gpe loc location place"), _PLACES)
    | dict.fromkeys(_words("per person"), _words("")),
    member_nouns=_ORGANIZATIONS
    | _words("entity industry network sector system target vertical victim"),
    collective_nouns=_words("actor collective crew gang group team"),
    joint_words=_words("co along jointly together"),
    joint_verbs=_words(
        """build compose create design develop discover establish form found invent launch produce
        start write"""
    ),
    light_verbs=_words(
        "announce close complete conclude conduct finalise finalize finish launch make mount"
    ),
    thwarting_verbs=_words(
        """abandon bar block call cancel collapse delay drop fail fall fight halt oppose postpone
        prevent reject resist scrap shelve stop veto withdraw"""
    ),
    patient_verbs=_words(
        """acquire build buy create dissolve establish form found invent launch publish purchase
        release sell"""
    ),
    intransitive_verbs=_words("bid collaborate compete invest participate partner play work"),
    nominals=nominals,
    deictics=_words("last next this that each every"),
    offsets=_words("ago later earlier"),
    periods=_words(
        """day night morning evening week weekend month quarter year season spring summer autumn
        winter"""
    ),
    days=_words(
        "today tonight yesterday tomorrow monday tuesday wednesday thursday friday saturday sunday"
    ),
)
