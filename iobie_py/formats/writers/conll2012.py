"""CoNLL-2012, with chains in the last column and types in that of named entities."""

import re
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from iobie_py.document import Document
from iobie_py.formats.writers.layout import Layout, brackets, layouts, nesting
from iobie_py.formats.writers.reduction import Losses, chains, respelt

_PART = re.compile(r"(.+)#([1-9][0-9]{0,5})")


def write(documents: Iterable[Document], stream: BinaryIO, lost: Losses) -> None:
    for layout in layouts(documents, lost):
        lost["relations"] += len(layout.document.relations)
        stream.write("".join(f"{line}\n" for line in _lines(layout, lost)).encode())


def _lines(layout: Layout, lost: Losses) -> Iterator[str]:
    name = " ".join(layout.document.id.split())
    name, part = (match[1], int(match[2])) if (match := _PART.fullmatch(name)) else (name, 0)
    column = re.sub(r"[\s#]", "_", name) or "-"
    types, chained = _marks(layout, lost)
    yield f"#begin document ({name}); part {part:03}"
    for sentence in layout.sentences:
        for number, word in enumerate(sentence):
            form = layout.words[word].replace(" ", "_")
            named = _starred("".join(types.get(word, [])))
            chain = "|".join(chained.get(word, "-"))
            yield "\t".join([column, str(part), str(number), form, *"-*----", named, chain])
        yield ""
    yield "#end document"


def _starred(marks: str) -> str:
    """In the column of named entities, a star stands for the word: (ORG*, *, *) and (PER)."""
    if marks.count("(") == marks.count(")") == 1:
        return marks
    return marks.replace(")", "") + "*" + ")" * marks.count(")")


def _marks(layout: Layout, lost: Losses) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    document = layout.document
    numbers = {entity: str(number) for number, entity in enumerate(chains(document))}
    names = [numbers[mention.entity or ""] for mention in document.mentions]
    typed = [mention.type is not None for mention in document.mentions]
    # Otherwise the last column stays empty, so as not to claim that nothing corefers.
    has_chains = "coreference" in document.layers or len(numbers) < len(names)
    types, chained = [], []
    for mention, words, name, type_fits, chain_fits in zip(
        document.mentions,
        layout.ranges,
        names,
        nesting(layout.ranges, typed),
        nesting(layout.ranges, names),
        strict=True,
    ):
        if not chain_fits:
            lost["mentions that cross another of their chain"] += 1
            continue
        if mention.type and type_fits:
            types.append((words, respelt(mention.type, r"[\s()*]", lost), ""))
        elif mention.type:
            lost["types of mentions that cross another"] += 1
        if has_chains or not (mention.type and type_fits):
            chained.append((words, name, name))
    return brackets(types), brackets(chained)
