"""Measure linking and open relations, and draw facts to be judged.

    python -m scripts.figures.linking CORPORA [SECTION...] [--cache FOLDER]

The biographies' paragraphs are numbered from 0. The even ones were used in development, so every
figure and sample comes from the odd ones. Samples also pass over read_biographies.txt, which lists
the paragraphs of earlier samples.
"""

import argparse
import dataclasses
import html
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from iobie_py import Document, Entity, Mention, Model, load, train
from iobie_py.evaluation import Score
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from scripts.figures.accuracy import SPLITS, Figures, table

ANCHOR = re.compile(r'<a [^>]*relation="[^"]*"[^>]*>(.*?)</a>')
FOLDS, SAMPLE = 5, 200
ABLATIONS = {
    "Complete": {},
    "Pipeline": {"pipeline": True},
    **{f"No {part}": {part: False} for part in ("pronouns", "possessives", "appositions")},
}


def linked(documents: list[Document]) -> dict[tuple, tuple[str, str | None]]:
    """The words and the link of each mention."""
    return {
        (d.id, m.span): (d.text[m.start : m.end], links.get(m.entity))
        for d in documents
        for links in [{entity.id: entity.link for entity in d.entities}]
        for m in d.mentions
    }


def link_row(name: str, runs: list[tuple[list[Document], list[Document], list[Document]]]) -> list:
    """Each run has the documents behind the knowledge base, the gold and the predictions."""
    outcomes = []
    for training, gold, found in runs:
        meanings, guesses = defaultdict(set), linked(found)
        for words, link in linked(training).values():
            for name_part in (
                {normaliser_of("en").name_words(words), normaliser_of("en").name_words(words)[-1:]}
                if link
                else ()
            ):
                meanings[name_part].add(link)
        known = set().union(*meanings.values())
        outcomes += [
            (
                link,
                guesses.get(key, ("", None))[1],
                link in known,
                len(meanings[normaliser_of("en").name_words(words)]) > 1,
            )
            for key, (words, link) in linked(gold).items()
        ]

    def scored(rows: list[tuple]) -> Score:
        right = sum(bool(link) and link == guess for link, guess, *_ in rows)
        return Score.from_counts(
            right, sum(bool(r[1]) for r in rows), right, sum(bool(r[0]) for r in rows)
        )

    whole = scored(outcomes)
    within = [(link if known else None, guess, several) for link, guess, known, several in outcomes]
    ambiguous = scored([row for row in within if row[2]])
    covered = scored(within).support / whole.support
    return [
        name,
        whole.precision,
        whole.recall,
        whole.f1,
        covered,
        scored(within).f1,
        f"{100 * ambiguous.f1:.1f} of {ambiguous.support}",
    ]


def wiki_fair(path: Path) -> Iterator[Document]:
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        ids = {
            tuple(label["span"]): label["entity_id"]
            for label in record["labels"]
            if label.get("parent") is None
            and not label["coref"]
            and label["entity_id"][1:].isdigit()
        }
        yield Document(
            id=str(record["id"]),
            text=record["text"][: record["evaluation_span"][1]],
            layers=["links"],
            mentions=[Mention(*span, None, link) for span, link in ids.items()],
            entities=[Entity(link, link=link) for link in dict.fromkeys(ids.values())],
        )


def linking(figures: Figures) -> None:
    rows = []
    for corpus in "BC5CDR", "GUM":
        training, test = map(figures.read, SPLITS[corpus])
        test = [d for d in test if d.id not in {other.id for other in training}]
        found = list(figures.default(corpus).extract(test, given="mentions"))
        rows.append(link_row(corpus, [(training, test, found)]))
    articles, runs = list(wiki_fair(figures.corpora / "wiki-fair/wiki-fair-v2.benchmark.jsonl")), []
    for fold in range(FOLDS):
        rest = [d for number, d in enumerate(articles) if number % FOLDS != fold]
        test = [replace(d, layers=["mentions", "links"]) for d in articles[fold::FOLDS]]
        runs.append((rest, test, list(train(rest).extract(test, given="mentions"))))
    headings = "Precision", "Recall", "F1", "In the base", "F1 there", "F1, ambiguous names"
    table(["Corpus", *headings], [*rows, link_row("Wiki-Fair", runs)])


def plain(markup: str) -> str:
    return html.unescape(re.sub("<[^>]*>", "", markup))


def biographies(figures: Figures) -> tuple[list[Document], list[list[tuple[int, int]]]]:
    """The paragraphs, and the spans that people labelled as related to each page's subject."""
    blocks = (figures.corpora / "biographies/train.txt").read_text("utf-8").strip().split("\n\n")
    documents, labelled = [], []
    for number, block in list(enumerate(blocks))[1::2]:
        address, _, markup = block.strip().partition("\n")
        title = unquote(address.rpartition("/")[2]).replace("_", " ")
        documents.append(Document(id=str(number), text=plain(markup), meta={"title": title}))
        edges = ((len(plain(markup[:edge])) for edge in a.span(1)) for a in ANCHOR.finditer(markup))
        labelled.append(list(map(tuple, edges)))
    return documents, labelled


def open_facts(documents: list[Document]) -> set[tuple]:
    return {
        (d.id, r.type, *(d.mentions[row].span for row in r.mentions))
        for d in documents
        for r in d.relations
        if r.open
    }


def ablations(figures: Figures) -> None:
    (documents, labelled), bundled, rows, complete = biographies(figures), load(), [], None
    for name, settings in ABLATIONS.items():
        features = replace(
            bundled.config.features, open=replace(bundled.config.features.open, **settings)
        )
        model = Model(
            dataclasses.replace(bundled.data, config=replace(bundled.config, features=features))
        )
        facts, arguments = open_facts(list(model.extract(documents, open=True))), defaultdict(list)
        complete = complete or facts
        for document, _, *spans in facts:
            arguments[document] += spans
        reached = [
            any(first < end and start < last for first, last in arguments[d.id])
            for d, spans in zip(documents, labelled, strict=True)
            for start, end in spans
        ]
        rows.append([name, len(facts), len(facts - complete), sum(reached) / len(reached)])
    table(["System", "Facts", "Not in the complete system", "Labelled relations reached"], rows)


def samples(figures: Figures) -> None:
    """Print random closed and open facts, each under its paragraph, from those not yet read."""
    model, read = load(), Path(__file__).with_name("read_biographies.txt").read_text().split()
    documents = [document for document in biographies(figures)[0] if document.id not in read]
    found = list(model.extract(documents, open=True))
    sentences = model.pipeline.preprocessor(documents).sentence[-1] + 1
    drawn = defaultdict(list)
    for kind in "closed", "open":
        facts = sorted(
            {
                (number, f"{names[r.subject]} | {r.type} | {names[r.object]}")
                for number, d in enumerate(found)
                for names in [{e.id: e.value or e.name for e in d.entities}]
                for r in d.relations
                if r.open == (kind == "open")
            }
        )
        print(f"{len(facts)} {kind} facts in {sentences} sentences")
        for place, (number, fact) in enumerate(sorted(random.Random(0).sample(facts, SAMPLE)), 1):
            drawn[number].append(f"{kind[0]}{place} {fact}")
    for number, facts in sorted(drawn.items()):
        print(f"# {found[number].meta['title']}: {found[number].text}", *facts, sep="\n")


def main() -> None:
    sections = {section.__name__: section for section in (linking, ablations, samples)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("sections", nargs="*", help=", ".join(sections))
    parser.add_argument("--cache", type=Path, default=Path("out/figures"))
    arguments = parser.parse_args()
    for name in arguments.sections or sections:
        sections[name](Figures(arguments.corpora, arguments.cache))


if __name__ == "__main__":
    main()
