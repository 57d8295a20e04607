"""iobie as a spaCy component: `nlp.add_pipe("iobie")`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import tee
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

if TYPE_CHECKING:
    from iobie_py.document import Document, Relation

SPANS, CHAINS = "iobie", "coref_clusters_"


@Language.factory(
    "iobie",
    default_config={"model": None, "ontologies": [], "min_confidence": 0.0},
    assigns=["doc.spans", "doc.ents", "doc._.relations", "doc._.claims"],
)
def make_component(
    nlp: Language, name: str, model: str | None, ontologies: list[str], min_confidence: float
) -> "Component":
    return Component(model, ontologies, min_confidence)


class Component:
    def __init__(self, model: str | None, ontologies: list[str], min_confidence: float) -> None:
        from iobie_py.model import load  # not earlier: spaCy imports this module for every pipeline

        self.model, self.min_confidence = load(model, ontologies=ontologies), min_confidence
        _declare_relations()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _declare_relations()  # this may be a new process

    def __call__(self, doc: Doc) -> Doc:
        return _annotated(doc, self.model.extract(doc.text, min_confidence=self.min_confidence))

    def pipe(self, docs: Iterable[Doc], **_: Any) -> Iterator[Doc]:
        from iobie_py.document import Document

        docs, sources = tee(docs)
        texts = (Document(id=str(number), text=doc.text) for number, doc in enumerate(sources))
        return map(_annotated, docs, self.model.extract(texts, min_confidence=self.min_confidence))


def _declare_relations() -> None:
    for name in "relations", "claims":
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=[])


def _annotated(doc: Doc, found: "Document") -> Doc:
    """A mention that starts or ends inside one of the Doc's tokens takes the whole token."""
    found = found.with_anaphors()
    entities, spans = {entity.id: entity for entity in found.entities}, []
    chains: dict[str | None, list[Span]] = defaultdict(list)
    for mention in found.mentions:
        entity = entities[mention.entity or ""]
        span = doc.char_span(
            *mention.span,
            mention.type or "",
            entity.link or "",
            alignment_mode="expand",
            span_id=entity.id,
        )
        assert span is not None
        spans.append(span)
        chains[mention.entity].append(span)
    doc.spans[SPANS] = spans
    doc.spans[SPANS].attrs["scores"] = [mention.confidence for mention in found.mentions]
    for number, chain in enumerate((c for c in chains.values() if len(c) > 1), start=1):
        doc.spans[f"{CHAINS}{number}"] = chain
    if not doc.has_annotation("ENT_IOB"):  # an earlier component's entities stay
        doc.set_ents(filter_spans(span for span in spans if span.label))

    def name(entity: str) -> str | None:
        return entities[entity].value or entities[entity].name

    def described(r: "Relation") -> dict[str, Any]:
        qualifiers = [
            {
                "type": q.type,
                "object": name(q.object) or (q.span and found.text[slice(*q.span)]),
                "unit": entities[q.object].unit,
                "offsets": q.span and list(q.span),
                "confidence": q.confidence,
            }
            for q in r.qualifiers
        ]
        return {
            "subject": name(r.subject),
            "type": r.type,
            "object": name(r.object),
            "unit": entities[r.object].unit,
            "spans": list(r.mentions or ()),
            "confidence": r.confidence,
            "inferred": r.inferred,
            "status": r.status,
            "qualifiers": qualifiers,
        }

    doc._.relations = list(map(described, found.relations))
    doc._.claims = list(map(described, found.claims))
    return doc
