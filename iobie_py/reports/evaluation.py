"""The page of an evaluation: scores, confusions, calibration, distances and errors."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from iobie_py.document import Document, Relation, Span
from iobie_py.evaluation import Evaluation, Report
from iobie_py.evaluation.items import Items, aligned
from iobie_py.reports import render

Pairs = Sequence[tuple[Items, Items]]
NOTHING = "(none)"
_MOST_ERRORS, _MOST_TYPES, _FARTHEST = 100, 20, 30
_CONTEXT, _LONGEST_GAP = 60, 200  # characters


class Error(NamedTuple):
    document: str
    label: str
    pieces: list[tuple[str, bool]]  # words, and whether they are marked


def evaluation_page(outcome: Evaluation) -> str:
    guesses = aligned(outcome.gold, outcome.stages[-1])
    pairs = [
        (truth := Items(gold), Items(guess, truth))
        for gold, guess in zip(outcome.gold, guesses, strict=True)
    ]
    mentions, relations = (
        [p for p in pairs if layer in p[0].document.layers] for layer in ("mentions", "relations")
    )
    errors: dict[str, list[Error]] = defaultdict(list)
    counts = Counter[str]()
    for kind, document, label, spans in (
        *_mention_errors(mentions),
        *_fact_errors(relations, outcome.reports[-1]),
    ):
        counts[kind] += 1
        if counts[kind] <= _MOST_ERRORS:
            errors[kind].append(Error(document.id, label, _in_context(document.text, spans)))
    reports = outcome.reports
    return render(
        "evaluation.html",
        last=reports[-1],
        stages=["joint" if r.joint else str(number) for number, r in enumerate(reports, start=1)],
        scores={name: [r.headline()[name] for r in reports] for name in reports[-1].headline()},
        details={
            name: score
            for name in ("qualifiers", "claims", "statuses")
            if (score := getattr(reports[-1], name))
        },
        confusions=_confusions(mentions),
        calibration={
            "mentions": _reliability(
                [
                    (m.confidence, not {(m.type, m.span), (None, m.span)}.isdisjoint(t.mentions))
                    for t, g in mentions
                    for m in g.document.mentions
                ]
            ),
            "facts": _reliability(
                [
                    (r.confidence, fact in t.facts)
                    for t, g in relations
                    for fact, r in g.facts.items()
                ]
            ),
        },
        distances={
            name: _histogram(found) for name, found in distances(outcome.gold).items() if found
        },
        errors=[(kind, counts[kind], errors[kind]) for kind in sorted(errors)],
    )


def _types(items: Items) -> dict[Span, str]:
    return {
        span: kind or "untyped"
        for kind, span in sorted(items.mentions, key=lambda m: (m[1], m[0] or ""))
    }


def _confusions(pairs: Pairs) -> dict[str, Any]:
    cells = Counter[tuple[str, str]]()
    for truth, guess in pairs:
        wanted, found = _types(truth), _types(guess)
        cells.update(
            (wanted.get(span, NOTHING), found.get(span, NOTHING)) for span in wanted | found
        )
    sizes = Counter(kind for cell in cells.elements() for kind in cell if kind != NOTHING)
    names = [kind for kind, _ in sizes.most_common(_MOST_TYPES)] + [NOTHING]
    return (
        {"names": names, "rows": [[cells[gold, kind] for kind in names] for gold in names]}
        if cells
        else {}
    )


def _reliability(outcomes: list[tuple[float | None, bool]]) -> list[tuple[float, float, int]]:
    """For each tenth of confidence: its mean, the share that is right, and how many there are."""
    bins = defaultdict(list)
    for confidence, right in outcomes:
        if confidence is not None:
            bins[min(int(10 * confidence), 9)].append((confidence, right))
    return [
        (sum(c for c, _ in found) / len(found), sum(r for _, r in found) / len(found), len(found))
        for _, found in sorted(bins.items())
    ]


def distances(gold: Sequence[Document]) -> dict[str, list[int]]:
    """How many mentions lie before the nearest antecedent, and between a relation's arguments."""
    found: dict[str, list[int]] = {"coreference": [], "relations": []}
    for document in gold:
        order = sorted({m.span for m in document.mentions}, key=lambda span: (span[0], -span[1]))
        place = {span: number for number, span in enumerate(order)}
        chains = {
            key: sorted(map(place.__getitem__, spans))
            for key, spans in Items(document).chains.items()
        }
        found["coreference"] += [b - a - 1 for c in chains.values() for a, b in pairwise(c)]
        for r in document.relations:
            ends = [[place[document.mentions[row].span]] for row in r.mentions or ()]
            these, those = ends or (chains.get(r.subject, []), chains.get(r.object, []))
            found["relations"] += sorted(max(abs(a - b) - 1, 0) for a in these for b in those)[:1]
    return found


def _histogram(gaps: list[int]) -> dict[str, Any]:
    counts = Counter(min(gap, _FARTHEST) for gap in gaps)
    bars = [counts[gap] for gap in range(max(max(counts), 5) + 1)]
    reached = [total / len(gaps) for total in accumulate(bars)]
    return {
        "bars": bars,
        "reached": reached,
        "most": sorted(gaps)[(len(gaps) * 95 - 1) // 100],
        "last": _FARTHEST,
    }


def _mention_errors(pairs: Pairs) -> Iterator[tuple[str, Document, str, list[Span]]]:
    for truth, guess in pairs:
        wanted, found = _types(truth), _types(guess)
        for span in sorted(wanted | found):
            if span not in found:
                yield "Missed mentions", truth.document, wanted[span], [span]
            elif span not in wanted:
                yield "Spurious mentions", truth.document, found[span], [span]
            elif wanted[span] != found[span]:
                yield "Wrong types", truth.document, f"{found[span]}, not {wanted[span]}", [span]


def _fact_errors(pairs: Pairs, report: Report) -> Iterator[tuple[str, Document, str, list[Span]]]:
    for truth, guess in pairs:
        for kind, own, other in ("Missed", truth, guess), ("Spurious", guess, truth):
            for what, r, label, more in _unmatched(own, other, report):
                stated = [{own.document.mentions[row].span} for row in r.mentions or ()]
                these, those = stated or (
                    own.chains.get(end, set()) for end in (r.subject, r.object)
                )
                if these and those:
                    a, b = min(
                        ((a, b) for a in these for b in those),
                        key=lambda p: (abs(p[0][0] - p[1][0]), p),
                    )
                    label = f"{r.type} {'→' if a < b else '←'} {label}".rstrip()
                    yield f"{kind} {what}", truth.document, label, sorted([a, b, *more])


def _unmatched(
    own: Items, other: Items, report: Report
) -> Iterator[tuple[str, Relation, str, list[Span]]]:
    """Of the kinds that were scored: each with its relation, a note, and further words to mark."""
    kinds: list[tuple[str, object, Mapping[Any, Relation], Mapping[Any, Relation]]] = [
        ("facts", True, own.facts, other.facts),
        ("claims", report.claims, own.claims, other.claims),
        ("statuses", report.statuses, own.statuses, other.statuses),
    ]
    for what, scored, these, those in kinds:
        for key, r in these.items() if scored else ():
            if key not in those:
                yield what, r, r.status or "", []
    for key, (r, q) in own.qualifiers.items() if report.qualifiers else ():
        if key not in other.qualifiers:
            spans = [q.span] if q.span else sorted(own.chains.get(q.object, ()))[:1]
            yield "qualifiers", r, q.type, spans


def _in_context(text: str, spans: list[Span]) -> list[tuple[str, bool]]:
    reached = max(spans[0][0] - _CONTEXT, 0)
    pieces = [("…" * bool(reached), False)]
    for start, end in spans:
        gap = text[reached:start]
        gap = gap if len(gap) < _LONGEST_GAP else f"{gap[:_CONTEXT]} … {gap[-_CONTEXT:]}"
        pieces += (gap, False), (text[max(start, reached) : end], True)
        reached = max(reached, end)
    return [
        *pieces,
        (text[reached : reached + _CONTEXT] + "…" * (reached + _CONTEXT < len(text)), False),
    ]
