"""spaCy's `.spacy` files: entities, span groups and coreference clusters."""

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from iobie_py.document import Document
from iobie_py.formats import checks
from iobie_py.formats.readers.standoff import Standoff, trimmed
from iobie_py.formats.source import Found, Source

if TYPE_CHECKING:
    from spacy.tokens import Doc

_CHUNK = 4096  # zlib makes at most a thousand times as much of it


def read(source: Source) -> Iterator[Found]:
    return source.each(_docs(source), lambda doc: _document(doc, source))


def _docs(source: Source) -> Iterator["Doc"]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = source.data()
    try:
        if _unpacked_size(data) <= checks.MAX_FILE:
            yield from DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab())
            return
    except Exception as error:  # spaCy lets through whatever damaged data causes
        problem = f"this is no intact .spacy file ({type(error).__name__})"
        raise source.error(None, problem, "write it again with DocBin.to_disk") from None
    raise source.too_large("the unpacked file", checks.MAX_FILE, "bytes")


def _unpacked_size(data: bytes) -> int:
    """Counted without keeping anything, and only as far as the limit."""
    unpacker, size = zlib.decompressobj(), 0
    for start in range(0, len(data), _CHUNK):
        size += len(unpacker.decompress(data[start : start + _CHUNK]))
        if size > checks.MAX_FILE:
            break
    return size


def _document(doc: "Doc", source: Source) -> Found:
    line = source.position + 1  # a binary file has no lines, so documents are counted instead
    try:
        text = doc.text
        words = [(token.idx, token.idx + len(token)) for token in doc]
        divided = doc.has_annotation("SENT_START") and len(doc) > 1
        sentences = [(s.start_char, s.end_char) for s in doc.sents] if divided else []
        groups = {
            name: [((s.start_char, s.end_char), s.label_, s.kb_id_) for s in spans]
            for name, spans in (("", doc.ents), *doc.spans.items())
        }
    except (KeyError, ValueError, IndexError, OverflowError):
        problem = "the document refers to words or labels that the file lacks"
        raise source.error(line, problem, "write it again with DocBin.to_disk") from None
    document = Document(
        text=text,
        tokens=[span for word in words if (span := trimmed(text, *word))],
        sentences=[span for sentence in sentences if (span := trimmed(text, *sentence))],
    )
    standoff = Standoff(source, document)
    for name, spans in groups.items():
        if name.startswith("coref_head"):  # the clusters once more, as single words
            continue
        is_cluster = name.startswith("coref")
        for span, label, link in spans:
            standoff.mention(span, [span], None if is_cluster else label, line)
            if link and link != "NIL":
                standoff.link(span, link)
        if is_cluster:
            standoff.chain(span for span, _, _ in spans)
    source.unused["custom attributes"] += len(doc.user_data)
    annotated = doc.has_annotation("ENT_IOB") or bool(doc.spans)
    return Found(line, standoff.document(), "spacy" if annotated else None)
