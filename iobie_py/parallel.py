"""Run work on several processes, in order and with a bounded amount in flight."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from iobie_py.errors import IobieError

Result = TypeVar("Result")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def job_count(jobs: int | None) -> int:
    """The number asked for, or else of the cores that this process may use."""
    from loky import cpu_count

    return jobs or int(cpu_count())


def ordered_map(
    function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    """Call the function with each tuple of arguments."""
    if jobs == 1:
        yield from (function(*arguments) for arguments in tasks)
        return
    # Unlike multiprocessing, loky needs no `__main__` guard in the user's script.
    from loky import BrokenProcessPool, get_reusable_executor

    pool = get_reusable_executor(jobs, timeout=60, env=ONE_THREAD)
    pending: deque[Any] = deque()
    try:
        for arguments in tasks:
            pending.append(pool.submit(function, *arguments))
            if len(pending) >= 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        problem = "a worker process was killed, most likely for want of memory"
        raise IobieError(problem, "run again with fewer --jobs") from None
    except BaseException:
        if pending:
            pool.shutdown(wait=False, kill_workers=True)
        raise
