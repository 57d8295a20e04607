"""Each kind of rule, from the ontology file to the output, on a model trained without it."""

import pytest
import rdflib

import iobie_py

EX = rdflib.Namespace("http://example.org/")
FOUNDED = "Nina Hartwig founded Copperleaf Robotics."
ADVISES = 'ex:advises iobie:trigger "advises" ; rdfs:domain :Person ; rdfs:range :Organization .'
ADVISES += 'ex:m a :Organization ; rdfs:label "Mersey Savings" .'
DRUG = 'ex:Drug a owl:Class . ex:aspirin a ex:Drug ; rdfs:label "aspirin" ; skos:altLabel "ASA" .'


def types(document):
    return {document.text[m.start : m.end]: m.type for m in document.mentions}


def entity_of(document, words):
    return next(m.entity for m in document.mentions if document.text[m.start : m.end] == words)


def test_an_individual_is_found_typed_and_exported_under_its_iri(model, rules):
    edited = model.with_ontologies(rules(DRUG))
    document = edited.extract("Nina Hartwig took aspirin. Doctors still prescribe ASA.")
    assert types(document)["aspirin"] == types(document)["ASA"] == "Drug"
    assert entity_of(document, "aspirin") == entity_of(document, "ASA")
    assert (EX.aspirin, rdflib.RDF.type, EX.Drug) in iobie_py.to_graph(document, edited)
    assert "aspirin" not in types(model.extract(document.text))


def test_a_skos_concept_is_an_individual(extract):
    document = extract(
        "They study soil erosion.", 'ex:c1 a skos:Concept ; skos:prefLabel "Soil erosion"@en .'
    )
    assert str(EX.c1) in [entity.link for entity in document.entities]


@pytest.mark.parametrize(
    ("text", "linked"),
    [
        ("Nina Hartwig works for Apple.", ["apple"]),
        ("She ate an apple, and may eat another.", []),
        ("Nina Hartwig met May in Paris.", ["may", "paris"]),
        ("Nina Hartwig is married to Paris Whitney Hilton.", []),
    ],
)
def test_context_overrules_an_ambiguous_name(extract, text, linked):
    names = """ex:apple a :Organization ; rdfs:label "Apple" . ex:may a :Person ; rdfs:label "May" .
        ex:paris a :Place ; rdfs:label "Paris" ."""
    links = [entity.link for entity in extract(text, names).entities if entity.link]
    assert links == [str(EX[name]) for name in linked]


def test_two_individuals_never_corefer(extract):
    text = "Nina Hartwig lives in Leeds. Hartwig works for Mersey Savings."
    names = 'ex:a a :Person ; rdfs:label "Nina Hartwig" . ex:b a :Person ; rdfs:label "Hartwig" .'
    for turtle, same in ("", True), (names, False):
        document = extract(text, turtle)
        assert (entity_of(document, "Nina Hartwig") == entity_of(document, "Hartwig")) == same


def test_a_pattern_finds_an_unseen_class(extract):
    document = extract(
        "Pay INV-204, not INV-7; INV-204 is late.", r'ex:Invoice iobie:pattern "INV-\\d+" .'
    )
    invoices = [m for m in document.mentions if m.type == "Invoice"]
    assert [document.text[m.start : m.end] for m in invoices] == ["INV-204", "INV-7", "INV-204"]
    assert invoices[0].entity == invoices[2].entity != invoices[1].entity


@pytest.mark.parametrize("cue", ['precededBy "aboard"', 'followedBy "set sail"'])
def test_neighbouring_words_vote(extract, cue):
    found = types(extract("Nina Hartwig was aboard Valdora, set sail.", f"ex:Ship iobie:{cue} ."))
    assert (found["Valdora"], found["Nina Hartwig"]) == ("Ship", "Person")


def test_never_beats_the_model_and_a_name(extract):
    never = ':Organization iobie:never "Copperleaf Robotics" .'
    named = 'ex:c a :Organization ; rdfs:label "Copperleaf Robotics" .'
    assert types(extract(FOUNDED))["Copperleaf Robotics"] == "Organization"
    for turtle in never, never + named:
        document = extract(FOUNDED, turtle)
        assert "Organization" not in [item.type for item in document.mentions + document.entities]


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Nina Hartwig advises Mersey Savings.", True),
        ("Nina Hartwig, who lives in Leeds, has long advised Mersey Savings.", True),
        ("Mersey Savings is advised by Nina Hartwig.", True),
        ("Nina Hartwig did not advise Mersey Savings.", False),
        ("Nina Hartwig plans to advise Mersey Savings.", False),
        ("Mersey Savings advises Nina Hartwig.", False),
    ],
)
def test_a_trigger_states_an_unseen_property(extract, facts, text, stated):
    found = {fact for fact in facts(extract(text, ADVISES)) if fact[1] == "advises"}
    assert found == ({("Nina Hartwig", "advises", "Mersey Savings")} if stated else set())


def test_a_denied_trigger_silences_the_model_too(extract):
    text = "Nina Hartwig does not work for Mersey Savings."
    assert not extract(text, ':worksFor iobie:trigger "works for" .').relations


def test_max_distance_limits_the_mentions_between(extract, facts):
    text = "Nina Hartwig, a friend of Oliver Grant, advises Mersey Savings."
    fact = "Nina Hartwig", "advises", "Mersey Savings"
    assert fact in facts(extract(text, ADVISES + "ex:advises iobie:maxDistance 1 ."))
    assert fact not in facts(extract(text, ADVISES + "ex:advises iobie:maxDistance 0 ."))


@pytest.mark.parametrize(("weight", "wins"), [(0.5, False), (12, True)])
def test_a_weight_makes_a_rule_a_vote(extract, facts, weight, wins):
    def rule(text):
        return f'[ rdf:value "{text}" ; iobie:weight {weight} ]'

    found = types(extract(FOUNDED, f":Place iobie:pattern {rule('Nina Hartwig')} ."))
    assert found["Nina Hartwig"] == ("Place" if wins else "Person")
    document = extract(
        "Nina Hartwig sued Mersey Savings.", f"ex:sued iobie:trigger {rule('sued')} ."
    )
    assert (("Nina Hartwig", "sued", "Mersey Savings") in facts(document)) == wins


@pytest.mark.parametrize(
    ("restriction", "admitted"),
    [
        ("rdfs:range :Place", False),
        ("rdfs:domain :Organization", False),
        ("rdfs:range [ owl:unionOf ( :Place :Organization ) ]", True),
        ("schema:domainIncludes :Place", False),
        ("schema:domainIncludes :Place, :Person", True),
        ("rdfs:domain ex:Agent . :Person rdfs:subClassOf ex:Agent", True),
    ],
)
def test_domains_and_ranges_constrain_the_model(extract, restriction, admitted):
    found = [r.type for r in extract(FOUNDED, f":founded {restriction} .").relations]
    assert ("founded" in found) == admitted


def test_disjoint_classes_never_corefer(extract):
    text = "Nina Hartwig lives in Leeds. Hartwig works for Mersey Savings."
    robot = r'ex:Robot rdfs:subClassOf :Person ; iobie:pattern "(?<!Nina )Hartwig" .'
    human = 'ex:Human rdfs:subClassOf :Person ; iobie:pattern "Nina Hartwig" .'
    for axiom, same in ("", True), ("ex:Robot owl:disjointWith ex:Human .", False):
        document = extract(text, robot + human + axiom)
        assert (entity_of(document, "Nina Hartwig") == entity_of(document, "Hartwig")) == same


def test_a_functional_property_keeps_one_value(extract):
    text = "Nina Hartwig lives in Leeds. She lives in York."
    assert len(extract(text).relations) == 2
    assert len(extract(text, ":livesIn a owl:FunctionalProperty .").relations) == 1


def test_a_subclass_refines_a_type_and_keeps_its_relations(extract, facts):
    turtle = r'ex:Maker rdfs:subClassOf :Organization ; iobie:pattern "\\w+ Robotics" .'
    document = extract(FOUNDED + " It is based in Leeds.", turtle)
    assert {e.name: e.type for e in document.entities}["Copperleaf Robotics"] == "Maker"
    assert ("Copperleaf Robotics", "locatedIn", "Leeds") in facts(document)


NINA, FIRM = "Nina Hartwig", "Copperleaf Robotics"


@pytest.mark.parametrize(
    ("axiom", "fact", "premises"),
    [
        ("ex:founder owl:inverseOf :founded", (FIRM, "founder", NINA), 1),
        (":marriedTo a owl:SymmetricProperty", ("Oliver Grant", "marriedTo", NINA), 1),
        (":founded rdfs:subPropertyOf ex:knows", (NINA, "knows", FIRM), 1),
        ("ex:in owl:propertyChainAxiom ( :founded :locatedIn )", (NINA, "in", "Leeds"), 2),
        (
            "ex:tie a owl:TransitiveProperty . :founded rdfs:subPropertyOf ex:tie ."
            " :locatedIn rdfs:subPropertyOf ex:tie",
            (NINA, "tie", "Leeds"),
            2,
        ),
    ],
)
def test_axioms_derive_facts_with_their_premises(extract, axiom, fact, premises):
    text = f"{FOUNDED} The company is based in Leeds. She is married to Oliver Grant."
    document = extract(text, axiom + " .")
    names = {entity.id: entity.name for entity in document.entities}
    [found] = [r for r in document.relations if (names[r.subject], r.type, names[r.object]) == fact]
    assert (found.inferred, found.mentions, len(found.premises)) == (True, None, premises)


def test_a_fact_between_individuals_is_evidence(extract, facts):
    text, fact = "Nina Hartwig spoke for Mersey Savings.", (NINA, "founded", "Mersey Savings")
    names = (
        f'ex:n a :Person ; rdfs:label "{NINA}" . ex:m a :Organization ; rdfs:label "{fact[2]}" .'
    )
    assert fact not in facts(extract(text, names))
    assert fact in facts(extract(text, names + "ex:n :founded ex:m ."))


@pytest.mark.parametrize(
    ("words", "datatype", "literal"),
    [
        ("3 March 1980", "date", rdflib.Literal("1980-03-03", datatype=rdflib.XSD.date)),
        ("03/04/1980", "date", rdflib.Literal("03/04/1980")),
        ("1,250.50", "decimal", rdflib.Literal("1250.50", datatype=rdflib.XSD.decimal)),
    ],
)
def test_a_datatype_property_gets_a_literal(model, rules, words, datatype, literal):
    turtle = (
        f'ex:noted a owl:DatatypeProperty ; rdfs:range xsd:{datatype} ; iobie:trigger "noted" .'
    )
    edited = model.with_ontologies(rules(turtle))
    graph = iobie_py.to_graph(edited.extract(f"Nina Hartwig noted {words} yesterday."), edited)
    assert list(graph.objects(None, EX.noted)) == [literal]


def test_a_pronoun_resolves_to_a_person_that_only_a_rule_found(extract, facts):
    text = "Last week quux gave a talk. She works for Mersey Savings."
    assert "quux" not in types(extract(text))
    document = extract(text, 'ex:x a :Person ; rdfs:label "quux" .')
    assert ("quux", "worksFor", "Mersey Savings") in facts(document)


def test_a_rule_present_in_training_can_be_changed_and_deleted(corpus, rules, facts):
    def trigger(words):
        return rules(f':worksFor iobie:trigger "works for" . ex:rival iobie:trigger "{words}" .')

    def rivalries(model):
        text = "Nina Hartwig sued Oliver Grant. Tariq Benali mocked Priya Shah."
        return {fact[0] for fact in facts(model.extract(text)) if fact[1] == "rival"}

    model = iobie_py.train(corpus, ontologies=[trigger("sued")], rounds=1, jobs=1)
    assert "trigger" in model.data.parameters.rounds[0].relations.crfs[0].templates
    assert rivalries(model) == {NINA}
    assert rivalries(model.with_ontologies(trigger("mocked"))) == {"Tariq Benali"}
    assert rivalries(model.with_ontologies(rules(""))) == set()


def test_every_published_ontology_is_usable(shared, model):
    paths = [p for p in (shared / "ontologies").iterdir() if p.suffix not in (".md", ".txt")]
    assert len(paths) >= 8
    for path in paths:
        edited = model.with_ontologies(path)
        assert len(iobie_py.to_graph(edited.extract(FOUNDED), edited)), path.name
