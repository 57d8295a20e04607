"""How a task turns probabilities into an answer, as chosen out of fold."""

from dataclasses import dataclass, field

from iobie_py.crf.calibration import Calibration


@dataclass(frozen=True)
class Decision:
    """For one task, in one round and one mode."""

    keep_previous: bool = False  # the previous round's scores were at least as good
    threshold: float = 0.5
    calibration: Calibration = field(default_factory=Calibration)
    drop_denied: bool = False  # of relations: leave out those in a denied clause
