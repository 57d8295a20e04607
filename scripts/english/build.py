#!/usr/bin/env python3
"""Build the bundled English model from Re-DocRED, DocRED, GUM's open genres and LitBank.

    scripts/english/build.py CORPORA -o iobie_py/data/english.iobie

DocRED leaves most true relations unlabelled. Rather than learn these as negatives, a teacher
trained on Re-DocRED fills them in. Re-DocRED's development set only calibrates the confidences.
"""

import argparse
from pathlib import Path

import numpy as np
import rdflib
from convention import Parsed, from_docred, from_phrases, with_works
from msgspec.structs import replace

from iobie_py import Document, Model, load, read, train
from iobie_py.evaluation.items import Items
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.templates.feature_sets import read_feature_set
from iobie_py.training.cross_fitting import calibration_curve
from iobie_py.training.trainer import fingerprint

HERE = Path(__file__).resolve().parent
ONTOLOGY = HERE.parent.parent / "ontology/general.ttl"
FEATURES = HERE / "features.toml"
GUM_GENRES = {"academic", "bio", "court", "interview", "news", "speech", "textbook", "voyage"}
TEACHER_CONFIDENCE = 0.55
MENTION_THRESHOLD = 0.35  # below the best for typed F1: a name of doubtful type is still wanted


def report(label: str, done: int, total: int) -> None:
    if not done:
        print(label, flush=True)


def parsed(documents: list[Document]) -> list[Parsed]:
    return list(Parsed.all(documents, Preprocessor()(documents)))


def docred(path: Path) -> list[Document]:
    return [from_docred(document) for document in parsed(list(read(path)))]


def completed(documents: list[Document], teacher: Model) -> list[Document]:
    guesses = teacher.extract(documents, given="entities", jobs=None)
    return [
        replace(
            document,
            # Its pronouns were resolved by rule, which should not outweigh real annotation.
            layers=["mentions", "relations"],
            relations=document.relations
            + [
                replace(r, mentions=None, confidence=None)
                for r in guess.relations
                if r.confidence >= TEACHER_CONFIDENCE
                and {r.subject, r.object} <= {mention.entity for mention in document.mentions}
            ],
        )
        for document, guess in zip(documents, guesses, strict=True)
    ]


def in_general_terms(documents: list[Document]) -> list[Document]:
    graph = rdflib.Graph().parse(ONTOLOGY)
    pairs = graph.subject_objects(rdflib.OWL.equivalentProperty)
    names = {local_name(other): local_name(own) for own, other in pairs if "wikidata" in other}
    return [
        replace(
            d, relations=[replace(r, type=names[r.type]) for r in d.relations if r.type in names]
        )
        for d in map(with_works, documents)
    ]


def recalibrate(model: Model, held_out: list[Document]) -> None:
    """Out of fold, the teacher's labels flatter the model."""
    stages = [(1, "rounds", ""), (2, "rounds", ""), (2, "joint", "joint.")]
    for rounds, inference, stage in stages:
        parameters = model.parameters[rounds]
        for given, name in (
            (None, f"{stage}relations.found"),
            ("entities", f"{stage}relations.entities"),
        ):
            parameters.curves[name] = calibration_curve(np.zeros(0), np.zeros(0, bool))
            guesses = model.extract(held_out, rounds=rounds, given=given, inference=inference)
            outcomes = [
                (relation.confidence, fact in truth.facts)
                for truth, guess in zip(map(Items, held_out), guesses, strict=True)
                for fact, relation in Items(guess, truth).facts.items()
                if relation.confidence < 0.99  # not decided by a rule
            ]
            confidence, right = map(np.array, zip(*outcomes, strict=True))
            parameters.curves[name] = calibration_curve(confidence, right)


def training_corpus(corpora: Path) -> list[Document]:
    revised = docred(corpora / "redocred/train.json")
    teacher = train(revised, rounds=1, base=False, progress=report)
    titles = {document.id for document in revised}
    sparse = [d for d in docred(corpora / "docred/train.json.gz") if d.id not in titles]

    def phrases(documents: list[Document], *layers: str) -> list[Document]:
        return [
            replace(from_phrases(document, guess.mentions), layers=list(layers))
            for document, guess in zip(parsed(documents), teacher.extract(documents), strict=True)
        ]

    gum = [d for d in read(corpora / "gum/train") if d.id.split("_")[1] in GUM_GENRES]
    # All of LitBank's fiction would outweigh the coreference of factual prose.
    litbank = list(read(corpora / "litbank/conll"))[::2]
    return in_general_terms(
        [
            *revised,
            *completed(sparse, teacher),
            *phrases(gum, "mentions", "coreference"),
            *phrases(litbank, "coreference"),
        ]
    )


def trained(corpora: Path) -> Model:
    corpus = training_corpus(corpora)
    model = train(
        corpus, ontologies=[ONTOLOGY], features=FEATURES, rounds=2, base=False, progress=report
    )
    for scores in model.reports:
        print(scores.headline())
    model.config.fingerprints = sorted(map(fingerprint, corpus))
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--weights", type=Path, help="keep this model's, after an edit to a rule")
    arguments = parser.parse_args()
    model = load(arguments.weights) if arguments.weights else trained(arguments.corpora)
    features = read_feature_set(FEATURES)
    model.config.features, model.config.named_only = features, True
    model = model.with_ontologies(ONTOLOGY)
    for parameters in model.parameters[1:]:
        parameters.choices["mentions.found"] = MENTION_THRESHOLD
        for name in parameters.choices:
            if name.startswith(("relations.", "joint.relations.")):
                parameters.choices[name] = features.certainty
    recalibrate(model, in_general_terms(docred(arguments.corpora / "redocred/dev.json")))
    model.save(arguments.output)


if __name__ == "__main__":
    main()
