"""What a corpus's links teach: its concepts, and the weights that rank them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from iobie_py.arrays import Flags, Floats, Ints
from iobie_py.config import OpenSettings
from iobie_py.crf import choice
from iobie_py.knowledge.individuals.normaliser import normaliser_of
from iobie_py.knowledge.rules.phrases import fold
from iobie_py.pipeline.parameters import ModelConfig
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.mentions import Mentions
from iobie_py.tasks.batch import Batch
from iobie_py.tasks.linking.candidates import FEATURES, feature_matrix, queries
from iobie_py.tasks.linking.catalogue import Catalogue, Concept
from iobie_py.tasks.linking.linker import Linker
from iobie_py.tasks.linking.weights import Weights, default_weights

FOLDS = 8  # many, so that a fold's concepts are nearly those of the whole corpus
_MOST_WORDS, _MOST_TIES = 40, 20
_PENALTY = 2.0
Examples = tuple[Floats, Ints, Flags]  # the candidates' features, their mentions, the right ones


def fit_linking(batch: Batch, config: ModelConfig) -> tuple[ModelConfig, Linker]:
    """The settings with the corpus's concepts and their weights; and, for training the rounds, a
    linker that knows of each document only what the others say."""
    corpus = LinkedCorpus(batch.annotations)
    linker = corpus.out_of_fold(batch.linker.catalogues(0), config.features.open)
    linker.weights = fit_weights(corpus.examples(linker), linker.weights)
    concepts = corpus.concepts(range(len(batch.documents)))
    return structs.replace(config, concepts=concepts, link_weights=linker.weights), linker


class LinkedCorpus:
    def __init__(self, gold: Annotations) -> None:
        self.gold = gold
        self.mentions = replace(Mentions.untyped(gold.spans, None), type=gold.type)
        owners, tokens = gold.spans.document.tolist(), gold.spans.tokens
        links = [{entity.id: entity.link for entity in d.entities} for d in gold.documents]
        self.links = [
            links[n].get(m.entity or "") for n, m in zip(owners, gold.sources, strict=True)
        ]
        annotated = gold.has("links")
        self.names = {r: name for r, name in queries(self.mentions).items() if annotated[owners[r]]}
        first = gold.spans.first
        self.words = {
            row: normaliser_of(tokens.language).word_keys(
                tokens.text(tokens.sentence_start[first[row]], tokens.sentence_end[first[row]])
            )
            for row in self.names
            if self.links[row]
        }
        self.owners = owners

    def concepts(self, documents: Collection[int]) -> list[Concept]:
        seen: dict[str, set[int]] = defaultdict(set)
        rows_of: dict[str, list[int]] = defaultdict(list)
        named: dict[int, dict[str, None]] = defaultdict(dict)
        for row, texts in self.names.items():
            if self.owners[row] in documents:
                seen[fold(texts[-1])].add(self.owners[row])
                if link := self.links[row]:
                    rows_of[link].append(row)
                    named[self.owners[row]][link] = None
        number = {link: place for place, link in enumerate(rows_of)}
        concepts = []
        for link, rows in rows_of.items():
            uses: dict[str, set[int]] = defaultdict(set)
            for row in rows:
                uses[fold(self.names[row][-1])].add(self.owners[row])
            spellings = {fold(self.names[row][-1]): self.names[row][-1] for row in reversed(rows)}
            types = Counter(self.gold.sources[row].type for row in rows)
            words = Counter(word for row in rows for word in self.words[row])
            ties = Counter(
                other
                for owner in sorted({self.owners[row] for row in rows})
                for other in named[owner]
            )
            concepts.append(
                Concept(
                    link,
                    types.most_common(1)[0][0],
                    {spellings[name]: (len(own), len(seen[name])) for name, own in uses.items()},
                    dict(words.most_common(_MOST_WORDS)),
                    [number[other] for other, _ in ties.most_common(_MOST_TIES) if other != link],
                )
            )
        return concepts

    def out_of_fold(self, ontology: Sequence[Catalogue], settings: OpenSettings) -> Linker:
        """A linker that knows, for each document, only the concepts of the other folds."""
        everything, schema = range(len(self.gold.documents)), self.gold.spans.knowledge.schema
        folds = [
            [
                *ontology,
                Catalogue.of_corpus(
                    self.concepts({n for n in everything if n % FOLDS != fold}),
                    schema,
                    self.gold.spans.tokens.language,
                ),
            ]
            for fold in range(FOLDS)
        ]
        return Linker(lambda document: folds[document % FOLDS], default_weights(), settings)

    def examples(self, linker: Linker) -> Examples:
        found = linker.candidates(self.mentions, self.gold.entity)
        found = [candidate for candidate in found if candidate.row in self.names]
        rows = np.array([candidate.row for candidate in found], np.int64)
        right = np.array([candidate.link == self.links[candidate.row] for candidate in found], bool)
        return feature_matrix(found), rows, right


def fit_weights(examples: Examples, start: Weights, penalty: float = _PENALTY) -> Weights:
    fitted = choice.fit(*examples, np.array([start[name] for name in FEATURES]), penalty)
    return start | dict(zip(FEATURES, fitted.round(4).tolist(), strict=True))
