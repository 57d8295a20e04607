import random
import runpy

import msgspec
import pytest
from msgspec.structs import replace
from rich.console import Console

from iobie_py import read
from iobie_py.cli.tables import differences_table, measures_table, types_table
from iobie_py.document import Entity, Qualifier
from iobie_py.evaluation import differences, score


@pytest.fixture
def deals(root):
    return next(read(root / "tests/formats/samples/deals.jsonl"))


@pytest.fixture
def guess(deals):
    """A wrong price, the plan taken for a fact, and a former fact for a present one."""
    first, second, third, led, earned = deals.relations
    third = replace(third, qualifiers=[Qualifier("price", "p4"), third.qualifiers[1]])
    plan = replace(deals.claims[0], status=None, qualifiers=[])
    relations = [first, second, third, replace(led, status=None), earned, plan]
    return replace(deals, relations=relations, claims=[])


def printed(table):
    console = Console(width=100)
    with console.capture() as capture:
        console.print(table)
    return " ".join(capture.get().split())


def test_qualifiers_claims_and_statuses_are_scored(deals, guess):
    perfect, report = score([deals], [deals]), score([deals], [guess])
    assert (perfect.qualifiers.f1, perfect.claims.f1, perfect.statuses.f1) == (1, 1, 1)
    assert (report.qualifiers.precision, report.qualifiers.recall) == (8 / 9, 8 / 9)
    assert (report.facts.precision, report.claims.recall, report.statuses.recall) == (4 / 5, 0, 0)
    assert "Qualifiers 88.9 88.9 88.9 9 Claims 0.0 0.0 0.0 1" in printed(measures_table(report))
    assert "price 66.7 66.7 66.7 3" in printed(types_table(report))
    assert msgspec.to_builtins(report)["statuses_by_type"]["former"]["support"] == 1


def test_gold_without_them_does_not_measure_them(deals):
    bare = [replace(r, qualifiers=[], status=None) for r in deals.relations]
    gold = replace(deals, relations=bare, claims=[])
    report = score([gold], [deals])
    assert (report.qualifiers, report.claims, report.statuses) == (None, None, None)
    assert {change.right for change in differences([gold], [gold], [deals])} == {None}


@pytest.mark.parametrize(("value", "recall"), [("2020", 1), ("2002", 0)])
def test_a_date_without_words_matches_by_its_value(deals, value, recall):
    led = replace(deals.relations[3], qualifiers=[Qualifier("end", "other")])
    guess = replace(deals, relations=[led], entities=[Entity("other", value=value)])
    assert score([deals], [guess]).qualifiers_by_type["end"].recall == recall


def test_partial_gold_judges_only_the_claims_that_it_knows(deals):
    unknown = replace(deals.claims[0], type="sued")
    guess = replace(deals, claims=[*deals.claims, unknown])
    assert score([deals], [guess]).claims.precision == 1 / 2
    assert score([replace(deals, judged=[])], [guess]).claims.precision == 1


def test_differences(deals, guess):
    changes = differences([deals], [deals], [guess])
    assert {(c.kind, c.gained, c.right, c.type, c.words) for c in changes} == {
        ("fact", True, False, "acquired", ("Nadir", "Acme")),
        ("qualifier", True, False, "acquired price", ("Orbis", "Nadir", "$9bn")),
        ("qualifier", False, True, "acquired price", ("Orbis", "Nadir", "$1bn")),
        ("claim", False, True, "acquired", ("Nadir", "Acme")),
        ("status", False, True, "acquired planned", ("Nadir", "Acme")),
        ("status", False, True, "headOf former", ("Ada", "Orbis")),
    }
    assert "Statuses 0 0 2 0" in printed(differences_table(changes))


def test_the_score_agrees_with_an_independent_scorer(shared, monkeypatch):
    path, chance = shared / "corpora/hyperred/dev.jsonl", random.Random(0)
    gold, guesses = list(read(path)), list(read(path))
    for document in guesses:
        for relation in document.relations:
            relation.type = relation.type if chance.random() < 0.8 else "wrong"
            relation.qualifiers = [
                q if chance.random() < 0.8 else replace(q, object=relation.subject)
                for q in relation.qualifiers
                if chance.random() < 0.7
            ]
    monkeypatch.syspath_prepend(shared / "yardstick")
    qualified = runpy.run_path(str(shared / "yardstick/unlabelled.py"))["qualified"]
    theirs = qualified(msgspec.to_builtins(gold), msgspec.to_builtins(guesses))
    assert 100 * score(gold, guesses).qualifiers.f1 == pytest.approx(theirs["f1"], abs=0.1)
