"""A document's annotations as sets that can be compared with those of its gold."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

from iobie_py.document import Document, Layer, Relation, Span
from iobie_py.errors import CorpusError

TypedSpan = tuple[str | None, Span]
Fact = tuple[str, Hashable, Hashable]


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

        arguments = {end for r in relations for end in (r.subject, r.object)}
        names = gold._counterparts(self, arguments) if gold else {end: end for end in arguments}
        self.facts: dict[Fact, Relation] = {}
        for relation in sorted(relations, key=lambda r: (r.inferred, -(r.confidence or 0))):
            fact = relation.type, names[relation.subject], names[relation.object]
            self.facts.setdefault(fact, relation)
        if gold and gold.document.judged is not None:
            self._keep_judged(gold, relations, names)
        self.inferred = {fact for fact, relation in self.facts.items() if relation.inferred}

    def _keep_judged(
        self, gold: "Items", relations: list[Relation], names: Mapping[str, Hashable]
    ) -> None:
        """Partial gold judges only what it lists or rejects, and what lies in its regions."""
        truth = gold.document
        listed = gold.spans | {mention.span for mention in truth.rejected_mentions}
        self.mentions = {
            (type, span)
            for type, span in self.mentions
            if span in listed or _in_region(truth, "mentions", type, [span])
        }
        self.spans = {span for _, span in self.mentions}
        self.links = {(link, span) for link, span in self.links if span in self.spans}
        self.chains = {e: own for e, spans in self.chains.items() if (own := spans & self.spans)}
        known = gold.facts.keys() | {
            (r.type, r.subject, r.object) for r in truth.rejected_relations
        }
        stated, facts = set(), set()
        for r in relations:
            fact = r.type, names[r.subject], names[r.object]
            spans = [self.document.mentions[row].span for row in r.mentions or ()]
            if fact in known or _in_region(truth, "relations", r.type, spans, fact[1:]):
                stated.add((r.type, *spans))
                facts.add(fact)
        self.relations &= stated
        self.facts = {fact: relation for fact, relation in self.facts.items() if fact in facts}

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
