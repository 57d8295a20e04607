"""What scripts/iterate runs, once it has an environment."""

import subprocess
import sys
from pathlib import Path

from iobie_py import IobieError, read

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
MODEL, GRAPH = Path("out/model.iobie"), Path("out/graph.ttl")


def iobie(*arguments: str | Path) -> None:
    if status := subprocess.call([Path(sys.executable).with_name("iobie"), *arguments]):
        sys.exit(status)


def main(paths: list[str]) -> None:
    annotated = [
        path for path in paths if any(d.mentions and d.layers != ["links"] for d in read(path))
    ]
    raw = [path for path in paths if path not in annotated]
    example = [EXAMPLES / "corpus/train.jsonl", "--dev", EXAMPLES / "corpus/dev.jsonl"]
    MODEL.parent.mkdir(exist_ok=True)
    iobie("train", *(annotated or example), "-o", MODEL)
    iobie("extract", *(raw or annotated or [EXAMPLES / "news.txt"]), "-m", MODEL, "-o", GRAPH)
    print(f"\nWrote {MODEL} and {GRAPH}")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except IobieError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
