#!/usr/bin/env python3
"""Compile WordNet, first names and word clusters into the bundled lexicon.

    scripts/models/lexicon.py -o iobie_py/data/lexicon.json.gz

Needs NLTK's `wordnet`, `omw-1.4` and `names` data, and spaCy's `en_core_web_lg` for its vectors.
"""

import argparse
import gzip
import re
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import spacy
from nltk.corpus import names, wordnet
from scipy.cluster.vq import kmeans2

from iobie_py.lang.lexicon import Lexicon

CLUSTERED_WORDS = 150_000
BRANCHES = (64, 8, 8, 8)
GENDERED_GLOSS = {
    "female": re.compile(r"(\w+ ){0,2}(woman|female|girl|wife|mother|sister|daughter)\b"),
    "male": re.compile(r"(\w+ ){0,2}(man|male|boy|husband|father|brother|son)\b"),
}


def add_wordnet(lexicon: Lexicon) -> None:
    numbers: dict[Any, int] = {}
    lexicon.supersense_names = sorted({synset.lexname() for synset in wordnet.all_synsets()})

    def number(synset: Any, below: tuple[Any, ...] = ()) -> int:
        if synset not in numbers:
            above = sorted(set(synset.hypernyms() + synset.instance_hypernyms()) - set(below))
            lexicon.hypernym.append(number(above[0], (*below, synset)) if above else -1)
            lexicon.supersense.append(lexicon.supersense_names.index(synset.lexname()))
            numbers[synset] = len(lexicon.hypernym) - 1
        return numbers[synset]

    for part, file in (("n", "noun"), ("v", "verb"), ("a", "adj"), ("r", "adv")):
        lexicon.senses[part] = {}
        for word in sorted(word for word in wordnet.all_lemma_names(part) if "_" not in word):
            lemmas = wordnet.lemmas(word, part)
            common = [lemma for lemma in lemmas if lemma.name() == word]
            synset = (common or lemmas)[0].synset()
            lexicon.senses[part][word] = number(synset)
            if part == "n" and not common:
                lexicon.proper.add(word)
            elif synset.lexname() == "noun.person":
                for gender, gloss in GENDERED_GLOSS.items():
                    if gloss.match(synset.definition()):
                        lexicon.genders.setdefault(word, gender)
        with wordnet.open(f"{file}.exc") as lines:
            forms = (line.split() for line in lines if "_" not in line)
            lexicon.irregular[part] = {form: lemma for form, lemma, *_ in forms}


def add_names(lexicon: Lexicon) -> None:
    male = {*names.words("male.txt"), "Mr", "Mr.", "Sir", "Lord", "King", "Prince"}
    female = {*names.words("female.txt"), "Mrs", "Mrs.", "Ms", "Ms.", "Miss", "Lady", "Queen"}
    lexicon.genders |= dict.fromkeys(male, "male") | dict.fromkeys(female, "female")
    lexicon.genders |= dict.fromkeys(male & female, "either")


def cluster_paths(vectors: np.ndarray, branches: tuple[int, ...]) -> np.ndarray:
    """Each vector's leaf in a tree of k-means clusterings, as one mixed-radix number."""
    if not branches or len(vectors) <= branches[0]:
        return np.zeros(len(vectors), np.int64)
    _, labels = kmeans2(vectors, branches[0], iter=20, minit="points", seed=0)
    paths = labels.astype(np.int64) * int(np.prod(branches[1:]))
    for label in np.unique(labels):
        paths[labels == label] += cluster_paths(vectors[labels == label], branches[1:])
    return paths


def add_clusters(lexicon: Lexicon, pipeline: str) -> None:
    vocab = spacy.load(pipeline).vocab
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    words = sorted((word for word in rows if re.fullmatch(r"[^\W\d][\w.-]*", word)), key=rows.get)
    words = words[:CLUSTERED_WORDS]  # rows are in order of frequency
    vectors = vocab.vectors.data[[rows[word] for word in words]]
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    lexicon.clusters = dict(zip(words, cluster_paths(vectors, BRANCHES).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--vectors", default="en_core_web_lg")
    arguments = parser.parse_args()
    lexicon = Lexicon()
    add_wordnet(lexicon)
    add_names(lexicon)
    add_clusters(lexicon, arguments.vectors)
    packed = gzip.compress(msgspec.json.encode(lexicon, order="sorted"), mtime=0)
    arguments.output.write_bytes(packed)


if __name__ == "__main__":
    main()
