"""The worked example of Žitnik and Bajec, and the pairs that long documents give."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from iobie_py import Document, Mention, Relation
from iobie_py.document import labels
from iobie_py.knowledge import Knowledge
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tables.edges import Edges
from iobie_py.tables.mentions import Results
from iobie_py.tasks.batch import Batch, Mode, View
from iobie_py.tasks.coreference.clustering import cluster
from iobie_py.tasks.coreference.resolution import candidate_pairs
from iobie_py.tasks.relations import facts
from iobie_py.tasks.relations.within_sentences import sentence_pairs
from iobie_py.tasks.skip_mention import pair_chains, skip_pairs
from iobie_py.templates.feature_sets import read_feature_set
from iobie_py.training.coreference import coreference_labels
from iobie_py.training.relations import pair_labels

TEXT = (
    "John is married to Jena. He is a mechanic at OBI and she also works there. It is a DIY market."
)
ENTITIES = {"John": "j", "Jena": "e", "He": "j", "mechanic": "m", "OBI": "o", "she": "e"}
ENTITIES |= {"there": "o", "It": "o", "DIY market": "o"}
NAMES = list(ENTITIES)


def gold_view(document, mode=Mode.BOUNDARIES):
    knowledge = Knowledge([], *labels([document]))
    batch = Batch([document], Preprocessor("xx")([document]), knowledge, None)
    view = View(batch, mode, batch.annotations.spans)
    return view, view.candidates(None)


@pytest.fixture(scope="module")
def example():
    return Document(
        text=TEXT,
        layers=["mentions", "coreference", "relations"],
        mentions=[
            Mention(TEXT.index(name), TEXT.index(name) + len(name), None, entity)
            for name, entity in ENTITIES.items()
        ],
        relations=[Relation("marriedTo", "j", "e", (0, 1)), Relation("worksAt", "j", "o", (2, 4))],
    )


def chains(sequences):
    pairs, found = sequences.table, []
    for a, b, starts in zip(pairs.a, pairs.b, sequences.starts, strict=True):
        found += [[NAMES[a]]] * int(starts)
        found[-1].append(NAMES[b])
    return found


def by_name(pairs, gold):
    rows = zip(pairs.a, pairs.b, gold, strict=True)
    return {(NAMES[a], NAMES[b]): label for a, b, label in rows if label}


def test_the_papers_coreference_sequences(example):
    view, mentions = gold_view(example)
    settings = read_feature_set("paper").coreference
    problems = pair_chains(candidate_pairs(mentions, settings), settings)

    def labelled(sequences):
        return by_name(sequences.table, coreference_labels(view, sequences.table))

    assert len(problems) == 26
    assert chains(problems[0]) == [NAMES]
    assert chains(problems[1]) == [
        ["John", "He", "OBI", "there", "DIY market"],
        ["Jena", "mechanic", "she", "It"],
    ]
    assert set(labelled(problems[0])) == {("there", "It"), ("It", "DIY market")}
    assert set(labelled(problems[1])) == {("John", "He"), ("OBI", "there"), ("there", "DIY market")}
    assert set(labelled(problems[2])) == {("OBI", "It")}
    assert set(labelled(problems[3])) == {("Jena", "she"), ("OBI", "DIY market")}

    a, b = np.array([[NAMES.index(n) for n in pair] for p in problems for pair in labelled(p)]).T
    entity = cluster(mentions, Edges(a, b, a, np.ones(len(a))), one_antecedent=False)
    assert entity.tolist() == [0, 1, 0, 3, 4, 1, 4, 4, 4]


def test_the_papers_relation_sequences(example):
    view, mentions = gold_view(example, Mode.ENTITIES)
    settings = read_feature_set("paper").relations
    tables = [own.table for own in pair_chains(sentence_pairs(mentions, settings), settings)]
    found = [by_name(pairs, pair_labels(view, pairs).labels) for pairs in tables]
    assert found == [{("John", "Jena"): 1}, {("He", "OBI"): 3}, {}, {}]


@given(st.lists(st.integers(0, 3), max_size=25), st.integers(0, 6))
def test_skip_sequences_hold_each_near_pair_once(groups, distance):
    groups = np.sort(np.array(groups, np.int64))
    pairs = skip_pairs(None, np.arange(len(groups)), groups, distance)
    assert sorted(zip(pairs.a, pairs.b, strict=True)) == [
        (a, b)
        for a, b in combinations(range(len(groups)), 2)
        if groups[a] == groups[b] and b - a <= distance + 1
    ]


def test_entity_pairs_grow_in_proportion_to_the_document():
    def pair_count(size):
        mentions = [Mention(2 * n, 2 * n + 1, "Thing", f"e{n}") for n in range(size)]
        related = [Relation("near", "e0", "e1")]
        view, table = gold_view(Document(text="x " * size, mentions=mentions, relations=related))
        grouped = Results(table, view.batch.annotations.entity, None, None, Edges.none())
        return len(facts.entity_pairs(grouped, 30))

    assert 9 < pair_count(5000) / pair_count(500) < 11
