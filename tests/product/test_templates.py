"""Templates, vetoes and triggers on whole sentences, with the bundled model."""

import re

import pytest

import iobie_py
from iobie_py.document import Document
from iobie_py.knowledge import check

FIRMS = """
ex:acme a gen:Organization ; rdfs:label "Acme" .
ex:globex a gen:Organization ; rdfs:label "Globex" .
ex:initech a gen:Organization ; rdfs:label "Initech" .
ex:ada a gen:Person ; rdfs:label "Ada Byron" . ex:bob a gen:Person ; rdfs:label "Bob Stone" .
"""
DEALS = r"""
ex:Sum iobie:pattern "\\d+ ducats" . ex:Share iobie:pattern "\\d+%" .
ex:took rdfs:domain gen:Organization ; rdfs:range gen:Organization ;
    iobie:template "{vendor} (sold|handed) {object} to {subject} [for {fee}]",
        "{subject} paid {fee} for {object}", "{subject} took {object} private",
        "{subject} (holds|has) a {share} interest in {object}",
        "the transfer of {object} to {subject}", "{subject}'s grab of {object}" .
ex:vendor a owl:ObjectProperty ; iobie:qualifies ex:took ; rdfs:range gen:Organization .
ex:fee a owl:ObjectProperty ; iobie:qualifies ex:took ; rdfs:range ex:Sum .
ex:share a owl:ObjectProperty ; iobie:qualifies ex:took ; rdfs:range ex:Share .
"""
THREATS = r"""
ex:Gang iobie:pattern "[A-Z][a-z]+ Heron" . ex:Tool iobie:followedBy "implant", "loader" .
ex:Field iobie:pattern "mining|shipping|retail" . ex:Flaw iobie:pattern "BUG-\\d+" .
ex:hits rdfs:domain ex:Gang ; rdfs:range ex:Field ; iobie:trigger "attacks" .
ex:runs rdfs:domain ex:Gang ; rdfs:range ex:Tool ; iobie:trigger "deploys" .
ex:aka rdfs:domain ex:Gang ; iobie:trigger "also known as" .
ex:from rdfs:domain ex:Gang ; rdfs:range gen:Place ; iobie:trigger "is a" .
ex:abuses a owl:ObjectProperty ; rdfs:domain ex:Gang ; rdfs:range ex:Flaw .
"""


@pytest.fixture
def stated(english, rules):
    """Each text's facts of some properties, with their qualifiers, in words."""

    def stated(turtle, texts, *properties):
        found = []
        for document in english.with_ontologies(rules(turtle)).extract(list(texts)):
            names = {entity.id: entity.name for entity in document.entities}
            facts = {
                " ".join(
                    [
                        names[r.subject],
                        r.type,
                        names[r.object],
                        *sorted(f"{q.type}={names[q.object]}" for q in r.qualifiers),
                    ]
                )
                for r in document.relations
                if r.type in properties
            }
            found.append("; ".join(sorted(facts)))
        return dict(zip(texts, found, strict=True))

    return stated


def test_triggers_reach_classes_that_only_rules_find(stated):
    fields = "Grey Heron hits mining; Grey Heron hits retail; Grey Heron hits shipping"
    expected = {
        "Grey Heron attacks a range of industries, including mining, shipping and retail.": fields,
        "Grey Heron has attacked mining, shipping and retail companies.": fields,
        "Grey Heron attacks firms in the mining sector.": "Grey Heron hits mining",
        "Grey Heron is a crew that has attacked shipping.": "Grey Heron hits shipping",
        "Grey Heron emerged in May. This group deploys the Vexo implant.": "Grey Heron runs Vexo",
        "Grey Heron emerged in May. This server deploys the Vexo implant.": "",
        "Grey Heron is also known as Night Heron.": "Grey Heron aka Night Heron",
        "Grey Heron is a Polish hacking crew.": "Grey Heron from Poland",
        "Grey Heron abused BUG-17.": "Grey Heron abuses BUG-17",
    }
    assert stated(THREATS, expected, "hits", "runs", "aka", "from", "abuses") == expected


def test_the_bundled_triggers_reach_further(stated):
    founders = "Acme founder Ada Byron; Acme founder Bob Stone"
    expected = {
        "Ada Byron is the chief executive of Acme.": "Ada Byron headOf Acme",
        "Ada Byron co-founded Acme with Bob Stone.": founders,
        "Acme completed its costly purchase of its main rival Globex.": "Globex owner Acme",
        "Shares of Boston-based robotics maker Acme rose.": "Acme headquarters Boston",
        "Acme bought a Polish bakery.": "",
    }
    assert stated(FIRMS, expected, "headOf", "founder", "owner", "headquarters") == expected


def test_a_published_schema_gets_no_trigger_from_its_names(english, tmp_path):
    (schema := tmp_path / "schema.ttl").write_text(
        """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        @prefix s: <https://schema.org/> .
        s:audits rdfs:domain s:Organization ; rdfs:range s:Organization ."""
    )
    document = english.with_ontologies(schema).extract("Copperleaf Bank audits Mersey Savings Ltd.")
    assert "audits" not in {relation.type for relation in document.relations}


def test_a_cue_gives_no_common_noun_to_a_class_of_names(english, rules):
    edited = english.with_ontologies(
        rules('gen:Organization iobie:precededBy "stake in" ; iobie:followedBy "bonds" .')
    )
    document = edited.extract(
        "They sold junk bonds and a stake in the bakery, then a stake in Zov."
    )
    assert [document.text[m.start : m.end] for m in document.mentions] == ["Zov"]


def test_templates_find_facts_and_fill_their_slots(stated):
    sale, priced = (
        "Acme took Globex vendor=Initech",
        "Acme took Globex fee=40 ducats vendor=Initech",
    )
    expected = {
        "Initech sold Globex to Acme.": sale,
        "Initech quietly handed Globex to Acme.": sale,
        "Initech sold Globex to Acme for 40 ducats.": priced,
        "Initech sold Globex for 40 ducats to Acme.": priced,
        "Initech sold Globex to Acme for Bob Stone.": sale,
        "Globex was sold to Acme by Initech.": sale,
        "Globex was sold to Acme.": "Acme took Globex",
        "Initech, which sold Globex to Acme, is small.": sale,
        "Bob Stone praised Initech's sale of Globex to Acme.": sale,
        "Initech grew fast. It sold Globex to Acme.": sale,
        "Acme paid 40 ducats for Globex.": "Acme took Globex fee=40 ducats",
        "Acme holds a 30% interest in Globex.": "Acme took Globex share=30%",
        "Acme took Globex private.": "Acme took Globex",
        "A court approved the transfer of Globex to Acme.": "Acme took Globex",
        "Critics hate Acme's grab of Globex.": "Acme took Globex",
        "Acme took Globex seriously.": "",
        "Acme paid a price for Globex.": "",
        "Bob Stone sold Globex to Acme.": "",
        "Initech sold Globex after a visit to Acme.": "",
        "Initech plans to sell Globex to Acme.": "",
        "Initech never sold Globex to Acme.": "",
    }
    assert stated(FIRMS + DEALS, expected, "took") == expected


@pytest.mark.parametrize(
    ("template", "problem", "fix"),
    [
        ("{subject} bought {objet}", "can do without {object}", "every alternative"),
        ("{subject} bought [{object}]", "can do without {object}", "outside [ ]"),
        ("{subject} (bought|took {object}", 'lacks a ")"', "close the bracket"),
        ("{subject} bought] {object}", 'unmatched "]"', "balance"),
        ("{subject} bought {object} for {object}", "{object} twice", "once"),
        ("{subject} [bought] {object}", "two slots in a row", "put words"),
        ("{subject} bought {object} for {fees}", "no qualifier", "write {fee}"),
        ("{subject} bought {object} in {town}", "no qualifier", ":town iobie:qualifies :took"),
        ("{subject} took {object}" + " [a] [b] [c] [d]" * 9, "more than 512", "split"),
    ],
)
def test_a_bad_template_is_reported_with_its_line(english, rules, template, problem, fix):
    file = rules(f'{DEALS}ex:took iobie:template\n"{template}" .')
    [error] = [finding for finding in check([file]).findings if finding.severity == "error"]
    assert problem in error.problem and fix in error.fix
    assert template in file.read_text().splitlines()[error.line - 1]
    with pytest.raises(iobie_py.IobieError, match="iobie:template of took"):
        english.with_ontologies(file).extract("Acme")


def test_a_veto_silences_triggers_and_the_model(stated):
    expected = {
        "Ada Byron is the marketing director of Acme.": "",
        "Acme's marketing director, Ada Byron, resigned.": "",
        "Ada Byron is the acting president of Acme.": "",
        "Ada Byron is the director of Acme.": "Ada Byron headOf Acme",
        "Ada Byron, the marketing director of Acme, is the president of Globex.": (
            "Ada Byron headOf Globex"
        ),
        "Ada Byron studied briefly at Harvard University.": "",
        "Ada Byron attended Harvard University.": "",
    }
    vetoes = 'gen:headOf iobie:unless "marketing director of", "acting" .'
    vetoes += 'gen:educatedAt iobie:unless "briefly", "attended" .'
    assert all(stated(FIRMS, expected, "headOf", "educatedAt").values())
    assert stated(FIRMS + vetoes, expected, "headOf", "educatedAt") == expected


def test_a_negative_assertion_removes_stated_and_inferred_facts(stated):
    texts = [
        "Ada Byron and Bob Stone work for Acme.",
        "Acme is a subsidiary of Globex. Globex is a subsidiary of Initech.",
        "Acme was founded in 1990. Globex was founded in 1990.",
    ]
    turtle = f"""{FIRMS} gen:employer owl:inverseOf ex:staff .
        gen:parentOrganization a owl:TransitiveProperty ."""
    denials = "".join(
        f"""[] a owl:NegativePropertyAssertion ; owl:sourceIndividual {subject} ;
            owl:assertionProperty {label} ; {target} ."""
        for subject, label, target in [
            ("ex:acme", "ex:staff", "owl:targetIndividual ex:bob"),
            ("ex:acme", "gen:parentOrganization", "owl:targetIndividual ex:initech"),
            ("ex:acme", "gen:foundingDate", 'owl:targetValue "1990"^^xsd:gYear'),
        ]
    )
    before, after = (
        set("; ".join(found.values()).split("; "))
        for own in (turtle, turtle + denials)
        for found in [stated(own, texts, "employer", "staff", "parentOrganization", "foundingDate")]
    )
    assert before - after == {
        "Bob Stone employer Acme",
        "Acme staff Bob Stone",
        "Acme parentOrganization Initech",
        "Acme foundingDate 1990",
    }


def test_amounts_and_literals_fill_slots(stated):
    turtle = f"""{FIRMS} ex:took rdfs:domain gen:Organization ; rdfs:range gen:Organization ;
            iobie:template "{{subject}} paid {{price}} for {{object}}",
                "{{subject}} absorbed {{object}} with {{staff}} employees" .
        ex:staff a owl:DatatypeProperty ; iobie:qualifies ex:took ; rdfs:range xsd:integer .
        ex:shops rdfs:range xsd:integer ; iobie:template "{{subject}} runs {{object}} shops" ."""
    expected = {
        "Acme paid $5 million for Globex.": "Acme took Globex price=$5 million",
        "Acme paid 5% for Globex.": "",
        "Acme absorbed Globex with 300 employees.": "Acme took Globex staff=300",
        "Acme runs 40 shops.": "Acme shops 40",
        "Acme runs 40 trucks.": "",
    }
    assert stated(turtle, expected, "took", "shops") == expected


def test_a_verb_settles_the_class_of_an_unknown_name(english, rules):
    file = rules(
        """ex:took rdfs:domain gen:Organization ; rdfs:range gen:Organization ;
            iobie:trigger "bought" ."""
    )
    knowledge = english.with_ontologies(file).knowledge
    tokens = english.pipeline.preprocessor(
        [Document(text="Tarvex bought Olmund and sold Greenland.")]
    )
    votes = knowledge.cue_hits(tokens, tokens.index, tokens.index + 1)
    assert [tokens.text(row, row + 1) for row in votes.row] == ["Tarvex", "Olmund"]
    assert {knowledge.schema.classes[own] for own in votes.classes} == {"Organization"}


def test_check_names_the_terms_that_nothing_can_produce(iobie, rules):
    file = rules(
        """ex:Ship a owl:Class . ex:Ferry rdfs:subClassOf ex:Ship ; iobie:precededBy "aboard" .
        ex:Firm owl:equivalentClass gen:Organization . ex:Cargo a owl:Class .
        ex:docks iobie:template "{subject} chartered {object} for {price}" .
        ex:docks owl:inverseOf ex:hosts .
        ex:carries iobie:trigger "carries" ; rdfs:range ex:Cargo .
        ex:tonnage a owl:DatatypeProperty ."""
    )
    said = iobie("ontology", "check", file).stdout
    assert re.findall(r"rules.ttl:(\d+): warning: nothing can produce the \w+ (\w+)", said) == [
        ("8", "Cargo"),
        ("12", "tonnage"),
    ]
    assert '"carries" states carries can never fire' in said and said.count("warning") == 3


def test_check_is_brief_on_a_large_ontology(english, shared):
    report = check([shared / "ontologies/schemaorg-current-https.ttl"], model=english.knowledge)
    classes, properties = (f.problem for f in report.findings if "can produce" in f.problem)
    assert re.search(r"\d{3} classes: .* more$", classes) and len(classes + properties) < 300
