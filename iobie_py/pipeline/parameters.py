"""All that a trained model consists of: how it was set up, and what it learned."""

from dataclasses import dataclass

from msgspec import Struct

from iobie_py.config import FeatureSet
from iobie_py.crf.weights import Crf
from iobie_py.document import Given, Inference, Layer
from iobie_py.evaluation import Report
from iobie_py.knowledge import OntologyFile
from iobie_py.knowledge.schema.natures import Nature
from iobie_py.pipeline.joint.decoding import JointParameters
from iobie_py.pipeline.rounds import Round
from iobie_py.preprocess.encoder.runtime import Encoder
from iobie_py.tasks.linking.catalogue import Concept
from iobie_py.tasks.linking.weights import Weights
from iobie_py.tasks.relations.qualifier_crf import QualifierParameters


class ModelConfig(Struct, kw_only=True, frozen=True):
    """What a model was trained from, and how."""

    language: str
    pipeline: str | None  # of spaCy, where it is not the bundled one
    features: FeatureSet
    ontologies: list[OntologyFile]
    classes: list[str]
    properties: list[str]
    layers: list[Layer]
    given: Given | None
    seed: int
    inference: Inference = "rounds"
    qualifiers: list[str] = []
    natures: dict[str, Nature] = {}  # of the classes, where their mentions showed it
    inherited: list[Layer] = []  # those of `layers` that the base model supplies
    concepts: list[Concept] = []  # what the corpus was linked to
    link_weights: Weights = {}  # where they were learned
    named_only: bool = False  # leave out the entities that only anaphors mention
    fingerprints: list[int] = []  # of the documents, where other models are to build on this one
    reports: list[Report] = []  # out of fold: one per round, and one more if inference is joint


@dataclass(frozen=True)
class Parameters:
    tokens: list[Crf]  # one for each layer of nesting, outermost first
    rounds: list[Round]
    joint: JointParameters
    encoder: Encoder | None = None
    qualifiers: QualifierParameters | None = None


@dataclass(frozen=True)
class ModelData:
    config: ModelConfig
    parameters: Parameters
    base: "ModelData | None" = None  # the first round of the model that training built on
