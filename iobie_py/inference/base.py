"""One round of the model that training built on, as evidence for the model built on it."""

from dataclasses import replace

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.inference.parameters import Parameters
from iobie_py.inference.rounds import iterate
from iobie_py.tasks.coreference import Coreference
from iobie_py.tasks.entities import find_mentions
from iobie_py.tasks.learning import View
from iobie_py.tasks.settings import FeatureSet
from iobie_py.templates.outside import note_base
from iobie_py.templates.paths import column
from iobie_py.templates.tables import Base, Links, Spans


def first_impression(view: View, parameters: Parameters, settings: FeatureSet) -> Base:
    view.linker = None
    [[results]] = iterate([view], lambda _: parameters, settings, 1)
    mentions, tokens = results.mentions, view.spans.tokens
    note_base(tokens, mentions, results.entity)
    anaphors = column(mentions, "is_anaphor") != 0

    def link(first: Ints, end: Ints) -> Links:
        characters = np.column_stack([tokens.start[first], tokens.end[end - 1]])
        spans = Spans(tokens, view.spans.knowledge, first, end, characters)
        given = replace(view, spans=spans, given="boundaries", previous=None)
        [found] = find_mentions([given], parameters, settings)
        task = Coreference(given, found.mentions, parameters, settings.coreference)
        _, links = task.resolve(parameters.lattices(task.problems))
        return links.only(links.confidence >= parameters.choices[task.name])

    return Base(results, (mentions.first[anaphors], mentions.end[anaphors]), link)
