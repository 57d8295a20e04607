#!/usr/bin/env python3
"""Train the bundled labeller of dependency paths and the default weights of the linker.

    scripts/models/open_relations/build.py CORPORA -o iobie_py/data

The labeller, and the weights of the relation prior and the type signature, are learned from
paths.tsv. The other weights start from STARTING_WEIGHTS, and are fitted on the training sets of
GUM's open genres and of BC5CDR.
"""

import argparse
import json
import math
import re
import zlib
from pathlib import Path
from urllib.parse import unquote

import msgspec
import numpy as np
from scipy import sparse

from iobie_py import read
from iobie_py.config import OpenSettings
from iobie_py.crf import choice, crfsuite
from iobie_py.document import labels
from iobie_py.knowledge import Knowledge
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.individuals.signatures import Signatures
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tables.annotations import Annotations
from iobie_py.tasks.linking.catalogue import Catalogue, Concept
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.open_relations import patterns
from iobie_py.tasks.open_relations.paths import Step
from iobie_py.training.linking import Examples, LinkedCorpus, fit_weights

NON_COMMERCIAL_GENRES = {"essay", "fiction", "letter", "podcast", "whow"}
FOLDS = 5
# The corpora have few namesakes and no descriptions, so these count for much.
STARTING_WEIGHTS = {
    **{"bias": -6.0, "label": 2.0, "variant": 2.0, "prior": 1.0, "support": 0.5, "popularity": 0.1},
    **{"similarity": 3.0, "near": 3.0, "runner_up": -4.0, "person_part": 4.0, "acronym": 2.5},
    **{"shorter": 0.0, "longer": -1.0, "same_head": 0.0, "other_number": -4.0},
    **{"lost_capital": -2.0, "other_words": -4.0, "sentence_context": 4.0, "document_context": 2.0},
    **{"tied": 2.0, "coherence": 1.0, "established": 1.5, "contradicted": -5.0},
    **{"fitting_class": 0.5, "other_class": -2.0, "slip": 2.5, "short_form": -2.0},
    **{"same_stems": 1.0, "covered": 0.0, "all_covered": 0.0, "many_names": 0.0},
}
PENALTY = 30.0
Labelled = tuple[list[int], str, tuple[str, str], list[Step]]


def labelled_paths() -> list[Labelled]:
    lines = Path(__file__).with_name("paths.tsv").read_text("utf-8").splitlines()
    return [
        ([*map(patterns.LABELS.index, tags)], origin, (a, b), [Step(*s.split("|")) for s in steps])
        for tags, origin, a, b, *steps in (line.split("\t") for line in lines if line[0] != "#")
    ]


def train_labeller(paths: list[Labelled]) -> patterns.Labeller:
    numbers: dict[str, int] = {"": crfsuite.BIAS}
    rows = [
        [numbers.setdefault(name, len(numbers)) for name in found]
        for _, origin, _, steps in paths
        for found in patterns.features(origin, steps)
    ]
    edges = np.cumsum([0, *map(len, rows)])
    data = crfsuite.Sequences(
        sparse.csr_array((np.ones(edges[-1]), np.concatenate(rows), edges)),
        np.concatenate([tags for tags, *_ in paths]),
        np.concatenate([np.arange(len(tags)) == 0 for tags, *_ in paths]),
        len(patterns.LABELS),
    )
    states, transitions = crfsuite.train(data, {"c1": 0.3, "c2": 0.7, "max_iterations": 200})
    kept = {name: states[row].round(3).tolist() for name, row in numbers.items() if name}
    return patterns.Labeller(
        {n: w for n, w in kept.items() if any(w)}, transitions.round(3).tolist()
    )


def joint_weights(paths: list[Labelled]) -> dict[str, float]:
    """Which pattern and subject are a path's own, with the CRF and the signatures out of fold.

    The rivals of the subject are imagined namesakes, one of each other class.
    """
    schema = Knowledge([], sorted({name for path in paths for name in path[2] if name})).schema
    rows, right, offered = [], 0, 0

    def signature(classes: tuple[str, str]) -> tuple[int, int]:
        return schema.class_ids.get(classes[0], -1), schema.class_ids.get(classes[1], -1)

    for held in np.array_split(np.arange(len(paths)), FOLDS):
        rest = paths[: held[0]] + paths[held[-1] + 1 :]
        labeller = train_labeller(rest)
        seen = ((patterns.spelt(s, t), signature(c), 1) for t, _, c, s in rest if any(t))
        signatures = Signatures(schema, seen)
        for number in held:
            tags, origin, classes, steps = paths[number]
            options, wanted = labeller.options(origin, steps), patterns.spelt(steps, tags)
            if sum(chance for _, chance in options) >= OpenSettings().threshold:
                right, offered = right + (options[0][0] == wanted), offered + 1
            if wanted in dict(options):
                subject, target = signature(classes)
                rows += [
                    (1, math.log(p), signatures.score(words, rival, target), number, own)
                    for words, p in options
                    for rival in range(len(schema.classes))
                    if subject >= 0
                    for own in [(words, rival) == (wanted, subject)]
                ]
    wanted_count = sum(any(tags) for tags, *_ in paths)
    print(f"Paths, out of fold: precision {right / offered:.1%}, recall {right / wanted_count:.1%}")
    table = np.array(rows)
    start = np.array([20.0, 1.0, 1.0])  # the first puts "none" out of the running
    weights = choice.fit(table[:, :3], table[:, 3].astype(int), table[:, 4] > 0, start, 1.0)
    return {"relation": round(weights[1], 4), "signature": round(weights[2], 4)}


def titles_as_ontology(corpus: LinkedCorpus) -> Catalogue:
    """Two thirds of GUM's Wikipedia titles, with only a name and a class each, as users have."""
    concepts = []
    for concept in corpus.concepts(range(len(corpus.gold.documents))):
        name, *qualifier = re.split(r" \(|, ", unquote(concept.link).replace("_", " "))
        if zlib.crc32(name.encode()) % 3:
            words = dict.fromkeys(normaliser_of("en").word_keys(" ".join(qualifier)), 1)
            concepts.append(Concept(concept.link, concept.type, {name: (0, 0)}, words, []))
    return Catalogue.of_corpus(concepts, corpus.gold.spans.knowledge.schema, "en")


def link_examples(corpora: Path) -> Examples:
    gum = [
        d for d in read(corpora / "gum/train") if d.id.split("_")[1] not in NON_COMMERCIAL_GENRES
    ]
    parts = []
    for documents in gum, list(read(corpora / "bc5cdr/train.pubtator")):
        knowledge = Knowledge([], *labels(documents))
        corpus = LinkedCorpus(Annotations(documents, Preprocessor()(documents), knowledge))
        parts.append(corpus.examples(corpus.out_of_fold([], OpenSettings())))
        if documents is gum:
            titles = [titles_as_ontology(corpus)]
            parts.append(corpus.examples(Linker(lambda _, known=titles: known, {}, OpenSettings())))
    features, groups, right = zip(*parts, strict=True)
    numbered = np.concatenate([rows * len(parts) + part for part, rows in enumerate(groups)])
    return np.concatenate(features), numbered, np.concatenate(right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    arguments = parser.parse_args()
    paths = labelled_paths()
    (arguments.output / "path_labeller.json").write_bytes(
        msgspec.json.encode(train_labeller(paths))
    )
    weights = fit_weights(link_examples(arguments.corpora), STARTING_WEIGHTS, PENALTY)
    text = json.dumps(weights | joint_weights(paths), indent=1)
    (arguments.output / "link_weights.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
