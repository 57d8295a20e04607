"""Rules on the words of a mention and beside it: iobie:precededBy, followedBy and never."""

from collections.abc import Iterator, Sequence

import numpy as np

from iobie_py.arrays import Flags, Ints, join
from iobie_py.knowledge.rules.hits import Bound, ClassHits, Row, SpanHits
from iobie_py.knowledge.rules.kinds import class_words
from iobie_py.knowledge.rules.phrases import PhraseIndex, normalise
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.lang import language_of
from iobie_py.tables.keys import among
from iobie_py.tables.syntax import QUOTES, Words, phrase_beside
from iobie_py.tables.tokens import TokenTable

_AFTER_CUE = QUOTES | {":", "."}
_BEFORE_CUE = QUOTES | {","}
_MOST_SKIPPED = 2


class Cues:
    def __init__(self, rules: Sequence[Bound], schema: Schema) -> None:
        self._schema, self._hierarchy = schema, schema.hierarchy
        self._cues = [bound for bound in rules if bound.rule.kind != "never"]
        self._nevers = [bound for bound in rules if bound.rule.kind == "never"]
        self._cue_index = PhraseIndex.of(bound.rule.text for bound in self._cues)
        self._never_index = PhraseIndex.of(bound.rule.text for bound in self._nevers)

    def votes(self, tokens: TokenTable, first: Ints, end: Ints) -> ClassHits:
        """Cues, and the weighted `never` rules, which vote against."""
        if not (self._cues or self._nevers):
            return ClassHits.of([])
        # End tokens count down from -1, so that one join serves both kinds of cue.
        edges = ClassHits.of(
            [
                (edge if step > 0 else -1 - edge, bound.target, bound.position, bound.weight)
                for bound, step, reach in self._cue_edges(tokens)
                for edge in reach
            ]
        )
        rows, found = join(np.concatenate([first, -1 - end]), edges.row)
        nameable = ~(_is_pronoun_or_time(tokens)[first] & _is_pronoun_or_time(tokens)[end - 1])
        kept = np.tile(nameable, 2)[rows]
        named = np.tile(_has_name(tokens, first, end), 2)[rows]
        kept &= named | ~np.isin(edges.classes[found], self._with_names(tokens.language))
        rows, found = rows[kept], found[kept]
        against = self._on_spans(tokens, first, end, weighted=True)
        return ClassHits(
            np.concatenate([rows % max(len(first), 1), against.row]),
            np.concatenate([edges.classes[found], against.classes]),
            np.concatenate([edges.rule[found], against.rule]),
            np.concatenate([edges.weight[found], -against.weight]),
        )

    def spans(self, tokens: TokenTable) -> SpanHits:
        if not self._cues:
            return SpanHits.of([])
        words, barred = Words(tokens), _is_pronoun_or_time(tokens)
        found = {
            (*span, bound.position): bound
            for bound, step, reach in self._cue_edges(tokens)
            if not bound.weight <= 0 and (span := phrase_beside(words, reach[-1], step, barred))
        }
        hits = SpanHits.of(
            [(*key[:2], found[key].target, key[2], found[key].weight) for key in sorted(found)]
        )
        needs_name = np.isin(hits.classes, self._with_names(tokens.language))
        return hits[_has_name(tokens, hits.first, hits.end) | ~needs_name]

    def _with_names(self, language: str) -> list[int]:
        """The cued classes of people, organisations and places, which no common noun names."""
        kinds = language_of(language).grammar.kind_nouns.keys()
        classes = {bound.target for bound in self._cues}
        return [own for own in classes if not kinds.isdisjoint(class_words(self._schema, own))]

    def forbidden(self, tokens: TokenTable, first: Ints, end: Ints) -> ClassHits:
        return self._on_spans(tokens, first, end, weighted=False)

    def _cue_edges(self, tokens: TokenTable) -> Iterator[tuple[Bound, int, list[int]]]:
        """For each cue: on which side its mention lies, and where that mention's edge may be."""
        words = Words(tokens)
        for first, end, bound in _occurrences(self._cue_index, self._cues, tokens):
            if bound.rule.kind == "precededBy":
                yield from _edges_after(words, end, bound)
            elif not tokens.opens_sentence[first]:
                reach = [first]
                while len(reach) <= _MOST_SKIPPED and words[reach[-1] - 1].lower in _BEFORE_CUE:
                    reach.append(reach[-1] - 1)
                yield bound, -1, reach

    def _on_spans(self, tokens: TokenTable, first: Ints, end: Ints, weighted: bool) -> ClassHits:
        if all((bound.rule.weight is not None) != weighted for bound in self._nevers):
            return ClassHits.of([])
        found = SpanHits.of(list(self._never_spans(tokens, weighted)))
        rows, hits = join(first << 32 | end, found.first << 32 | found.end)
        return ClassHits(rows, found.classes[hits], found.rule[hits], found.weight[hits])

    def _never_spans(self, tokens: TokenTable, weighted: bool) -> Iterator[Row]:
        words, articles = Words(tokens), tokens.lang.grammar.articles
        for first, end, bound in _occurrences(self._never_index, self._nevers, tokens):
            text, spelling = normalise(tokens.name(first, end)), normalise(bound.rule.text)
            opening = tokens.opens_sentence[first] and text == spelling[0].upper() + spelling[1:]
            if (bound.rule.weight is not None) == weighted and (text == spelling or opening):
                article = not tokens.opens_sentence[first] and words[first - 1].lower in articles
                for start in range(first - int(article), first + 1):
                    for class_id in self._hierarchy.descendants[bound.target]:
                        yield start, end, class_id, bound.position, bound.weight


def _has_name(tokens: TokenTable, first: Ints, end: Ints) -> Flags:
    """Which spans hold a proper noun, or a noun with a capital."""
    capital = among(tokens["case"], "upper", "mixed")
    capital |= among(tokens["case"], "title") & ~among(tokens["pos"], "DET", "ADJ", "PRON")
    running = np.append(0, np.cumsum(capital | among(tokens["pos"], "PROPN")))
    return np.asarray(running[end] > running[first])


def _is_pronoun_or_time(tokens: TokenTable) -> Flags:
    """The tokens of pronouns, and of phrases such as "last year" and "two days ago"."""
    grammar = tokens.lang.grammar
    lower, period = tokens["lower"], among(tokens["lemma"], *grammar.periods)
    day = among(lower, *grammar.days)
    opener = among(lower, *grammar.deictics) & np.roll(period | day, -1)
    counted = period & np.roll(among(lower, *grammar.offsets), -1)
    time = day | opener | np.roll(opener, 1) | counted | np.roll(counted, -1)
    return np.asarray(time | (tokens["pronoun"] != 0))


def _occurrences(
    index: PhraseIndex, rules: Sequence[Bound], tokens: TokenTable
) -> Iterator[tuple[int, int, Bound]]:
    for first, end, positions in index.find(tokens):
        for position in positions:
            if rules[position].rule.language in (None, tokens.language):
                yield first, end, rules[position]


def _edges_after(words: Words, end: int, bound: Bound) -> Iterator[tuple[Bound, int, list[int]]]:
    tokens = words.tokens
    limit = int(tokens.sentence_end[end - 1])
    # The full stop of a cue such as "Dr." is easily taken for the end of a sentence.
    runs_on = end == limit < len(tokens) and tokens.document[end] == tokens.document[end - 1]
    if runs_on and bound.rule.text.endswith("."):
        limit = int(tokens.sentence_end[end])
    reach = list(range(end, min(end + _MOST_SKIPPED + 1, limit)))
    skipped = _AFTER_CUE | tokens.lang.grammar.articles
    stop = next((edge for edge in reach if words[edge].lower not in skipped), None)
    if stop is not None:
        yield bound, 1, list(range(end, stop + 1))
