import os

import pytest

from iobie_py import IobieError
from iobie_py.parallel import ordered_map


def test_a_killed_worker_is_reported_and_the_next_run_works():
    with pytest.raises(IobieError, match="worker process was killed"):
        list(ordered_map(os._exit, [(1,)], jobs=2))
    assert list(ordered_map(pow, [(2, n) for n in range(9)], jobs=2)) == [2**n for n in range(9)]
