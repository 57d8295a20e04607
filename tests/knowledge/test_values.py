"""Values in plain text, without a model."""

import calendar
from datetime import date, timedelta
from decimal import Decimal

import pytest
from babel.numbers import format_currency, list_currencies
from hypothesis import given, settings
from hypothesis import strategies as st

from iobie_py.document import Document, Entity, Mention, Qualifier, Relation
from iobie_py.knowledge.literals import document_date, typed_value, value_spans, values_in
from iobie_py.knowledge.loading.iris import XSD
from iobie_py.lang.en import units

WEDNESDAY = date(2021, 3, 10)


def amounts(text, language="en"):
    found = values_in(text, XSD + "decimal", language=language)
    return [f"{v.value} {v.unit or ''}".strip() if v.value else None for v in found]


def dates(text, today=None, language="en"):
    return [v.value for v in values_in(text, XSD + "date", today=today, language=language)]


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("$11bn", "11000000000 USD"),
        ("340 million euros", "340000000 EUR"),
        ("A$5m", "5000000 AUD"),
        ("US$ 2.5 billion", "2500000000 USD"),
        ("US $39.00", "39.00 USD"),
        ("$US9 billion", "9000000000 USD"),
        ("$3 million CAD", "3000000 CAD"),
        ("£5.2m", "5200000 GBP"),
        ("Rs 40 crore", "400000000 INR"),
        ("₹1,20,000", "120000 INR"),
        ("€1,200", "1200 EUR"),
        ("15 €", "15 EUR"),
        ("CHF 7.5m", "7500000 CHF"),
        ("2.28bn Swiss francs", "2280000000 CHF"),
        ("half a million dollars", "500000 USD"),
        ("twenty-five thousand yen", "25000 JPY"),
        ("two and a half billion yuan", "2500000000 CNY"),
        ("90 pence", "0.90 GBP"),
        ("34 cents", "0.34 USD"),
        ("-$5", "-5 USD"),
        ("5 million pounds sterling", "5000000 GBP"),
        ("20%", "20 %"),
        ("4.5 per cent", "4.5 %"),
        ("−0.3 percent", "-0.3 %"),
        ("a quarter of a percent", "0.25 %"),
        ("300 mg", "300 mg"),
        ("5,000 km", "5000 km"),
        ("2.5 GW", "2.5 GW"),
        ("12 kWh", "12 kW.h"),
        ("3 square miles", "3 [mi_i]2"),
        ("40 µg/kg per day", "40 ug/kg/d"),
        ("0.5 mg kg(-1)", "0.5 mg/kg"),
        ("117 mg/m(2)", "117 mg/m2"),
        ("2 ml/100 g", "2 mL/(100.g)"),
        ("66.6 ± 10.9 mg", "66.6 mg"),
        ("2m barrels a day", "2000000 [bbl_us]/d"),
        ("-4 °C", "-4 Cel"),
        ("three weeks", "3 wk"),
        ("one hundred and five", "105"),
        ("two million three hundred thousand", "2300000"),
        ("two thousand five hundred", "2500"),
        ("$70 000", "70000 USD"),
        (".5", "0.5"),
    ],
)
def test_an_amount_is_found_whole_and_read(words, value):
    text = f"It came to {words} in all."
    (found,) = values_in(text, XSD + "decimal")
    assert (text[found.start : found.end], *amounts(text)) == (words, value)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It cost $5-6 million.", ["5000000 USD", "6000000 USD"]),
        ("It cost between 3 and 4 billion euros.", ["3000000000 EUR", "4000000000 EUR"]),
        ("It cost €2m–€3m.", ["2000000 EUR", "3000000 EUR"]),
        ("It fell from 7 to 5 percent.", ["7 %", "5 %"]),
        ("Take 10–20 mg.", ["10 mg", "20 mg"]),
        ("It went from $500 to $2 million.", ["500 USD", "2000000 USD"]),
        ("Sales rose $2 to $5 billion.", ["2 USD", "5000000000 USD"]),
        ("It rose in 2005 to 6 percent.", ["2005", "6 %"]),
        ("It cost 5 million pesos.", [None]),
        ("In Mexico it cost 5 million pesos.", ["5000000 MXN"]),
        ("In Mexico and Chile it cost 5 million pesos.", [None]),
        ("It cost $5. All sums are in Canadian dollars.", [None]),
        ("It cost $5 (A$7).", [None, "7 AUD"]),
        ("Australia's prices rose, Sydney's most, to $5.", [None]),
        ("A firm from Canada paid $5.", ["5 USD"]),
        ("It was 300 pounds.", [None]),
        ("It weighs 300 pounds.", ["300 [lb_av]"]),
        ("They sold 2 million pounds of beef.", ["2000000 [lb_av]"]),
        ("The London firm paid 2 million pounds.", ["2000000 GBP"]),
        ("It holds 9 tons, or 1 781 kg.", [None, "1", None]),
        ("It has 5m users and a mast 5m high.", [None, "5 m"]),
        ("It cost €1.200,50.", [None]),
        ("The two won at Euro 2004 with an AMD 64.", ["2", "2004", "64"]),
        ("It rose 2 percentage points in the 1990s.", ["2"]),
    ],
)
def test_context_decides_or_leaves_it_open(text, values):
    assert amounts(text) == values


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    st.integers(1, 10**12),
    st.sampled_from(["EUR", "GBP", "CAD", "AUD", "INR", "BRL", "CHF", "SEK", "ZAR", "MXN", "CNY"]),
    st.sampled_from(["standard", "name"]),
)
def test_money_as_cldr_writes_it_is_read_back(cents, code, style):
    written = format_currency(Decimal(cents) / 100, code, locale="en", format_type=style)
    (found,) = values_in(f"It cost {written} then.", XSD + "decimal")
    assert (Decimal(found.value) * 100, found.unit) == (cents, code)


def test_no_unit_has_the_code_of_a_currency():
    assert not {*units._codes().values()} & list_currencies()


PIECES = (
    "$|US|€|5|0|1,200|.|-|–| | |to |and |m|bn|%|May|March |2021|BC|kg|/|one|half a|İ|٣|½|last |ago"
)


@settings(deadline=None, derandomize=True, max_examples=400)
@given(
    st.lists(st.sampled_from([*PIECES.split("|"), "\xad", "\n", "days ", "Monday"])).map("".join)
)
def test_values_are_in_order_in_any_text(text):
    for datatype in "decimal", "date", "dateTime", "time":
        found = values_in(text, XSD + datatype, today=WEDNESDAY)
        edges = [0, *(edge for value in found for edge in value[:2]), len(text)]
        assert edges == sorted(edges)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2001–05", ["2001", "2005"]),
        ("1999-00", ["1999", "2000"]),
        ("2021-03", ["2021-03"]),
        ("3–5 March 2021", ["2021-03-03", "2021-03-05"]),
        ("March 3-5, 2021", ["2021-03-03", "2021-03-05"]),
        ("from 28 December to 2 January 2021", ["2020-12-28", "2021-01-02"]),
        ("between March and May 2021", ["2021-03", "2021-05"]),
        ("(100–44 BC)", ["-0099", "-0043"]),
        ("(1303–1213 BC)", ["-1302", "-1212"]),
        ("03/04/1980", [None]),
        ("It runs until at least 2024, with at least 2024 seats.", ["2024"]),
        (
            "It cut 5000 jobs, 1200 cars and more than 1700 at 0930; see the 2004 accounts.",
            ["2004"],
        ),
        ("on 4 May, and last year, and on Tuesday", [None]),
    ],
)
def test_dates_and_their_ranges(text, values):
    assert dates(text) == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It opened yesterday and shuts tomorrow.", ["2021-03-09", "2021-03-11"]),
        ("It opened last year, and shuts next month.", ["2020", "2021-04"]),
        ("It said on Friday that it will shut on Monday.", ["2021-03-05", "2021-03-15"]),
        ("On Wednesday it shut.", ["2021-03-10"]),
        ("It will be opened on Friday.", ["2021-03-12"]),
        ("It opened in November.", ["2020-11"]),
        ("It opens in November.", ["2021-11"]),
        ("It will open in January.", ["2022-01"]),
        ("It opened on 2 February.", ["2021-02-02"]),
        ("It opened last March, or in June last year.", ["2020-03", "2020-06"]),
        ("It opened three years ago.", ["2018"]),
        ("It opened on Monday, 1 March 2021.", ["2021-03-01"]),
        ("It opened about 20 years ago.", [None]),
        ("It opened in 1998 and shut in June.", ["1998", None]),
        ("The meeting on Friday.", [None]),
        ("It will sell two troubled units on Friday.", [None]),
        ("It was due on Friday.", [None]),
        ("It will open next Friday.", [None]),
        ("Over the last year, Theresa May read the Sunday Times and USA Today.", []),
    ],
)
def test_relative_dates_count_from_the_date_of_the_text(text, values):
    assert dates(text, WEDNESDAY) == values


@settings(deadline=None, derandomize=True)
@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(1, 6))
def test_a_weekday_is_the_nearest_in_the_direction_of_the_tense(today, days):
    for verb, day in ("met", today - timedelta(days)), ("will meet", today + timedelta(days)):
        name = calendar.day_name[day.weekday()]
        assert dates(f"They {verb} on {name}.", today) == [day.isoformat()]


@pytest.mark.parametrize(
    ("stated", "day"),
    [
        ("2021-03-10T09:00:00Z", WEDNESDAY),
        ("10 March 2021", WEDNESDAY),
        (WEDNESDAY, WEDNESDAY),
        ("2021", None),
        ("10/03/2021", None),
        (None, None),
    ],
)
def test_the_date_of_a_document(stated, day):
    assert document_date(Document(text="", meta={"date": stated})) == day


def test_spans_and_literals_take_the_date_of_the_text(parse):
    text = "It opened last year."
    tokens, wanted = parse(text), [XSD + "date"]
    assert value_spans(tokens, 0, len(tokens), wanted) == []
    assert value_spans(tokens, 0, len(tokens), wanted, today=WEDNESDAY) == [(2, 4)]
    assert typed_value(text, wanted, (10, 19), today=WEDNESDAY) == ("2020", XSD + "gYear")


def test_another_language_has_only_what_digits_say():
    assert amounts("2,5 und 1.200 und 7", "de") == ["2.5", None, "7"]
    assert dates("am 25.04.2020, 2020-04-26 und 1999", None, "de") == [
        "2020-04-25",
        "2020-04-26",
        "1999",
    ]


@pytest.mark.parametrize(
    ("name", "words", "kept"),
    [
        ("dealValue", "$5m", [("5000000", "USD")]),
        ("dealValue", "20%", []),
        ("purchasePrice", "5 years", []),
        ("dealValue", "$5-6m", [("$5-6m", None)]),
        ("stakePercent", "20%", [("20", "%")]),
        ("stakePercent", "$5m", []),
        ("revenueGrowth", "20%", [("20", "%")]),
        ("doseAmount", "300 mg", [("300", "mg")]),
    ],
)
def test_numbers_keep_their_unit_in_relations_claims_and_qualifiers(know, name, words, kept):
    knowledge = know(f":{name} rdfs:range xsd:decimal . :sold a owl:ObjectProperty .")
    span = 2, 2 + len(words)
    document = Document(
        text=f"A {words}",
        mentions=[Mention(0, 1, entity="a"), Mention(*span, entity="v")],
        entities=[Entity("a"), Entity("b"), Entity("v")],
        relations=[Relation(name, "a", "v", (0, 1))],
        claims=[Relation(name, "b", "v", status="planned")],
    )
    document.relations.append(Relation("sold", "a", "b", qualifiers=[Qualifier(name, "v", span)]))
    done = knowledge.complete(document)
    values = {entity.id: (entity.value, entity.unit) for entity in done.entities}
    for facts in done.relations[:-1], done.claims, done.relations[-1].qualifiers:
        assert [values[fact.object] for fact in facts] == kept
