#!/usr/bin/env python3
"""Time raw text to RDF beside spaCy's `en_core_web_sm` and other peers, in one run.

    scripts/benchmark.py INPUT... [-m MODEL] [--tokens 500000] [--shape S] [--only NAME]...
                         [--ontology FILE] [--individuals N] [--peer NAME=COMMAND]... [--latency]

Only the text of the inputs is used, repeated if there is too little. Every contender is a fresh
process, timed from start to exit, and held to one core unless its name says two. Tokens are counted
once, by spaCy's tokeniser. In a peer's command, {texts} stands for the JSON Lines file of texts.
"""

import argparse
import json
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import chain, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from iobie_py.parallel import ONE_THREAD

PEER, BERT = "en_core_web_sm", "dslim/bert-base-NER"
BERT_SHARE = 50  # it is so slow that it gets one text in this many, and its loading is left out
IOBIE = Path(sys.executable).with_name("iobie")
WORDS = {"tweets": 25, "abstracts": 200, "books": 80_000}
SENTENCE = "Marta Lindqvist was born in Malmö."
TEXTS = "import json, sys; texts = (json.loads(line)['text'] for line in open(sys.argv[1]))\n"
PROGRAMS = {
    PEER: f"import spacy\nfor _ in spacy.load('{PEER}').pipe(texts, batch_size=32): pass",
    "API": """from iobie_py import load, write
model = load(*sys.argv[2:])
write(model.extract(texts), sys.argv[1] + '.nt', model)""",
    BERT: f"""import itertools, time, transformers
tagger = transformers.pipeline('ner', '{BERT}', aggregation_strategy='simple', stride=32)
start = time.perf_counter()
for text in itertools.islice(texts, 0, None, {BERT_SHARE}): tagger(text)
print({BERT_SHARE} * (time.perf_counter() - start))""",
}


def measured(command: list, cores: int = 0) -> tuple[float, int]:
    """Seconds, and the most megabytes that the command and its workers held at once."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    start, sizes = time.perf_counter(), [0]
    with subprocess.Popen(
        command,
        env=os.environ | ONE_THREAD,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            listed = subprocess.run(
                ["ps", "-o", "rss=", "-s", str(process.pid)], capture_output=True
            )
            sizes.append(sum(map(int, listed.stdout.split())) // 1024)
        seconds, printed = time.perf_counter() - start, process.stdout.read()
    if process.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed")
    return float(printed) if BERT in str(command) else seconds, max(sizes)


def texts_of(inputs: list[Path], shape: str | None) -> Iterator[str]:
    from iobie_py import read

    texts = cycle(document.text for document in read(*inputs))
    if shape is None:
        return texts
    words = chain.from_iterable((text + "\n\n").split(" ") for text in texts)
    return iter(lambda: " ".join(islice(words, WORDS[shape])), None)


def write_texts(texts: Iterator[str], wanted: int, path: Path) -> tuple[int, int]:
    import spacy

    tokenizer, total = spacy.blank("en").tokenizer, 0
    with path.open("w", encoding="utf-8") as lines:
        for number, text in enumerate(texts, start=1):
            print(json.dumps({"id": f"d{number}", "text": text}), file=lines)
            if (total := total + len(tokenizer(text))) >= wanted:
                break
    return total, number


def write_individuals(texts: Path, count: int, path: Path) -> None:
    """Names of two of the texts' capitalised words, so that most mentions have near namesakes."""
    words, draw = sorted({*re.findall(r"\b[A-Z][a-z]{2,}\b", texts.read_text())}), random.Random(0)
    with path.open("w", encoding="utf-8") as lines:
        for number in range(count):
            kind, name = draw.choice(["Person", "Organization", "Place"]), draw.sample(words, 2)
            lines.write(f"<urn:known:{number}> a <urn:iobie:general:{kind}> ; ")
            lines.write(f'<http://www.w3.org/2000/01/rdf-schema#label> "{" ".join(name)}" .\n')


def opening(model: Path | None, ontology: Path) -> None:
    """What an ontology adds to a one-sentence run, before and after it is indexed."""
    ontology.with_suffix(".txt").write_text(SENTENCE, "utf-8")
    plain = [IOBIE, "extract", ontology.with_suffix(".txt"), *([f"-m{model}"] if model else [])]
    known = [*plain, f"--ontology={ontology}"]
    for name, command in ("no ontology", plain), ("indexing", known), ("indexed", known):
        print("One sentence, {}: {:.1f} s, {} MB".format(name, *measured(command, 1)))


def contenders(arguments: argparse.Namespace, texts: Path) -> dict[str, list]:
    model = [arguments.model] if arguments.model else []
    python = {name: [sys.executable, "-c", TEXTS + code, texts] for name, code in PROGRAMS.items()}
    extract = [IOBIE, "extract", texts, *(f"-m{path}" for path in model)]
    output = ["-o", texts.with_suffix(".nt")]
    knowledge = [f"--ontology={path}" for path in arguments.ontology]
    peers = (peer.partition("=") for peer in arguments.peer)
    return {
        PEER: python[PEER],
        "extract": [*extract, *output],
        "two cores": [*extract, *output],
        "API": python["API"] + model,
        "joint": [*extract, *output, "--inference", "joint"],
        "open": [*extract, *output, "--open"],
        **({"ontology": [*extract, *output, *knowledge]} if knowledge else {}),
        **({"ontology and open": [*extract, *output, *knowledge, "--open"]} if knowledge else {}),
        "html": [*extract, "-o", texts.with_suffix(".html")],
        "store": [*extract, "--store", texts.with_suffix(".store")],
        "store again": [*extract, "--store", texts.with_suffix(".store")],
        **{name: shlex.split(command.format(texts=texts)) for name, _, command in peers},
        **({BERT: python[BERT]} if find_spec("transformers") else {}),
    }


def latency(model: Path | None, paragraphs: list[str], folder: Path) -> None:
    from iobie_py import load

    def seconds(action, *arguments, **options) -> float:
        start = time.perf_counter()
        action(*arguments, **options)
        return time.perf_counter() - start

    (folder / "one.txt").write_text(SENTENCE, "utf-8")
    first = ["extract", folder / "one.txt", *([f"-m{model}"] if model else [])]
    for name, command in ("iobie --help", ["--help"]), ("One sentence", first):
        runs = [
            seconds(subprocess.run, [IOBIE, *command], capture_output=True, check=True)
            for _ in range(5)
        ]
        print(f"{name}: {statistics.median(runs):.2f} s")
    extractor = load(model)
    runs = [seconds(extractor.extract, paragraph) for paragraph in paragraphs]
    print(f"A warm call on 80 words: {1000 * statistics.median(runs[20:]):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", type=Path)
    parser.add_argument("-m", dest="model", type=Path)
    parser.add_argument("--tokens", type=int, default=500_000)
    parser.add_argument("--shape", choices=WORDS, help="cut the text into documents of this size")
    parser.add_argument("--only", action="append", help="run this contender, and no unnamed one")
    parser.add_argument("--ontology", action="append", type=Path, default=[])
    parser.add_argument("--individuals", type=int, help="make up an ontology of so many")
    parser.add_argument("--peer", action="append", default=[])
    parser.add_argument("--latency", action="store_true", help="time small calls instead")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        if arguments.latency:
            os.environ.update(ONE_THREAD)
            paragraphs = islice(texts_of(arguments.inputs, "abstracts"), 120)
            return latency(
                arguments.model, [" ".join(p.split()[:80]) for p in paragraphs], Path(folder)
            )
        texts, peer = Path(folder, "texts.jsonl"), None
        tokens, documents = write_texts(
            texts_of(arguments.inputs, arguments.shape), arguments.tokens, texts
        )
        print(f"{tokens:,} tokens in {documents:,} documents")
        if arguments.individuals:
            os.environ["XDG_CACHE_HOME"] = folder
            arguments.ontology.append(names := Path(folder, "names.ttl"))
            write_individuals(texts, arguments.individuals, names)
            opening(arguments.model, names)
        print(
            f"| Contender | Seconds | Tokens per second | Times {PEER} | Peak MB |\n{'|---' * 5}|"
        )
        for name, command in contenders(arguments, texts).items():
            if name in (arguments.only or [name]):
                seconds, megabytes = measured(command, 2 if name == "two cores" else 1)
                peer = seconds if name == PEER else peer
                cells = (
                    f"{seconds:.1f}",
                    f"{tokens / seconds:,.0f}",
                    f"{peer / seconds:.2f}" if peer else "",
                )
                print(f"| {name} | {' | '.join(cells)} | {megabytes} |", flush=True)


if __name__ == "__main__":
    main()
