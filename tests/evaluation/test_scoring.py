import random
import runpy
from itertools import islice

import msgspec
import pytest
from msgspec.structs import replace
from rich.console import Console

from iobie_py.cli.tables import differences_table, measures_table, rounds_table, types_table
from iobie_py.document import Document, Entity, Mention, Relation
from iobie_py.errors import CorpusError
from iobie_py.evaluation import Change, Report, Score, differences, error_reduction, score
from iobie_py.formats import read

ADA, ACME, SHE = (
    Mention(0, 3, "Person", "a"),
    Mention(11, 15, "Org", "b"),
    Mention(17, 20, "Person", "a"),
)
WORKS = Relation("worksFor", "a", "b", (0, 1))
GOLD = Document(
    id="d",
    text="Ada joined Acme. She left.",
    layers=["mentions", "coreference", "relations", "links"],
    mentions=[ADA, ACME, SHE],
    entities=[Entity("b", link="Q1")],
    relations=[WORKS, Relation("left", "a", "b", (2, 1))],
)


def rendered(table):
    console = Console(width=80)
    with console.capture() as capture:
        console.print(table)
    return [" ".join(line.split()) for line in capture.get().splitlines()]


def test_perfect_predictions_score_one_and_survive_json():
    report = score([GOLD], [GOLD])
    assert report.headline() == dict.fromkeys(
        ["mentions", "coreference", "relations", "facts", "links"], 1
    )
    assert msgspec.json.decode(msgspec.json.encode(report), type=Report) == report


def test_a_wrong_type_costs_mentions_but_not_boundaries():
    report = score([GOLD], [replace(GOLD, mentions=[ADA, replace(ACME, type="Person"), SHE])])
    assert report.mentions.f1 == report.typing_accuracy == pytest.approx(2 / 3)
    assert report.boundaries.f1 == 1
    assert report.token_accuracy == pytest.approx(6 / 7)
    assert report.mentions_by_type["Person"] == Score(2 / 3, 1, 0.8, 2)
    assert report.mentions_macro.f1 == pytest.approx(0.4)


def test_a_token_takes_the_type_of_its_innermost_mention():
    outer = Mention(0, 15, "Event", "c")
    gold = replace(GOLD, mentions=[*GOLD.mentions, outer])
    assert score([gold], [GOLD]).token_accuracy == pytest.approx(6 / 7)


def test_gold_without_types_is_scored_by_spans():
    gold = replace(GOLD, mentions=[replace(m, type=None) for m in GOLD.mentions])
    report = score([gold], [GOLD])
    assert report.mentions.f1 == 1
    assert (report.typing_accuracy, report.mentions_by_type) == (None, {})


def test_unknown_layers_are_not_scored():
    unknown = replace(GOLD, id="e", layers=["mentions"], relations=[])
    assert list(score([unknown], [replace(GOLD, id="e")]).headline()) == ["mentions"]
    assert score([GOLD, unknown], [GOLD, replace(GOLD, id="e")]).facts.precision == 1


def test_entity_level_gold_has_facts_but_no_relations():
    report = score([replace(GOLD, relations=[replace(WORKS, mentions=None)])], [GOLD])
    assert report.relations is None
    assert (report.facts.precision, report.facts.recall) == (0.5, 1)


def test_inferred_facts_count_in_the_headline_and_apart():
    inferred = [Relation(type, "a", "b", inferred=True) for type in ("worksFor", "left", "owns")]
    report = score([GOLD], [replace(GOLD, relations=[*inferred, WORKS])])
    assert (report.facts.precision, report.facts.recall) == (2 / 3, 1)
    assert (report.stated_facts.precision, report.stated_facts.recall) == (1, 0.5)
    assert report.inferred_facts.precision == 0.5


def test_a_document_without_a_prediction_is_missed():
    assert score([GOLD, replace(GOLD, id="e")], [GOLD]).mentions.recall == 0.5


@pytest.mark.parametrize(
    "predicted, message",
    [
        ([replace(GOLD, id="x")], "not in the gold"),
        ([replace(GOLD, text=GOLD.text + " ")], "another text"),
        ([GOLD, GOLD], "twice"),
    ],
)
def test_predictions_for_other_documents_are_refused(predicted, message):
    with pytest.raises(CorpusError, match=message):
        score([GOLD], predicted)


def test_error_reduction_is_relative_to_the_first_round():
    reports = [Report(coreference_f1=f1) for f1 in (0.5, 0.75, 0.25)]
    assert [r["coreference"] for r in error_reduction(reports)] == [0, 0.5, -0.5]
    assert error_reduction([Report(coreference_f1=1.0)] * 2) == [{}, {}]


def test_differences_name_what_was_gained_and_lost():
    before = replace(GOLD, mentions=[ADA, ACME, Mention(21, 25, "Org", "c")], relations=[WORKS])
    after = replace(GOLD, relations=[Relation("left", "a", "b", inferred=True)])
    changes = differences([GOLD], [before], [after])
    assert changes == [
        Change("d", "mention", True, True, "Person", ("She",)),
        Change("d", "inferred fact", True, True, "left", ("Ada", "Acme")),
        Change("d", "mention", False, False, "Org", ("left",)),
        Change("d", "fact", False, True, "worksFor", ("Ada", "Acme")),
    ]
    lines = rendered(differences_table(changes))
    assert {"Mentions 1 0 0 1", "lost right worksFor Ada -> Acme d"} <= set(lines)


def test_renumbered_entities_are_no_difference():
    def guess(name):
        wrong = Mention(21, 25, "Org", name)
        return replace(GOLD, mentions=[ADA, wrong], relations=[Relation("owns", "a", name)])

    assert differences([GOLD], [guess("x")], [guess("y")]) == []


def test_five_layers_of_rounds_fit_80_columns():
    def report(f1):
        score = Score(f1, f1, f1)
        return Report(mentions=score, coreference_f1=f1, relations=score, facts=score, links=score)

    assert rendered(rounds_table([report(0.5), report(0.75)]))[-1] == "2" + " 75.0 (+50.0%)" * 5


def test_tables_show_measures_and_labels_that_look_like_markup():
    gold = replace(GOLD, mentions=[ADA, replace(ACME, type="[/org]"), SHE])
    report = score([gold], [gold])
    assert "B-cubed 100.0 100.0 100.0 3" in rendered(measures_table(report))
    assert "[/org] 100.0 100.0 100.0 1" in rendered(types_table(report))


def spoiled(gold, chance):
    """The gold with mentions dropped, moved, retyped and rechained, and relations changed."""
    types = sorted({m.type for m in gold.mentions})
    entities = sorted({m.entity for m in gold.mentions})
    mentions = {}
    for mention in gold.mentions:
        start = mention.start + (chance.random() < 0.15 and mention.end - mention.start > 1)
        type = chance.choice(types) if chance.random() < 0.2 else mention.type
        entity = chance.choice(entities) if chance.random() < 0.3 else mention.entity
        if chance.random() < 0.9:
            mentions[mention.span] = Mention(start, mention.end, type, entity)
    kept = list({m.span: m for m in mentions.values()}.values())
    relations = []
    for relation in gold.relations:
        pair = [
            next((i for i, m in enumerate(kept) if m.entity == entity), 0)
            for entity in (relation.subject, relation.object)
        ]
        inferred = chance.random() < 0.2
        subject, object = (kept[i].entity for i in pair)
        relations.append(
            Relation(relation.type, subject, object, None if inferred else pair, inferred=inferred)
        )
    return replace(gold, mentions=kept, relations=relations)


@pytest.mark.parametrize("corpus", ["scierc/dev.jsonl", "gum/dev", "redocred/dev.json"])
def test_agrees_with_the_yardstick(shared, corpus):
    yardstick = runpy.run_path(shared / "yardstick/score.py")["score"]
    gold = list(islice(read(shared / "corpora" / corpus), 20))
    chance = random.Random(1)
    predicted = [spoiled(document, chance) for document in gold[1:]]
    report = score(gold, predicted)
    ours = report.headline() | {
        name: report.coreference[name].f1 for name in ("muc", "b3", "ceafe")
    }
    theirs = yardstick(msgspec.to_builtins(gold), msgspec.to_builtins(predicted))
    assert {name: round(100 * f1, 1) for name, f1 in ours.items()} == theirs
