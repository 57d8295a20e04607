"""The CRF that labels a path N, V, P or O, and the weighted patterns that follow from it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise, product

import msgspec

from iobie_py.tasks.open_relations.paths import POSSESSIVE, Step

LABELS = "ONVP"
OTHER, NOUN, VERB, PREPOSITION = range(4)
Options = tuple[tuple[str, float], ...]  # patterns and their probabilities, the likeliest first
_MIN_PROBABILITY = 0.03
_POSSESSIVE_CONFIDENCE = 0.85


class Labeller(msgspec.Struct):
    states: dict[str, list[float]]
    transitions: list[list[float]]

    def options(self, origin: str, steps: Sequence[Step]) -> Options:
        """Normalised over the labellings that spell a pattern, and the one that is all O."""
        blank, states = [0.0] * len(LABELS), self.states
        scores = [
            [sum(column) for column in zip(*(states.get(f, blank) for f in found), strict=True)]
            for found in features(origin, steps)
        ]
        masses: dict[str, float] = {}
        for labels in labellings(steps):
            score = sum(own[label] for own, label in zip(scores, labels, strict=True))
            score += sum(self.transitions[one][other] for one, other in pairwise(labels))
            pattern = spelt(steps, labels)
            masses[pattern] = masses.get(pattern, 0) + math.exp(score)
        total = sum(masses.values())
        ranked = sorted(masses.items(), key=lambda item: -item[1])
        return tuple((p, m / total) for p, m in ranked if p and m / total >= _MIN_PROBABILITY)


def spelt(steps: Sequence[Step], labels: Sequence[int]) -> str:
    return " ".join(step.word for step, label in zip(steps, labels, strict=True) if label)


def labellings(steps: Sequence[Step]) -> Iterator[list[int]]:
    """The verb, at most one noun and then at most one preposition; or nothing at all."""
    yield [OTHER] * len(steps)
    inner = range(1, len(steps) - 1)
    markers = [place for place in inner if steps[place].role == "case"]
    nouns = [place for place in inner if place not in markers]
    for noun, marker in product([0, *nouns], [0, *markers]):
        if not marker or noun < marker:
            labels = [OTHER] * len(steps)
            labels[noun], labels[marker], labels[0] = NOUN, PREPOSITION, VERB
            yield labels


def features(origin: str, steps: Sequence[Step]) -> Iterator[list[str]]:
    verb, end = steps[0], steps[-1]
    outline = " ".join(step.role for step in steps)
    markers = " ".join(step.word for step in steps if step.role == "case")
    kind = end.note.partition(":")[0]
    for place, step in enumerate(steps):
        role, following = step.role, steps[min(place + 1, len(steps) - 1)]
        found = [f"at {place} of {outline}", f"{role} {len(steps) - place} from the end"]
        if place == 0:
            found += [
                *(f"tag {verb.tag}", f"origin {origin}"),
                *(f"origin {origin} {verb.tag}", f"origin {origin} to {kind}"),
                *(f"with {verb.note} {outline}", f"to {kind} {outline}", f"markers {markers}"),
                *(f"end {end.note} {end.role}", f"end {kind} {end.tag}", f"end {end.word}"),
                *(f"through {between.word}" for between in steps[1:-1]),
            ]
        elif step is not end:
            found += [
                *(f"word {step.word}", f"{role} {step.tag}", f"{role} {step.note}"),
                f"{role} after {steps[place - 1].role} before {following.role}",
                f"{role} before {following.word if following.role == 'case' else kind}",
            ]
        yield found


@cache
def _bundled() -> Labeller:
    packed = files("iobie_py").joinpath("data/path_labeller.json").read_bytes()
    return msgspec.json.decode(packed, type=Labeller)


@lru_cache(maxsize=1 << 15)
def pattern_options(origin: str, steps: tuple[Step, ...]) -> Options:
    if origin == POSSESSIVE:
        return ((spelt(steps, [VERB, NOUN, OTHER]), _POSSESSIVE_CONFIDENCE),)
    return _bundled().options(origin, steps)
