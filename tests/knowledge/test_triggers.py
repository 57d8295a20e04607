from dataclasses import replace

import numpy as np
import pytest

from iobie_py.knowledge import unasserted
from iobie_py.knowledge.authoring.trial import span_heads

WORLD = """
:ada a :Person ; rdfs:label "Ada" .        :bob a :Person ; rdfs:label "Bob" .
:acme a :Firm ; rdfs:label "Acme" .        :globex a :Firm ; rdfs:label "Globex" .
:paris a :Place ; rdfs:label "Paris" .
:work rdfs:domain :Person ; rdfs:range :Firm ; iobie:trigger "works for", "arbeitet für"@de .
:found rdfs:domain :Person ; rdfs:range :Firm ; iobie:trigger "founded", "set up" .
:lead iobie:trigger "is the president of", "runs" .
:owner iobie:trigger "acquired by" .
:seat rdfs:range :Place ; iobie:trigger "is based in", "is in" .
[ owl:inverseOf :work ] iobie:trigger "employs" .
:born rdfs:range xsd:date ; iobie:trigger "born on", "born in" .
:since rdfs:domain :Firm ; rdfs:range xsd:gYear ; iobie:trigger "opened in" .
:price rdfs:range xsd:decimal ; iobie:trigger "is worth", "has a value of" .
:alias a owl:DatatypeProperty ; iobie:trigger "known as" .
:supply rdfs:domain :Firm ; rdfs:range :Firm ; iobie:trigger "supplies" .
:stake rdfs:domain :Firm ; rdfs:range :Firm ; iobie:trigger "invested in" .
"""


@pytest.fixture(scope="module")
def facts(know):
    knowledge = know(WORLD)

    def facts(tokens):
        found = knowledge.mention_hits(tokens), knowledge.triggers_in(tokens).literal_spans()
        spans = [span for h in found for span in zip(h.first, h.end, h.classes, strict=True)]
        first, end, classes = np.array(sorted(spans)).T
        hits = knowledge.triggers_in(tokens).hits(
            first, end, span_heads(tokens, first, end), classes
        )
        texts, names = list(map(tokens.text, first, end)), knowledge.schema.properties
        rows = zip(hits.subject, hits.properties, hits.object, hits.denied, strict=True)
        return {f"{'not ' * int(no)}{texts[a]} {names[p]} {texts[b]}" for a, p, b, no in rows}

    return facts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ada works for Acme.", "Ada work Acme"),
        ("Ada has long worked for Acme.", "Ada work Acme"),
        ("Ada worked in Paris for Acme.", "Ada work Acme"),
        ("Ada and Bob work for Acme.", "Ada work Acme; Bob work Acme"),
        ("Ada was seen in Paris and works for Acme.", "Ada work Acme"),
        ("Ada founded Acme and Globex.", "Ada found Acme; Ada found Globex"),
        ("Ada founded Acme and works for Globex.", "Ada found Acme; Ada work Globex"),
        ("Ada founded and runs Acme.", "Ada found Acme; Ada lead Acme"),
        ("Ada founded Acme, and Bob founded Globex.", "Ada found Acme; Bob found Globex"),
        ("Ada, who works for Acme, met Bob.", "Ada work Acme"),
        ("Bob likes Acme, which Ada founded.", "Ada found Acme"),
        ("Ada, a chemist, founded Acme.", "Ada found Acme"),
        ("Ada founded a company, Acme.", "Ada found Acme"),
        ("Ada set up Acme.", "Ada found Acme"),
        ("Acme was founded by Ada.", "Ada found Acme"),
        ("Acme was founded in Paris by Ada and Bob.", "Ada found Acme; Bob found Acme"),
        ("Acme, founded by Ada, is based in Paris.", "Ada found Acme; Acme seat Paris"),
        ("Acme is in Paris.", "Acme seat Paris"),
        ("Globex was acquired by Acme.", "Globex owner Acme"),
        ("Acme acquired Globex.", "Globex owner Acme"),
        ("Acme employs Ada.", "Ada work Acme"),
        ("Ada is the new president of Acme.", "Ada lead Acme"),
        ("Ada, president of Acme, met Bob.", "Ada lead Acme"),
        ("The president of Acme is Ada.", "Ada lead Acme"),
        ("Ada is Acme's president.", "Ada lead Acme"),
        ("Acme is a small firm that is based in Paris.", "Acme seat Paris"),
        ("Acme is not a firm that is based in Paris.", ""),
        ("Acme works with a firm that is based in Paris.", ""),
        ("Acme, a firm based in Paris, grew.", "Acme seat Paris"),
        ("Bob praised the Paris-based software firm Acme.", "Acme seat Paris"),
        ("Acme is a Paris-based firm.", "Acme seat Paris"),
        ("Acme acquired its old rival Globex.", "Globex owner Acme"),
        ("Ada founded several firms, such as Acme and Globex.", "Ada found Acme; Ada found Globex"),
        ("Ada founded a number of companies, including Acme.", "Ada found Acme"),
        ("Ada founded a school for firms such as Acme.", ""),
        ("Ada founded the Acme company.", "Ada found Acme"),
        ("Ada founded the Acme choir.", ""),
        ("Ada founded a school in 1990.", ""),
        ("Ada co-founded Acme with Bob.", "Ada found Acme; Bob found Acme"),
        ("Ada runs Acme together with Bob.", "Ada lead Acme; Bob lead Acme"),
        ("Ada works for Acme with Bob.", "Ada work Acme"),
        ("Bob praised Acme's acquisition of Globex.", "Globex owner Acme"),
        ("Bob praised the acquisition of Globex by Acme.", "Globex owner Acme"),
        ("Bob praised Globex's acquisition by Acme.", "Globex owner Acme"),
        ("Acme completed the acquisition of Globex.", "Globex owner Acme"),
        ("A court blocked Acme's acquisition of Globex.", ""),
        ("Acme's acquisition of Globex fell through.", ""),
        ("Acme opposed the acquisition of Globex.", ""),
        ("Acme is a major supplier to Globex.", "Acme supply Globex"),
        ("Acme is an investor in Globex.", "Acme stake Globex"),
        ("Bob praised Acme's investment in Globex.", "Acme stake Globex"),
        ("Ada is the founder of Acme.", "Ada found Acme"),
        (
            "Acme is a company. Bob likes Paris. This company has supplied Globex.",
            "Acme supply Globex",
        ),
        ("Acme is a company. Bob has a company. This company has supplied Globex.", ""),
        ("Ada is the vice president of Acme.", ""),
        ("Ada found Acme.", ""),
        ("Acme works for Ada.", ""),
        ("The sister of Ada works for Acme.", ""),
        ("Ada works for a rival of Acme.", ""),
        ("Ada works for Acme's rival.", ""),
        ("Ada works. For Acme, that is good.", ""),
        ("Ada did not work for Acme.", "not Ada work Acme"),
        ("Ada doesn't work for Acme.", "not Ada work Acme"),
        ("Ada no longer works for Acme.", "Ada work Acme"),
        ("Acme was never acquired by Globex.", "not Acme owner Globex"),
        ("Ada is not the president of Acme.", "not Ada lead Acme"),
        ("Ada might work for Acme.", "not Ada work Acme"),
        ("Bob has planned to work for Acme.", "not Bob work Acme"),
        ("Bob denied that Ada founded Acme.", "not Ada found Acme"),
        ("If Ada works for Acme, Bob is happy.", "not Ada work Acme"),
        ("Does Ada work for Acme?", "not Ada work Acme"),
        ("Ada continues to work for Acme.", "Ada work Acme"),
        ("Bob said that Ada founded Acme.", "Ada found Acme"),
        ("Bob did not meet Ada, who works for Acme.", "Ada work Acme"),
        ("Ada does not like Globex but works for Acme.", "Ada work Acme"),
        ("Ada was born on 10 December 1815.", "Ada born 10 December 1815"),
        ("Ada was born in Paris in 1815 and died in 1852.", "Ada born 1815"),
        ("Ada opened Acme in 1990.", "Acme since 1990"),
        ("Acme is worth $5.5 million.", "Acme price $5.5 million"),
        ("Acme has a value of about 1,200 euros.", "Acme price 1,200 euros"),
        ('Ada is known as "the good witch".', "Ada alias the good witch"),
    ],
)
def test_what_a_sentence_states(facts, parse, text, expected):
    assert facts(parse(text)) == set(filter(None, expected.split("; ")))


def test_triggers_work_without_a_parse(facts, parse):
    texts = "Ada arbeitet für Acme und Globex.", "Bob nie arbeitet für Acme."
    expected = {"Ada work Acme", "Ada work Globex", "not Bob work Acme"}
    assert facts(parse(*texts, language="de")) == expected
    assert facts(parse(*texts)) == set()


@pytest.mark.parametrize(
    ("text", "arcs", "expected"),
    [
        (
            "Acme was founded in Paris by Ada",
            "2nsubjpass 2auxpass 2ROOT 2prep 3pobj 2agent 5pobj",
            "Ada found Acme",
        ),
        (
            "Ada is not , sadly , president of Acme",
            "1nsubj 1ROOT 1neg 1punct 1advmod 1punct 1attr 6prep 7pobj",
            "not Ada lead Acme",
        ),
        ("Ada set the firm Acme up", "1nsubj 1ROOT 3det 1dobj 3appos 1prt", "Ada found Acme"),
    ],
)
def test_clearnlp_parses_are_understood(facts, parse, text, arcs, expected):
    head, names = np.array([int(arc[0]) for arc in arcs.split()]), [arc[1:] for arc in arcs.split()]
    distinct, dep = np.unique(names, return_inverse=True)
    tokens = replace(parse(text), head=head, dep=dep, dep_names=distinct.tolist(), _columns={})
    assert facts(tokens) == {expected}


def test_denial_stays_inside_its_sentence(parse):
    tokens = parse("Ada did not come. Bob came.", "Who came?", "She left.")
    assert set(tokens.sentence[unasserted(tokens)]) == {0, 2}
    assert not len(unasserted(parse()))


def test_a_distance_limit_reaches_sub_properties(know):
    body = ":a iobie:maxDistance 2 . :b rdfs:subPropertyOf :a ."
    limits = know(body, [], ["a", "b", "c"]).schema.max_distance
    assert limits[:2].tolist() == [2, 2] and limits[2] > 1_000_000
