#!/usr/bin/env python3
"""Build the bundled English model from Re-DocRED, DocRED, GUM's open genres and LitBank.

    scripts/models/english/build.py CORPORA -o iobie_py/data/english.iobie

DocRED leaves most true relations unlabelled. Rather than learn these as negatives, a teacher
trained on Re-DocRED fills them in. Re-DocRED's development set only calibrates the confidences.
"""

import argparse
from collections.abc import Iterable
from dataclasses import replace as changed
from pathlib import Path

import numpy as np
import rdflib
from convention import Parsed, from_docred, from_phrases, with_works
from msgspec.structs import replace

from iobie_py import Document, Model, load, read, train
from iobie_py.crf.calibration import Calibration, fit_calibration
from iobie_py.evaluation.items import Items
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.preprocess.parsing import Preprocessor
from iobie_py.tasks.batch import Mode
from iobie_py.templates.feature_sets import read_feature_set
from iobie_py.training.trainer import fingerprint

HERE = Path(__file__).resolve().parent
ONTOLOGY = HERE.parents[2] / "ontology/general.ttl"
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


def calibration(held_out: list[Document], guesses: Iterable[Document]) -> Calibration:
    outcomes = [
        (relation.confidence, fact in truth.facts)
        for truth, guess in zip(map(Items, held_out), guesses, strict=True)
        for fact, relation in Items(guess, truth).facts.items()
        if relation.confidence < 0.99  # not decided by a rule
    ]
    return fit_calibration(*map(np.array, zip(*outcomes, strict=True)))


def decide(model: Model, held_out: list[Document]) -> None:
    """Set thresholds, and calibrate again: out of fold, the teacher's labels flatter the model."""
    parameters, certainty = model.data.parameters, model.config.features.certainty
    for own in parameters.rounds:
        mentions = own.mentions.decisions
        mentions[Mode.TEXT] = changed(mentions[Mode.TEXT], threshold=MENTION_THRESHOLD)
    for mode, given in (Mode.TEXT, None), (Mode.ENTITIES, "entities"):
        for rounds, own in enumerate(parameters.rounds, start=1):
            relations = own.relations.decisions
            raw = changed(relations[mode], threshold=certainty, calibration=Calibration())
            relations[mode] = raw
            curve = calibration(held_out, model.extract(held_out, rounds=rounds, given=given))
            relations[mode] = changed(raw, calibration=curve)
        joint = parameters.joint.decisions
        raw = changed(joint[mode].relations, threshold=certainty, calibration=Calibration())
        joint[mode] = changed(joint[mode], relations=raw)
        curve = calibration(held_out, model.extract(held_out, given=given, inference="joint"))
        joint[mode] = changed(joint[mode], relations=changed(raw, calibration=curve))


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


def configured(model: Model, **settings: object) -> Model:
    return Model(changed(model.data, config=replace(model.config, **settings)))


def trained(corpora: Path) -> Model:
    corpus = training_corpus(corpora)
    model = train(
        corpus, ontologies=[ONTOLOGY], features=FEATURES, rounds=2, base=False, progress=report
    )
    for scores in model.reports:
        print(scores.headline())
    return configured(model, fingerprints=sorted(map(fingerprint, corpus)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--weights", type=Path, help="keep this model's, after an edit to a rule")
    arguments = parser.parse_args()
    model = load(arguments.weights) if arguments.weights else trained(arguments.corpora)
    model.config.features.certainty = read_feature_set(FEATURES).certainty
    model = configured(model, named_only=True).with_ontologies(ONTOLOGY)
    decide(model, in_general_terms(docred(arguments.corpora / "redocred/dev.json")))
    model.save(arguments.output)


if __name__ == "__main__":
    main()
