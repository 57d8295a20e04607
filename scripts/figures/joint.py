"""Measure joint inference as Singh et al. do in their Tables 2 to 4, with boundaries given.

    python -m scripts.figures.joint CORPORA [--cache FOLDER]

In brackets is the p-value of a paired bootstrap over documents: the share of resamples in which
the row does no better than the first row of its feature set.
"""

import argparse
import dataclasses
import time
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from iobie_py import Document, Model
from iobie_py.evaluation import score
from iobie_py.evaluation.items import Items
from iobie_py.pipeline.joint.decoding import factor_graph, marginals
from scripts.figures.accuracy import SPLITS, Figures, table

RESAMPLES = 2000


def with_joint(model: Model, **settings: Any) -> Model:
    features = model.config.features
    features = replace(features, joint=replace(features.joint, **settings))
    return Model(dataclasses.replace(model.data, config=replace(model.config, features=features)))


def counts(gold: Document, found: Document) -> list[tuple[float, ...]]:
    """For typing, relations and B-cubed: right, predicted, found and wanted."""
    truth = Items(gold)
    guess, cubed = Items(found, truth), score([gold], [found]).coreference["b3"]
    pairs = [(truth.mentions, guess.mentions)]
    pairs += [(truth.relations, guess.relations) if truth.relations else (truth.facts, guess.facts)]
    rows = [(hit, len(own), hit, len(key)) for key, own in pairs for hit in [len({*key} & {*own})]]
    size = cubed.support
    return [*rows, (cubed.precision * size, size, cubed.recall * size, size)]


def resampled(gold: list[Document], found: list[Document]) -> np.ndarray:
    """Resample x measure, with the same resamples for every system."""
    uses = np.random.default_rng(0).multinomial(len(gold), [1 / len(gold)] * len(gold), RESAMPLES)
    totals = np.tensordot(uses, np.array(list(map(counts, gold, found))), 1) + 1e-9
    precision, recall = totals[..., 0] / totals[..., 1], totals[..., 2] / totals[..., 3]
    return 2 * precision * recall / (precision + recall)


def compare(gold: list[Document], systems: dict[str, tuple[Model, str]]) -> list[list[str]]:
    rows, first = [], None
    for name, (model, inference) in systems.items():
        found = list(model.extract(gold, given="boundaries", inference=inference))
        report, samples = score(gold, found), resampled(gold, found)
        first = first or (report, samples)
        chances = [f" ({p:.3f})" * bool(rows) for p in (samples <= first[1]).mean(axis=0)]
        errors = 1 - (1 - report.typing_accuracy) / (1 - first[0].typing_accuracy)
        relations, links = report.relations or report.facts, report.coreference
        rows.append(
            [
                name,
                f"{100 * report.typing_accuracy:.1f}{chances[0]}",
                f"{errors:.1%}" * bool(rows),
                f"{100 * relations.f1:.1f}{chances[1]}" if relations else "",
                *(links[measure].f1 for measure in ("muc", "pairwise")),
                f"{100 * links['b3'].f1:.1f}{chances[2]}",
            ]
        )
    return rows


def sparsity(model: Model, gold: list[Document]) -> float:
    """How many times longer dense propagation takes, at its best of five."""
    view, [start] = model.pipeline.run(gold, model.options(given="boundaries", inference="rounds"))
    settings, learned = model.config.features.joint, model.data.parameters.joint
    graph = factor_graph(view, start, learned)

    def seconds(threshold: float) -> float:
        start = time.process_time()
        marginals(
            graph,
            replace(settings, threshold=threshold),
            learned.decisions[view.mode].strength,
        )
        return time.process_time() - start

    return min(map(seconds, [1.0] * 5)) / min(map(seconds, [settings.threshold] * 5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("out/figures"))
    arguments = parser.parse_args()
    figures = Figures(arguments.corpora, arguments.cache)
    for corpus in "SciERC", "Re-DocRED", "GUM":
        training, test = map(figures.read, SPLITS[corpus])
        complete = figures.model(f"{corpus}-singh", training, features="singh", rounds=1)
        isolated = figures.model(
            f"{corpus}-isolated", training, "joint.coupled = []", "singh", rounds=1
        )
        paper = {"Isolated": isolated}
        if any(document.relations for document in test):
            paper |= {
                f"With {t}": with_joint(complete, coupled=[t]) for t in ("coreference", "relations")
            }
        paper |= {"Complete": complete, "Complete, dense": with_joint(complete, threshold=1.0)}
        default = figures.default(corpus)
        ours = {"Three rounds": (default, "rounds"), "Three rounds, then joint": (default, "joint")}
        rows = compare(test, {name: (model, "joint") for name, model in paper.items()})
        headings = "Typing", "Fewer errors", "Relations", "MUC", "Pairwise", "B-cubed"
        table([corpus, *headings], rows + compare(test, ours))
        print(f"\nSparse propagation is {sparsity(complete, test):.1f} times as fast as dense.")


if __name__ == "__main__":
    main()
