"""Why some words are, or are not, a mention."""

from collections import defaultdict

import numpy as np

from iobie_py.arrays import Flags
from iobie_py.explanation.trace import Explanation, Trace
from iobie_py.knowledge.authoring.lint import MOST_NAMED, some_of
from iobie_py.knowledge.loading.iris import local_name
from iobie_py.tables.mentions import Mentions, Results
from iobie_py.tasks.mentions.proposals import BEGIN, OUTSIDE, UNIT
from iobie_py.templates.registry import Table


def explain_mention(trace: Trace, start: int, end: int) -> Explanation:
    row = trace.span_row(start, end)
    explanation = Explanation(
        f"mention {trace.quoted(start, end)}", _verdict(trace, start, end, row)
    )
    explanation.rules = _rules(trace, start, end, row)
    explanation.unfired = _unfired(trace, start, end, row)
    if row < 0:
        first, stop = trace.tokens.covering(*np.array([[0], [start], [end]]))
        explanation.features["for a mention to start here"] = trace.heaviest(
            trace.model.data.parameters.tokens[:1],
            lambda _: np.equal(trace.tokens.index, first),
            UNIT if stop - first == 1 else BEGIN,
            OUTSIDE,
        )
        return explanation

    def is_row(table: Table) -> Flags:
        assert isinstance(table, Mentions)
        return np.equal(table.rows, row)

    explanation.rounds = trace.by_stage(lambda results: _in_round(results, row))
    questions = {
        "for being a mention": trace.heaviest(
            (own.mentions.spans for own in trace.rounds), is_row, 1
        )
    }
    last, names = trace.results[-1], trace.model.knowledge.schema.classes
    for beliefs in last.type_beliefs[is_row(last.mentions)]:
        if len(beliefs) > 1:
            best, second = np.argsort(-beliefs)[:2].tolist()
            question = f"for {names[best]} rather than {names[second]}"
            questions[question] = trace.heaviest(
                (own.mentions.types for own in trace.rounds), is_row, best, second
            )
    explanation.features = {question: found for question, found in questions.items() if found}
    return explanation


def _verdict(trace: Trace, start: int, end: int, row: int) -> str:
    output = trace.output
    if row >= 0:
        start, end = trace.view.spans.characters[row].tolist()
    for mention in output.mentions:
        if mention.span == (start, end):
            entity = next(entity for entity in output.entities if entity.id == mention.entity)
            owner = f'"{entity.name}"' + (f" <{entity.link}>" if entity.link else "")
            kind = mention.type or "a mention"
            return f"extracted as {kind} ({mention.confidence:.2f}), of the entity {owner}"
    rivals = [trace.quoted(*m.span) for m in output.mentions if m.start < end and start < m.end]
    if row in trace.results[-1].mentions.rows:
        reason = "it refers to nothing with a name, or states no fact"
    elif row < 0:
        reason = "neither the token CRFs nor a rule proposed these words"
    elif (trace.view.spans.votes.weight[trace.view.spans.votes.row == row] == -np.inf).any():
        reason = "a rule forbids it"
    else:
        reason = f"it lost to a rival or fell short of the threshold {trace.mention_threshold}"
    return f"not extracted: {reason}" + (f"; it overlaps {', '.join(rivals)}" if rivals else "")


def _in_round(results: Results, row: int) -> str:
    mentions, names = results.mentions, results.mentions.spans.knowledge.schema.classes
    belief = f"belief in the span {results.span_beliefs[row]:.2f}"
    for found in np.flatnonzero(mentions.rows == row):
        kind = [*names, "untyped"][mentions.type[found]]
        return f"{kind} ({mentions.confidence[found]:.2f}); {belief}"
    return f"no mention; {belief}"


def _rules(trace: Trace, start: int, end: int, row: int) -> list[str]:
    knowledge, votes = trace.model.knowledge, trace.view.spans.votes
    fired = [knowledge.rules[rule].description for rule in votes.rule[votes.row == row].tolist()]
    hits = knowledge.mention_hits(trace.tokens)
    doubted = hits.rule[~hits.plausible & (hits.char_start < end) & (start < hits.char_end)]
    fired += [
        f"{knowledge.rules[rule].description}, but its case or use here is not that of the name"
        for rule in doubted.tolist()
    ]
    return list(dict.fromkeys(fired))


def _unfired(trace: Trace, start: int, end: int, row: int) -> list[str]:
    """Where no rule of the user's speaks of the words, why those of each class do not."""
    knowledge, votes = trace.model.knowledge, trace.view.spans.votes
    if any(trace.is_users(knowledge.rules[rule]) for rule in votes.rule[votes.row == row].tolist()):
        return []
    before, after = (
        " ".join(text.lower().split()) for text in (trace.text[:start], trace.text[end:])
    )
    hits = knowledge.mention_hits(trace.tokens)
    hits = hits[(hits.char_start < end) & (start < hits.char_end)]
    near, absent = [], defaultdict(list)
    for position, _, rule in knowledge.bound("pattern", "precededBy", "followedBy"):
        name, cue, own = local_name(rule.term), rule.text.lower(), hits[hits.rule == position]
        what = f'your rule "{rule.text}" for {name} did not fire'
        if not trace.is_users(rule):
            continue
        if len(own):
            near.append(f"{what}: it matches {trace.quoted(own.char_start[0], own.char_end[0])}")
        elif rule.kind != "pattern" and (
            before.endswith(cue) if rule.kind == "precededBy" else after.startswith(cue)
        ):
            near.append(f"{what}: the words beside it are not a name or phrase that it may take")
        else:
            absent[name].append(f'"{rule.text}"')
    return near + [
        f"your rules for {name} did not fire: none matches or adjoins the words ({some_of(texts)})"
        for name, texts in list(absent.items())[:MOST_NAMED]
    ]
