import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from iobie_py import IobieError
from iobie_py.parallel import Worker, ordered_map


def test_a_killed_worker_is_reported_and_the_next_run_works():
    with pytest.raises(IobieError, match="worker process was killed"):
        list(ordered_map(os._exit, [(1,)], jobs=2))
    assert list(ordered_map(pow, [(2, n) for n in range(9)], jobs=2)) == [2**n for n in range(9)]


def test_workers_end_with_a_killed_parent():
    program = """import time
from iobie_py.parallel import ordered_map
for _ in ordered_map(time.sleep, [(0,), (0,), (600,), (600,)], jobs=2):
    print(flush=True)"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(children) >= 2

    def running():
        alive = []
        for child in children:
            with suppress(psutil.NoSuchProcess):
                alive += [child] * (child.status() != psutil.STATUS_ZOMBIE)
        return alive

    deadline = time.monotonic() + 30
    while running() and time.monotonic() < deadline:
        time.sleep(0.1)
    for child in (left := running()):
        child.kill()
    assert not left


def test_a_worker_holds_its_value_and_is_replaced_when_it_dies():
    worker = Worker(int, "7")
    assert worker.call(pow, 2) == 49
    with pytest.raises(IobieError, match="worker process was killed"):
        worker.call(os._exit)
    assert worker.call(pow, 3) == 343
    worker.close()
