"""A document's annotations as sets that can be compared with those of its gold."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property

from iobie_py.document import Document, Layer, Qualifier, Relation, Span
from iobie_py.errors import CorpusError

TypedSpan = tuple[str | None, Span]
Fact = tuple[str, Hashable, Hashable]
Detail = tuple[str, Fact, Hashable]
"""A qualifier's type, its fact and its object; or a status, its statement and None."""


def aligned(gold: list[Document], predicted: Iterable[Document]) -> list[Document]:
    """The prediction for each gold document; an empty one where there is none."""
    truths, guesses = _by_id(gold, "gold"), _by_id(predicted, "predictions")
    for name, guess in guesses.items():
        if name not in truths:
            raise CorpusError(
                f"the predicted document {name!r} is not in the gold",
                "extract from the gold files themselves, so that the ids agree",
            )
        if guess.text != truths[name].text:
            raise CorpusError(
                f"the predicted document {name!r} has another text than the gold one",
                "extract from the gold files themselves, so that the offsets agree",
            )
    return [guesses.get(truth.id) or Document(id=truth.id, text=truth.text) for truth in gold]


def _by_id(documents: Iterable[Document], side: str) -> dict[str, Document]:
    found: dict[str, Document] = {}
    for document in documents:
        if document.id in found:
            raise CorpusError(
                f"the document {document.id!r} is twice in the {side}",
                "give each document its own id",
            )
        found[document.id] = document
    return found


def _in_region(
    gold: Document, layer: Layer, type: str | None, spans: list[Span], pair: Sequence[Hashable] = ()
) -> bool:
    """Whether gold would surely list such an item if it were true."""
    whole = 0, len(gold.text)
    return any(
        (region.layer, region.weight) == (layer, 1)
        and (not region.types or type in region.types)
        and {*pair} == {*(region.pair or pair)}
        and all(low <= start and end <= high for start, end in spans or [whole])
        for region in gold.judged or ()
        for low, high in [region.span or whole]
    )


class Items:
    """Typed items have their type first. Given `gold`, they are expressed in its terms."""

    def __init__(self, document: Document, gold: "Items | None" = None) -> None:
        self.document = document
        self.chains: dict[Hashable, set[Span]] = defaultdict(set)
        for mention in document.mentions:
            self.chains[mention.entity or mention.span].add(mention.span)
        self._link = {entity.id: entity.link for entity in document.entities if entity.link}

        self.spans = {mention.span for mention in document.mentions}
        self.mentions: set[TypedSpan] = {(m.type, m.span) for m in document.mentions}
        if gold:
            self.mentions = gold._as_typed_here(self.mentions)
        self.links = {
            (self._link[m.entity], m.span) for m in document.mentions if m.entity in self._link
        }
        relations = [relation for relation in document.relations if not relation.open]
        self.relations = {
            (relation.type, *(document.mentions[index].span for index in relation.mentions))
            for relation in relations
            if relation.mentions
        }

        claims = [claim for claim in document.claims if not claim.open]
        arguments = {end for r in relations + claims for end in (r.subject, r.object)}
        names = gold._counterparts(self, arguments) if gold else {end: end for end in arguments}
        self.facts: dict[Fact, Relation] = {}
        for relation in sorted(relations, key=lambda r: (r.inferred, -(r.confidence or 0))):
            fact = relation.type, names[relation.subject], names[relation.object]
            self.facts.setdefault(fact, relation)
        self.claims = {(c.type, names[c.subject], names[c.object]): c for c in claims}
        if gold and gold.document.judged is not None:
            self._keep_judged(gold, relations, names)
        self.inferred = {fact for fact, relation in self.facts.items() if relation.inferred}
        self.qualifiers: dict[Detail, tuple[Relation, Qualifier]] = {}
        self.statuses: dict[Detail, Relation] = {}
        for statements, judged in (relations, self.facts), (claims, self.claims):
            for r in statements:
                if (fact := (r.type, names[r.subject], names[r.object])) not in judged:
                    continue
                if r.status:
                    self.statuses[r.status, fact, None] = r
                for q in r.qualifiers if judged is self.facts else ():
                    self.qualifiers[q.type, fact, (gold or self)._filler(self, q)] = r, q

    @cached_property
    def _values(self) -> dict[Hashable, Hashable]:
        return {e.id: (e.value, e.unit) for e in self.document.entities if e.value is not None}

    @cached_property
    def _fillers(self) -> dict[Span, Hashable]:
        """The entity at each mention, and at the words of each qualifier."""
        owners = {span: entity for entity, spans in self.chains.items() for span in spans}
        relations = self.document.relations
        return owners | {q.span: q.object for r in relations for q in r.qualifiers if q.span}

    def _filler(self, items: "Items", qualifier: Qualifier) -> Hashable:
        """The object of a qualifier of `items`, in this gold's terms. A literal is its value."""
        if items is self:
            return self._values.get(qualifier.object, qualifier.object)
        spans = sorted(items.chains.get(qualifier.object, ()))
        spans = [qualifier.span, *spans] if qualifier.span else spans
        for span in spans:
            if span in self._fillers:
                return self._values.get(self._fillers[span], self._fillers[span])
        if not spans and qualifier.object not in items._values:
            return self._counterparts(items, {qualifier.object})[qualifier.object]
        return items._values.get(qualifier.object) or ("unmatched", spans[0])

    def words(self, relation: Relation, qualifier: Qualifier | None = None) -> tuple[str, ...]:
        """The names of the subject, the object and any qualifier's object."""
        text, names = self.document.text, self._names

        def name(entity: str, span: Span | None = None) -> str:
            start, end = min(self.chains.get(entity, ()), default=span or (0, 0))
            return names.get(entity) or text[start:end] or entity

        ends = name(relation.subject), name(relation.object)
        return (*ends, name(qualifier.object, qualifier.span)) if qualifier else ends

    @cached_property
    def _names(self) -> dict[str, str | None]:
        return {entity.id: entity.name for entity in self.document.entities}

    def _keep_judged(
        self, gold: "Items", relations: list[Relation], names: Mapping[str, Hashable]
    ) -> None:
        """Partial gold judges only what it lists or rejects, and what lies in its regions."""
        truth = gold.document
        rejected = {(mention.type, mention.span) for mention in truth.rejected_mentions}
        self.mentions = {
            (type, span)
            for type, span in self.mentions
            if span in gold.spans
            or not rejected.isdisjoint([(type, span), (None, span)])
            or _in_region(truth, "mentions", type, [span])
        }
        self.spans = {span for _, span in self.mentions}
        self.links = {(link, span) for link, span in self.links if span in self.spans}
        self.chains = {e: own for e, spans in self.chains.items() if (own := spans & self.spans)}
        denied = {(r.type, r.subject, r.object) for r in truth.rejected_relations}
        known = gold.facts.keys() | gold.claims.keys() | denied

        def spans(r: Relation) -> list[Span]:
            return [self.document.mentions[row].span for row in r.mentions or ()]

        def is_judged(r: Relation) -> bool:
            fact = r.type, names[r.subject], names[r.object]
            return fact in known or _in_region(truth, "relations", r.type, spans(r), fact[1:])

        judged = list(filter(is_judged, relations))
        self.relations &= {(r.type, *spans(r)) for r in judged}
        facts = {(r.type, names[r.subject], names[r.object]) for r in judged}
        self.facts = {fact: relation for fact, relation in self.facts.items() if fact in facts}
        self.claims = {fact: claim for fact, claim in self.claims.items() if is_judged(claim)}

    def _as_typed_here(self, mentions: set[TypedSpan]) -> set[TypedSpan]:
        """Drop the predicted types that this gold cannot judge."""
        untyped = {span for type, span in self.mentions if type is None}
        has_no_types = bool(untyped) and len(untyped) == len(self.mentions)
        return {
            (None if has_no_types or span in untyped else type, span) for type, span in mentions
        }

    def _counterparts(self, guess: "Items", entities: set[str]) -> dict[str, Hashable]:
        """For each predicted entity, the gold one with which it shares most spans."""
        owner = {span: entity for entity, spans in self.chains.items() for span in spans}
        linked = {link: entity for entity, link in self._link.items()}
        names: dict[str, Hashable] = {}
        for entity in entities:
            spans = sorted(guess.chains.get(entity, ()))
            if votes := Counter(owner[span] for span in spans if span in owner):
                names[entity] = votes.most_common(1)[0][0]
            elif spans:  # known by its place, since ids differ between two runs
                names[entity] = ("unmatched", spans[0])
            else:
                link = guess._link.get(entity, entity)
                names[entity] = linked.get(link, ("unmatched", link))
        return names
