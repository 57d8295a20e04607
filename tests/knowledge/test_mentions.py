import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iobie_py.errors import OntologyError
from iobie_py.knowledge import PATTERN, Knowledge, contents
from iobie_py.knowledge.rules import patterns

NAMES = """
:zorol a :Firm ; skos:prefLabel "Zorol Ltd." ; skos:altLabel "Zorol", "Café O'Nyx-Vey" .
:apple a :Firm ; rdfs:label "Apple" .      :who a :Firm ; rdfs:label "WHO" .
:may a :Month ; rdfs:label "May" .         :motors a :Firm ; rdfs:label "General Motors" .
:city a :Place ; rdfs:label "Qarth", "Qarth City" .   :king a :Person ; rdfs:label "Qarth" .
:jo a :Person ; rdfs:label "Xuo", "Jo Xuo" .          :li a :Person ; rdfs:label "Xuo" .
"""


def found(knowledge, tokens, flag=None):
    hits = knowledge.mention_hits(tokens)
    hits = hits[getattr(hits, flag)] if flag else hits
    return [
        (tokens.texts[tokens.document[first]][start:end], knowledge.schema.classes[kind])
        for first, start, end, kind in zip(
            hits.first, hits.char_start, hits.char_end, hits.classes, strict=True
        )
    ]


@pytest.mark.parametrize(
    "name", ["Zorol Ltd.", "ZOROL\n LTD.", "zorol", "Cafe\u0301\u00a0O’Nyx – Vey", "WHO", "Ｚorol"]
)
def test_a_name_decides_however_it_is_written(know, parse, name):
    tokens = parse(f"We saw {name} and the Zorolians")
    assert found(know(NAMES), tokens, "decides") == [(name, "Firm")]


@pytest.mark.parametrize(
    ("text", "plausible"),
    [
        ("She works at Apple now.", True),
        ("She ate an apple.", False),
        ("They met in May.", True),
        ("May I come in?", False),
        ("I know who did it.", False),
        ("They sell general motors.", False),
    ],
)
def test_an_ambiguous_name_only_votes(know, parse, text, plausible):
    hits = know(NAMES).mention_hits(parse(text))
    assert (hits.ambiguous.tolist(), hits.decides.tolist()) == ([True], [False])
    assert hits.plausible.tolist() == [plausible]


def test_a_fuller_name_in_the_document_tells_namesakes_apart(know, parse):
    knowledge = know(NAMES)
    tokens = parse("We left Qarth City. We miss Qarth.", "Jo Xuo came. Xuo left.", "Xuo left.")
    hits = knowledge.mention_hits(tokens)
    names = [knowledge.individuals.iris[i][-2:] if i >= 0 else None for i in hits.individual]
    assert names == ["ty", "ty", "ng", "jo", "jo", None]
    assert hits.plausible.tolist() == [True, True, False, True, True, True]
    assert hits.decides.tolist() == [True, False, False, True, True, True]


def test_thesaurus_labels_are_matched_in_the_language_of_the_text(know, parse):
    knowledge = know("""
        :a skos:inScheme :s ; skos:altLabel "H2O" ;
            skos:prefLabel "Wasser"@de, "fresh water"@en-GB .
        :b a skos:Concept ; skosxl:prefLabel [ skosxl:literalForm "sel gemme"@fr ] .
        :s a skos:ConceptScheme ; rdfs:label "Minerals" .""")
    text = "Minerals: Wasser, fresh water, sel gemme"
    assert found(knowledge, parse(text)) == [("fresh water", "Concept"), ("sel gemme", "Concept")]
    assert found(knowledge, parse(text, language="de"))[0] == ("Wasser", "Concept")
    assert [knowledge.individuals.name(0, code) for code in ("en", "de")] == [
        "fresh water",
        "Wasser",
    ]


phrases = st.lists(st.sampled_from(["xq", "zv", "kk", "/"]), min_size=1, max_size=3).map(tuple)


@given(names=st.sets(phrases, max_size=5), text=st.lists(phrases, max_size=5))
def test_names_match_leftmost_longest(know, parse, names, text):
    words, expected, place = sum(text, ()), [], 0
    while place < len(words):
        size = max((len(name) for name in names if words[place:][: len(name)] == name), default=0)
        expected += [(place, place + size)] * bool(size)
        place += size or 1
    body = "".join(f':i{n} a :C ; rdfs:label "{" ".join(name)}" . ' for n, name in enumerate(names))
    hits = know(body).mention_hits(parse(" ".join(words), language="xx"))
    assert list(zip(hits.first, hits.end, strict=True)) == expected


def test_patterns_keep_their_exact_span_and_never_split_a_word(know, parse):
    knowledge = know(r""":Code iobie:pattern "(?i)k\\d{2}", "k\\d\\d-\\d+ " .
        :Year iobie:pattern [ rdf:value "\\d{4}" ; iobie:weight 1.5 ] .""")
    tokens = parse("", "See #K12+, k123, k77-5 and 1999, not 123456.")
    assert found(knowledge, tokens) == [("K12", "Code"), ("k77-5", "Code"), ("1999", "Year")]
    hits = knowledge.mention_hits(tokens)
    assert (hits.kind == PATTERN).all() and hits.decides.tolist() == [True, True, False]
    assert knowledge.rules[hits.rule[2]].description.endswith("of class Year (weight 1.5)")


def test_a_runaway_pattern_is_stopped_and_named(know, parse, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS_PER_DOCUMENT", 0.05)
    with pytest.raises(OntologyError, match=r"rules.ttl:2: the pattern /\(a\|aa\)\+b/ of Code"):
        know('\n:Code iobie:pattern "(a|aa)+b" .').mention_hits(parse("a" * 80 + " b"))


def test_cues_find_spans_and_vote_on_candidates(know, parse):
    knowledge = know(""":Doctor iobie:precededBy "Dr." ; iobie:weight 2 .
        :Drug iobie:precededBy "dose of" . :Firm iobie:followedBy "Inc." .""")
    tokens = parse("Then Dr. Ada Xuo of Zorol Labs, Inc. took a dose of the new syrup.")
    spans = knowledge.cued_spans(tokens)
    texts = list(map(tokens.text, spans.first, spans.end))
    assert texts == ["Ada Xuo", "Zorol Labs", "new syrup"]
    votes = knowledge.cue_hits(tokens, np.append(spans.first, 0), np.append(spans.end, 1))
    named = {
        row: knowledge.schema.classes[c] for row, c in zip(votes.row, votes.classes, strict=True)
    }
    assert named == {0: "Doctor", 1: "Firm", 2: "Drug"}
    assert np.nan_to_num(votes.weight).tolist() == [2, 0, 0]


def test_never_covers_subclasses_and_with_a_weight_votes_against(know, parse):
    knowledge = know(
        """:Firm iobie:never "board", [ rdf:value "staff" ; iobie:weight 2 ] .
        :Bank rdfs:subClassOf :Firm .""",
        ["Firm", "Bank"],
    )
    tokens = parse("Board and the board and Board and staff")
    first, end = np.array([[0, 1], [2, 4], [3, 4], [3, 6], [5, 6], [7, 8]]).T
    bans, votes = knowledge.never_hits(tokens, first, end), knowledge.cue_hits(tokens, first, end)
    assert (bans.row.tolist(), bans.classes.tolist()) == ([0, 0, 1, 1, 2, 2], [0, 1] * 3)
    assert (votes.row.tolist(), votes.weight.tolist()) == ([5, 5], [-2, -2])


def test_facts_between_individuals_are_looked_up(know):
    knowledge = know(NAMES + ":jo :worksFor :apple .", [], ["likes", "worksFor"])
    jo, apple = (
        knowledge.individuals.iris.index(f"http://example.org/{n}") for n in ("jo", "apple")
    )
    rows, properties = knowledge.known_facts(np.array([apple, jo, -1]), np.array([jo, apple, jo]))
    assert (rows.tolist(), properties.tolist()) == ([1], [1])


def test_a_rule_keeps_its_id_when_others_change(know):
    alone = know(':A iobie:never "x" .').rules
    later = know(':B iobie:never "x" . :A iobie:never "y", "x" ; iobie:weight 1 .').rules
    assert len({rule.id for rule in later}) == 3 and later[2].id == alone[0].id


@pytest.mark.parametrize("texts", [(), ("",), ("Zorol",)])
def test_every_matcher_copes_with_next_to_no_text(know, parse, texts):
    knowledge = know(""":A iobie:pattern "x*" ; iobie:never "a" ; iobie:followedBy "Zorol" ;
        iobie:precededBy "Zorol" . :p rdfs:range xsd:date ; iobie:trigger "Zorol" .""")
    knowledge, tokens, none = pickle.loads(pickle.dumps(knowledge)), parse(*texts), np.zeros(0, int)
    assert not knowledge.mention_hits(tokens) and not knowledge.cued_spans(tokens)
    assert not knowledge.cue_hits(tokens, none, none) and not knowledge.never_hits(
        tokens, none, none
    )
    assert not knowledge.triggers_in(tokens).literal_spans()
    assert not knowledge.triggers_in(tokens).hits(none, none, none, none)


def test_the_cache_is_used_and_its_failures_are_harmless(turtle, parse, cache_folder, monkeypatch):
    file, tokens = turtle(NAMES + "#" * 600_000), parse("We saw Zorol.")
    expected = found(Knowledge([file]), tokens)
    with monkeypatch.context() as patch:
        patch.delattr(contents, "Graph")
        assert found(Knowledge([file]), tokens) == expected == [("Zorol", "Firm")]
    for entry in cache_folder.rglob("*.msgpack"):
        entry.write_bytes(entry.read_bytes().replace(b"Firm", b"Farm"))
    assert found(Knowledge([file]), tokens) == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(entry))
    assert found(Knowledge([file]), tokens) == expected
