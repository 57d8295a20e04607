"""The settings of a feature set: which templates each CRF uses, and how it is trained."""

import re
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct, field

from iobie_py.errors import SettingsError

Level = Literal["token", "span", "mention", "pair", "result", "fact", "argument"]
Count = Annotated[int, Meta(ge=0)]
Amount = Annotated[float, Meta(ge=0)]
Probability = Annotated[float, Meta(ge=0, le=1)]
_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


class CrfSettings(Struct, forbid_unknown_fields=True, kw_only=True):
    level: ClassVar[Level]
    features: dict[str, list[str]] = {}  # templates, in named families
    later: list[str] | None = None  # the families that rounds after the first use; else all
    min_documents: Count = 1  # in which a value must occur to become a feature
    max_rows: Count = 0  # that one fold's model learns from; 0 is all
    chains: bool = True  # else each position is labelled by itself
    c1: Amount = 0.1
    c2: Amount = 1.0
    iterations: Annotated[int, Meta(ge=1)] = 50

    def used(self) -> list[str]:
        return [t for family in self.features.values() for p in family for t in expand(p)]

    def crfsuite(self) -> dict[str, float]:
        return {"c1": self.c1, "c2": self.c2, "max_iterations": self.iterations}


class TokenSettings(CrfSettings):
    level = "token"


class MentionSettings(CrfSettings):
    level = "mention"


class PairSettings(CrfSettings):
    level = "pair"
    distance: Count = 0
    per_distance: bool = False
    decoding: Literal["marginals", "viterbi"] = "marginals"


class CoreferenceSettings(PairSettings):
    far: list[str] = []  # mention templates; mentions with equal values form further sequences
    far_distance: Count = 0
    sieve: str | None = None  # a pair template; values that seldom corefer drop the pair
    pronoun_antecedents: bool = True
    prose_habits: bool = False  # apply the heuristics of factual prose
    clustering: Literal["best-antecedent", "agglomerative"] = "best-antecedent"

    def used(self) -> list[str]:
        return [*super().used(), *(f"a.{path}" for path in self.far), *filter(None, [self.sieve])]


class GateSettings(CrfSettings):
    level = "fact"
    threshold: Probability = 0.03


class FactSettings(CrfSettings):
    level = "fact"
    distance: Count = 25


class QualifierSettings(CrfSettings):
    level = "argument"
    distance: Count = 8


class FactorSettings(CrfSettings):
    level = "pair"


class JointSettings(Struct, forbid_unknown_fields=True):
    coreference: FactorSettings = field(default_factory=FactorSettings)
    relations: FactorSettings = field(default_factory=FactorSettings)
    # The tasks whose factors may change types; the others take the tagger's as they are.
    coupled: list[Literal["coreference", "relations"]] = field(
        default_factory=lambda: ["coreference", "relations"]
    )
    fallback: bool = True  # keep a round's results for a task where they were better out of fold
    iterations: Annotated[int, Meta(ge=1)] = 4
    threshold: Annotated[float, Meta(ge=0.5, le=1)] = 0.8
    # Exponents for the messages to types, of which training picks one; 1 is plain propagation.
    strengths: Annotated[list[Annotated[float, Meta(ge=0, le=1)]], Meta(min_length=1)] = field(
        default_factory=lambda: [0.05, 0.2, 0.4, 1.0]
    )


class OpenSettings(Struct, forbid_unknown_fields=True):
    threshold: Probability = 0.6
    min_count: Count = 0  # uses of a pattern; 0 suits it to the size of the corpus
    pipeline: bool = False  # take the CRF's best pattern alone
    pronouns: bool = True
    possessives: bool = True
    appositions: bool = True


class EncoderSettings(Struct, forbid_unknown_fields=True):
    folds: Annotated[int, Meta(ge=2)] = 2
    epochs: Annotated[int, Meta(ge=1)] = 16
    budget: Count = 1_300_000  # tokens to read in all; a larger corpus gets fewer epochs
    learning_rate: Amount = 2e-4
    batch: Annotated[int, Meta(ge=1)] = 200  # word pieces
    window: Annotated[int, Meta(ge=16)] = 320  # word pieces
    passage: Annotated[int, Meta(ge=1)] = 400  # tokens
    masking: Probability = 0.1
    relation_weight: Amount = 3.0
    hints: Annotated[list[Literal["case", "shape", "tag", "pos", "dep"]], Meta(min_length=1)] = (
        field(default_factory=lambda: ["case", "tag", "dep"])
    )


class FeatureSet(Struct, forbid_unknown_fields=True):
    tokens: TokenSettings
    spans: MentionSettings
    types: MentionSettings
    coreference: CoreferenceSettings
    relations: PairSettings
    gate: GateSettings
    facts: FactSettings
    qualifiers: QualifierSettings = field(default_factory=QualifierSettings)
    joint: JointSettings = field(default_factory=JointSettings)
    open: OpenSettings = field(default_factory=OpenSettings)
    encoder: EncoderSettings = field(default_factory=EncoderSettings)
    encoder_penalty: Amount = 4.0  # multiplies c1 and c2 where an encoder leaves less to learn
    folds: Annotated[int, Meta(ge=2)] = 4
    certainty: Probability | None = None  # a fixed threshold for relations, with denials left out

    def tasks(self) -> list[CrfSettings]:
        parts = *msgspec.structs.astuple(self), *msgspec.structs.astuple(self.joint)
        return [part for part in parts if isinstance(part, CrfSettings)]

    def fit_to_encoder(self, present: bool) -> None:
        """The family named "encoder" counts only where there is one."""
        users = [task for task in self.tasks() if task.features.get("encoder")]
        if present and not users:
            problem = "the feature set has no family named encoder, so nothing would use one"
            raise SettingsError(problem, "copy those families from default.toml, or drop --encoder")
        for task in users:
            if present:
                task.c1, task.c2 = task.c1 * self.encoder_penalty, task.c2 * self.encoder_penalty
            else:
                task.features["encoder"] = []


def expand(pattern: str) -> list[str]:
    """`{a,b}.text` stands for `a.text` and `b.text`."""
    if not (found := _ALTERNATIVES.search(pattern)):
        return [" & ".join(path.strip() for path in pattern.split("&"))]
    before, after = pattern[: found.start()], pattern[found.end() :]
    return [t for choice in found[1].split(",") for t in expand(before + choice.strip() + after)]
