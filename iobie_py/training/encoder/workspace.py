"""The folder in which a run keeps its checkpoints, and then its encoders for a later run."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from iobie_py.knowledge.loading.cache import cache_folder

_RUNS_KEPT = 4


@contextmanager
def workspace(digest: str) -> Iterator[Path]:
    """A second run of the same training waits here, and then finds the work done."""
    root = cache_folder("encoders")
    if root is None or not _made(root / digest):
        with TemporaryDirectory() as folder:  # this only costs the chance to resume
            yield Path(folder)
        return
    with FileLock(root / f"{digest}.lock"):
        (root / digest).mkdir(exist_ok=True)
        (root / digest).touch()
        _prune(root)
        yield root / digest


def _made(folder: Path) -> bool:
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError:
        return False
    return True


def _prune(root: Path) -> None:
    runs = sorted(filter(Path.is_dir, root.iterdir()), key=lambda run: run.stat().st_mtime)
    for run in runs[:-_RUNS_KEPT]:
        try:
            with FileLock(run.with_suffix(".lock"), blocking=False):
                shutil.rmtree(run, ignore_errors=True)
        except Timeout:  # it is still going on
            continue
