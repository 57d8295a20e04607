"""The name by which each input file is known."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path


def identities(paths: Iterable[Path]) -> dict[Path, str]:
    """Each path from the working directory or, outside it, from the parent of its folder.

    Where two files would share a name, those outside take as many more folders as it needs.
    """
    # The file's own name stays unresolved: a link is known by what the user called it.
    located = {path: path.parent.resolve() / path.name for path in paths}
    here = Path.cwd()
    roots = {f: here if f.is_relative_to(here) else f.parent.parent for f in located.values()}
    while True:
        namesakes = defaultdict(list)
        for file, root in roots.items():
            namesakes[file.relative_to(root)].append(file)
        wider = {
            file: roots[file].parent
            for files in namesakes.values()
            for file in files
            if len(files) > 1 and not file.is_relative_to(here) and roots[file].name
        }
        if not wider:
            break
        roots |= wider
    return {
        path: os.fsencode(file.relative_to(roots[file]).as_posix()).decode(
            errors="backslashreplace"
        )
        for path, file in located.items()
    }
