#!/usr/bin/env python3
"""Time raw text to RDF beside spaCy's `en_core_web_sm`, on one core, in one run.

    scripts/benchmark.py INPUT... [-m MODEL]... [--ontology FILE] [--tokens 300000]

Only the text of the inputs is used, repeated if there is too little. Each contender runs in a
fresh process. Tokens are counted once, by spaCy's tokeniser. "Running" leaves out start-up and
loading; "whole" does not.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from iobie_py.parallel import ONE_THREAD

PEER = "en_core_web_sm"
BUNDLED = "bundled"


def write_texts(inputs: list[Path], wanted: int, path: Path) -> int:
    import spacy

    from iobie_py import read

    tokenizer, total = spacy.blank("en").tokenizer, 0
    with path.open("w", encoding="utf-8") as lines:
        for number, document in enumerate(cycle(read(*inputs))):
            print(json.dumps({"id": f"d{number}", "text": document.text}), file=lines)
            total += len(tokenizer(document.text))
            if total >= wanted:
                break
    return total


def run(contender: str, texts: Path, ontologies: list[Path]) -> float:
    """Seconds from the first document read to the last one written."""
    if contender == PEER:
        import spacy

        nlp = spacy.load(PEER)
        nlp("Warm up.")
        start = time.perf_counter()
        with texts.open(encoding="utf-8") as lines:
            for _ in nlp.pipe((json.loads(line)["text"] for line in lines), batch_size=32):
                pass
    else:
        from iobie_py import load, read
        from iobie_py.export import save

        model = load(None if contender == BUNDLED else contender, ontologies=ontologies)
        model.extract("Warm up.")
        start = time.perf_counter()
        save(
            model.extract(read(texts)),
            texts.with_suffix(".ttl"),
            model.knowledge.schema,
            to="turtle",
        )
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("-m", dest="models", action="append", help=f"a file, or {BUNDLED}")
    parser.add_argument("--ontology", action="append", type=Path, default=[])
    parser.add_argument("--tokens", type=int, default=300_000)
    parser.add_argument("--run", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.run:
        print(run(arguments.run, arguments.inputs[0], arguments.ontology))
        return
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    with TemporaryDirectory() as folder:
        texts = Path(folder, "texts.jsonl")
        tokens = write_texts(arguments.inputs, arguments.tokens, texts)
        print(f"{tokens:,} tokens; tokens per second, and the ratio to {PEER}")
        peer = None
        for contender in [PEER, *(arguments.models or [BUNDLED])]:
            command = [sys.executable, __file__, texts, "--run", contender]
            command += [f"--ontology={path}" for path in arguments.ontology]
            start = time.perf_counter()
            running = float(subprocess.check_output(command, env=os.environ | ONE_THREAD))
            seconds = running, time.perf_counter() - start
            peer = peer or seconds
            cells = (
                f"{label} {tokens / own:7,.0f} ({theirs / own:.1f}x)"
                for label, own, theirs in zip(("running", "whole"), seconds, peer, strict=True)
            )
            print(f"{Path(contender).name:20}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    main()
