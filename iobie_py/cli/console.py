"""Progress and messages, which go to standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

if TYPE_CHECKING:
    from iobie_py import Model

_QUIET_SECONDS = 30
results = Console(highlight=False)
messages = Console(stderr=True, highlight=False)


def say(message: str) -> None:
    messages.print(message, markup=False, emoji=False, soft_wrap=True)


def report_gaps(model: "Model") -> None:
    for note in model.notes:
        say(f"note: {note}")


def _display() -> Progress:
    return Progress(
        "{task.description}",
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=messages,
        transient=True,
        disable=not messages.is_terminal,
        redirect_stdout=False,
    )


@contextmanager
def progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage of training; off a terminal, a line, and more if it takes long."""
    with _display() as display:
        bars: dict[str, TaskID] = {}
        last_line = monotonic()

        def update(label: str, done: int, total: int) -> None:
            nonlocal last_line
            due = label not in bars or monotonic() > last_line + _QUIET_SECONDS
            if display.disable and total and due:
                say(f"{label}: {done} of {total}" if label in bars else label)
                last_line = monotonic()
            if label not in bars:
                bars[label] = display.add_task(label)
            display.update(bars[label], completed=done, total=total or None)

        yield update
