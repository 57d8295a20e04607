"""From a batch's statements to each document's relations and claims, with their qualifiers."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import cached_property

import numpy as np

from iobie_py.arrays import Ints
from iobie_py.cleaning import clean_name
from iobie_py.document import Document, Entity, Qualifier, Relation, Status
from iobie_py.knowledge.literals import document_date, read_literal
from iobie_py.knowledge.periods import END, START, TIME
from iobie_py.tables.edges import Statements
from iobie_py.tables.mentions import Results
from iobie_py.tables.tokens import TokenTable
from iobie_py.tasks.relations.qualifier_rules import DATES, Filler, Frame, QualifierFinder

_STATUS: list[Status | None] = [None, "former", "planned", "alleged"]  # as `edges.Status` counts


def add_statements(
    documents: Sequence[Document], results: Results, statements: Statements, offsets: Ints
) -> None:
    """`offsets` has the row of each document's first mention."""
    mentions, knowledge = results.mentions, results.mentions.spans.knowledge
    names, today = knowledge.schema.properties, list(map(document_date, documents))
    finder, listed = QualifierFinder(results, today), _listed_fillers(results)
    values = [_Values(d, day, mentions.tokens) for d, day in zip(documents, today, strict=True)]
    edges = statements.edges
    edges, predicates, statuses = statements.only(np.lexsort(edges[2::-1]))
    columns = predicates, edges.label, edges.source, edges.target, statuses
    for (*parts, code), confidence in zip(
        np.column_stack(columns).tolist(), edges.confidence.round(4).tolist(), strict=True
    ):
        frame, status = Frame(*parts), _STATUS[code]
        fillers, events = listed.get(frame[1:], []), [list[Filler]()]
        if frame.predicate >= 0:
            taken = {filler.type for filler in fillers}
            fillers = fillers + [f for f in finder.declared(frame) if f.type not in taken]
            # A corpus with qualifiers has taught its own way with dates.
            events = events if len(knowledge.trained_qualifiers) else finder.times(frame)
        number = mentions.document.item(frame.subject)
        document, rows = documents[number], np.array(frame[2:]) - offsets[number]
        a, b = rows.tolist()
        for place, times in enumerate(events):
            own = sorted({*times, *(fillers if not place else ())}, key=lambda filler: filler.first)
            ended = status is None and values[number].has_ended(own)
            (document.claims if status in ("planned", "alleged") else document.relations).append(
                Relation(
                    names[frame.label],
                    document.mentions[a].entity or "",
                    document.mentions[b].entity or "",
                    (a, b),
                    confidence,
                    qualifiers=list(map(values[number].qualifier, own)),
                    status="former" if ended else status,
                )
            )


class _Values:
    """The entities of one document's qualifiers. Words that are no mention get a new one."""

    def __init__(self, document: Document, today: date | None, tokens: TokenTable) -> None:
        self._document, self._today, self._tokens = document, today, tokens

    def qualifier(self, filler: Filler) -> Qualifier:
        document, span = self._document, self._span(filler)
        words, entity = clean_name(document.text[slice(*span)]), self._entities.get(span)
        is_date = filler.type in (TIME, START, END) and filler.confidence is None
        # Coreference may have joined "2019" to "March 2019", which is another value.
        if entity is None or (is_date and entity.name != words):
            entity = self._entities[span] = Entity(f"q{len(document.entities) + 1}", name=words)
            document.entities.append(entity)
        if is_date and entity.value is None:
            entity.value, entity.datatype = self._date(filler)
        return Qualifier(filler.type, entity.id, span, filler.confidence)

    def has_ended(self, fillers: list[Filler]) -> bool:
        """An end that lies after the document's date is yet to come."""
        ends = [self._date(filler)[0] for filler in fillers if filler.type == END]
        return any(not self._today or end[:1] == "-" or end <= str(self._today) for end in ends)

    def _date(self, filler: Filler) -> tuple[str, str | None]:
        text, language = self._document.text, self._tokens.language
        return read_literal(text, DATES, self._span(filler), today=self._today, language=language)[
            :2
        ]

    def _span(self, filler: Filler) -> tuple[int, int]:
        return self._tokens.start.item(filler.first), self._tokens.end.item(filler.end - 1)

    @cached_property
    def _entities(self) -> dict[tuple[int, int], Entity]:
        by_id = {entity.id: entity for entity in self._document.entities}
        return {m.span: by_id[m.entity] for m in self._document.mentions if m.entity in by_id}


def _listed_fillers(results: Results) -> dict[tuple[int, ...], list[Filler]]:
    """Those of the CRF and of templates, by the property, subject and object that they qualify."""
    relations, label, value, confidence = results.qualifiers
    mentions, names = results.mentions, results.mentions.spans.knowledge.schema.properties
    keys = np.column_stack([relations.label, relations.source, relations.target]).tolist()
    found = defaultdict(list)
    for key, kind, row, sure in zip(keys, label, value, confidence.round(4).tolist(), strict=True):
        first, end = mentions.first.item(row), mentions.end.item(row)
        found[tuple(key)].append(Filler(names[kind], first, end, sure if sure < 1 else None))
    return found
