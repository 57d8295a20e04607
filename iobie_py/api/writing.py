"""Documents to a graph, a file or a folder, in the terms of the model that extracted them."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, cast, get_args

from iobie_py import export
from iobie_py.batching import identified
from iobie_py.document import Document, labels, qualifier_labels
from iobie_py.errors import SettingsError
from iobie_py.formats.files import Input
from iobie_py.formats.namespaces import BUILT_IN_QUALIFIERS
from iobie_py.formats.reading import listed, several
from iobie_py.knowledge import Knowledge, Schema, read_ontology
from iobie_py.saving import save, target_of

if TYPE_CHECKING:
    import rdflib

    from iobie_py.model import Model

logger = logging.getLogger(__name__)


def to_graph(
    documents: Document | Iterable[Document],
    model: "Model | None" = None,
    *,
    ontologies: Sequence[Input] = (),
    evidence: export.Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: str | Sequence[str] = (),
) -> "rdflib.Graph":
    """The documents' entities and facts. See `write` for the terms and the options."""
    many, schema = _with_schema(documents, model, ontologies, is_rdf=True)
    return export.to_graph(
        identified(many), schema, evidence=evidence, base=base, merge=merge, meta=several(meta)
    )


def write(
    documents: Document | Iterable[Document],
    path: Input,
    model: "Model | None" = None,
    *,
    to: str | None = None,
    ontologies: Sequence[Input] = (),
    evidence: export.Evidence = "spans",
    base: str | None = None,
    merge: bool = True,
    meta: str | Sequence[str] = (),
    protect: Iterable[Input] = (),
) -> Counter[str]:
    """Write all or nothing, as `to` or the extension says; "-" is standard output. Returns counts
    of what the format could not hold.

    RDF is in the terms of `model`, else of the model that extracted the documents, else of
    `ontologies`. `meta` names fields to export beside those of Dublin Core. No file or folder in
    `protect` is written over.
    """
    target = target_of(path, to)
    many, schema = _with_schema(
        documents, model, ontologies, is_rdf=target in get_args(export.Syntax)
    )
    lost = save(
        identified(noting_absent(several(meta), many)),
        path,
        schema,
        to=target,
        evidence=evidence,
        base=base,
        merge=merge,
        meta=several(meta),
        inputs=[*protect, *ontologies],
    )
    return noted_losses(target, lost)


def noted_losses(target: str, lost: Counter[str]) -> Counter[str]:
    if lost:
        logger.warning("note: %s cannot hold: %s", target, listed(lost))
    return lost


def noting_absent(fields: Sequence[str], documents: Iterable[Document]) -> Iterator[Document]:
    absent = {field.casefold(): field for field in fields}
    for document in documents:
        for key in document.meta if absent else ():
            absent.pop(key.casefold(), None)
        yield document
    if absent:
        logger.warning("note: no document has these --meta fields: %s", ", ".join(absent.values()))


def _with_schema(
    documents: Document | Iterable[Document],
    model: "Model | None",
    ontologies: Sequence[Input],
    *,
    is_rdf: bool,
) -> tuple[Iterable[Document], Schema]:
    rest = iter([documents] if isinstance(documents, Document) else documents)
    if model:
        return rest, model.with_ontologies(*ontologies).knowledge.schema
    first = list(islice(rest, 1))
    if first and (extractor := cast("Model | None", first[0].extractor)):
        schema = extractor.with_ontologies(*ontologies).knowledge.schema
        return chain(first, _extracted_by(extractor, rest) if is_rdf else rest), schema
    corpus = [*first, *rest]
    if is_rdf and not ontologies and any(m.confidence for d in corpus for m in d.mentions):
        logger.warning(
            "note: these predictions get terms under urn:iobie:corpus:, as their model is not"
            " known; give the model or its ontology to get its terms"
        )
    files = list(map(read_ontology, ontologies))
    own = [label for label in qualifier_labels(corpus) if label not in BUILT_IN_QUALIFIERS]
    return corpus, Knowledge(files, *labels(corpus), own).schema


def _extracted_by(model: "Model", documents: Iterable[Document]) -> Iterator[Document]:
    for document in documents:
        other = cast("Model", document.extractor or model)
        if other.config.ontologies != model.config.ontologies:
            problem = "the documents were extracted under different ontologies"
            raise SettingsError(problem, "give the model whose terms you want")
        yield document
