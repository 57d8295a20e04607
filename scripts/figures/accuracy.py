"""Measure the accuracy and training figures of docs/figures.md, and print them as Markdown.

    python -m scripts.figures.accuracy CORPORA [SECTION...] [--cache FOLDER]

Models are kept in the cache folder, so an interrupted run goes on where it stopped.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from iobie_py import Document, Model, evaluate, load, read, train
from iobie_py.evaluation import Report
from iobie_py.knowledge.authoring.derive import quoted
from iobie_py.templates.feature_sets import read_feature_set
from scripts.benchmark import IOBIE, measured

SPLITS = {
    "SciERC": ("scierc/train.jsonl", "scierc/test.jsonl"),
    "GUM": ("gum/train", "gum/dev"),
    "Re-DocRED": ("redocred/train.json", "redocred/dev.json"),
    "BC5CDR": ("bc5cdr/train.pubtator", "bc5cdr/test.pubtator"),
}
MEASURES: dict[str, Callable[[Report], float]] = {
    "mentions": lambda report: report.mentions.f1,
    "typing": lambda report: report.typing_accuracy,
    "coreference": lambda report: report.coreference_f1,
    "MUC": lambda report: report.coreference["muc"].f1,
    "relations": lambda report: report.relations.f1,
    "facts": lambda report: report.facts.f1,
}
REPORTED = [
    ("SciERC", None, ["mentions", "relations", "MUC"]),
    ("SciERC", "mentions", ["relations"]),
    ("GUM", None, ["mentions", "coreference"]),
    ("GUM", "boundaries", ["typing", "coreference"]),
    ("Re-DocRED", None, ["mentions", "facts"]),
    ("Re-DocRED", "entities", ["facts"]),
    ("BC5CDR", None, ["mentions", "facts"]),
]
ENCODER, WITH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2", ["SciERC", "GUM", "Re-DocRED"]
ON_SCIERC = ["mentions", "relations", "MUC"]


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in rows:
        cells = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


class Figures:
    def __init__(self, corpora: Path, folder: Path) -> None:
        self.corpora = corpora
        self.folder, self.read = folder, cache(lambda path: list(read(corpora / path)))
        folder.mkdir(parents=True, exist_ok=True)

    def model(
        self,
        name: str,
        documents: list[Document],
        toml: str = "",
        extends: str = "default",
        **options: Any,
    ) -> Model:
        path = self.folder / f"{name}.iobie"
        if not path.exists():
            if toml:
                options["features"] = path.with_suffix(".toml")
                options["features"].write_text(f'extends = "{extends}"\n{toml}')
            train(documents, **{"base": False} | options).save(path)
        return load(path)

    def path(self, corpus: str, encoder: bool) -> Path:
        return self.folder / f"{corpus}{'-encoder' * encoder}.iobie"

    def default(self, corpus: str, encoder: bool = False) -> Model:
        """Trained by the command, which is timed."""
        path = self.path(corpus, encoder)
        if not path.exists():
            command = [IOBIE, "train", self.corpora / SPLITS[corpus][0], "--no-base", "-o", path]
            command += ["--encoder", ENCODER] * encoder
            path.with_suffix(".json").write_text(json.dumps([*map(round, measured(command))]))
        return load(path)

    def on_scierc(self, model: Model, measures: Sequence[str] = ON_SCIERC) -> list[Any]:
        report = evaluate(self.read(SPLITS["SciERC"][1]), model)[-1]
        return [MEASURES[name](report) if name in measures else "" for name in ON_SCIERC]

    def rounds(self, encoder: bool = False) -> None:
        rows, calibration = [], []
        for corpus, given, measures in REPORTED:
            if encoder and corpus not in WITH_ENCODER:
                continue
            model = self.default(corpus, encoder)
            reports = evaluate(self.read(SPLITS[corpus][1]), model, given=given)
            rows += [[corpus, given or "", m, *map(MEASURES[m], reports)] for m in measures]
            if not given:
                errors = reports[-1].mention_calibration_error, reports[-1].fact_calibration_error
                seconds, megabytes = json.loads(
                    self.path(corpus, encoder).with_suffix(".json").read_text()
                )
                cells = ["" if error is None else f"{error:.3f}" for error in errors]
                calibration.append([corpus, *cells, seconds, megabytes])
        table(["Corpus", "Given", "Measure", "Round 1", "Round 2", "Round 3"], rows)
        table(["Corpus", "ECE, mentions", "ECE, facts", "Seconds", "Peak MB"], calibration)

    def encoder(self) -> None:
        self.rounds(encoder=True)

    def five_rounds(self) -> None:
        rows = []
        for corpus, given, measures in REPORTED:
            if corpus in ("SciERC", "BC5CDR"):
                training, test = map(self.read, SPLITS[corpus])
                reports = evaluate(test, self.model(f"{corpus}-5", training, rounds=5), given=given)
                rows += [[corpus, given or "", m, *map(MEASURES[m], reports)] for m in measures]
        table(["Corpus", "Given", "Measure", *"12345"], rows)

    def ablations(self) -> None:
        training = self.read(SPLITS["SciERC"][0])
        tasks = {name: getattr(read_feature_set(), name) for name in ("tokens", "spans", "types")}
        tasks |= {name: getattr(read_feature_set(), name) for name in ("coreference", "relations")}
        rows = [["`default.toml`", *self.on_scierc(self.default("SciERC"))]]
        paper = self.model("paper", training, features="paper")
        rows.append(["`paper.toml`", *self.on_scierc(paper)])
        for family in "preprocessing", "location", "shape", "semantic", "iterative":
            users = [name for name, task in tasks.items() if family in task.features]
            toml = "\n".join(f"{name}.features.{family} = []" for name in users)
            model = self.model(f"no-{family}", training, toml)
            rows.append([f"no {family} features", *self.on_scierc(model)])
        for layer, measure in ("coreference", "MUC"), ("relations", "relations"):
            fewer = [_without(document, layer) for document in training]
            measures = [name for name in ON_SCIERC if name != measure]
            rows.append(
                [f"no {layer}", *self.on_scierc(self.model(f"no-{layer}", fewer), measures)]
            )
        untyped = [
            replace(d, mentions=[replace(m, type=None) for m in d.mentions], entities=[])
            for d in training
        ]
        rows.append(["no typing", *self.on_scierc(self.model("no-typing", untyped), ON_SCIERC[1:])])
        for near, far in (0, 0), (1, 5), (3, 15):
            toml = f"relations.distance = {near}\ncoreference.distance = {far}"
            model = self.model(f"k-{near}", training, toml)
            rows.append(
                [f"k = {near} for relations, {far} for coreference", *self.on_scierc(model)]
            )
        table(["SciERC test", *ON_SCIERC], rows)

    def curves(self) -> None:
        rows = []
        for corpus, measures in ("SciERC", ON_SCIERC[:2]), ("BC5CDR", ["mentions", "facts"]):
            training, test = map(self.read, SPLITS[corpus])
            shuffled = random.Random(0).sample(training, len(training))
            for size in 25, 50, 150:
                reports = [
                    evaluate(
                        test, self.model(f"{corpus}-{size}-{base}", shuffled[:size], base=base)
                    )
                    for base in (False, True)
                ]
                cells = [MEASURES[name](found[-1]) for name in measures for found in reports]
                rows.append([corpus, size, *cells])
        headings = ["Mentions", "with base", "Relations or facts", "with base"]
        table(["Corpus", "Documents", *headings], rows)

    def gazetteer(self) -> None:
        path, test = self.folder / "names.ttl", self.read(SPLITS["BC5CDR"][1])
        path.write_text(names_as_ontology(self.read("bc5cdr/dev.pubtator")), "utf-8")
        plain = self.default("BC5CDR")
        reports = [evaluate(test, model)[-1] for model in (plain, plain.with_ontologies(path))]
        rows = [[name, *map(MEASURES[name], reports)] for name in ("mentions", "facts")]
        table(["BC5CDR test", "Model alone", "With the names of dev"], rows)

    def partial(self) -> None:
        training, test = map(self.read, SPLITS["BC5CDR"])
        chance, rows = random.Random(0), []
        whole = [_mentions_alone(d) for d in training]
        half = [
            replace(d, mentions=[m for m in d.mentions if chance.random() < 0.5]) for d in whole
        ]
        marked = [replace(d, judged=[]) for d in half]
        test = [_mentions_alone(d) for d in test]
        for name, corpus in ("All", whole), ("Half, as partial", marked), ("Half", half):
            found = evaluate(test, self.model(f"mentions {name}", corpus))[-1].mentions
            rows.append([name, found.precision, found.recall, found.f1])
        table(["Mentions annotated", "Precision", "Recall", "F1"], rows)

    def qualifiers(self) -> None:
        model = self.model("HyperRED", self.read("hyperred/train.jsonl"), base=True)
        report = evaluate(self.read("hyperred/dev.jsonl"), model)[-1]
        scores = {"facts": report.facts, "qualifiers": report.qualifiers}
        rows = [[name, s.precision, s.recall, s.f1] for name, s in scores.items()]
        table(["HyperRED", "Precision", "Recall", "F1"], rows)


def _mentions_alone(document: Document) -> Document:
    mentions = [replace(mention, entity=None) for mention in document.mentions]
    return replace(document.unannotated(), layers=["mentions"], mentions=mentions)


def _without(document: Document, layer: str) -> Document:
    relations = [] if layer == "relations" else document.relations
    layers = [name for name in document.layers if name != layer]
    return replace(document, layers=layers, relations=relations)


def names_as_ontology(documents: Iterable[Document]) -> str:
    """One individual for each linked entity, with every way in which the corpus spells it."""
    names: dict[tuple[str, str], set[str]] = defaultdict(set)
    for document in documents:
        links = {entity.id: entity.link for entity in document.entities}
        for mention in document.mentions:
            words = document.text[mention.start : mention.end]
            names[mention.type, links.get(mention.entity) or words].add(words)
    return "".join(
        f"<urn:names:{number}> a <urn:iobie:corpus:{kind}> ; "
        f"<http://www.w3.org/2000/01/rdf-schema#label> {', '.join(map(quoted, sorted(texts)))} .\n"
        for number, ((kind, _), texts) in enumerate(names.items())
    )


def main() -> None:
    sections = ["rounds", "gazetteer", "curves", "five_rounds", "ablations"]
    sections += ["partial", "qualifiers", "encoder"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--cache", type=Path, default=Path("out/figures"))
    arguments = parser.parse_args()
    figures = Figures(arguments.corpora, arguments.cache)
    for section in arguments.sections or sections:
        getattr(figures, section)()


if __name__ == "__main__":
    main()
