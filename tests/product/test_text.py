"""Noise, layout, homographs, dates and language, through the bundled model."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from iobie_py import Document, IobieError
from iobie_py.batching import usable
from iobie_py.cleaning import clean_name
from iobie_py.knowledge.literals import typed_value
from iobie_py.knowledge.loading.iris import XSD

STORY = "Zoë Müller was born in Besançon on 3 May 1970. She married René Lefèvre."
INVISIBLE = st.sampled_from(["\xad", "\u200b", "\ufeff", "\x1b[32m", "</b>", "<i>"])
VERBS = """chairs backs supplies funds hosts sponsors coaches heads controls finances houses
    licenses audits partners mentors insures manufactures ships powers trains judges guards"""


def mentions(document):
    return [(clean_name(document.text[m.start : m.end]), m.entity) for m in document.mentions]


def relations(document):
    """With each qualifier's words in place of its offsets, which noise moves."""

    def worded(qualifier):
        return replace(qualifier, span=clean_name(document.text[slice(*qualifier.span)]))

    return [replace(r, qualifiers=list(map(worded, r.qualifiers))) for r in document.relations]


@given(st.lists(st.tuples(st.integers(0, len(STORY)), INVISIBLE), max_size=5))
def test_noise_changes_nothing(english, insertions):
    text = unicodedata.normalize("NFD", STORY)
    for place, noise in sorted(insertions, reverse=True):
        text = text[:place] + noise + text[place:]
    noisy, clean = english.extract([text.replace(" was", "🙂 was"), STORY])
    assert (mentions(noisy), relations(noisy)) == (mentions(clean), relations(clean))
    assert noisy.entities == clean.entities


@pytest.mark.parametrize(
    "layout",
    [
        "Attendees:\n{}\n{}\n",
        "- {}\n- {}",
        "{}\t{}",
        "| {} | {} |",
        "An interview with {}\n{} was born in a small town by the sea.",
        "{} -who married {}- was born here.",
        "{}\n" + "=" * 10_000 + "\n{}",
    ],
    ids=range(7),
)
def test_names_stay_apart(english, layout):
    names = ["Nora Quill", "Tom Vance"]
    assert [e.name for e in english.extract(layout.format(*names)).entities] == names


def test_wrapped_prose_is_one_sentence(english, facts):
    text = "In the spring of that year the chemist Nora\nQuill founded Copperleaf Robotics."
    assert ("Copperleaf Robotics", "founder", "Nora Quill") in facts(english.extract(text))


def test_a_headline_is_not_one_name(english):
    document = english.extract("Harlow Joins Microsoft in Boston to Unveil New Video Tools")
    assert [entity.name for entity in document.entities] == ["Harlow", "Microsoft", "Boston"]


def test_a_verb_that_is_also_a_noun_keeps_its_direction(english, rules, facts):
    verbs = VERBS.split()
    turtle = " ".join(f'ex:{v} a owl:ObjectProperty ; iobie:trigger "{v}" .' for v in verbs)
    model = english.with_ontologies(rules(turtle))
    for subject in "Mary Smith", "Microsoft":
        documents = model.extract([f"{subject} {verb} Copperleaf Robotics." for verb in verbs])
        found = {fact for document in documents for fact in facts(document) if fact[1] in verbs}
        assert found == {(subject, verb, "Copperleaf Robotics") for verb in verbs}


def test_a_cue_takes_no_pronoun_or_time(english, rules):
    model = english.with_ontologies(rules('ex:Ship a owl:Class ; iobie:precededBy "aboard" .'))
    document = model.extract("Ann went aboard last year. We met aboard their boat, aboard Zephyr.")
    assert [e.name for e in document.entities if e.type == "Ship"] == ["Zephyr"]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Obama visited Berlin. Barack Obama was born in Honolulu.", 1),
        ("Mr. Vance was born in Leeds. Mrs. Vance was born in Paris.", 2),
    ],
)
def test_people_who_share_a_surname(english, text, people):
    assert sum(e.type == "Person" for e in english.extract(text).entities) == people


def test_a_lifespan_is_two_dates(english, facts):
    found = facts(english.extract("Mary Smith (1901–1980) was a painter."))
    assert found == {("Mary Smith", "birthDate", "1901"), ("Mary Smith", "deathDate", "1980")}


@pytest.mark.parametrize(
    ("text", "datatype", "value"),
    [
        ("1303 BC", "date", "-1302"),
        ("AD 14", "date", "0014"),
        ("3 May 2020 at 10:00 PM", "dateTime", "2020-05-03T22:00:00"),
        ("10:00 PM EST on May 3, 2020", "dateTime", "2020-05-03T22:00:00-05:00"),
        ("2020-05-03T10:00:00+02:00", "dateTime", "2020-05-03T10:00:00+02:00"),
        ("3 May 2020, 10:00 CST", "dateTime", "3 May 2020, 10:00 CST"),
        ("12:30 a.m.", "time", "00:30:00"),
    ],
)
def test_dates_and_times(text, datatype, value):
    assert typed_value(text, [XSD + datatype])[0] == value


def test_prose_in_another_language_is_left_out(english):
    german = "Die Firma wurde vor vielen Jahren gegründet und stellt seitdem kleine Roboter her."
    texts = german, f'Ada said: "{german}"', "Juan de la Cruz\nZoë Müller\n" * 9, "Guten Tag."
    documents, errors = [Document(id=str(n), text=text) for n, text in enumerate(texts)], []
    assert list(usable(documents, "en", False, errors.append)) == documents[1:]
    assert "'de'" in str(errors[0])
    assert list(usable(documents, "de", False, errors.append)) == documents
    with pytest.raises(IobieError, match="not in English"):
        english.extract(german)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Ada Brook was born in 1303 BC.", {"birthDate": "-1302"}),
        ("Ada Brook was born on 1859-05-15.", {"birthDate": "1859-05-15"}),
        ("Ada Brook was born on the 3rd of October 1971.", {"birthDate": "1971-10-03"}),
        ("Ada Brook (1902–1981) was a painter.", {"birthDate": "1902", "deathDate": "1981"}),
    ],
)
def test_a_date_is_taken_whole(english, facts, text, wanted):
    assert facts(english.extract(text)) == {("Ada Brook", *pair) for pair in wanted.items()}


def test_respectively_pairs_in_order(english, facts):
    text = "Ada Brook and Tom Hale were born in Oslo and Madrid, respectively."
    assert facts(english.extract(text)) == {
        ("Ada Brook", "birthPlace", "Oslo"),
        ("Tom Hale", "birthPlace", "Madrid"),
    }


def test_a_name_written_surname_first_is_one_person(english):
    assert [entity.name for entity in english.extract("Author: Brook, Anna").entities] == [
        "Brook, Anna"
    ]
