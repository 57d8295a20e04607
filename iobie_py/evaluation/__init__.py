"""Predictions measured against gold annotations."""

from iobie_py.evaluation.changes import Change, Kind, differences
from iobie_py.evaluation.coreference import conll_f1, coreference_scores
from iobie_py.evaluation.report import Evaluation, Report, Score, error_reduction
from iobie_py.evaluation.scoring import score

__all__ = [
    "Change",
    "Evaluation",
    "Kind",
    "Report",
    "Score",
    "conll_f1",
    "coreference_scores",
    "differences",
    "error_reduction",
    "score",
]
