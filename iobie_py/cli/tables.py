"""Evaluation results as tables that fit 80 columns. Figures are percentages."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, get_args

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from iobie_py.evaluation import Change, Kind, Report, Score, error_reduction

if TYPE_CHECKING:
    from pyoxigraph import QuerySolutions

    from iobie_py import RuleScore

_COREFERENCE_NAMES = {
    "muc": "MUC",
    "b3": "B-cubed",
    "ceafm": "CEAF-m",
    "ceafe": "CEAF-e",
    "pairwise": "pairwise",
}
_SCORE_COLUMNS = "Precision", "Recall", "F1", "Gold"
_VERDICTS = {True: "right", False: "wrong", None: "unjudged"}


def rounds_table(reports: Sequence[Report]) -> Table:
    """One row per round: each layer's F1 and, in brackets, the error reduction since round 1."""
    names = list(reports[0].headline()) if reports else []
    table = _table("Round", *(name.capitalize() for name in names))
    table.title = "F1 (error reduction)" if len(reports) > 1 else "F1"
    for index, reductions in enumerate(error_reduction(reports)):
        figures = reports[index].headline()
        cells = [
            _percent(figures[name])
            + (f" ({reductions[name]:+.1%})" if index and name in reductions else "")
            for name in names
        ]
        table.add_row("joint" if reports[index].joint else str(index + 1), *cells)
    for column in table.columns:
        column.justify = "left"  # keeps round 1's figures above those of the later rounds
    return table


def measures_table(report: Report) -> Table:
    """Every measure of one report, with precision and recall."""
    table = _table("Measure", *_SCORE_COLUMNS)
    rows: dict[str, Score | float | None] = {
        "Mentions": report.mentions,
        "  macro average": report.mentions_macro,
        "  boundaries only": report.boundaries,
        "  token accuracy": report.token_accuracy,
        "  typing accuracy": report.typing_accuracy,
        "  calibration error": report.mention_calibration_error,
        "Coreference": report.coreference_f1,
        **{f"  {_COREFERENCE_NAMES[name]}": s for name, s in (report.coreference or {}).items()},
        "Relations": report.relations,
        "Facts": report.facts,
        "  stated": report.inferred_facts and report.stated_facts,
        "  inferred": report.inferred_facts,
        "  calibration error ": report.fact_calibration_error,
        "Qualifiers": report.qualifiers,
        "Claims": report.claims,
        "Statuses": report.statuses,
        "Links": report.links,
    }
    for name, value in rows.items():
        if isinstance(value, Score):
            table.add_row(name, *_cells(value))
        elif value is not None:
            table.add_row(name, "", "", _percent(value))
    return table


def types_table(report: Report) -> Table:
    """Mentions and relations by type, commonest first; facts where gold relates only entities."""
    table = _table("Type", *_SCORE_COLUMNS)
    sections = {"Mentions": report.mentions_by_type}
    if report.relations_by_type:
        sections["Relations"] = report.relations_by_type
    else:
        sections["Facts"] = report.facts_by_type
    sections |= {"Qualifiers": report.qualifiers_by_type, "Statuses": report.statuses_by_type}
    for heading, scores in sections.items():
        if scores:
            table.add_row(heading, style="bold")
        for type in sorted(scores, key=lambda type: -scores[type].support):
            table.add_row(Text(f"  {type}"), *_cells(scores[type]))
    return table


def differences_table(changes: Sequence[Change], limit: int = 20) -> RenderableType:
    """How much was gained and lost, then up to `limit` changes of each sort, with their words."""
    if not changes:
        return Text("No mention or fact changed.")
    verdicts = [True, False] + [None] * any(change.right is None for change in changes)
    outcomes = [(gained, right) for gained in (True, False) for right in verdicts]
    counts = Counter((change.kind, change.gained, change.right) for change in changes)
    summary = _table("", *(_outcome(*outcome).replace(" ", "\n") for outcome in outcomes))
    listing = _table()
    listing.add_column("Change", no_wrap=True)
    for heading, width in ("Type", 16), ("Words", 30), ("Document", 14):
        listing.add_column(heading, max_width=width, overflow="fold")
    for kind in get_args(Kind):
        row = [counts[kind, *outcome] for outcome in outcomes]
        if not any(row):
            continue
        heading = kind.capitalize() + ("es" if kind == "status" else "s")
        summary.add_row(heading, *map(str, row))
        listing.add_row(heading, style="bold")
        for outcome in outcomes:
            listed = [c for c in changes if (c.kind, c.gained, c.right) == (kind, *outcome)]
            for change in listed[:limit]:
                words = " -> ".join(" ".join(words.split()) for words in change.words)
                cells = _outcome(*outcome), change.type or "", words, change.document
                listing.add_row(*map(Text, cells))
            if len(listed) > limit:
                listing.add_row(_outcome(*outcome), "", f"and {len(listed) - limit} more")
    return Group(summary, "", listing)


def rules_table(scores: Sequence["RuleScore"]) -> Table:
    """How often each rule fired and, where gold can judge, how often it was right."""
    table = _table("Rule", "Hits", "Judged", "Precision")
    for score in scores:
        precision = "" if score.precision is None else _percent(score.precision)
        table.add_row(Text(score.rule.description), str(score.hits), str(score.judged), precision)
    return table


def solutions_table(solutions: "QuerySolutions", prefixes: dict[str, str]) -> Table:
    from pyoxigraph import Literal, NamedNode

    longest_first = sorted(prefixes.items(), key=lambda item: -len(item[1]))

    def cell(term: object) -> Text:
        if isinstance(term, NamedNode):
            short = (
                f"{p}:{term.value[len(n) :]}" for p, n in longest_first if term.value.startswith(n)
            )
            return Text(next(short, term.value))
        words = term.value if isinstance(term, Literal) else str(term or "")
        return Text("".join(c if c.isprintable() else " " for c in words))

    table = _table(*(variable.value for variable in solutions.variables))
    for column in table.columns:
        column.justify = "left"
    for solution in solutions:
        table.add_row(*map(cell, solution))
    return table


def _table(*headings: str) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        title_justify="left",
    )
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    return table


def _outcome(gained: bool, right: bool | None) -> str:
    return f"{'gained' if gained else 'lost'} {_VERDICTS[right]}"


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def _cells(score: Score) -> list[str]:
    return [*map(_percent, (score.precision, score.recall, score.f1)), str(score.support)]
