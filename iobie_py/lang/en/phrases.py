"""Articles, conjunctions, particles and Hearst patterns."""

from iobie_py.lang.phrases import Phrases

# Prepositions, conjunctions and the words that open a clause.
_AFTER_HEAD = """about across after against along among and around as at before behind between by
    called during for from in including inside into like named near of on or outside over such than
    that through to toward towards under when where which who whom whose why with within without
    i you he she it we they is are was were"""

PHRASES = Phrases(
    articles=("a", "an", "the"),
    additive=("and",),
    alternative=("or",),
    respectively=("respectively",),
    genitive=("of",),
    particles=("up", "down", "out", "off", "away", "back", "over", "on", "in"),
    hearst_patterns=("such as", "include", "especially", "like", "and other", "or other", "be"),
    after_head=frozenset(_AFTER_HEAD.split()),
    finite_tags=("VBD", "VBZ", "VBP"),
    participle_tags=("VBN",),
    chunk_tags=("NN", "JJ", "CD", "HYPH"),
)
