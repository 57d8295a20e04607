"""The one gate that every document passes, whether read from a file or built in Python."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

import msgspec

from iobie_py.document import Document, Relation, Span
from iobie_py.errors import CorpusError
from iobie_py.formats.files import Input
from iobie_py.formats.layers import evident_layers, judged_layers

MAX_DOCUMENT = 20_000_000  # characters
MAX_SENTENCE = 2_000_000  # characters, where sentences are given; the engine cuts other text
MAX_NESTING = 100  # mentions over one character, and levels of `meta` and of markup
MAX_FILE = 1_000_000_000  # characters or unpacked bytes that have to be parsed in one piece

_SURROGATE = re.compile("[\ud800-\udfff]")
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_OFFSETS = "count offsets in characters from 0, with the end exclusive and after the start"


def checked(document: Document, path: Input | None = None, line: int | None = None) -> Document:
    """A valid, normalised copy of the document, or a `CorpusError` saying what is wrong.

    In the copy, tokens and sentences are sorted, every mention has an entity and `layers` is
    filled in. Mentions and relations keep their order, as they are referred to by index.
    """
    try:
        copy = _well_typed_copy(document)
        _check_limits(copy)
        copy.layers = list(dict.fromkeys(copy.layers)) or evident_layers([copy])
        copy.layers += [layer for layer in judged_layers(copy) if layer not in copy.layers]
        copy.tokens = _segments(copy.tokens, "token", len(copy.text))
        copy.sentences = _segments(copy.sentences, "sentence", len(copy.text))
        _check_pages(copy)
        _check_mentions(copy)
        _check_entities(copy)
        _name_singletons(copy)
        _check_relations(copy)
        _check_judged(copy)
    except CorpusError as error:
        where = f"document {document.id!r}: " if document.id else ""
        raise CorpusError(where + error.problem, error.fix, path, line) from None
    return copy


def too_large(what: str, limit: int, unit: str = "characters") -> CorpusError:
    return CorpusError(f"{what} is over the limit of {limit:,} {unit}", "split it into parts")


def _check_limits(document: Document) -> None:
    if len(document.text) > MAX_DOCUMENT:
        raise too_large("the text", MAX_DOCUMENT)
    for start, end in document.sentences or ():
        if min(end, len(document.text)) - max(start, 0) > MAX_SENTENCE:
            raise too_large(f"sentence {start}-{end}", MAX_SENTENCE)
    starts = sorted(mention.start for mention in document.mentions)
    ends = sorted(mention.end for mention in document.mentions)
    for start, end in zip(starts[MAX_NESTING:], ends, strict=False):
        if start < end:
            raise CorpusError(
                f"more mentions overlap at offset {start} than the limit of {MAX_NESTING}",
                "check their offsets, and remove repeated ones",
            )
    level: list[Any] = [document.meta]
    for _ in range(MAX_NESTING):
        containers = [v.values() if isinstance(v, dict) else v for v in level]
        if not (level := [v for c in containers for v in c if isinstance(v, dict | list)]):
            return
    raise CorpusError(f"`meta` is nested over the limit of {MAX_NESTING} levels", "flatten it")


def _check_pages(document: Document) -> None:
    edges = [0, *(document.pages or ()), len(document.text)]
    if edges != sorted(edges):
        raise CorpusError(
            "the pages are out of order or outside the text", "list the offset where each starts"
        )


def _well_typed_copy(document: Document) -> Document:
    if isinstance(document.text, bytes):  # JSON would take it for binary data
        raise CorpusError("the text is bytes", "decode it to a string")
    try:
        if isinstance(document.text, str) and not document.text.isascii():
            # One character for one, so the offsets hold.
            text = _SURROGATE.sub("\ufffd", document.text)
            document = msgspec.structs.replace(document, text=text)
        return msgspec.json.decode(msgspec.json.encode(document, enc_hook=_plain), type=Document)
    except UnicodeError:
        raise CorpusError(
            "an id, label or name holds half of a surrogate pair", "remove the broken character"
        ) from None
    except (msgspec.MsgspecError, TypeError, RecursionError) as error:
        raise CorpusError(str(error), "give the field a value of the right type") from None


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be stored in a document")


def _check_span(span: Span, what: str, length: int) -> None:
    start, end = span
    if start < 0 or end > length:
        raise CorpusError(
            f"{what} {start}-{end} lies outside the text of {length} characters", _OFFSETS
        )
    if start >= end:
        raise CorpusError(f"{what} {start}-{end} is empty", _OFFSETS)


def _segments(spans: list[Span] | None, what: str, length: int) -> list[Span] | None:
    if not spans:
        return None
    spans.sort()
    reached = 0
    for start, end in spans:
        if not reached <= start < end <= length:
            _check_span((start, end), what, length)
            raise CorpusError(f"{what} {start}-{end} overlaps the one before it", _OFFSETS)
        reached = end
    return spans


def _check_confidence(confidence: float | None, what: str) -> None:
    if confidence is not None and not 0 <= confidence <= 1:
        raise CorpusError(f"{what} has the confidence {confidence}", "use a number from 0 to 1")


def _check_weight(weight: float, what: str) -> None:
    if not 0 < weight <= 1:
        raise CorpusError(f"{what} has the weight {weight}", "use a number above 0, up to 1")


def _check_judged(document: Document) -> None:
    for number, region in enumerate(document.judged or ()):
        name = f"judged region {number}"
        _check_weight(region.weight, name)
        if region.span:
            _check_span(region.span, f"{name},", len(document.text))
        if region.pair and (region.layer != "relations" or {*region.pair} - _entity_ids(document)):
            raise CorpusError(
                f"{name} has the pair {region.pair}",
                "give two of the document's entities, in a region of relations",
            )


def _check_mentions(document: Document) -> None:
    for mention in document.mentions + document.rejected_mentions:
        _check_span(mention.span, "mention", len(document.text))
        name = f"mention {mention.start}-{mention.end}"
        if document.text[mention.start : mention.end].isspace():
            raise CorpusError(f"{name} holds only white space", _OFFSETS)
        _check_confidence(mention.confidence, name)
        _check_weight(mention.weight, name)
        mention.type = (mention.type or "").strip() or None
        mention.fragments = fragments = _segments(mention.fragments, "fragment", len(document.text))
        if fragments and (fragments[0][0] < mention.start or fragments[-1][1] > mention.end):
            raise CorpusError(
                f"{name} has a fragment outside it", "let the mention span all of its fragments"
            )


def _check_entities(document: Document) -> None:
    seen: set[str] = set()
    for entity in document.entities:
        if entity.id in seen:
            raise CorpusError(f"entity {entity.id!r} is listed twice", "list each entity once")
        seen.add(entity.id)
        entity.unit = (entity.unit or "").strip() or None
        if entity.unit and not NUMBER.fullmatch(entity.value or ""):
            raise CorpusError(
                f"entity {entity.id!r} has the unit {entity.unit!r} and the value {entity.value!r}",
                'give an amount a plain number as its `value`, such as "2500000.5"',
            )


def _entity_ids(document: Document) -> set[str]:
    mentioned = {mention.entity for mention in document.mentions if mention.entity}
    return mentioned | {entity.id for entity in document.entities}


def _name_singletons(document: Document) -> None:
    # An id that only a relation uses is a mistake, which a new entity must not hide.
    relations = document.relations + document.claims + document.rejected_relations
    taken = _entity_ids(document).union(*((r.subject, r.object) for r in relations))
    taken |= {qualifier.object for relation in relations for qualifier in relation.qualifiers}
    free: Iterator[str] = (name for n in count(1) if (name := f"e{n}") not in taken)
    for mention in document.mentions:
        mention.entity = mention.entity or next(free)


def _check_relations(document: Document) -> None:
    known = _entity_ids(document)
    for kind, relations in (
        ("relation", document.relations),
        ("claim", document.claims),
        ("rejected relation", document.rejected_relations),
    ):
        for number, relation in enumerate(relations):
            relation.type = relation.type.strip()
            if not relation.type:
                raise CorpusError(f"{kind} {number} has an empty type", "name the relation")
            name = f"{kind} {number} ({relation.type})"
            _check_status(relation, name, kind)
            _check_relation(relation, name, document, known)
            _check_qualifiers(relation, name, document, known)


def _check_status(relation: Relation, name: str, kind: str) -> None:
    is_claim = relation.status in ("planned", "alleged")
    if kind == "claim" and not is_claim:
        raise CorpusError(
            f"{name} is neither planned nor alleged",
            'give it the `status` "planned" or "alleged", or move it to `relations`',
        )
    if kind == "relation" and is_claim:
        raise CorpusError(f"{name} is only {relation.status}", "move it to `claims`")


def _check_known(entity: str, name: str, known: set[str]) -> None:
    if entity not in known:
        raise CorpusError(
            f"{name} refers to the unknown entity {entity!r}",
            "use the `entity` of one of the document's mentions, or list it in `entities`",
        )


def _check_relation(relation: Relation, name: str, document: Document, known: set[str]) -> None:
    _check_confidence(relation.confidence, name)
    _check_weight(relation.weight, name)
    for span in relation.spans or ():
        _check_span(span, f"a span of {name},", len(document.text))
    arguments = relation.subject, relation.object
    for entity in arguments:
        _check_known(entity, name, known)
    for index, entity in zip(relation.mentions or (), arguments, strict=False):
        if not 0 <= index < len(document.mentions) or document.mentions[index].entity != entity:
            raise CorpusError(
                f"{name} refers to mention {index}, which is no mention of {entity!r}",
                "give the subject's and then the object's place in `mentions`, from 0",
            )
    for index in relation.premises or ():
        if not 0 <= index < len(document.relations) or document.relations[index] is relation:
            raise CorpusError(
                f"{name} has the premise {index}, which is no other relation",
                "give the premises' places in `relations`, from 0",
            )


def _check_qualifiers(relation: Relation, name: str, document: Document, known: set[str]) -> None:
    for qualifier in relation.qualifiers:
        qualifier.type = qualifier.type.strip()
        if not qualifier.type:
            raise CorpusError(f"{name} has a qualifier with an empty type", "name the qualifier")
        own = f"the qualifier {qualifier.type} of {name}"
        _check_known(qualifier.object, own, known)
        _check_confidence(qualifier.confidence, own)
        if qualifier.span:
            _check_span(qualifier.span, f"{own},", len(document.text))
