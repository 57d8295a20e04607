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
from iobie_py.formats.files import STDIN, Input, annotation_files, folder_contents, text_file


@contextmanager
def atomic_output(path: Input, *, inputs: Iterable[Input] = ()) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` once the block ends without an exception.

    `inputs` are the files and folders that the run reads. "-" is standard output; that, devices
    and pipes cannot be replaced, and are written as the content comes.
    """
    target = Path(path)
    with _explained("<stdout>" if target == STDIN else path):
        if target == STDIN:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif target.is_dir() or os.fspath(path).endswith(os.sep):
            raise OutputError("this is a folder", "name a file to write", path)
        elif target.exists() and not target.is_file():
            with target.open("wb") as stream:
                yield stream
        else:
            _refuse_inputs(target, inputs)
            with _replacing(Path(os.path.realpath(target))) as stream:
                yield stream


@contextmanager
def atomic_folder(path: Input) -> Iterator[Path]:
    """A folder whose files appear at `path` once the block ends without an exception.

    A folder that holds anything is never replaced: that may be somebody's corrections.
    """
    if Path(path) == STDIN:
        raise OutputError("this format is a folder of files", "name a new folder with -o")
    target = Path(os.path.realpath(path))
    draft = _draft(target)
    try:
        with _explained(path):
            if target.exists() and (not target.is_dir() or any(target.iterdir())):
                raise OutputError("this exists already", "name a new or empty folder", path)
            if target == Path.cwd():  # the shell would be left in a folder that is gone
                raise OutputError("this is the working directory", "name a folder in it", path)
            draft.mkdir()
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
                target.rmdir()
            draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _explained(path: Input) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has seen enough, which is no mistake
        raise
    except OSError as error:
        raise OutputError(
            f"cannot be written: {error.strerror or error}",
            "choose a folder that exists, has room and may be written to",
            path,
        ) from None


def _draft(target: Path) -> Path:
    # Hidden, so that a run which reads this folder passes over it.
    return target.parent / f".iobie-{secrets.token_hex(8)}.part"


def _refuse_inputs(target: Path, inputs: Iterable[Input]) -> None:
    if not target.exists():
        return
    for given in map(Path, inputs):
        text = text_file(given)
        for file in (
            folder_contents(given)[0] if given.is_dir() else [text, *annotation_files(text)]
        ):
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
    draft = _draft(target)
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
