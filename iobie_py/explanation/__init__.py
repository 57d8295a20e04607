"""Why a mention, a link or a fact was, or was not, extracted."""

from iobie_py.explanation.questions import explain
from iobie_py.explanation.trace import Explanation

__all__ = ["Explanation", "explain"]
