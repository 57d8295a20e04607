import json

import pytest

import iobie_py

TEXT = "Nina Hartwig founded Copperleaf Robotics. She lives in Leeds."


@pytest.fixture(scope="module")
def singh(corpus):
    return iobie_py.train(corpus, features="singh", rounds=1, inference="joint", base=False, jobs=1)


@pytest.mark.parametrize("given", [None, "boundaries", "mentions", "entities"])
def test_any_model_infers_jointly_whatever_is_given(model, dev, given):
    *rounds, joint = iobie_py.evaluate(dev, model, given=given, inference="joint")
    assert [report.joint for report in (*rounds, joint)] == [False, False, False, True]
    for name, figure in rounds[-1].headline().items():
        assert joint.headline()[name] > figure - 0.05


def test_the_papers_setting_is_joint_by_default_and_after_saving(singh, facts):
    singh.save("singh")
    document = iobie_py.load("singh").extract(TEXT)
    assert document == singh.extract(TEXT, inference="joint")
    assert document != singh.extract(TEXT, inference="rounds")
    assert ("Nina Hartwig", "livesIn", "Leeds") in facts(document)
    assert [report.joint for report in singh.reports] == [False, True]


def test_no_pronoun_is_the_first_mention_of_a_pair(singh, dev):
    view, [results] = singh.pipeline.run(dev, singh.options())
    pronoun = view.spans.tokens["pronoun"][results.mentions.head] != 0
    assert pronoun[results.antecedents.target].any()
    assert not pronoun[results.antecedents.source].any()


def test_a_range_is_a_hard_factor(singh, rules):
    def chance(turtle):
        edited = singh.with_ontologies(rules(turtle))
        _, [results] = edited.pipeline.run([iobie_py.Document(text=TEXT)], edited.options())
        founded = results.scored_relations.label == edited.knowledge.schema.property_ids["founded"]
        return results.scored_relations.confidence[founded].max()

    assert chance("") > 0.3
    assert chance("ex:Ship a owl:Class . :founded rdfs:range ex:Ship .") == 0


def test_rules_hold_under_joint_inference(model, rules, facts):
    turtle = r'ex:Ship iobie:pattern "Valdora" . ex:owns iobie:trigger "owns" .'
    edited = model.with_ontologies(rules(turtle))
    document = edited.extract("Nina Hartwig owns Valdora.", inference="joint")
    assert [mention.type for mention in document.mentions] == ["Person", "Ship"]
    assert ("Nina Hartwig", "owns", "Valdora") in facts(document)


@pytest.mark.parametrize("text", ["", "Hello.", "Nina Hartwig"])
def test_a_graph_may_have_no_factors(model, english, text):
    for extractor in model, english:
        assert not extractor.extract(text, inference="joint").relations


def test_the_commands_take_the_option(iobie, root, model_file):
    options = root / "examples/corpus/dev.jsonl", "-m", model_file, "--inference", "joint"
    assert json.loads(iobie("evaluate", *options, "--json").stdout)["rounds"][-1]["joint"]
    assert "  joint: " in iobie("explain", "-", *options[1:], stdin=TEXT).stdout
