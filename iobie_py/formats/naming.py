"""The name by which each input file is known."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def located(path: Path) -> Path:
    """The file's own name stays unresolved: a link is known by what the user called it."""
    return path.parent.resolve() / path.name


def identities(paths: Iterable[Path]) -> dict[Path, str]:
    """Each path from the working directory or, outside it, from the parent of its folder.

    Where two files would share a name, those outside take as many more folders as it needs.
    From the root of the file system all count as outside, or ids would hold whole local paths.
    """
    files_of, here = {path: located(path) for path in paths}, Path.cwd()
    inside = {file for file in files_of.values() if here.name and file.is_relative_to(here)}
    roots = {file: here if file in inside else file.parent.parent for file in files_of.values()}
    while True:
        namesakes = defaultdict(list)
        for file, root in roots.items():
            namesakes[file.relative_to(root)].append(file)
        wider = {
            file: roots[file].parent
            for files in namesakes.values()
            for file in files
            if len(files) > 1 and file not in inside and roots[file].name
        }
        if not wider:
            break
        roots |= wider
    return {
        path: os.fsencode(file.relative_to(roots[file]).as_posix()).decode(
            errors="backslashreplace"
        )
        for path, file in files_of.items()
    }
