import json
import re
from collections import Counter
from itertools import count
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from iobie_py.document import Document, Entity, Mention, Relation, labels
from iobie_py.errors import OutputError, SettingsError
from iobie_py.formats import checked, read
from iobie_py.knowledge import Knowledge
from iobie_py.saving import save as save_as

HOLDS = {  # beside mentions, types and chains
    "jsonl": {"text", "fragments", "links", "pairs"},
    "turtle": {"text", "fragments", "links", "pairs"},
    "brat": {"text", "fragments", "links", "pairs"},
    "labelstudio": {"text", "pairs"},
    "conll2012": set(),
    "conllu": {"fragments", "links"},
    "dygie": {"pairs"},
    "docred": {"facts"},
}
STORY = Document(
    id="d",
    text="Zoë joined Acme. She left the anti-Acme club.",
    mentions=[
        Mention(0, 3, "Person", "a"),
        Mention(11, 15, "Org", "b"),
        Mention(17, 20, "Person", "a"),
        Mention(35, 39, "Org", "b"),
    ],
    relations=[Relation("worksFor", "a", "b", (0, 1))],
)
SCHEMA = Knowledge([], ["Person", "Org", "B-x"], ["worksFor", "part-of"]).schema
each_target = pytest.mark.parametrize("target", HOLDS)
runs = count()


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")

    def written(target, *documents):
        path = folder / str(next(runs))
        return path, save_as(map(checked, documents), path, SCHEMA, to=target, evidence="text")

    return written


def annotations(document, holds):
    """What must survive, with offsets that count only visible characters unless the text does."""

    def place(mention):
        spans = mention.fragments if "fragments" in holds and mention.fragments else [mention.span]
        offsets = [edge for span in spans for edge in span]
        if "text" in holds:
            return tuple(offsets)
        return tuple(len("".join(document.text[:edge].split())) for edge in offsets)

    places = list(map(place, document.mentions))
    chains = {
        entity: frozenset(
            p for p, m in zip(places, document.mentions, strict=True) if m.entity == entity
        )
        for entity in {mention.entity for mention in document.mentions}
    }
    found = {
        "text": document.text if "text" in holds else "".join(document.text.split()),
        "types": Counter((p, m.type) for p, m in zip(places, document.mentions, strict=True)),
        "chains": set(chains.values()),
    }
    if "links" in holds:
        found["links"] = {(chains[e.id], e.link) for e in document.entities if e.link}
    if "pairs" in holds:
        found["pairs"] = {(r.type, *(places[i] for i in r.mentions)) for r in document.relations}
    if "facts" in holds:
        found["facts"] = {(r.type, chains[r.subject], chains[r.object]) for r in document.relations}
    return found


@st.composite
def stories(draw):
    """Mentions start and end anywhere, even inside words, and nest and cross at will."""
    words = st.sampled_from(
        ["Ada", "é", "e\u0301", "😀", "(", ")", "#", "|", "-", "_", '"', "%", "."]
    )
    gaps = st.sampled_from(["", " ", " ", "\xa0", "\t", "\n", "\r\n", "\n\n", "\u2028"])
    text = "".join(map("".join, draw(st.lists(st.tuples(words, gaps), min_size=1, max_size=10))))
    visible = st.sampled_from([at for at, character in enumerate(text) if not character.isspace()])
    ends = st.tuples(visible, visible).map(lambda pair: (min(pair), max(pair) + 1))
    mentions = [
        Mention(*span, draw(st.sampled_from(["Person", "B-x", None])), draw(st.sampled_from("abc")))
        for span in draw(st.lists(ends, min_size=1, max_size=5, unique=True))
    ]
    for mention in mentions:
        first, last = (mention.start, mention.start + 1), (mention.end - 1, mention.end)
        between = text[first[1] : last[0]]
        if between.strip() and draw(st.booleans()):
            mention.fragments = [first, last]
    index = st.integers(0, len(mentions) - 1)
    stated = draw(
        st.lists(st.tuples(st.sampled_from(["worksFor", "part-of"]), index, index), max_size=3)
    )
    link = draw(st.sampled_from([None, "D01", "MESH:D-1", "https://example.org/A_(b),%20c"]))
    return Document(
        id="d",
        text=text,
        mentions=mentions,
        entities=[Entity(mentions[0].entity, link=link)],
        relations=[
            Relation(t, mentions[a].entity, mentions[b].entity, (a, b)) for t, a, b in stated
        ],
    )


@each_target
@given(stories())
def test_what_is_not_counted_as_lost_comes_back(written, target, document):
    path, lost = written(target, document)
    (copy,) = read(path, format="nif" if target == "turtle" else None)
    before, after = (annotations(d, HOLDS[target]) for d in (document, copy))
    dropped = lost["mentions that cross another of their chain"]
    untyped = lost["types of mentions that cross another"]
    assert len(copy.mentions) == len(document.mentions) - dropped
    assert (before["types"] - after["types"]).total() == dropped + untyped
    excused = {"types"} | ({"chains", "links"} if dropped else set())
    if lost["relations across sentences"]:
        assert len(before["pairs"] - after["pairs"]) == lost["relations across sentences"]
        excused.add("pairs")
    for part in before.keys() - excused:
        assert after[part] == before[part], part
    assert len({mention.span for mention in copy.mentions}) == len(copy.mentions)
    for mention in copy.mentions if copy.tokens else ():
        assert mention.start in dict(copy.tokens) and mention.end in dict(copy.tokens).values()
        assert any(start <= mention.start < mention.end <= end for start, end in copy.sentences)


@each_target
def test_every_sample_converts_to_every_target(samples, target):
    documents = [
        replace(d, id=str(n))
        for n, d in enumerate(d for p in sorted(Path().iterdir()) for d in read(p))
    ]
    schema = Knowledge([], *labels(documents)).schema
    lost = save_as(documents, "out", schema, to=target, evidence="text")
    copies = list(read("out", format="nif" if target == "turtle" else None))
    repeated = 1 if target == "turtle" else lost["further mentions of one span"]
    repeated -= target == "brat"  # which makes a mention of one qualifier's words
    assert len(copies) == len(documents)
    assert (
        sum(len(d.mentions) for d in copies) == sum(len(d.mentions) for d in documents) - repeated
    )


@pytest.mark.parametrize("target", sorted(HOLDS.keys() - {"jsonl", "turtle"}))
def test_a_span_is_written_once(written, target):
    twice = replace(STORY, mentions=[*STORY.mentions, Mention(0, 3, "Org", "c")])
    path, lost = written(target, twice)
    assert (len(next(read(path)).mentions), lost["further mentions of one span"]) == (4, 1)


@pytest.mark.parametrize(
    "target, expected",
    [
        ("jsonl", {}),
        ("conllu", {"relations": 3}),
        ("conll2012", {"relations": 3, "links": 1}),
        ("dygie", {"inferred facts": 1, "relations across sentences": 1, "links": 1}),
        ("labelstudio", {"inferred facts": 1, "links": 1}),
    ],
)
def test_losses_are_counted(written, target, expected):
    more = [Relation("left", "a", "b", (2, 1)), Relation("employs", "b", "a", inferred=True)]
    document = replace(STORY, entities=[Entity("b", link="Q1")], relations=STORY.relations + more)
    assert written(target, document)[1] == expected


def test_a_relation_between_entities_goes_to_their_closest_mentions(written, shown):
    path, lost = written("brat", replace(STORY, relations=[Relation("worksFor", "a", "b")]))
    assert (shown(next(read(path)))[1], lost.total()) == ([("She", "worksFor", "Acme")], 1)


def test_a_relation_between_entities_comes_back_from_rdf(written):
    path, _ = written("turtle", replace(STORY, relations=[Relation("worksFor", "a", "b")]))
    assert next(read(path)).relations == [Relation("worksFor", "e1", "e2")]


def test_a_token_that_ends_where_a_mention_starts_is_outside_it(written):
    document = Document(
        id="d", text="(Ada)", tokens=[(0, 1), (1, 4), (4, 5)], mentions=[Mention(1, 4, "P")]
    )
    assert json.loads(written("dygie", document)[0].read_bytes())["ner"] == [[[1, 1, "P"]]]


def test_conll2012_suits_the_reference_scorer(written):
    """It splits at tabs, takes only numbers for chains, and handles every "(" before any ")"."""
    spans = [(0, 7), (0, 3), (4, 11), (8, 15), (16, 19)]
    document = Document(
        id="a b#2", text="Ada Bob Cyd Dee Eve", mentions=[Mention(*s, entity="x") for s in spans]
    )
    path, lost = written("conll2012", document)
    first, *rows, _, last = path.read_text().splitlines()
    assert (first, last) == ("#begin document (a b); part 002", "#end document")
    assert [row.split("\t")[-1] for row in rows] == ["(0|(0)", "0)", "(0", "0)", "(0)"]
    assert lost == {"mentions that cross another of their chain": 1}
    assert next(read(path)).id == "a b#2"


def test_conll2012_does_not_claim_chains_that_nobody_annotated(written):
    path, _ = written("conll2012", Document(id="d", text="Ada", mentions=[Mention(0, 3, "P")]))
    assert next(read(path)).layers == ["mentions"]


def test_conllu_keeps_the_spacing_and_the_title(written):
    document = replace(STORY, text=STORY.text + "\n\nThe end", meta={"title": "A move"})
    (copy,) = read(written("conllu", document)[0])
    assert (copy.text, copy.meta) == (document.text, document.meta)


def test_brat_has_a_configuration_and_stays_inside_its_folder(written):
    path, _ = written("brat", *(replace(STORY, id=name) for name in ("../a.txt", "A", "/")))
    assert sorted(file.stem for file in path.glob("*.ann")) == ["A-2", "a", "document"]
    sections = re.split(r"\[\w+\]", (path / "annotation.conf").read_text())
    assert sections[1].split() == ["Org", "Person"]
    assert re.findall(r"^\S+", sections[2], re.MULTILINE) == [
        "worksFor",
        "Coreference",
        "<OVERLAP>",
    ]


def test_brat_never_replaces_corrections(written):
    path, _ = written("brat", STORY)
    with pytest.raises(OutputError, match="new or empty"):
        save_as([replace(STORY, mentions=[], relations=[])], path, SCHEMA, to="brat")
    assert len(next(read(path)).mentions) == 4


def test_label_studio_gets_predictions_and_their_interface(written, caplog):
    mentions = [replace(mention, confidence=0.5) for mention in STORY.mentions]
    path, _ = written("labelstudio", replace(STORY, mentions=mentions))
    assert json.loads(path.read_bytes())[0].keys() == {"data", "predictions"}
    assert next(read(path)).id == "d"
    view = ElementTree.fromstring(re.search("<View>.*", caplog.text)[0])
    assert {tag.get("value") for tag in view.iter()} >= {"Person", "Org", "worksFor", "Coreference"}


def test_a_gzipped_output_is_named_by_its_extension(tmp_path):
    save_as([checked(STORY)], tmp_path / "a.CONLLU.gz", SCHEMA)
    assert (tmp_path / "a.CONLLU.gz").read_bytes().startswith(b"\x1f\x8b")
    assert next(read(tmp_path)).text == STORY.text
    with pytest.raises(SettingsError, match="names no format"):
        save_as([STORY], tmp_path / "a.pdf", SCHEMA)


@pytest.mark.parametrize(
    "words, type, head",
    [("the old mayor of Leeds", "person", 3), ("Ada Byron", "person", 1), ("Acme Ltd", "org", 2)],
)
def test_conllu_gives_each_mention_its_head(written, words, type, head):
    document = Document(id="d", text=f"{words} left.", mentions=[Mention(0, len(words), type)])
    content = written("conllu", document)[0].read_text()
    assert "# global.Entity = eid-etype-head\n" in content
    assert f"Entity=(e1-{type}-{head}\n" in content
