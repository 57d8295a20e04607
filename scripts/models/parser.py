#!/usr/bin/env python3
"""Train the bundled English tagger and parser from EWT and the open genres of GUM.

    scripts/models/parser.py CORPORA -o iobie_py/data/en_slim

CORPORA holds ewt/train.conllu, gum/train/ and gum/dev/. The last step's weights are kept, so the
development set is only reported on and chooses nothing. About a quarter of an hour on one core.
"""

import argparse
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.converters import conllu_to_docs
from thinc.api import Adam, NumpyOps, fix_random_seed, set_current_ops

from iobie_py.lang import language_of
from iobie_py.preprocess.parsing import with_word_clusters

NON_COMMERCIAL_GENRES = {"essay", "fiction", "letter", "podcast", "whow"}
WIDTH = 64
SENTENCES_PER_EXAMPLE = 5  # several, so that the parser learns where sentences end
EXAMPLES_PER_STEP = 12
PEAK_RATE = 0.003
RENAMED = 0.3  # the share of names that are swapped, so that unknown ones are parsed as names


def untrained_pipeline() -> Language:
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": WIDTH}
    encoder = {
        "@architectures": "spacy.Tok2Vec.v2",
        "embed": {
            "@architectures": "spacy.MultiHashEmbed.v2",
            "width": WIDTH,
            # LOWER rather than NORM, which differs between given and self-made tokens.
            "attrs": ["LOWER", "PREFIX", "SUFFIX", "SHAPE"],
            "rows": [10000, 4000, 2500, 1000],
            "include_static_vectors": False,
        },
        "encode": {
            "@architectures": "spacy.MaxoutWindowEncoder.v2",
            "width": WIDTH,
            "depth": 3,
            "window_size": 1,
            "maxout_pieces": 2,
        },
    }
    parser = {
        "@architectures": "spacy.TransitionBasedParser.v2",
        "state_type": "parser",
        "extra_state_tokens": False,
        "hidden_width": 64,
        "maxout_pieces": 2,
        "use_upper": True,
        "tok2vec": listener,
    }
    nlp = with_word_clusters(spacy.blank("en"))
    nlp.add_pipe("tok2vec", config={"model": encoder})
    nlp.add_pipe(
        "tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}}
    )
    nlp.add_pipe("parser", config={"model": parser, "min_action_freq": 60})
    nlp.meta.update(
        name="slim",
        version="1.0.0",
        license="CC BY-SA 4.0",
        description="Tagger and parser trained on UD English EWT and the open genres of GUM.",
    )
    return nlp


def with_finer_tokens(nlp: Language) -> Language:
    """Free the names in "(NMDA)-induced", "lidocaine- and" and "Paris[1]"."""
    finer = [r"[()\[\]]", r"[.,](?=\[)", r"(?<=[)\]])[-/,.]", r"(?<=[^\W\d])\+(?=[^\W\d])"]
    infixes = [*(nlp.Defaults.infixes or ()), *finer]
    suffixes = [*(nlp.Defaults.suffixes or ()), r"(?<=[^\W\d]{2})-"]
    tokenizer: Any = nlp.tokenizer
    tokenizer.infix_finditer = spacy.util.compile_infix_regex(infixes).finditer
    tokenizer.suffix_search = spacy.util.compile_suffix_regex(suffixes).search
    return nlp


def examples(nlp: Language, paths: Iterable[Path], sentences: int) -> list[Example]:
    found = []
    for path in paths:
        for gold in conllu_to_docs(path.read_text("utf-8"), n_sents=sentences, no_print=True):
            words = [token.text for token in gold]
            annotated = Doc(
                nlp.vocab,
                words=words,
                tags=[token.tag_ for token in gold],
                heads=[token.head.i for token in gold],
                deps=[token.dep_ for token in gold],
            )
            found.append(Example(Doc(nlp.vocab, words=words), annotated))
    return found


def renamed(example: Example, names: list[str]) -> Example:
    words = [
        random.choice(names)
        if token.tag_ == "NNP" and token.is_title and random.random() < RENAMED
        else token.text
        for token in example.reference
    ]
    columns = ["TAG", "HEAD", "DEP"]
    annotated = Doc(example.x.vocab, words).from_array(columns, example.y.to_array(columns))
    return Example(Doc(example.x.vocab, words), annotated)


def unusual_names() -> list[str]:
    """Capitalised words that are no ordinary ones, and made-up words that have no cluster."""
    known = language_of("en").lexicon
    real = [w for w in known.clusters if w.istitle() and not known.is_common_word(w.lower())]
    return real + [random.choice(real)[:3] + random.choice(real)[2:] for _ in real[::2]]


def shuffled_forever(items: list[Example]) -> Iterator[Example]:
    while True:
        yield from random.sample(items, len(items))


def report(nlp: Language, corpora: Path) -> dict[str, Any]:
    paths = sorted((corpora / "gum/dev").glob("*.conllu"))
    return {
        setting: {
            measure: round(100 * scores[measure], 1)
            for measure in ("tag_acc", "dep_uas", "dep_las", "sents_f")
        }
        for setting, sentences in (("one sentence at a time", 1), ("running text", 20))
        for scores in [nlp.evaluate(examples(nlp, paths, sentences))]
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=10000)
    arguments = parser.parse_args()

    fix_random_seed(0)
    set_current_ops(NumpyOps(use_blis=False))
    nlp = untrained_pipeline()
    open_genres = [
        path
        for path in sorted((arguments.corpora / "gum/train").glob("*.conllu"))
        if path.name.split("_")[1] not in NON_COMMERCIAL_GENRES
        and not (arguments.corpora / "gum/dev" / path.name).exists()  # a few are in both splits
    ]
    paths = [arguments.corpora / "ewt/train.conllu", *open_genres]
    training = examples(nlp, paths, SENTENCES_PER_EXAMPLE)
    nlp.initialize(lambda: training)
    optimizer = Adam(PEAK_RATE, L2=0.01, grad_clip=1.0, use_averages=False)
    stream, names = shuffled_forever(training), unusual_names()
    for step in range(arguments.steps):
        optimizer.learn_rate = PEAK_RATE * min((step + 1) / 200, 1 - step / arguments.steps)
        batch = [renamed(example, names) for example in islice(stream, EXAMPLES_PER_STEP)]
        losses = nlp.update(batch, sgd=optimizer, drop=0.1)
        if step % 500 == 0:
            print(step, losses, flush=True)
    with_finer_tokens(nlp).to_disk(arguments.output)
    print(report(nlp, arguments.corpora))


if __name__ == "__main__":
    main()
