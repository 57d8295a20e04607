"""From the words that a user asks about to the explanations that answer them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from iobie_py.batching import identified
from iobie_py.document import Document, Given, Inference, Mention, Span
from iobie_py.errors import SettingsError
from iobie_py.explanation.mentions import explain_mention
from iobie_py.explanation.pairs import Couple, explain_facts, explain_link
from iobie_py.explanation.trace import Explanation, Trace
from iobie_py.explanation.unfired import Diagnosis
from iobie_py.model import Model

_MAX_OCCURRENCES = 5


def explain(
    model: Model,
    document: str | Document,
    *words: str,
    given: Given | None = None,
    inference: Inference | None = None,
    weights: bool = False,
) -> list[Explanation]:
    """With one phrase, explain it as a mention; with two, the link and the facts between their
    nearest occurrences; with none, every extracted fact and claim.

    The first explanation also says why the user's rules did not fire. With `weights`, they print
    their heaviest features.
    """
    [document] = identified([document])
    places = [document.occurrences(phrase) for phrase in words]
    if len(words) > 2:
        raise SettingsError("there are more than two phrases", "put quotes around each phrase")
    for phrase, found in zip(words, places, strict=True):
        if not found:
            raise SettingsError(f"the text has no {phrase!r}", "copy whole words, in their case")
    trace = Trace(model, document, model.options(None, given, inference))
    if len(words) == 1:
        answers = [explain_mention(trace, *span) for span in places[0][:_MAX_OCCURRENCES]]
    elif not words:
        answers = _extracted_facts(trace)
    elif pairs := [(a, b) for a, b in product(*places) if a != b]:
        answers = _between(trace, min(pairs, key=lambda pair: abs(pair[0][0] - pair[1][0])))
    else:
        raise SettingsError(f"the text has {words[0]!r} only once", "name two different mentions")
    return [replace(answer, weights=weights) for answer in answers]


def explain_spans(model: Model, document: Document, spans: Sequence[Span]) -> list[Explanation]:
    """One place in the text as a mention, or the link and the facts between two."""
    trace = Trace(model, next(identified([document])), model.options())
    return (
        [explain_mention(trace, *spans[0])]
        if len(spans) == 1
        else _between(trace, (spans[0], spans[1]))
    )


def _extracted_facts(trace: Trace) -> list[Explanation]:
    output = trace.output
    first = {mention.entity: mention for mention in reversed(output.mentions)}
    couples: dict[tuple[str, str], list[Mention]] = {}
    for r in output.relations + output.claims:
        if r.mentions or {r.subject, r.object} <= first.keys():
            stated = [output.mentions[row] for row in r.mentions or ()]
            couples.setdefault((r.subject, r.object), stated or [first[r.subject], first[r.object]])
    found = (e for couple in couples.values() for e in explain_facts(Couple(trace, *couple)))
    answers = [explanation for explanation in found if explanation.verdict.startswith("extracted")]
    if unfired := Diagnosis(trace).in_text():
        answers = answers or [Explanation("facts", "none was extracted")]
        answers[0].unfired = unfired
    return answers


def _between(trace: Trace, spans: tuple[Span, Span]) -> list[Explanation]:
    def mention_over(start: int, end: int) -> Mention | None:
        covering = (m for m in trace.output.mentions if m.start <= start and end <= m.end)
        return min(covering, key=lambda m: m.end - m.start, default=None)

    found = [mention_over(*span) for span in spans]
    answers = _about(trace, spans, found)
    unfired = Diagnosis(trace).between([start for start, _ in spans], list(filter(None, found)))
    answers[0].unfired = unfired + answers[0].unfired
    return answers


def _about(
    trace: Trace, spans: tuple[Span, Span], found: list[Mention | None]
) -> list[Explanation]:
    one, other = found
    if one is None or other is None or one is other:
        missing = [span for span, m in zip(spans, found, strict=True) if m is None or one is other]
        return [explain_mention(trace, *span) for span in missing]
    couple = Couple(trace, one, other)
    if one.entity == other.entity:
        return [explain_link(couple)]
    facts = [*explain_facts(couple), *explain_facts(Couple(trace, other, one))]
    reason = "none: no rule joins them, and the model finds no relation at all likely"
    unrelated = Explanation(f"facts between {' and '.join(couple.words)}", reason)
    return [*(facts or [unrelated]), explain_link(couple)]
