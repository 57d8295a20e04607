import pytest
from hypothesis import given
from hypothesis import strategies as st

from iobie_py import Document, IobieError
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tables.keys import keys
from iobie_py.templates.paths import column

PIECES = [
    "Ada",
    "don't",
    "U.S.",
    "e\u0301",
    "🙂",
    "3.5",
    ".",
    "(",
    '"',
    " ",
    "\u00a0",
    "\r\n",
    "\n\n",
    "\t",
]


def parse(*texts, **settings):
    return Preprocessor(**settings)([Document(text=text) for text in texts])


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), max_size=3))
def test_tokens_cover_every_letter_once(texts):
    tokens = parse(*texts)
    for number, text in enumerate(texts):
        words = [tokens.text(row, row + 1) for row in tokens.index[tokens.document == number]]
        assert all(word and word == word.strip() for word in words)
        assert [c for word in words for c in word if c in "Adn3"] == [
            c for c in text if c in "Adn3"
        ]
    assert (tokens.sentence[tokens.head] == tokens.sentence).all()


def test_english_gets_lemmas_tags_parses_and_chunks():
    tokens = parse("The old mice were\nrunning home. She left.")
    assert [tokens.lexemes[word].lemma for word in tokens.lexeme[2:5]] == ["mouse", "be", "run"]
    assert tokens.sentence.tolist() == [0] * 7 + [1] * 3
    assert (tokens.head[2], tokens.dep_names[tokens.dep[2]]) == (4, "nsubj")
    assert (column(tokens, "chunk")[:5] == keys("B-NP", "I-NP", "I-NP", "B-VP", "I-VP")).all()


def test_given_tokens_and_sentences_are_respected():
    spans = [(0, 8), (9, 14), (15, 17), (18, 22)]
    document = Document(text="New York grew. It grew", tokens=spans, sentences=[(0, 17), (18, 22)])
    tokens = Preprocessor()([document])
    assert list(zip(tokens.start, tokens.end, strict=True)) == spans
    assert tokens.sentence.tolist() == [0, 0, 0, 1]


def test_another_language_gets_boundaries_alone():
    tokens = parse("Sie kam z.B. spät. Er ging.", language="de")
    assert tokens.text(2, 3) == "z.B."
    assert tokens.sentence.tolist() == [0] * 5 + [1] * 3
    assert not tokens["pos"].any()


@pytest.mark.parametrize("settings", [{"language": "klingon"}, {"pipeline": "no_such_pipeline"}])
def test_a_missing_pipeline_is_named(settings):
    with pytest.raises(IobieError, match=next(iter(settings.values()))):
        parse("Text.", **settings)


def test_an_acronym_stands_for_its_long_form_in_its_own_document_only():
    tokens = parse("They gave doxorubicin (DOX) daily. DOX is toxic.", "DOX is toxic.")
    meant = column(tokens, "meant.lower")[tokens["word"] == keys("DOX")]
    assert (meant == keys("doxorubicin", "doxorubicin", "dox")).all()
