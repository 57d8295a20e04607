import numpy as np
import pytest
from msgspec.structs import replace

from iobie_py.document import Document, Entity, Mention, Relation
from iobie_py.errors import CorpusError
from iobie_py.formats import checked

DOCUMENT = Document(
    id="d", text="Ada joined Acme", mentions=[Mention(0, 3), Mention(11, 15, "Org", "e1")]
)


def test_singletons_get_free_ids_in_a_copy():
    assert [mention.entity for mention in checked(DOCUMENT).mentions] == ["e2", "e1"]
    assert DOCUMENT.mentions[0].entity is None


def test_layers_are_filled_in_only_where_they_are_not_stated():
    assert checked(DOCUMENT).layers == ["mentions"]
    assert checked(replace(DOCUMENT, layers=["links"])).layers == ["links"]


def test_tokens_are_sorted_and_numpy_numbers_become_plain():
    assert checked(replace(DOCUMENT, tokens=np.array([[4, 10], [0, 3]]))).tokens == [
        (0, 3),
        (4, 10),
    ]


def test_a_lone_surrogate_is_replaced_without_moving_offsets():
    assert checked(Document(text="a\ud800b")).text == "a\ufffdb"


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"text": b"Ada"}, "text"),
        ({"text": None}, "Expected `str`"),
        ({"mentions": [Mention(-1, 3)]}, "outside"),
        ({"mentions": [Mention(3, 3)]}, "empty"),
        ({"mentions": [Mention(3, 4)]}, "white space"),
        ({"mentions": [Mention("0", 3)]}, "Expected `int`"),
        ({"mentions": [Mention(0, 3, "\ud800")]}, "surrogate"),
        ({"mentions": [Mention(0, 3, confidence=98)]}, "confidence"),
        ({"mentions": [Mention(0, 3, fragments=[(0, 1), (4, 5)])]}, "fragment outside"),
        ({"tokens": [(0, 5), (4, 10)]}, "overlaps"),
        ({"sentences": [(0, 16)]}, "outside"),
        ({"layers": ["events"]}, "events"),
        ({"entities": [Entity("e1"), Entity("e1")]}, "twice"),
        ({"relations": [Relation("r", "e2", "e1")]}, "unknown entity 'e2'"),
        ({"relations": [Relation("r", "e1", "e1", (0, 1))]}, "mention 0"),
        ({"relations": [Relation("r", "e1", "e1", (1, -1))]}, "mention -1"),
        ({"relations": [Relation("r", "e1", "e1", premises=[0])]}, "premise 0"),
    ],
)
def test_invalid_documents_are_refused(changes, message):
    with pytest.raises(CorpusError, match=f"^a.jsonl:7: document 'd': .*{message}"):
        checked(replace(DOCUMENT, **changes), "a.jsonl", 7)
