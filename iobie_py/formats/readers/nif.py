"""NIF: texts and their phrases in RDF, as GERBIL's corpora and our own evidence have them."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import get_args

from iobie_py.document import Document, Entity, Span, Status
from iobie_py.errors import CorpusError
from iobie_py.formats.namespaces import BUILT_IN_QUALIFIERS, NAMESPACES, SCHEMA_ORG
from iobie_py.formats.readers.counting import Quote, mismatch, quoted_counting
from iobie_py.formats.readers.graphs import BASE, Value, triples
from iobie_py.formats.readers.standoff import Argument, Standoff
from iobie_py.formats.source import Found, Source

Description = defaultdict[str, list[str]]
"""A node's values, by their predicate: its prefixed name if it has one, else its IRI."""

_NOT_MENTIONS = {NAMESPACES["nif"] + name for name in ("Sentence", "Paragraph", "Title", "Context")}
_NO_LINK = re.compile(r"[/#:]entity:[^/:]+:|notInWiki|unknown_entity|[/#]NIL\d*\Z")
_STATUSES: dict[str, Status] = {status: status for status in get_args(Status)}
_FIX = "give each text a nif:isString, and each phrase a nif:beginIndex and nif:endIndex"


def read(source: Source) -> Iterator[Found]:
    graph = _graph(source)
    contexts = [node for node, about in graph.items() if about["nif:isString"]]
    # A sentence may repeat its part of the text, without being a document.
    contexts = [node for node in contexts if graph[node]["nif:referenceContext"] in ([], [node])]
    if not contexts:
        fix = "give NIF, as --evidence text writes it; pass an ontology with --ontology"
        raise source.error(None, "the graph holds no text (nif:isString)", fix)
    parts = defaultdict(list)
    for node, about in graph.items():
        for context in about["nif:referenceContext"] + about["prov:wasDerivedFrom"]:
            parts[context].append(node)

    def build(context: str) -> Found:
        try:
            return _document(context, parts[context], graph, source)
        except CorpusError as error:  # a graph has no lines to point at
            problem = f"document <{_name(context)}>: {error.problem}"
            raise source.error(None, problem, error.fix) from None

    return source.each(contexts, build)


def _graph(source: Source) -> dict[str, Description]:
    prefixes = {namespace: prefix for prefix, namespace in NAMESPACES.items()}
    prefixes |= dict.fromkeys(SCHEMA_ORG, "schema")
    graph: defaultdict[str, Description] = defaultdict(lambda: defaultdict(list))
    for subject, predicate, value in triples(source):
        name = _local_name(predicate)
        prefix = prefixes.get(predicate.removesuffix(name))
        graph[subject][f"{prefix}:{name}" if prefix else predicate].append(value)
    return dict(graph)


def _local_name(iri: str) -> str:
    return re.split("[/#:]", iri)[-1]


def _name(context: str) -> str:
    return re.sub(r"#(char=|offset_)[\d,_]*\Z", "", context).removeprefix(BASE)


def _document(
    context: str, parts: list[str], graph: dict[str, Description], source: Source
) -> Found:
    about = graph[context]
    document = Document(
        id=_first(about, "dcterms:identifier") or _name(context), text=str(about["nif:isString"][0])
    )
    for key, values in about.items():
        if key.startswith("dcterms:") and key != "dcterms:identifier" and values:
            document.meta[_local_name(key)] = [*map(str, values)] if values[1:] else str(values[0])
    standoff = Standoff(source, document)
    fragments = {node for part in parts for node in graph[part]["iobie:fragment"]}
    details = [node for part in parts for node in graph[part]["iobie:qualifier"]]
    fragments |= {words for node in details for words in _values(node, "iobie:mention", graph)}
    quotes = {
        node: _quote(node, graph, source)
        for node in dict.fromkeys(parts)
        if _is_mention(node, graph, fragments)
    }
    counting = quoted_counting(document.text, [quote for quote in quotes.values() if quote.words])
    chains = defaultdict(list)
    mentions: dict[Hashable, str] = {}  # one for each node, and for each value with its unit
    for node, quote in quotes.items():
        if quote.words and not counting.confirms(quote):
            raise source.error(None, *mismatch(counting, quote))
        pieces = [_span(piece, graph, source) for piece in graph[node]["iobie:fragment"]]
        for type in _annotation(node, "itsrdf:taClassRef", graph) or [""]:
            standoff.mention(node, counting.spans(pieces or quote.spans), _local_name(type))
        for entity in _annotation(node, "itsrdf:taIdentRef", graph)[:1]:
            if _local_name(entity) != "NIL":  # which all unknown entities share
                chains[entity].append(node)
            local = entity.startswith((f"{context}#", f"{context}:")) or _NO_LINK.search(entity)
            for link in _values(entity, "dcterms:identifier", graph) if local else [entity]:
                standoff.link(node, str(link))
        for holder in node, *_annotation(node, "itsrdf:taIdentRef", graph)[:1]:
            mentions.setdefault(holder, node)
            if literal := _literal(holder, graph):
                standoff.describe(node, literal)
                mentions.setdefault((literal.value, literal.unit), node)
    for members in chains.values():
        standoff.chain(members)
    for statement in (graph[node] for node in parts if graph[node]["rdf:predicate"]):
        type = _local_name(statement["rdf:predicate"][0])
        pair = statement["iobie:subjectMention"][:1] + statement["iobie:objectMention"][:1]
        entities = statement["rdf:subject"][:1] + statement["rdf:object"][:1]
        ends = pair or [chains[entity][0] for entity in entities if entity in chains]
        status = _STATUSES.get(_first(statement, "iobie:status") or "")
        if NAMESPACES["iobie"] + "Claim" in statement["rdf:type"] and status != "planned":
            status = "alleged"
        if statement["iobie:inferred"] or len(ends) != 2:
            source.unused["inferred facts, and facts of entities without a mention"] += 1
            continue
        qualifiers = []
        for name, object, unit, words in _qualifiers(statement, graph):
            identity = (object, unit) if isinstance(object, Value) else object
            filler: Hashable = words if words in quotes else mentions.get(identity)
            span = counting.span(*_span(words, graph, source)) if words else None
            if filler is None:
                standoff.describe(filler := (context, identity), _unmentioned(object, unit, graph))
            qualifiers.append(Argument(name, filler, span))
        standoff.relate(type, ends[0], ends[1], bool(pair), status, qualifiers)
    return Found(None, standoff.document(), "nif")


def _qualifiers(
    statement: Description, graph: dict[str, Description]
) -> Iterator[tuple[str, str, str | None, str | None]]:
    """Each one's type, its object, the unit of a literal, and the phrase with its words."""
    details = {
        (_local_name(_first(about, "iobie:property") or ""), _first(about, "rdf:value")): about
        for about in map(graph.get, statement["iobie:qualifier"])
        if about
    }
    for predicate, objects in statement.items():
        name, prefix = _local_name(predicate), predicate.partition(":")[0]
        built_in = prefix == "iobie" and name in BUILT_IN_QUALIFIERS
        if built_in or not (prefix in ("rdf", "iobie") or predicate == "prov:wasDerivedFrom"):
            for object in objects:
                about = details.get((name, object), defaultdict(list))
                yield name, object, _first(about, "iobie:unit"), _first(about, "iobie:mention")


def _literal(node: str, graph: dict[str, Description]) -> Entity | None:
    """The value of a phrase or of an entity's node."""
    about = graph.get(node, defaultdict(list))
    units = about["schema:currency"] + about["schema:unitCode"]
    if about["schema:value"] and units:
        return Entity("", value=str(about["schema:value"][0]), unit=str(units[0]))
    return _typed(about["rdf:value"][0]) if about["rdf:value"] else None


def _typed(value: str, unit: str | None = None) -> Entity:
    datatype = value.datatype if isinstance(value, Value) else None
    datatype = None if datatype == NAMESPACES["xsd"] + "string" else datatype
    return Entity("", value=str(value), datatype=datatype, unit=unit)


def _unmentioned(object: str, unit: str | None, graph: dict[str, Description]) -> Entity:
    if isinstance(object, Value):
        return _typed(object, unit)
    about, entity = graph.get(object, defaultdict(list)), _literal(object, graph) or Entity("")
    classes = [
        iri for iri in about["rdf:type"] if not entity.unit or not iri.startswith(SCHEMA_ORG)
    ]
    entity.name, entity.type = _first(about, "rdfs:label"), next(map(_local_name, classes), None)
    return entity


def _first(about: Description, predicate: str) -> str | None:
    return next(map(str, about.get(predicate, ())), None)


def _values(node: str, predicate: str, graph: dict[str, Description]) -> list[str]:
    return graph[node][predicate] if node in graph else []


def _annotation(node: str, predicate: str, graph: dict[str, Description]) -> list[str]:
    """NIF 2.1 may move a phrase's annotations to units of their own."""
    holders = node, *graph[node]["nif:annotationUnit"]
    return [value for holder in holders for value in _values(holder, predicate, graph)]


def _is_mention(node: str, graph: dict[str, Description], fragments: set[str]) -> bool:
    if any(_annotation(node, f"itsrdf:{name}", graph) for name in ("taIdentRef", "taClassRef")):
        return True
    if graph[node]["rdf:value"] and graph[node]["nif:anchorOf"]:
        return True
    kinds = set(graph[node]["rdf:type"])
    is_phrase = NAMESPACES["nif"] + "Phrase" in kinds and not kinds & _NOT_MENTIONS
    return is_phrase and node not in fragments


def _span(node: str, graph: dict[str, Description], source: Source) -> Span:
    edges = [
        value for end in ("begin", "end") for value in _values(node, f"nif:{end}Index", graph)[:1]
    ]
    found = re.search(
        r"(?:\A|#char=|#offset_)([0-9]{1,12})[,_]([0-9]{1,12})\Z", ",".join(edges) or node
    )
    if not found:
        raise source.error(None, f"the phrase <{node}> has no offsets", _FIX)
    return int(found[1]), int(found[2])


def _quote(node: str, graph: dict[str, Description], source: Source) -> Quote:
    return Quote([_span(node, graph, source)], next(iter(graph[node]["nif:anchorOf"]), ""))
