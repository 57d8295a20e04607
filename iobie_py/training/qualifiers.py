"""Train the CRF of qualifiers, on gold relations and on those that were found out of fold."""

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.config import QualifierSettings
from iobie_py.tables.annotations import Annotations
from iobie_py.tables.edges import Qualifiers, triples
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tables.pairs import Arguments
from iobie_py.tasks.batch import View
from iobie_py.tasks.chains import Chains
from iobie_py.tasks.relations.qualifier_crf import QualifierParameters, arguments, likeliest_labels
from iobie_py.training.cross_fitting import UNKNOWN, CrossFitter, Labelled
from iobie_py.training.selection import Outcomes, best

_THRESHOLDS = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
_Gold = dict[tuple[int, int, int, int], int]  # by subject, object, property and value: a label


def fit_qualifiers(
    view: View, results: Results, settings: QualifierSettings, fitter: CrossFitter
) -> tuple[QualifierParameters, Qualifiers]:
    """The parameters, and the qualifiers of the results' relations out of fold."""
    gold, ids = view.batch.annotations, view.batch.knowledge.trained_qualifiers
    wanted = _gold_labels(gold, ids.tolist())
    annotated = Mentions.untyped(gold.spans, None)
    annotated.type, annotated.trained_type = gold.type, gold.type
    found = arguments(results.mentions, results.relations, settings.distance)
    tables = [
        (found, gold.counterparts(results.mentions, results.entity)),
        (arguments(annotated, gold.relations, settings.distance), gold.entity),
    ]
    parts = [
        Labelled(
            Chains.of(table, table.starts, settings),
            table.mentions.first[table.value],
            _labels(gold, wanted, table, entities),
        )
        for table, entities in tables
    ]
    crf, lattices = fitter.fit("qualifiers", settings, len(ids) + 1, parts)
    guesses, labels = likeliest_labels(found, lattices[0]), parts[0].labels
    right = (labels > 0) & (ids[np.maximum(labels, 1) - 1] == guesses.label)
    outcomes = Outcomes(right, np.ones(len(found)), len(wanted))
    threshold = best(_THRESHOLDS, lambda threshold: outcomes.f1(guesses.confidence >= threshold))
    return QualifierParameters(crf, threshold), guesses.only(guesses.confidence >= threshold)


def _gold_labels(gold: Annotations, qualifiers: list[int]) -> _Gold:
    ids = gold.spans.knowledge.schema.property_ids
    return {
        (subject, object_, ids[r.type], value): qualifiers.index(ids[q.type]) + 1
        for n, document in enumerate(gold.documents)
        for r in document.relations
        for q in r.qualifiers
        for subject, object_, value in [
            [gold.entity_of.get((n, entity), -2) for entity in (r.subject, r.object, q.object)]
        ]
    }


def _labels(gold: Annotations, wanted: _Gold, table: Arguments, entities: Ints) -> Ints:
    """A relation that gold lacks says nothing of qualifiers."""
    source, target, label, _ = table.relations
    keys = np.column_stack([entities[source], entities[target], label, entities[table.value]])
    labels = np.array([wanted.get(tuple(key), 0) for key in keys.tolist()], np.int64)
    true = np.isin(triples(entities[source], entities[target], label), triples(*gold.facts[:3]))
    return np.where(true, labels, UNKNOWN)
