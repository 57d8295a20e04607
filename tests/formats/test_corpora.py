"""Real corpora, each against a count that shares no code with its reader."""

import gzip
import json
import re
from collections import defaultdict

import pytest

from iobie_py.formats import read


def matches(pattern, text):
    return re.findall(pattern, text, re.MULTILINE)


def dygie(text):
    records = [json.loads(line) for line in text.splitlines()]
    spans = [
        {tuple(row[:2]) for rows in record["ner"] + record["clusters"] for row in rows}
        for record in records
    ]
    relations = [{tuple(row) for rows in record["relations"] for row in rows} for record in records]
    return len(records), sum(map(len, spans)), sum(map(len, relations))


def docred(text):
    def words(record, vertex):  # a mention may take in blank words
        sentence = record["sents"][vertex["sent_id"]]
        return tuple(index for index in range(*vertex["pos"]) if sentence[index].strip())

    records = json.loads(text)
    mentions = [
        {(v["sent_id"], words(record, v), v["type"]) for v in entity if words(record, v)}
        for record in records
        for entity in record["vertexSet"]
    ]
    facts = [{(x["h"], x["t"], x["r"]) for x in record["labels"]} for record in records]
    return len(records), sum(map(len, mentions)), sum(map(len, facts))


def pubtator(text):
    rows = matches(r"^\d+\t\d+\t\d+\t[^\t]*\t[^\t]*\t([^\t\n]*)", text)
    mentions = sum(len(set(concepts.split("|")) - {"-1"}) or 1 for concepts in rows)
    return text.count("|t|"), mentions, text.count("\tCID\t")


def conllu(text):
    documents = len(matches("^# newdoc", text))
    return documents, "".join(matches(r"^\d+\t.*Entity=([^|\n]*)", text)).count("("), 0


def conll2012(text):
    """Some of the scorer's cases repeat a mention on purpose."""
    distinct, starts = set(), defaultdict(list)
    for word, marks in enumerate(matches(r"^[^#\n].*[\t ](\S*)$", text)):
        for opens, chain, closes in re.findall(r"(\(?)(\w+)(\)?)", marks):
            if opens:
                starts[chain].append(word)
            if closes:
                distinct.add((chain, starts[chain].pop(), word))
    return len(matches("^#begin", text)), len(distinct), 0


def brat(text):
    return (
        1,
        len(set(matches(r"^T\d+\t\S+ (\d+ \d+)\t", text))),
        len(set(matches(r"^R\d+\t(.*)", text))),
    )


@pytest.mark.parametrize(
    "pattern, count",
    [
        ("scierc/*.jsonl", dygie),
        ("redocred/*.json", docred),
        ("docred/*.gz", docred),
        ("bc5cdr/*.pubtator", pubtator),
        ("gum/*/*.conllu", conllu),
        ("ewt/*.conllu", conllu),
        ("litbank/conll/*", conll2012),
        ("coreference-scorer-cases/TC-*", conll2012),
        ("litbank/brat/*.ann", brat),
        ("scienceie/*.ann", brat),
        ("wiki-fair/*.jsonl", lambda text: (len(text.splitlines()), 0, 0)),
    ],
)
def test_counts_match(shared, pattern, count):
    files = sorted((shared / "corpora").glob(pattern))
    assert files
    for file in files:
        data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
        documents = list(read(file))
        mentions, relations = (
            sum(len(getattr(d, part)) for d in documents) for part in ("mentions", "relations")
        )
        assert (len(documents), mentions, relations) == count(data.decode()), file


def test_the_biographies_lose_only_their_markup(shared):
    from lxml import html

    file = shared / "corpora/biographies/train.txt"
    (page,) = read(file, format="html")
    expected = html.fromstring(file.read_text("utf-8")).text_content()
    assert "".join(page.text.split()) == "".join(expected.split())
