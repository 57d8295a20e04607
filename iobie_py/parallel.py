"""Run work on several processes or machines, in order and with a bounded amount in flight."""

import gc
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from iobie_py.errors import IobieError, SettingsError, needing_extra

Result = TypeVar("Result")
Jobs = int | str | None  # processes; a Dask scheduler's address; or None for every core
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_SECONDS_TO_CONNECT = 10


class _Pool(NamedTuple):
    submit: Callable[..., Any]
    share: Callable[[Any], Any]  # gives a stand-in, which each worker resolves once
    size: Callable[[], int]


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
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _processes(count: int) -> Iterator[_Pool]:
    # Unlike multiprocessing, loky needs no `__main__` guard in the user's script.
    from loky import BrokenProcessPool, get_reusable_executor

    # Or loky would take a worker that has loaded a model for one that leaks, and restart it.
    env = ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    pool = get_reusable_executor(count, timeout=60, env=env, initializer=collect_garbage_seldom)
    with TemporaryDirectory() as folder:
        try:
            yield _Pool(pool.submit, partial(_OnDisk, Path(folder)), lambda: count)
        except BrokenProcessPool:
            problem = "a worker process was killed, most likely for want of memory"
            raise IobieError(problem, "run again with fewer --jobs") from None
        except BaseException:
            pool.shutdown(wait=False, kill_workers=True)
            raise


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

    plugins: list[str] = []
    with client:
        try:
            yield _Pool(submit, share, lambda: max(sum(client.nthreads().values()), 1))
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
