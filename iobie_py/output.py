"""Writing a result: all of it or none of it, and never over an input."""

import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from iobie_py.errors import OutputError
from iobie_py.formats.files import STDIN, Input, folder_contents


@contextmanager
def atomic_output(path: Input, *, inputs: Iterable[Input] = ()) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` once the block ends without an exception.

    `inputs` are the files and folders that the run reads. "-" is standard output; that, devices
    and pipes cannot be replaced, and are written as the content comes.
    """
    target = Path(path)
    if target == STDIN:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    try:
        if target.is_dir() or os.fspath(path).endswith(os.sep):
            raise OutputError("this is a folder", "name a file to write", path)
        if target.exists() and not target.is_file():
            with target.open("wb") as stream:
                yield stream
        else:
            _refuse_inputs(target, inputs)
            with _replacing(Path(os.path.realpath(target))) as stream:
                yield stream
    except BrokenPipeError:  # the reader has seen enough, which is no mistake
        raise
    except OSError as error:
        raise OutputError(
            f"cannot be written: {error.strerror or error}",
            "choose a folder that exists, has room and may be written to",
            path,
        ) from None


def _refuse_inputs(target: Path, inputs: Iterable[Input]) -> None:
    if not target.exists():
        return
    for given in map(Path, inputs):
        for file in folder_contents(given)[0] if given.is_dir() else [given]:
            if file.exists() and file.samefile(target):
                raise OutputError(
                    f"writing here would overwrite the input {file}",
                    "choose another output",
                    target,
                )


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    if target.exists() and not os.access(target, os.W_OK):
        raise OutputError("the file is read-only", "choose another output, or remove it", target)
    # Hidden, so that a run which reads this folder passes over it.
    draft = target.with_name(f".iobie-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
