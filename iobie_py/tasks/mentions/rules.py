"""What the ontology's rules do to mentions. Precedence: `never`, deciding rules, votes.

A vote multiplies the model's probability for a class by e to its weight. The model's probability
is first raised to a floor, so that a rule can find what the model has never seen.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from iobie_py.arrays import (
    Flags,
    Floats,
    Ints,
    join,
    locate,
    ranges,
    rank_in_group,
    without_clashes,
)
from iobie_py.document import Document
from iobie_py.knowledge import GAZETTEER, Knowledge
from iobie_py.knowledge.loading.iris import SKOS
from iobie_py.tables.keys import among
from iobie_py.tables.mentions import Mentions
from iobie_py.tables.spans import Spans, Votes, span_ids
from iobie_py.tables.tokens import TokenTable

NAME, PATTERN, CUE, VALUE, NEVER = range(5)
_DEFAULT_WEIGHT = 5.0  # of a cue, and of an ambiguous name that is used as one
_FLOOR_IF_MISSED, _FLOOR_IF_OTHER, _FLOOR_IF_UNSEEN = 0.01, 0.002, np.exp(-1)
_BELIEVED, _SURE = 0.3, 0.6


class RuleMatches:
    """The spans that rules propose in a batch; `votes` ties all rules to the final candidates."""

    def __init__(
        self, tokens: TokenTable, knowledge: Knowledge, documents: Sequence[Document] = ()
    ) -> None:
        self.names = knowledge.mention_hits(tokens)
        self.names = self.names[self.names.plausible]
        self.triggers = knowledge.triggers_in(tokens)
        self.cued, self.values = knowledge.cued_spans(tokens), self.triggers.literal_spans()
        self.late_values = knowledge.value_classes.hits(tokens, documents)
        proposed = self.names, self.cued, self.values, self.late_values
        self.first = np.concatenate([hits.first for hits in proposed])
        self.end = np.concatenate([hits.end for hits in proposed])

    def attach(self, spans: Spans) -> None:
        knowledge, names, values = spans.knowledge, self.names, self.values
        spans.triggers = self.triggers
        cues = knowledge.cue_hits(spans.tokens, spans.first, spans.end)
        nevers = knowledge.never_hits(spans.tokens, spans.first, spans.end)
        cued = locate(spans.ids, span_ids(self.cued.first, self.cued.end))
        found_by_cue = np.isin((cues.row << 32) + cues.rule, (cued << 32) + self.cued.rule)
        named = locate(spans.ids, span_ids(names.first, names.end))
        valued = locate(spans.ids, span_ids(values.first, values.end))
        name_weight = np.where(names.decides, np.inf, _or_default(names.weight))
        name_kind = np.where(names.kind == GAZETTEER, NAME, PATTERN)
        parts: list[tuple[ArrayLike, ...]] = [
            (named, names.classes, names.rule, name_kind, name_weight, names.individual, True),
            (cues.row, cues.classes, cues.rule, CUE, _or_default(cues.weight), -1, found_by_cue),
            (valued, values.classes, values.rule, VALUE, np.inf, -1, True),
            (nevers.row, nevers.classes, nevers.rule, NEVER, -np.inf, -1, False),
        ]
        columns = zip(*(np.broadcast_arrays(*part) for part in parts), strict=True)
        row, *others = map(np.concatenate, columns)
        votes = Votes._make([row, *others, row < 0]).only(row >= 0)
        spans.votes = votes._replace(late=_is_late(spans, votes))
        if spans.proposals is not None:  # a pattern may match part of a token
            late = self.late_values
            rows = locate(spans.ids, span_ids(late.first, late.end))
            # The model's own reading of a token such as "mid-2007" stands.
            own = spans.proposals[rows].max(axis=1, initial=0) < _BELIEVED
            own |= knowledge.trained_ancestors[late.classes] < 0
            spans.characters[rows[own]] = np.column_stack([late.char_start, late.char_end])[own]
            exact = (named >= 0) & names.decides
            spans.characters[named[exact]] = np.column_stack([names.char_start, names.char_end])[
                exact
            ]


def _is_late(spans: Spans, votes: Votes) -> Flags:
    """Terms: the common nouns of a class that the model never saw, and a thesaurus's concepts."""
    schema, foreign = spans.knowledge.schema, spans.knowledge.trained_ancestors[votes.classes] < 0
    common = among(spans.tokens["case"][spans.end[votes.row] - 1], "lower")
    common |= votes.classes == schema.class_terms.id_of_iri.get(SKOS + "Concept", -1)
    return np.asarray((votes.kind == NAME) & foreign & common & (spans.proposals is not None))


def _or_default(weights: Floats) -> Floats:
    return np.where(np.isnan(weights), _DEFAULT_WEIGHT, weights)


def _on(mentions: Mentions) -> Votes:
    """The votes on these mentions, by mention row."""
    votes = mentions.spans.votes
    votes = votes._replace(row=locate(mentions.rows, votes.row))
    return votes.only(votes.row >= 0)


def named_rows(mentions: Mentions) -> set[int]:
    """The mentions that the gazetteer takes for a name."""
    votes = _on(mentions)
    return set(votes.row[votes.kind == NAME].tolist())


def forbidden(mentions: Mentions) -> tuple[Ints, Ints]:
    """Mention rows, and a class that each must not get."""
    votes = mentions.spans.votes
    never = votes.only(votes.kind == NEVER)
    found, rows = join(never.row, mentions.rows) if len(never.row) else (never.row, never.row)
    return rows, never.classes[found]


def _is_barred(mentions: Mentions) -> Flags:
    """Which mentions have a type that a `never` rule forbids."""
    rows, classes = forbidden(mentions)
    return np.bincount(rows, classes == mentions.type[rows], len(mentions)) > 0


def apply(
    mentions: Mentions,
    type_beliefs: Floats,
    sureness: Floats,
    *,
    nesting: bool,
    given: bool,
    late: bool = False,
) -> tuple[Mentions, Floats, Floats]:
    """The mentions, their beliefs in the trained classes, and how sure each type is."""
    knowledge, votes = mentions.spans.knowledge, _on(mentions)
    votes = votes.only((votes.late == late) | (votes.kind == NEVER))
    if not given:
        votes = votes.only(~_overruled(mentions, votes))
    votes = votes.only(~_can_be_value(mentions, votes, votes.row))
    rows, places = np.unique(votes.row, return_inverse=True)
    classes = np.union1d(np.arange(-1, knowledge.trained_classes), votes.classes)
    trained_type = knowledge.trained_ancestors[classes]
    belief = mentions.confidence[rows]
    # The last column is "untyped", which has all of the belief where the corpus had no types.
    model = np.column_stack([type_beliefs[rows], np.full(len(rows), not type_beliefs.shape[1])])
    mass, rest, backed = _weigh(
        knowledge, votes._replace(row=places), classes, belief, model[:, trained_type]
    )
    total, best = mass.sum(axis=1), mass.argmax(axis=1)
    shares = mass / np.maximum(total, 1e-12)[:, None]

    ruled = replace(
        mentions,
        type=mentions.type.copy(),
        trained_type=mentions.trained_type.copy(),
        confidence=mentions.confidence.copy(),
        ruled=mentions.ruled.copy(),
    )
    ruled.type[rows], ruled.ruled[rows] = classes[best], backed[np.arange(len(rows)), best]
    known = trained_type[best] >= 0
    ruled.trained_type[rows[known]] = trained_type[best][known]
    # A thing may have several classes: one that the model never saw adds to the model's own.
    both = rows[~known & (belief >= _BELIEVED) & ~_is_barred(mentions)[rows]]
    ruled.type[both] = knowledge.schema.also_trained(ruled.type[both], mentions.type[both])
    # Where the model saw no mention, its type is a guess that would only mislead coreference.
    unseen = rows[~known & (belief < _BELIEVED)]
    ruled.trained_type[np.intersect1d(unseen, votes.row[votes.kind == NAME])] = -1
    sureness, type_beliefs = sureness.copy(), type_beliefs.copy()
    sureness[rows] = shares.max(axis=1)
    type_beliefs[rows] = shares @ (trained_type[:, None] == np.arange(type_beliefs.shape[1]))
    if not given:
        ruled.confidence[rows] = total / np.maximum(total + rest, 1e-12)
        ruled.confidence *= _without_rivals(ruled, votes, nesting)
    return ruled, type_beliefs, sureness


def _weigh(
    knowledge: Knowledge, votes: Votes, classes: Ints, belief: Floats, model: Floats
) -> tuple[Floats, Floats, Flags]:
    """Row x class: the weight of each class, that of "no mention", and which a rule backs."""
    cells = votes.row, np.searchsorted(classes, votes.classes)
    tally, barred, decided = np.zeros(model.shape), *np.zeros((2, *model.shape), bool)
    np.add.at(tally, cells, np.where(np.isfinite(votes.weight), votes.weight, 0))
    np.logical_or.at(barred, cells, votes.weight == -np.inf)
    np.logical_or.at(decided, cells, (votes.weight == np.inf) & (votes.kind != VALUE))
    # A trigger's value becomes a literal only where no other rule says what the words are.
    unclaimed = ~decided.any(axis=1)
    np.logical_or.at(decided, cells, (votes.kind == VALUE) & unclaimed[votes.row])
    decided &= ~barred
    favoured, b = (tally > 0) & ~barred, belief[:, None]

    before = b * model * (classes < knowledge.trained_classes)
    floor = _FLOOR_IF_MISSED * (1 - b) + _FLOOR_IF_OTHER * b
    floor = np.where(knowledge.trained_ancestors[classes] < 0, _FLOOR_IF_UNSEEN, floor)
    mass = np.where(favoured, np.maximum(b * model, floor), before)
    mass *= np.exp(tally.clip(-30, 30)) * ~barred
    # What a class loses goes to "no mention", not to the next best class.
    rest = 1 - belief + np.maximum(before - mass, 0).sum(axis=1)
    proposed = np.bincount(votes.row, votes.proposes, len(belief)) > 0
    total = np.maximum(mass.sum(axis=1), 1e-12)
    mass *= np.where(proposed, 1, np.minimum(belief / total, 1))[:, None]

    rows = np.flatnonzero(decided.any(axis=1))
    depths = np.array([len(knowledge.schema.hierarchy.lineages[c]) for c in classes[1:]])
    ranked = decided[rows] * (np.append(0, depths) + mass[rows] / (1 + total[rows, None]))
    winner, liked = ranked.argmax(axis=1), mass[rows].argmax(axis=1)
    refines = knowledge.schema.is_subclass(classes[liked], classes[winner])
    winner = np.where(refines & (mass[rows, liked] > rest[rows]), liked, winner)
    mass[rows], rest[rows] = np.arange(len(classes)) == winner[:, None], 0
    favoured[rows, winner] = True
    return mass, rest, favoured


def _overruled(mentions: Mentions, votes: Votes) -> Flags:
    """Votes for a span that the model, with good reason, reads as part of another mention."""
    tokens, first, end = mentions.tokens, mentions.first, mentions.end
    earlier, later = mentions.overlaps
    span, other = np.append(earlier, later), np.append(later, earlier)
    believed = mentions.confidence[other] > np.maximum(_BELIEVED, mentions.confidence[span])
    vote, pair = join(votes.row, span[believed])
    span, other = votes.row[vote], other[believed][pair]
    inside = (first[other] <= first[span]) & (end[span] <= end[other])

    # "Paris" in "Paris Hilton" and "failure" in "heart failure" are not mentions of their own.
    owner, token = ranges(first[other], end[other])
    extra = (token < first[span][owner]) | (token >= end[span][owner])
    capital = among(tokens["case"], "title", "upper", "mixed")
    nominal = among(tokens["pos"], "NOUN", "PROPN", "ADJ") | (tokens["pos"] == 0)
    trimming = among(tokens["lower"][token], *tokens.lang.names.affixes)
    proper = capital[first[span]] & capital[end[span] - 1]
    goes_on = extra & nominal[token] & ~trimming & (capital[token] | ~proper[owner])
    trained_type = mentions.spans.knowledge.trained_ancestors[votes.classes[vote]]
    weak = ~proper | (end[span] - first[span] == 1) | (trained_type != mentions.type[other])
    part_of_name = inside & weak & (np.bincount(owner, goes_on, len(vote)) > 0)
    part_of_name &= proper | (trained_type >= 0) & (mentions.confidence[other] > _SURE)

    kind = votes.kind[vote]
    sure = mentions.confidence[other] > _SURE
    beaten = (kind == NAME) & part_of_name | (kind == CUE) & sure
    beaten |= _can_be_value(mentions, votes.only(vote), other)
    return np.bincount(vote, beaten & votes.proposes[vote], len(votes.row)) > 0


def _can_be_value(mentions: Mentions, votes: Votes, rows: Ints) -> Flags:
    """Which votes for a literal are needless, as the mention in `rows` fits their property."""
    knowledge, needless = mentions.spans.knowledge, np.zeros(len(rows), bool)
    values = np.flatnonzero((votes.kind == VALUE) & (mentions.confidence[rows] > _SURE))
    if len(values):
        stated = mentions.spans.triggers.rules.valued
        properties = np.array([stated[rule] for rule in votes.rule[values].tolist()])
        needless[values] = knowledge.schema.admits(
            properties, np.array(-1), mentions.type[rows[values]]
        )
    return needless


def _without_rivals(mentions: Mentions, votes: Votes, nesting: bool) -> Flags:
    a, b = mentions.overlaps
    clash = (mentions.end[b] > mentions.end[a]) | (not nesting)
    decided = np.bincount(votes.row, votes.weight == np.inf, len(mentions)) > 0
    strength = mentions.confidence + (decided & mentions.ruled)
    return without_clashes(mentions.confidence > 0, a[clash], b[clash], strength)


def with_individuals(mentions: Mentions, *, late: bool = False) -> Mentions:
    """Link each mention whose name is that of one individual of a fitting class."""
    votes, schema = _on(mentions), mentions.spans.knowledge.schema
    votes = votes.only((votes.kind == NAME) & (votes.late == late))
    types = mentions.type[votes.row]
    fitting = schema.is_subclass(types, votes.classes) | schema.is_subclass(votes.classes, types)
    votes = votes.only(fitting | (types < 0))
    votes = votes.only(rank_in_group(votes.row, votes.classes != mentions.type[votes.row]) == 0)
    individual = mentions.individual.copy()
    individual[votes.row] = votes.individual
    return replace(mentions, individual=individual)
