"""The routes."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, FastAPI, Header, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse, Response
from pydantic import BaseModel, Field

from iobie_py.document import Document
from iobie_py.errors import IobieError, OntologyError, SettingsError
from iobie_py.export import Evidence, Syntax
from iobie_py.model import Model
from iobie_py.parallel import Worker
from iobie_py.reports import render
from iobie_py.server.guards import Guard
from iobie_py.server.ontology_file import ChangedOnDiskError, EditedFile
from iobie_py.server.rules import Kind
from iobie_py.server.service import Service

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
    meta_fields: list[str] = []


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


def create_app(model: Model, ontology: Path | None = None, hosts: Collection[str] = ()) -> FastAPI:
    file = EditedFile(ontology)
    worker = Worker(Service, model, file.name)
    worker.call(Service.check, None)  # starts it

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        worker.close()

    # The interactive pages of FastAPI would load their scripts from the network.
    app = FastAPI(
        title="iobie", version=version("iobie-py"), docs_url=None, redoc_url=None, lifespan=lifespan
    )
    app.add_middleware(Guard, hosts=hosts)
    app.include_router(_workbench(worker, file), include_in_schema=False)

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
        body = worker.call(
            Service.extract,
            file.read()[0] if file.path else None,
            document,
            MEDIA_TYPES[media_type],
            {"min_confidence": request.min_confidence, "open": request.open},
            {"evidence": request.evidence, "base": request.base, "meta": request.meta_fields},
        )
        return Response(body, media_type=media_type, headers={"Vary": "Accept"})

    return app


def _workbench(worker: Worker, file: EditedFile) -> APIRouter:
    routes = APIRouter()

    @routes.get("/")
    def page() -> Response:
        return HTMLResponse(render("workbench.html"), headers={"X-Frame-Options": "DENY"})

    @routes.get("/workbench/ontology")
    def read() -> Response:
        content, revision = file.read()
        return _json({"content": content, "revision": revision, "name": file.name})

    @routes.put("/workbench/ontology")
    def save(edit: Edit) -> Response:
        worker.call(Service.check, edit.content)  # a broken file would stop /extract
        return _json({"revision": file.save(edit.content, edit.revision)})

    @routes.post("/workbench/extract")
    def extract(trial: Trial) -> Response:
        return _json(worker.call(Service.trial, trial.ontology, trial.text))

    @routes.post("/workbench/rdf")
    def download(trial: Trial) -> Response:
        body = worker.call(
            Service.extract, trial.ontology, Document(text=trial.text), "turtle", {}, {}
        )
        return Response(body, media_type="text/turtle")

    @routes.post("/workbench/explain")
    def explain(question: Question) -> Response:
        text = question.text
        if not all(
            0 <= start < end <= len(text) and text[start:end].strip()
            for start, end in question.spans
        ):
            raise SettingsError("a span holds no words of the text", "extract again")
        return PlainTextResponse(
            worker.call(Service.explain, question.ontology, text, question.spans)
        )

    @routes.post("/workbench/rule")
    def rule(new: NewRule) -> Response:
        return PlainTextResponse(
            worker.call(Service.rule, new.ontology, new.kind, new.words, new.term)
        )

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
