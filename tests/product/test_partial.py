"""Documents that say what was judged, what was rejected, and how surely."""

import json
import random

import msgspec
import pytest
from msgspec.structs import replace

import iobie_py
from iobie_py import Document, Mention, Relation
from iobie_py.document import Judged


def trained(documents):
    return iobie_py.train(documents, base=False, rounds=1, jobs=1)


def names(document, keep=lambda mention: True, **fields):
    mentions = [replace(m, entity=None) for m in document.mentions if keep(m)]
    return Document(id=document.id, text=document.text, mentions=mentions, **fields)


def mention_f1(documents, dev):
    return iobie_py.evaluate(dev, trained(documents))[0].mentions.f1


def test_a_third_of_the_mentions_is_enough_if_the_corpus_is_marked_partial(corpus, dev):
    chance = random.Random(0).random
    some = [names(document, lambda _: chance() < 0.33) for document in corpus]
    marked = mention_f1([replace(d, layers=["mentions"], judged=[]) for d in some], dev)
    assert marked > 0.85
    assert marked > mention_f1(some, dev) + 0.03


def test_text_outside_the_judged_region_teaches_nothing(corpus, dev):
    def opening(document):
        end = document.text.index(". ") + 1
        return names(document, lambda m: m.end <= end, judged=[Judged("mentions", (0, end))])

    assert mention_f1(map(opening, corpus), dev) > 0.1 + mention_f1(
        [replace(opening(document), judged=None) for document in corpus], dev
    )


@pytest.mark.parametrize("stated", [True, False], ids=["mention-level", "entity-level"])
def test_a_property_is_learned_from_the_documents_that_judged_it(corpus, dev, stated):
    properties = sorted({r.type for document in corpus for r in document.relations})

    def one_property(number, document):
        name = properties[number % len(properties)]
        own = [r if stated else replace(r, mentions=None) for r in document.relations]
        judged = [Judged("mentions"), Judged("relations", types=[name])]
        kept = [r for r in own if r.type == name]
        return replace(document, id=str(number), relations=kept, judged=judged)

    documents = [one_property(*numbered) for numbered in enumerate(corpus + corpus[::-1])]
    partial, naive = (
        iobie_py.evaluate(dev, trained(own), given="entities")[0]
        for own in (documents, [replace(d, judged=None) for d in documents])
    )
    assert partial.facts.f1 > max(naive.facts.f1, 0.6)


def sentences(label, count, start=0, **fields):
    """The same words each time, with "Zorbel" as a mention of the label, or rejected."""
    zorbel, ada = Mention(8, 14, label, **fields), Mention(0, 3, "Person")
    mentions, rejected = ([ada, zorbel], []) if label else ([ada], [zorbel])
    return [
        Document(
            id=str(start + n),
            text="Ada met Zorbel today.",
            mentions=mentions,
            rejected_mentions=rejected,
            judged=[],
        )
        for n in range(count)
    ]


def found_types(documents):
    return [m.type for m in trained(documents).extract("Ada met Zorbel today.").mentions]


def test_a_few_sure_labels_outweigh_many_doubtful_ones():
    sure = sentences("Ship", 8)
    assert found_types(sure + sentences("Town", 16, 100)) == ["Person", "Town"]
    assert found_types(sure + sentences("Town", 16, 100, weight=0.2)) == ["Person", "Ship"]


def test_a_rejected_type_leaves_the_others():
    both = sentences("Ship", 12, weight=0.5) + sentences("Town", 8, 100, weight=0.5)
    assert found_types(both) == ["Person", "Ship"]
    no_ship = [
        replace(d, rejected_mentions=[Mention(8, 14, "Ship")]) for d in sentences(None, 8, 200)
    ]
    assert found_types(both + no_ship) == ["Person", "Town"]


def test_a_rejection_outweighs_a_doubtful_label():
    doubtful = sentences("Ship", 12, weight=0.5)
    assert found_types(doubtful) == ["Person", "Ship"]
    assert found_types(doubtful + sentences(None, 24, 100)) == ["Person"]


TEXT = "Ada left Acme for Globex. Bob stayed."
ADA, ACME, GLOBEX, BOB = (
    Mention(TEXT.index(name), TEXT.index(name) + len(name), kind, name)
    for name, kind in [("Ada", "Person"), ("Acme", "Firm"), ("Globex", "Firm"), ("Bob", "Person")]
)
LEFT = Relation("left", "Ada", "Acme", (0, 1))
GUESS = Document(
    id="d",
    text=TEXT,
    mentions=[ADA, ACME, GLOBEX, BOB],
    relations=[LEFT, Relation("left", "Ada", "Globex", (0, 2)), Relation("owns", "Ada", "Acme")],
)


@pytest.mark.parametrize(
    ("fields", "mentions", "facts"),
    [
        ({"judged": None}, 2 / 4, 1 / 3),
        ({}, 1, 1),
        ({"judged": [Judged("mentions", (0, 25))]}, 2 / 3, 1),
        ({"judged": [Judged("mentions", types=["Person"])]}, 2 / 3, 1),
        ({"judged": [Judged("mentions", weight=0.5)]}, 1, 1),
        ({"rejected_mentions": [BOB]}, 2 / 3, 1),
        ({"judged": [Judged("relations", types=["left"])]}, 1, 1 / 2),
        ({"judged": [Judged("relations", pair=("Acme", "Ada"))]}, 1, 1 / 2),
        ({"rejected_relations": [Relation("owns", "Ada", "Acme")]}, 1, 1 / 2),
    ],
)
def test_only_what_was_judged_counts_against_precision(fields, mentions, facts):
    gold = Document(id="d", text=TEXT, mentions=[ADA, ACME], relations=[LEFT], judged=[])
    [report] = iobie_py.evaluate([replace(gold, **fields)], predictions=[GUESS])
    assert (report.mentions.precision, report.facts.precision) == pytest.approx((mentions, facts))


def test_json_lines_hold_all_of_it(tmp_path):
    document = replace(
        GUESS,
        layers=["mentions", "relations"],
        mentions=[replace(ADA, weight=0.5), ACME, GLOBEX],
        judged=[Judged("relations", (0, 25), ["left"], ("Ada", "Acme"), 0.9)],
        rejected_mentions=[BOB],
        rejected_relations=[Relation("left", "Acme", "Ada", weight=0.7)],
    )
    (path := tmp_path / "d.jsonl").write_bytes(msgspec.json.encode(document))
    assert list(iobie_py.read(path)) == [document]


@pytest.mark.parametrize(
    ("short", "region"),
    [("left owns", {"types": ["left", "owns"]}), ("pair", {"pair": ("Ada", "Acme")})],
)
def test_the_short_form_in_meta(tmp_path, short, region):
    line = {"text": TEXT, "meta": {"judged": short}, "relations": []}
    line["mentions"] = msgspec.to_builtins([ADA, ACME])
    (path := tmp_path / "d.jsonl").write_text(json.dumps(line))
    [document] = iobie_py.read(path)
    assert document.judged == [Judged("relations", **region)]
    assert document.layers == ["mentions", "relations"]


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"mentions": [replace(ADA, weight=2)]}, "weight 2"),
        ({"judged": [Judged("mentions", (0, 99))]}, "outside the text"),
        ({"judged": [Judged("relations", pair=("Ada", "Eve"))]}, "has the pair"),
        ({"rejected_relations": [LEFT]}, "unknown entity"),
    ],
)
def test_mistakes_are_named(fields, problem):
    with pytest.raises(iobie_py.IobieError, match=problem):
        trained([replace(Document(text=TEXT, mentions=[ADA]), **fields)])
