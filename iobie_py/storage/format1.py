"""Models of format 1, which named each CRF and choice of a round, as in "keep.mentions.found"."""

from typing import Any

import msgspec

from iobie_py.crf.calibration import Calibration
from iobie_py.crf.weights import Crf
from iobie_py.knowledge.schema.class_names import head_word
from iobie_py.pipeline.joint.decoding import JointDecisions, JointParameters
from iobie_py.pipeline.parameters import ModelConfig, ModelData, Parameters
from iobie_py.pipeline.rounds import Round
from iobie_py.storage.members import Members
from iobie_py.tasks.batch import Mode
from iobie_py.tasks.coreference.resolution import CoreferenceParameters
from iobie_py.tasks.decision import Decision
from iobie_py.tasks.mentions.detection import MentionParameters
from iobie_py.tasks.relations.assertion import RelationParameters
from iobie_py.tasks.relations.facts import FactParameters

# Format 1 did not record which classes are never values, and took these for such.
_THING_LABELS = "fac", "gpe", "loc", "org"


def from_format_1(members: Members, base: ModelData | None) -> ModelData:
    manifest = msgspec.json.decode(members["model.json"])
    first, *rounds = (_Stored(members, *numbered) for numbered in enumerate(manifest["rounds"]))
    inherited = [task.split()[1] for task in first.tasks if task.startswith("inherited ")]
    recipe = manifest["recipe"]
    for retired in "types", "prior":
        recipe["features"]["open"].pop(retired, None)
    natures = {label: "thing" for label in recipe["classes"] if head_word(label) in _THING_LABELS}
    recipe |= {"inherited": inherited, "natures": natures}
    config = msgspec.convert(recipe, ModelConfig, str_keys=True)  # concepts have numbers as keys
    encoder = manifest["rounds"][0].get("encoder")
    parameters = Parameters(
        first.crfs("tokens"),
        [stored.round() for stored in rounds],
        rounds[-1].joint(),
        encoder and members.encoder("0", **encoder),
    )
    return ModelData(config, parameters, base)


def _key(task: str, mode: Mode) -> str:
    """Given mentions shared their choices with the nearest other mode."""
    if mode is Mode.MENTIONS:
        mode = Mode.BOUNDARIES if task.endswith("coreference") else Mode.ENTITIES
    return f"{task}.{'found' if mode is Mode.TEXT else mode.value}"


class _Stored:
    """One round. Round 0 held the token CRFs and any encoder."""

    def __init__(self, members: Members, number: int, outline: dict[str, Any]) -> None:
        self.members, self.number, self.outline = members, number, outline
        self.tasks, self.choices = outline["tasks"], outline["choices"]
        self.exclusive = "relations" in self.tasks and "facts" not in self.tasks

    def round(self) -> Round:
        gate, facts = self.crf("facts.gate"), self.crf("facts")
        sieves = {
            mode: self.members.array(f"{self.number}/sieve.{name}")
            for mode in Mode
            if (name := _key("coreference", mode)) in self.outline["sieves"]
        }
        mentions, coreference, relations = (
            {mode: self.decision(task, mode) for mode in Mode}
            for task in ("mentions", "coreference", "relations")
        )
        nesting = bool(self.choices.get("nesting", True))
        return Round(
            MentionParameters(mentions, self.crf("spans"), self.crf("types"), nesting),
            CoreferenceParameters(coreference, self.crfs("coreference"), sieves),
            RelationParameters(
                relations,
                self.exclusive,
                self.crfs("relations"),
                FactParameters(gate, facts) if gate and facts else None,
            ),
        )

    def joint(self) -> JointParameters:
        decisions = {
            mode: JointDecisions(
                self.choices.get(_key("joint.strength", mode), 1.0),
                self.decision("joint.mentions", mode).calibration,
                self.decision("joint.coreference", mode),
                self.decision("joint.relations", mode),
            )
            for mode in Mode
        }
        factors = self.crf("joint.coreference"), self.crf("joint.relations")
        return JointParameters(decisions, self.exclusive, *factors)

    def decision(self, task: str, mode: Mode) -> Decision:
        name = _key(task, mode)
        return Decision(
            bool(self.choices.get(f"keep.{name}")),
            self.choices.get(name, Decision.threshold),
            Calibration(*map(tuple, self.outline["curves"].get(name, ()))),
            bool(self.choices.get(f"cautious.{name}")),
        )

    def crf(self, name: str) -> Crf | None:
        sizes = self.outline["crfs"].get(name)
        return None if sizes is None else self.members.crf(f"{self.number}/{name}", sizes)

    def crfs(self, task: str) -> list[Crf]:
        names = [name for name in self.outline["crfs"] if name.partition(".")[0] == task]
        return list(filter(None, map(self.crf, names)))
