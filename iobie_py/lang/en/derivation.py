"""The nouns that stand for a verb: "acquisition" and "acquirer" for "acquire"."""

from collections.abc import Iterator

from iobie_py.lang.grammar import Nominal
from iobie_py.lang.lexicon import Lexicon

# "verb:noun", for nouns that no suffix gives or whose commonest sense is another. After "/" come
# the prepositions that introduce the object, where "of" is not the only one.
_ACTIONS = """acquire:acquisition approve:approval attack:attack/on/against bear:birth bid:bid
    buy:purchase buy:buyout collaborate:collaboration compete:competition destroy:destruction
    die:death discover:discovery dissolve:dissolution establish:establishment found:founding
    inhibit:inhibition invade:invasion launch:launch manufacture:manufacture marry:marriage/to
    merge:merger offer:offer own:ownership partner:partnership produce:production
    publish:publication release:release sell:sale sponsor:sponsorship sue:lawsuit/against
    target:targeting visit:visit/to win:victory/in"""
_AGENTS = """advise:adviser/of/to advise:advisor/of/to assist:assistant/of/to
    consult:consultant/to found:founder inhibit:inhibitor operate:operator
    participate:participant represent:representative reside:resident study:student
    succeed:successor/of/to supply:supplier/of/to"""
# The ending of a verb, and what replaces it.
_ACTION_SUFFIXES = [("", ""), ("", "ment"), ("", "ion"), ("e", "ion"), ("", "ation")]
_ACTION_SUFFIXES += [("e", "ation"), ("y", "ication"), ("e", "al"), ("", "al")]
_AGENT_SUFFIXES = [("", "er"), ("e", "er"), ("", "or"), ("e", "or"), ("y", "ier")]


def _listed(table: str, agent: bool) -> Iterator[tuple[str, Nominal]]:
    for entry in table.split():
        verb, phrase = entry.split(":")
        noun, *markers = phrase.split("/")
        yield verb, Nominal(noun, agent, tuple(markers or ["of"]))


_LISTED = [*_listed(_ACTIONS, agent=False), *_listed(_AGENTS, agent=True)]


def nominals(verb: str, lexicon: Lexicon) -> list[Nominal]:
    """Those listed, and those that a suffix forms if WordNet has them as acts or as actors."""
    found = {nominal.noun: nominal for own, nominal in _LISTED if own == verb}
    for agent, suffixes, senses in (
        (False, _ACTION_SUFFIXES, ("noun.act",)),
        (True, [*_AGENT_SUFFIXES, ("", verb[-1] + "er")], ("noun.person", "noun.group")),
    ):
        for old, new in suffixes if verb in lexicon.senses["v"] else ():
            noun = verb.removesuffix(old) + new
            synset = lexicon.senses["n"].get(noun) if verb.endswith(old) else None
            if synset and lexicon.supersense_names[lexicon.supersense[synset]] in senses:
                found.setdefault(noun, Nominal(noun, agent, ("of",)))
    return list(found.values())
