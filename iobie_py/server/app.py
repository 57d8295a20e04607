"""The routes."""

import io
from collections.abc import Collection
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, FastAPI, Header, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse, Response
from pydantic import BaseModel, Field

from iobie_py.document import Document
from iobie_py.errors import IobieError, OntologyError, SettingsError
from iobie_py.explanation.questions import explain_spans
from iobie_py.export import Evidence, Syntax, write_rdf
from iobie_py.export.pages import render
from iobie_py.export.pages.extraction import shown
from iobie_py.knowledge import ontology_file
from iobie_py.model import Model
from iobie_py.server.guards import Guard
from iobie_py.server.ontology_file import ChangedOnDiskError, EditedFile
from iobie_py.server.rules import Kind, rule_text

MAX_TEXT = 1_000_000  # characters
JSON = "application/json"
MEDIA_TYPES: dict[str, Syntax | None] = {
    JSON: None,
    "text/turtle": "turtle",
    "application/n-triples": "ntriples",
    "application/ld+json": "jsonld",
    "application/rdf+xml": "rdfxml",
}
Text = Annotated[str, Field(max_length=MAX_TEXT)]


class Extraction(BaseModel, extra="forbid"):
    text: Text
    id: str = ""
    meta: dict[str, Any] = {}
    min_confidence: float = Field(0, ge=0, le=1)
    open: bool = False
    evidence: Evidence = "spans"
    base: str | None = None


class Trial(BaseModel):
    text: Text
    ontology: str


class Question(Trial):
    spans: list[tuple[int, int]] = Field(min_length=1, max_length=2)


class NewRule(BaseModel):
    ontology: str
    kind: Kind
    words: str = Field(min_length=1, max_length=200)
    term: str = Field(min_length=1, max_length=200)


class Edit(BaseModel):
    content: str
    revision: str


class Service:
    """The model under any text of the ontology. Requests share no other state."""

    def __init__(self, model: Model, path: Path | None) -> None:
        self.model, self.file, self.lock = model, EditedFile(path), Lock()
        self.under = lru_cache(maxsize=4)(self._under)

    def _under(self, content: str) -> Model:
        return self.model.with_files(ontology_file(self.file.name, content))

    def saved(self) -> Model:
        return self.under(self.file.read()[0]) if self.file.path else self.model


def create_app(model: Model, ontology: Path | None = None, hosts: Collection[str] = ()) -> FastAPI:
    service = Service(model, ontology)
    # The interactive pages of FastAPI would load their scripts from the network.
    app = FastAPI(title="iobie", version=version("iobie-py"), docs_url=None, redoc_url=None)
    app.add_middleware(Guard, hosts=hosts)
    app.include_router(_workbench(service), include_in_schema=False)

    @app.exception_handler(IobieError)
    def refuse(_: Request, error: IobieError) -> Response:
        said = {"problem": error.problem, "fix": error.fix, "line": error.line}
        said |= {"in_ontology": isinstance(error, OntologyError)}
        return _json(said, 409 if isinstance(error, ChangedOnDiskError) else 422)

    @app.exception_handler(RequestValidationError)
    def refuse_malformed(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        return refuse(request, SettingsError(problem, "send JSON as /openapi.json describes it"))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": app.version}

    @app.post("/extract", responses={200: {"content": {name: {} for name in MEDIA_TYPES}}})
    def extract(request: Extraction, accept: Annotated[str, Header()] = JSON) -> Response:
        """One document, as a line of JSON Lines or as the RDF that `Accept` asks for."""
        if (media_type := negotiated(accept)) is None:
            return _json(
                {"problem": "no such format", "fix": f"accept {', '.join(MEDIA_TYPES)}"}, 406
            )
        document = Document(id=request.id, text=request.text, meta=request.meta)
        with service.lock:
            current = service.saved()
            found = current.extract(
                document, min_confidence=request.min_confidence, open=request.open
            )
        response = (
            _json(found)
            if media_type == JSON
            else _rdf(found, current, media_type, request.evidence, request.base)
        )
        response.headers["Vary"] = "Accept"
        return response

    return app


def _workbench(service: Service) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def page() -> Response:
        return HTMLResponse(render("workbench.html"), headers={"X-Frame-Options": "DENY"})

    @routes.get("/workbench/ontology")
    def read() -> Response:
        content, revision = service.file.read()
        return _json({"content": content, "revision": revision, "name": service.file.name})

    @routes.put("/workbench/ontology")
    def save(edit: Edit) -> Response:
        with service.lock:
            service.under(edit.content)  # a broken file would stop /extract
        return _json({"revision": service.file.save(edit.content, edit.revision)})

    @routes.post("/workbench/extract")
    def extract(trial: Trial) -> Response:
        with service.lock:
            model = service.under(trial.ontology)
            found, schema = model.extract(trial.text), model.knowledge.schema
        return _json(
            {"results": shown(found), "classes": schema.classes, "properties": schema.properties}
        )

    @routes.post("/workbench/rdf")
    def download(trial: Trial) -> Response:
        with service.lock:
            model = service.under(trial.ontology)
            return _rdf(model.extract(trial.text), model, "text/turtle", "spans", None)

    @routes.post("/workbench/explain")
    def explain(question: Question) -> Response:
        text = question.text
        if not all(
            0 <= start < end <= len(text) and text[start:end].strip()
            for start, end in question.spans
        ):
            raise SettingsError("a span holds no words of the text", "extract again")
        with service.lock:
            found = explain_spans(
                service.under(question.ontology), Document(text=text), question.spans
            )
        return PlainTextResponse("\n\n".join(map(str, found)))

    @routes.post("/workbench/rule")
    def rule(new: NewRule) -> Response:
        with service.lock:
            model = service.under(new.ontology)
        file, schema = model.recipe.ontologies[-1], model.knowledge.schema
        return PlainTextResponse(rule_text(file, schema, new.kind, new.words, new.term))

    return routes


def negotiated(accept: str) -> str | None:
    """The type with the highest quality; each takes that of the narrowest range that has it."""
    qualities = {}
    for name, *parameters in (
        entry.replace(" ", "").lower().split(";") for entry in accept.split(",")
    ):
        stated = next((p[2:] for p in parameters if p.startswith("q=")), "1")
        qualities[name or "*/*"] = float(stated) if stated.replace(".", "", 1).isdecimal() else 0.0

    def merit(name: str) -> tuple[float, bool]:
        ranges = name, name.partition("/")[0] + "/*", "*/*"
        return next((qualities[r] for r in ranges if r in qualities), 0.0), name in qualities

    best = max(MEDIA_TYPES, key=merit)
    return best if merit(best)[0] else None


def _json(value: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, media_type=JSON)


def _rdf(
    found: Document, model: Model, media_type: str, evidence: Evidence, base: str | None
) -> Response:
    stream, syntax = io.BytesIO(), MEDIA_TYPES[media_type] or "turtle"
    write_rdf([found], stream, model.knowledge.schema, syntax=syntax, evidence=evidence, base=base)
    return Response(stream.getvalue(), media_type=media_type)
