"""Rules proposed from a corpus's annotations, for `iobie ontology init --rules`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from iobie_py.document import Document
from iobie_py.knowledge.authoring.derive import corpus_labels, derived_file, quoted
from iobie_py.knowledge.authoring.trial import Gold, RuleScore, score_rules
from iobie_py.knowledge.knowledge import Knowledge
from iobie_py.knowledge.loading.files import OntologyFile
from iobie_py.knowledge.loading.iris import DEFAULT_BASE
from iobie_py.knowledge.rules.definitions import Rule
from iobie_py.knowledge.schema.schema import Schema
from iobie_py.tables.syntax import Words
from iobie_py.tables.tokens import TokenTable

MIN_SUPPORT = 3
MIN_PRECISION = 0.6

_DECIDING_PRECISION = 0.9
_MOST_PER_TERM = 12
_LONGEST_GAP = 7
_LONGEST_TRIGGER = 3
_CONTENT = ("VERB", "NOUN", "ADJ")
_INTRODUCTION = """
# Proposed rules. Each comment says how often the corpus agrees with the rule: the same corpus that
# suggested it, so expect less on new text. A rule with a weight votes; one without decides.
"""


def propose_rules(documents: Sequence[Document], tokens: TokenTable) -> str:
    """Turtle to append to `derive_ontology(documents)`, whose prefixes it uses."""
    derived, labels = derived_file(documents), corpus_labels(documents)
    schema, gold = Knowledge([derived], *labels).schema, Gold(documents, tokens)
    seen = Counter(_trigger_candidates(gold, schema)) + Counter(_cue_candidates(gold, schema))
    candidates = [_statement(rule) for rule, times in seen.items() if times >= MIN_SUPPORT - 1]
    trial = OntologyFile(derived.identity, derived.name, derived.content + "\n".join(candidates))
    scores = _best(score_rules(Knowledge([trial], *labels), gold))
    sections = {
        "Triggers": [_proposal(score) for score in scores if score.rule.kind == "trigger"],
        "Cues": [_proposal(score) for score in scores if score.rule.kind != "trigger"],
        "Property chains": list(_chains(gold, schema)),
    }
    return _INTRODUCTION + "".join(
        f"\n# {title}\n" + "".join(line + "\n" for line in lines or ["# None is supported enough."])
        for title, lines in sections.items()
    )


def _trigger_candidates(gold: Gold, schema: Schema) -> Iterator[Rule]:
    """The last few words between two related mentions, spelt alike however they are inflected."""
    words, tokens = Words(gold.tokens), gold.tokens
    articles = tokens.lang.grammar.articles
    rows_of: dict[object, list[int]] = defaultdict(list)
    for row, entity in enumerate(gold.entities):
        rows_of[entity].append(row)
    spellings: dict[tuple[str, ...], str] = {}
    for subject, name, target in dict.fromkeys(gold.facts):
        for a, b in product(rows_of[subject], rows_of[target]):
            gap = range(gold.end[min(a, b)], gold.first[max(a, b)])
            if not 0 < len(gap) <= _LONGEST_GAP or gap.stop >= tokens.sentence_end[gap.start - 1]:
                continue
            between = [words[token] for token in gap if words[token].lower not in articles]
            for size in range(1, min(len(between), _LONGEST_TRIGGER) + 1):
                phrase = between[-size:]
                opens_well = phrase[0].pos in _CONTENT or (
                    not phrase[0].pos and size == len(between)
                )
                if opens_well and all(word.lower.isalpha() for word in phrase):
                    # Voice is part of a trigger's meaning, so participles stay apart.
                    key = tuple(w.lower if w.tag == "VBN" else w.lemma for w in phrase)
                    text = spellings.setdefault(key, " ".join(word.lower for word in phrase))
                    yield Rule("trigger", schema.property_iri(name), text, inverse=a > b)


def _cue_candidates(gold: Gold, schema: Schema) -> Iterator[Rule]:
    words, tokens = Words(gold.tokens), gold.tokens
    articles = tokens.lang.grammar.articles
    for first, end, name in zip(gold.first.tolist(), gold.end.tolist(), gold.types, strict=True):
        sentence = range(tokens.sentence_start[first], tokens.sentence_end[end - 1])
        for size in (1, 2) if name else ():
            beside = {
                "precededBy": range(first - size, first),
                "followedBy": range(end, end + size),
            }
            for kind, span in beside.items():
                phrase = [words[token] for token in span if token in sentence]
                telling = any(word.pos in (*_CONTENT, "PROPN", "") for word in phrase)
                plain = all(w.lower.isalpha() and w.lower not in articles for w in phrase)
                if name and len(phrase) == size and telling and plain:
                    yield Rule(kind, schema.class_iri(name), " ".join(w.lower for w in phrase))


def _is_supported(correct: int, judged: int) -> bool:
    return correct >= MIN_SUPPORT and _smoothed(correct, judged) >= MIN_PRECISION


def _smoothed(correct: int, judged: int) -> float:
    """Laplace's rule, so that three out of three is not taken for certainty."""
    return (correct + 1) / (judged + 2)


def _best(scores: list[RuleScore]) -> list[RuleScore]:
    """The best supported rules of each term, less those that only repeat a better one."""
    kept: dict[tuple[str, str], list[RuleScore]] = defaultdict(list)
    for score in sorted(scores, key=lambda s: (-s.correct, s.judged, len(s.rule.text), s.rule.id)):
        rivals = kept[score.rule.term, score.rule.kind]
        if _is_supported(score.correct, score.judged) and len(rivals) < _MOST_PER_TERM:
            rivals += [] if any(_repeats(score, rival) for rival in rivals) else [score]
    return [score for key in sorted(kept) for score in kept[key]]


def _repeats(score: RuleScore, better: RuleScore) -> bool:
    """A longer phrase adds no hits; nor does "used by" backwards add any to "uses"."""
    same_hits = (score.correct, score.judged) == (better.correct, better.judged)
    same_stem = score.rule.text[:3] == better.rule.text[:3]
    return f" {better.rule.text} " in f" {score.rule.text} " or (same_hits and same_stem)


def _term(iri: str, inverse: bool = False) -> str:
    name = ":" + iri.removeprefix(DEFAULT_BASE)
    return f"[ owl:inverseOf {name} ]" if inverse else name


def _statement(rule: Rule, weight: float | None = None) -> str:
    text = quoted(rule.text)
    value = text if weight is None else f"[ rdf:value {text} ; iobie:weight {weight:.1f} ]"
    return f"{_term(rule.term, rule.inverse)} iobie:{rule.kind} {value} ."


def _remark(correct: int, judged: int) -> str:
    return f"  # support {correct}, precision {correct / judged:.2f}"


def _proposal(score: RuleScore) -> str:
    chance = _smoothed(score.correct, score.judged)
    decides = score.rule.kind == "trigger" and chance >= _DECIDING_PRECISION
    # A vote is evidence on top of a model that seldom expects the fact, so even odds count too.
    weight = None if decides else 1 + math.log(chance / (1 - chance))
    return _statement(score.rule, weight) + _remark(score.correct, score.judged)


def _chains(gold: Gold, schema: Schema) -> Iterator[str]:
    """Two steps that usually come with a direct fact. Chains always decide, so ask for more."""
    steps: dict[object, set[tuple[tuple[str, bool], object]]] = defaultdict(set)
    direct: dict[tuple[object, object], set[str]] = defaultdict(set)
    for subject, name, target in gold.facts:
        iri = schema.property_iri(name)
        steps[subject].add(((iri, False), target))
        steps[target].add(((iri, True), subject))
        direct[subject, target].add(iri)
    paths = {
        (one, two, start, finish)
        for start, outgoing in steps.items()
        for one, middle in outgoing
        for two, finish in steps[middle]
        if start != finish
    }
    judged = Counter(path[:2] for path in paths)
    agreeing = [(iri, path) for path in paths for iri in direct.get(path[2:], ())]
    correct = Counter((iri, *path[:2]) for iri, path in agreeing)
    listed = Counter[str]()
    for (iri, one, two), right in sorted(correct.items(), key=lambda c: (c[0][0], -c[1], c[0])):
        if (
            _smoothed(right, judged[one, two]) >= _DECIDING_PRECISION
            and listed[iri] < _MOST_PER_TERM
        ):
            listed[iri] += 1
            chain = f"{_term(iri)} owl:propertyChainAxiom ( {_term(*one)} {_term(*two)} ) ."
            yield chain + _remark(right, judged[one, two])
