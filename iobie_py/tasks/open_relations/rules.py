"""Mined patterns as ontology rules, for the user to adopt."""

from collections import Counter, defaultdict

from iobie_py.knowledge.authoring.derive import quoted
from iobie_py.knowledge.loading.iris import STANDARD_PREFIXES, open_iri
from iobie_py.tasks.open_relations.mining import PatternMiner

_LEAST_USES = 2
_LEAST_SHARE = 0.15  # of a pattern's uses, for a class to enter its domain or range
_INTRODUCTION = """
# Patterns that the corpus uses between two mentions, commonest first, with their type signatures.
# Keep those that you want, rename them or make them sub-properties of your own, and pass this file
# with --ontology.
"""


def as_rules(patterns: PatternMiner) -> str:
    schema = patterns.knowledge.schema
    typed: dict[str, Counter[tuple[int, int]]] = defaultdict(Counter)
    for (pattern, signature), count in sorted(patterns.counts_by_signature.items()):
        if min(signature) >= 0 and pattern in patterns.frequent:
            typed[pattern][signature] = count
    lines = [f"@prefix {prefix}: <{iri}> ." for prefix, iri in STANDARD_PREFIXES.items()]
    lines.append(_INTRODUCTION)
    for pattern, signatures in sorted(typed.items(), key=lambda item: -item[1].total()):
        if signatures.total() < _LEAST_USES:
            break
        uses = (
            f"{count} {schema.classes[a]} to {schema.classes[b]}"
            for (a, b), count in signatures.most_common(3)
        )
        parts = [f"<{open_iri(pattern)}> a owl:ObjectProperty", f"iobie:trigger {quoted(pattern)}"]
        for side, name in enumerate(("domain", "range")):
            classes = Counter(signature[side] for signature in signatures.elements())
            common = [c for c, n in classes.most_common() if n >= _LEAST_SHARE * classes.total()]
            iris = " ".join(f"<{schema.class_iri(schema.classes[c])}>" for c in common)
            if common:
                parts.append(
                    f"rdfs:{name} {iris if len(common) == 1 else f'[ owl:unionOf ( {iris} ) ]'}"
                )
        lines += ["# " + " ".join(", ".join(uses).split()), " ;\n    ".join(parts) + " .\n"]
    return "\n".join(lines)
