"""How many of the values in business news are right.

    python scripts/figures/values.py draw CORPUS    # the sentences, with the values found in them
    python scripts/figures/values.py count [CORPUS] # the figures, from the judgements

CORPUS is JSON Lines of articles. With it, `count` also says how many of the judged values the
product no longer gives, and how many it gives that nobody judged.
"""

import calendar
import csv
import gzip
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import iobie_py
from iobie_py.document import Document

JUDGEMENTS = Path(__file__).with_name("values.tsv")
SEED, SENTENCES = 1, 100
CLASSES = "Money", "Percentage", "Quantity", "Date"
NAMES = "|".join([*calendar.month_name[1:], *calendar.day_name])
CANDIDATE = re.compile(rf"[\d$£€¥]|\b(?:{NAMES})\b")
SENTENCE = re.compile(r"\S.*?(?:(?<![A-Z])(?<!\b[A-Z][a-z])[.!?][\"”)]?(?=\s+[A-Z\"“])|$)", re.M)

Row = tuple[str, int, int, str, str]  # article, start, end, words, value


def drawn(corpus: str) -> Iterator[tuple[str, list[Row]]]:
    """Sentences of every fifth article, which development never saw, and the values in them."""
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        articles = [json.loads(line) for line in lines][::5]
    candidates = [
        (article, sentence)
        for article in articles
        for sentence in SENTENCE.finditer(article["text"])
        if CANDIDATE.search(sentence[0])
    ]
    chosen = random.Random(SEED).sample(candidates, SENTENCES)
    documents = iobie_py.load().extract([Document(text=article["text"]) for article, _ in chosen])
    for (article, sentence), document in zip(chosen, documents, strict=True):
        entities, rows = {entity.id: entity for entity in document.entities}, []
        for mention in document.mentions:
            entity, words = entities[mention.entity], document.text[mention.start : mention.end]
            inside = sentence.start() <= mention.start < sentence.end()
            if inside and (entity.value or entity.type in CLASSES):
                value = " ".join(filter(None, [entity.type, entity.value, entity.unit]))
                rows.append((article["id"], *mention.span, " ".join(words.split()), value))
        yield f"{article['id']} {sentence.start()}: {sentence[0]}", rows


def count(corpus: str | None = None) -> None:
    with JUDGEMENTS.open(encoding="utf-8") as lines:
        table = csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t")
        judged = {(a, int(s), int(e), w, value): verdict for a, s, e, w, value, verdict in table}
    verdicts = Counter(judged.values())
    for verdict, number in verdicts.most_common():
        print(f"{verdict}: {number}")
    given = verdicts["right"] + verdicts["wrong"]
    stated = given + verdicts["unread"] + verdicts["missed"]
    print(f"right, of the values given: {verdicts['right'] / given:.1%}")
    print(f"right, of those and the unread and missed: {verdicts['right'] / stated:.1%}")
    if corpus:
        now = {row for _, rows in drawn(corpus) for row in rows}
        then = {row for row, verdict in judged.items() if verdict != "missed"}
        print(f"no longer given: {len(then - now)}; not judged: {len(now - then)}")


def draw(corpus: str) -> None:
    for sentence, rows in drawn(corpus):
        print(sentence)
        for row in rows:
            print("", *row, sep="\t")


if __name__ == "__main__":
    {"draw": draw, "count": count}[sys.argv[1]](*sys.argv[2:])
