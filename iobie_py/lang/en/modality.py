"""The words that deny a statement, date it, or mark it as former, planned or alleged."""

from iobie_py.lang.modality import Modality, Mood, words

MODALITY = Modality(
    negations=words("not n't never no neither nor cannot nobody none nothing"),
    emphatic=words("only just merely doubt"),
    abbreviations=("No", "NO"),
    conditions=words("if unless whether"),
    exclusions=words("without instead rather"),
    contrasts=("but",),
    denied=Mood(
        auxiliaries=words("can ca could may might must should would ought"),
        adverbs=words("perhaps maybe possibly hardly falsely wrongly"),
        adjectives=words(
            "failed aborted abortive abandoned unsuccessful blocked possible potential"
        ),
        governors=words(
            """apply ask aspire attempt consider decline deny doubt dream fail false imagine likely
            need possible pretend refuse threaten try unable unclear unlikely untrue urge want wish
            wonder"""
        ),
    ),
    alleged=Mood(
        adverbs=words("allegedly supposedly purportedly reportedly reputedly"),
        adjectives=words("alleged suspected rumored rumoured supposed purported reputed"),
        governors=words(
            """accuse allege believe claim rumor rumored rumour rumoured speculate suppose suspect
            think"""
        ),
        nouns=words("accusation allegation claim report rumor rumour speculation suggestion"),
    ),
    planned=Mood(
        auxiliaries=words("will wo 'll shall"),
        adjectives=words(
            "proposed planned pending intended prospective forthcoming incoming future"
        ),
        governors=words(
            """agree agreement aim bid deal decide expect hope intend intention offer plan prepare
            promise proposal propose schedule seek talk"""
        ),
    ),
    infinitive=("to",),
    complementizers=("that",),
    prospective=words("am is are going about set due poised"),
    reported_future=("would",),
    refuting=words("false untrue unfounded baseless groundless wrong deny dismiss refute reject"),
    former=words("former formerly ex ex- erstwhile onetime previously once"),
    former_phrases=(("no", "longer"), ("used", "to")),
    leaving=(("resign",), ("retire",), ("quit",), ("step", "down"), ("stand", "down")),
    at=words("in on during at around circa"),
    since=words("from since starting beginning"),
    until=words("until till through"),
    range_ends=words("to - – —"),
    between=("between", "and"),
    approximations=words(
        """a an the about around roughly approximately nearly almost some just over under at least
        more less than up early late mid estimated reported again"""
    ),
)
