"""The patterns of a whole corpus, and the open facts of each document that use them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from tempfile import TemporaryFile

from msgspec import Struct, json
from msgspec.structs import replace

from iobie_py.config import OpenSettings
from iobie_py.document import Document, Entity, Mention, Relation
from iobie_py.knowledge import Knowledge
from iobie_py.knowledge.individuals.signatures import Signature
from iobie_py.tasks.open_relations.arguments import Argument, OpenStatement


class OpenDocument(Struct, array_like=True):
    """An extracted document, with open statements whose patterns are yet to be chosen."""

    stages: list[Document]  # the last one gets the open facts
    statements: list[OpenStatement]


class PatternMiner:
    """First `count` every document, and then give each its facts. Their order does not matter."""

    def __init__(self, knowledge: Knowledge, settings: OpenSettings) -> None:
        self.knowledge, self.settings = knowledge, settings
        self.counts_by_signature: Counter[tuple[str, Signature]] = Counter()

    def count(self, found: OpenDocument) -> None:
        for statement, signature in self._with_signatures(found):
            if _confidence(statement) >= self.settings.threshold:
                self.counts_by_signature[statement.options[0][0], signature] += 1

    def add_facts(
        self, documents: Iterable[OpenDocument], min_confidence: float
    ) -> Iterator[list[Document]]:
        """Both passes, with the documents on disk in between. Yields each one's stages."""
        with TemporaryFile() as spool:
            for found in documents:
                self.count(found)
                spool.write(json.encode(found) + b"\n")
            spool.seek(0)
            for line in spool:
                found = json.decode(line, type=OpenDocument)
                yield [*found.stages[:-1], self._with_facts(found, min_confidence)]

    @cached_property
    def frequent(self) -> dict[str, int]:
        """Nguyen et al. ask for 100 uses in 19 million statements; this scales by the root."""
        counts = Counter[str]()
        for (pattern, _), count in sorted(self.counts_by_signature.items()):
            counts[pattern] += count
        least = self.settings.min_count or int(math.sqrt(counts.total()) / 44)
        return {pattern: count for pattern, count in counts.most_common() if count >= least}

    def _with_facts(self, found: OpenDocument, min_confidence: float) -> Document:
        facts = []
        for statement in found.statements:
            options = tuple(option for option in statement.options if option[0] in self.frequent)
            confidence = round(sum(probability for _, probability in options), 4)
            if options and confidence >= max(self.settings.threshold, min_confidence):
                facts.append((statement, options[0][0], confidence))
        return _with_facts(found.stages[-1], facts) if facts else found.stages[-1]

    def _with_signatures(self, found: OpenDocument) -> Iterator[tuple[OpenStatement, Signature]]:
        ids = self.knowledge.schema.class_ids
        classes: dict[str | None, int] = {
            e.id: ids.get(e.type or "", -1) for e in found.stages[-1].entities
        }
        for s in found.statements:
            yield s, (classes.get(s.subject.entity, -1), classes.get(s.object.entity, -1))


def _confidence(statement: OpenStatement) -> float:
    return sum(probability for _, probability in statement.options)


def _with_facts(document: Document, facts: list[tuple[OpenStatement, str, float]]) -> Document:
    """Noun phrases and pronouns that were no mentions become some, after the others."""
    mentions, entities = (
        list(document.mentions),
        {entity.id: entity for entity in document.entities},
    )
    rows = {mention.span: row for row, mention in enumerate(mentions)}
    phrases: dict[str, str] = {}

    def row_of(argument: Argument) -> int:
        if argument.span not in rows:
            name = (
                document.meta["title"]
                if argument.entity == ""
                else document.text[slice(*argument.span)]
            )
            name = " ".join(str(name).split())
            key = argument.entity or phrases.setdefault(name, f"p{len(phrases) + 1}")
            entities.setdefault(key, Entity(key, name=name))
            rows[argument.span] = len(mentions)
            mentions.append(Mention(*argument.span, entities[key].type, key))
        return rows[argument.span]

    stated: dict[tuple[str, int, int], Relation] = {}
    for statement, pattern, confidence in facts:
        a, b = row_of(statement.subject), row_of(statement.object)
        subject, target = mentions[a].entity or "", mentions[b].entity or ""
        if entities[subject].value is None:
            stated[pattern, a, b] = Relation(
                pattern, subject, target, (a, b), confidence, open=True
            )
    relations = [*document.relations, *stated.values()]
    return replace(document, mentions=mentions, entities=[*entities.values()], relations=relations)
