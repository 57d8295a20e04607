"""Run work on several processes or machines, in order and with a bounded amount in flight."""

import gc
import logging
import os
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, Thread
from time import monotonic
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from iobie_py.errors import IobieError, SettingsError, needing_extra

Result = TypeVar("Result")
Jobs = int | str | None  # processes; a Dask scheduler's address; or None for every core
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 60
# Or loky would take a worker that has loaded a model for one that leaks, and restart it.
_WORKER_ENVIRONMENT = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}

logger = logging.getLogger(__name__)


class _Pool(NamedTuple):
    submit: Callable[..., Any]
    share: Callable[[Any], Any]  # gives a stand-in, which each worker resolves once
    size: Callable[[], int]
    result: Callable[[Any], Any]  # waits for what was submitted


def collect_garbage_seldom() -> None:
    """For processes of our own. Extraction makes many objects, and few cycles."""
    gc.set_threshold(10_000, 5, 100)


def resolved(jobs: Jobs) -> int | str:
    if jobs is None:
        from loky import cpu_count

        return int(cpu_count())
    return jobs


def ordered_map(
    function: Callable[..., Result],
    tasks: Iterable[tuple[Any, ...]],
    jobs: int | str,
    shared: tuple[Any, ...] = (),
) -> Iterator[Result]:
    """Call the function with the `shared` arguments, and then those of each task."""
    if jobs == 1:
        yield from (function(*shared, *arguments) for arguments in tasks)
        return
    with _cluster(jobs) if isinstance(jobs, str) else _processes(jobs) as pool:
        stand_ins, pending = [*map(pool.share, shared)], deque[Any]()
        for arguments in tasks:
            pending.append(pool.submit(function, *stand_ins, *arguments))
            while len(pending) >= 2 * pool.size():
                yield pool.result(pending.popleft())
        while pending:
            yield pool.result(pending.popleft())


@contextmanager
def _processes(count: int) -> Iterator[_Pool]:
    # Unlike multiprocessing, loky needs no `__main__` guard in the user's script.
    from loky import BrokenProcessPool, get_reusable_executor

    pool = get_reusable_executor(count, timeout=60, **_worker_settings())
    with TemporaryDirectory() as folder:
        try:
            yield _Pool(
                pool.submit, partial(_OnDisk, Path(folder)), lambda: count, lambda f: f.result()
            )
        except BrokenProcessPool:
            problem = "a worker process was killed, most likely for want of memory"
            raise IobieError(problem, "run again with fewer --jobs") from None
        except BaseException:
            pool.shutdown(wait=False, kill_workers=True)
            raise


@cache
def _lifeline() -> tuple[Any, Any]:
    """A pipe that nobody writes to. It ends when this process does, even by a kill."""
    from multiprocessing import Pipe

    return Pipe(duplex=False)


def _worker_settings() -> dict[str, Any]:
    return {"env": _WORKER_ENVIRONMENT, "initializer": _start_worker, "initargs": _lifeline()[:1]}


def _start_worker(lifeline: Any) -> None:
    def exit_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    collect_garbage_seldom()
    Thread(target=exit_with_parent, daemon=True).start()


class Worker:
    """A process that holds `make(*arguments)`, for work that must not hold this one's GIL.

    Calls take turns. A process that dies is replaced at the next call.
    """

    def __init__(self, make: Callable[..., Any], *arguments: Any) -> None:
        self._making, self._lock = (make, *arguments), Lock()
        self._process: Any = None

    def call(self, method: Callable[..., Result], *arguments: Any) -> Result:
        """The result of `method(held, *arguments)`."""
        from loky import BrokenProcessPool, ProcessPoolExecutor

        with self._lock:
            try:
                if self._process is None:
                    self._process = ProcessPoolExecutor(1, **_worker_settings())
                    self._process.submit(_hold, *self._making).result()
                result: Result = self._process.submit(_call_held, method, *arguments).result()
            except BrokenProcessPool:
                self._process = None
                problem = "the worker process was killed, most likely for want of memory"
                raise IobieError(problem, "try again, with a shorter text") from None
        return result

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.shutdown(kill_workers=True)


_held: list[Any] = []  # in the process of a `Worker`


def _hold(make: Callable[..., Any], *arguments: Any) -> None:
    _held.append(make(*arguments))


def _call_held(method: Callable[..., Result], *arguments: Any) -> Result:
    return method(_held[0], *arguments)


def stop_workers() -> None:
    from loky import get_reusable_executor

    get_reusable_executor(reuse=True).shutdown()


class _OnDisk:
    """Arrives in a worker as the value itself."""

    def __init__(self, folder: Path, value: Any) -> None:
        from loky.backend.reduction import dumps

        self.path = folder / str(id(self))
        self.path.write_bytes(dumps(value))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_disk, (self.path,)


@lru_cache(maxsize=2)
def _from_disk(path: Path) -> Any:
    return pickle.loads(path.read_bytes())


@contextmanager
def _cluster(address: str) -> Iterator[_Pool]:
    with needing_extra("dask", "a scheduler"):
        from distributed import Client, KilledWorker, WorkerPlugin

    try:
        client: Any = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        problem = f"no Dask scheduler answers at {address}: {error}"
        raise SettingsError(
            problem, "start one with `dask scheduler`, and give its address"
        ) from None

    class Holder(WorkerPlugin):
        def __init__(self, value: Any) -> None:
            self.value = value

    def share(value: Any) -> _OnEveryWorker:
        # Not as a task's result: Dask can hang if a worker dies while another fetches from it.
        plugins.append(f"iobie-{uuid4()}")
        client.register_plugin(Holder(value), plugins[-1])
        return _OnEveryWorker(plugins[-1])

    def submit(function: Callable[..., Any], *arguments: Any) -> Any:
        return client.submit(_Call(function, arguments), key=f"iobie-{uuid4()}")

    def result(future: Any) -> Any:
        """Tasks are submitted even without workers, as an adaptive cluster then starts some."""
        idle_since = None
        while True:
            with suppress(TimeoutError):
                return future.result(timeout=1)
            if future.done():  # the task itself timed out
                return future.result()
            if client.nthreads():
                idle_since = None
            elif idle_since is None:
                idle_since = monotonic()
                logger.warning("note: the scheduler at %s has no workers; waiting", address)
            elif monotonic() > idle_since + _SECONDS_WITHOUT_WORKERS:
                problem = f"the scheduler at {address} has no workers"
                raise SettingsError(problem, f"start some with `dask worker {address}`")

    plugins: list[str] = []
    with client:
        try:
            yield _Pool(submit, share, lambda: max(sum(client.nthreads().values()), 1), result)
        except KilledWorker:
            problem = "several workers died on one task, most likely for want of memory"
            raise IobieError(problem, "give each worker more memory") from None
        finally:
            for name in plugins:
                with suppress(OSError):  # a worker that has just died needs no telling
                    client.unregister_worker_plugin(name)


class _OnEveryWorker(NamedTuple):
    plugin: str


@dataclass(eq=False)
class _Call:
    """Hides the arguments from Dask, which would look into every tuple and list for tasks."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __call__(self) -> Any:
        from distributed import get_worker

        held: dict[str, Any] = get_worker().plugins
        return self.function(
            *(held[a.plugin].value if isinstance(a, _OnEveryWorker) else a for a in self.arguments)
        )
