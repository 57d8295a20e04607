"""Building on the bundled model: as features, and for the layers that a corpus lacks."""

import random
from dataclasses import replace as copy
from itertools import product

import pytest
from msgspec.structs import replace

import iobie_py
from iobie_py import Document, Mention


def names_only(document, *layers):
    """The document as someone who annotates no pronouns and no coreference would have it."""
    words = [document.text[m.start : m.end] for m in document.mentions]
    anaphors = {"he", "she", "it", "they", "his", "her", "its", "the", "him", "their"}
    rows = [row for row, text in enumerate(words) if text.split()[0].lower() not in anaphors]
    relations = [
        replace(r, subject=str(a), object=str(b), mentions=(rows.index(a), rows.index(b)))
        for r in document.relations
        for a, b in [r.mentions]
        if a in rows and b in rows and "relations" in layers
    ]
    mentions = [replace(document.mentions[row], entity=str(row)) for row in rows]
    return replace(
        document, layers=list(layers), mentions=mentions, entities=[], relations=relations
    )


def test_coreference_is_inherited_where_the_corpus_has_none(corpus, facts):
    documents = [names_only(document, "mentions", "relations") for document in corpus]
    text = "Nina Hartwig founded Copperleaf Robotics. The company is based in Leeds."
    text += " She lives in York."
    wanted = {("Copperleaf Robotics", "locatedIn", "Leeds"), ("Nina Hartwig", "livesIn", "York")}
    assert wanted <= facts(iobie_py.train(documents, jobs=1).extract(text))
    assert not wanted & facts(iobie_py.train(documents, base=False, jobs=1).extract(text))


def test_relations_are_inherited_where_the_corpus_has_none(corpus, facts):
    model = iobie_py.train([names_only(document, "mentions") for document in corpus], jobs=1)
    found = facts(model.extract("Nina Hartwig was born in Chester."))
    assert ("Nina Hartwig", "birthPlace", "Chester") in found


def test_training_does_not_build_on_a_model_that_has_seen_the_corpus(shared, model):
    seen = list(iobie_py.read(shared / "corpora/redocred/train.json"))[:8]
    assert iobie_py.train(seen, rounds=1, jobs=1).data.base is None
    assert model.data.base is not None


def reduced(document, chains, relations, links, typed):
    layers = ["mentions", *["coreference"] * chains, *["relations"] * bool(relations)]
    own = document if chains else names_only(document, *layers)
    entities = [
        iobie_py.Entity(m.entity, link=own.text[m.start : m.end]) for m in reversed(own.mentions)
    ]
    return replace(
        own,
        layers=layers + ["links"] * links,
        mentions=[replace(m, type=m.type if typed else None) for m in own.mentions],
        entities=list({entity.id: entity for entity in entities}.values()) * links,
        relations=[
            replace(r, mentions=r.mentions if relations == "stated" else None)
            for r in own.relations * bool(relations)
        ],
    )


@pytest.mark.parametrize("base", [True, False], ids=["base", "no-base"])
@pytest.mark.parametrize("relations", [None, "stated", "entity-level"])
@pytest.mark.parametrize("chains", [True, False], ids=["chains", "no-chains"])
def test_every_combination_of_layers_trains_and_extracts(corpus, chains, relations, base):
    text = "Nina Hartwig, who heads Copperleaf Robotics, lives in Leeds. She was born in York."
    for links, typed in (False, True), (True, False):
        documents = [reduced(d, chains, relations, links, typed) for d in corpus[:10]]
        model = iobie_py.train(documents, base=base, rounds=2, jobs=1)
        for given, inference in product([None, "boundaries", "entities"], ["rounds", "joint"]):
            found = model.extract(documents[0] if given else text, given=given, inference=inference)
            assert found.mentions
            assert {*documents[0].layers} <= {*found.layers}
            assert len(iobie_py.to_graph(found, model))


def test_a_property_that_only_the_bases_rules_know_is_inherited(corpus, facts):
    model = iobie_py.train([names_only(d, "mentions") for d in corpus], rounds=1, jobs=1)
    found = model.extract("Nina Hartwig is the chairman of Copperleaf Group.")
    assert ("Nina Hartwig", "headOf", "Copperleaf Group") in facts(found)


def test_inherited_layers_change_no_annotated_one(corpus, dev):
    model = iobie_py.train([names_only(d, "mentions", "relations") for d in corpus], jobs=1)
    alone = iobie_py.Model(copy(model.data, config=replace(model.config, inherited=[])))
    gold = [names_only(document, "mentions", "relations") for document in dev]
    (*_, inheriting), (*_, plain) = (iobie_py.evaluate(gold, m) for m in (model, alone))
    assert (inheriting.mentions, inheriting.relations) == (plain.mentions, plain.relations)

    found = model.extract("Nina Hartwig founded Copperleaf Robotics. She lives in York.")
    assert [found.text[m.start : m.end] for m in found.mentions] == [
        "Nina Hartwig",
        "Copperleaf Robotics",
        "York",
    ]
    [spans] = [relation.spans for relation in found.relations if relation.type == "livesIn"]
    assert [found.text[slice(*span)] for span in spans] == ["She", "York"]
    assert '"She"' in iobie_py.to_graph(found, model).serialize()


def test_the_base_models_features_stay_only_where_they_help(model):
    def based(crf):
        return [template for template in crf.templates if "base_" in template]

    first = model.data.parameters.rounds[0]
    assert any(map(based, [first.mentions.spans, first.mentions.types, *first.coreference.crfs]))

    pick = random.Random(0).choice
    nouns, names = ("fee", "cost", "rate", "tax"), ("Ada Brook", "Leeds", "Calder Works", "nobody")

    def document(number):
        noun, name = pick(nouns), pick(names)
        mention = Mention(4, 4 + len(noun), pick("AB"))
        return Document(id=str(number), text=f"The {noun} rose for {name}.", mentions=[mention])

    noise = iobie_py.train(map(document, range(200)), rounds=1, jobs=1)
    assert not based(noise.data.parameters.rounds[0].mentions.types)
