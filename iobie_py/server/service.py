"""The work behind the routes. It runs in a process of its own, so the server always answers."""

import io
from functools import lru_cache
from typing import Any

import msgspec

from iobie_py.document import Document, Span
from iobie_py.explanation.questions import explain_spans
from iobie_py.export import Syntax, write_rdf
from iobie_py.knowledge import ontology_file
from iobie_py.model import Model
from iobie_py.reports.extraction import shown
from iobie_py.server.rules import Kind, rule_text


class Service:
    """The model under any text of the ontology. Requests share no other state."""

    def __init__(self, model: Model, file_name: str) -> None:
        self._model, self._file_name = model, file_name
        self._under = lru_cache(maxsize=4)(self._with_ontology)
        model.extract("The first request should not have to load the parser.")

    def _with_ontology(self, content: str | None) -> Model:
        if content is None:
            return self._model
        return self._model.with_files(ontology_file(self._file_name, content))

    def check(self, ontology: str | None) -> None:
        self._under(ontology)

    def extract(
        self,
        ontology: str | None,
        document: Document,
        syntax: Syntax | None,
        options: dict[str, Any],
        export: dict[str, Any],
    ) -> bytes:
        """RDF or, without a syntax, JSON."""
        model, stream = self._under(ontology), io.BytesIO()
        found = model.extract(document, **options)
        if syntax is None:
            return msgspec.json.encode(found)
        write_rdf([found], stream, model.knowledge.schema, syntax=syntax, **export)
        return stream.getvalue()

    def trial(self, ontology: str, text: str) -> dict[str, Any]:
        model = self._under(ontology)
        found, schema = model.extract(text), model.knowledge.schema
        return {"results": shown(found), "classes": schema.classes, "properties": schema.properties}

    def explain(self, ontology: str, text: str, spans: list[Span]) -> str:
        found = explain_spans(self._under(ontology), Document(text=text), spans)
        return "\n\n".join(map(str, found))

    def rule(self, ontology: str, kind: Kind, words: str, term: str) -> str:
        model = self._under(ontology)
        return rule_text(model.config.ontologies[-1], model.knowledge.schema, kind, words, term)
