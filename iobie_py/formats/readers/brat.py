"""brat's stand-off format: a text, and beside it a `.ann` file or BioNLP's `.a1` and `.a2`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from iobie_py.document import Document
from iobie_py.formats import checks
from iobie_py.formats.files import annotation_files, extension
from iobie_py.formats.readers.counting import Quote, mismatch, quoted_counting
from iobie_py.formats.readers.standoff import Standoff, folded, is_negation
from iobie_py.formats.readers.text import plain_text
from iobie_py.formats.source import Found, Source, opened

NO_DATABASE = "Link"
"""Stands in for the database in a normalisation whose id names none."""

_TEXT_BOUND = re.compile(r"(\S+) +([0-9]{1,12} +[0-9]{1,12}(?: *; *[0-9]{1,12} +[0-9]{1,12})*)")
_CHAIN_LABEL = re.compile(r"-\d+\Z")
_FEWEST_FIELDS = {"T": 3, "R": 3, "E": 1, "A": 2, "M": 2, "N": 3, "*": 3, "#": 0}
_OTHER_NAMES = {"alias", "synonym", "synonymof"}
_NEGATIVE_VALUES = {"absent", "negative"}
_FALSE_VALUES = {"false", "no", "0", "affirmed", "positive", "pos", "notnegated"}
_FIX = (
    "write lines like 'T1<tab>Person 0 3<tab>Ada' and 'R1<tab>WorksFor Arg1:T1 Arg2:T2', "
    "as brat saves them"
)


class _Line(NamedTuple):
    source: Source
    number: int
    id: str
    fields: list[str]
    words: str | None


def read(source: Source) -> Iterator[Found]:
    if extension(source.path) in (".ann", ".a1", ".a2"):
        raise source.error(None, "these annotations have no text", "put their .txt beside them")
    document = Document(text=plain_text(source))
    by_kind: defaultdict[str, list[_Line]] = defaultdict(list)
    for path in annotation_files(source.path) if source.settings.annotations else ():
        with opened(path, source.settings) as file:
            for line in _lines(file):
                by_kind[line.id[0].replace("M", "A")].append(line)

    standoff = Standoff(source, document)
    # A trigger is the wording of an event, not a mention of an entity.
    triggers = {line.fields[0].rpartition(":")[2] for line in by_kind["E"]}
    _add_mentions(standoff, document.text, [t for t in by_kind["T"] if t.id not in triggers])
    negated = {line.fields[1] for line in by_kind["A"] if _negates(line.fields)}
    for line in by_kind["R"]:
        if line.id in negated:
            standoff.negated()
        else:
            subject, object = _arguments(line.fields[1:3])
            standoff.relate(line.fields[0], subject, object)
    _add_equivalences(standoff, by_kind["*"])
    for line in by_kind["N"]:
        standoff.link(*_normalisation(line.fields))
    for kind, name in ("E", "events"), ("A", "attributes"), ("#", "notes"):
        source.unused[name] += len(by_kind[kind])
    if any(by_kind.values()):
        document.layers.append("mentions")
    yield Found(None, standoff.document(), "brat")


def _lines(file: Source) -> Iterator[_Line]:
    seen: set[str] = set()
    for number, line in enumerate(re.split("\r\n|\n|\r", file.text(checks.MAX_FILE)), start=1):
        if not line.strip():
            continue
        name, _, rest = line.lstrip().partition("\t")
        middle, _, words = rest.partition("\t")
        fields = middle.split()
        if name[0] not in _FEWEST_FIELDS or len(fields) < _FEWEST_FIELDS[name[0]]:
            raise file.error(number, f"{line[:40]!r} is no brat annotation", _FIX)
        if name[0] in "TR" and name in seen:
            raise file.error(number, f"{name} is defined twice", "give each line its own id")
        seen.add(name)
        yield _Line(file, number, name, fields, words if words.strip() else None)


def _add_mentions(standoff: Standoff, text: str, lines: list[_Line]) -> None:
    quotes = [_quote(line) for line in lines]
    counting = quoted_counting(text, [quote for quote in quotes if quote.words])
    # LitBank labels each span twice: with its category, and with a chain such as "Anne-8".
    places: dict[bool, set[str]] = {True: set(), False: set()}
    for line in lines:
        places[bool(_CHAIN_LABEL.search(line.fields[0]))].add(" ".join(line.fields[1:]))
    has_chain_labels = 2 * len(places[True] & places[False]) > len(places[True] | places[False])
    chains = defaultdict(list)
    for line, quote in zip(lines, quotes, strict=True):
        spans, label = counting.spans(quote.spans), line.fields[0]
        inside = all(0 <= start <= end <= len(text) for start, end in spans)
        if not inside or (quote.words and not counting.confirms(quote)):
            raise line.source.error(line.number, *mismatch(counting, quote))
        if is_chain := has_chain_labels and _CHAIN_LABEL.search(label):
            chains[label].append(line.id)
        standoff.mention(line.id, spans, None if is_chain else label)
    for members in chains.values():
        standoff.chain(members)


def _quote(line: _Line) -> Quote:
    if not (match := _TEXT_BOUND.fullmatch(" ".join(line.fields))):
        raise line.source.error(line.number, f"{line.id} has no type and offsets", _FIX)
    pairs = (fragment.split() for fragment in match[2].split(";"))
    return Quote([(int(start), int(end)) for start, end in pairs], line.words or "")


def _arguments(fields: list[str]) -> list[str]:
    """Roles can have any names, and then their order decides."""
    if fields[0].lower().startswith("arg2:"):
        fields = fields[::-1]
    return [field.rpartition(":")[2] for field in fields]


def _normalisation(fields: list[str]) -> tuple[str, str]:
    """The mention and its link. BioNLP names the database first, and gives the two by role."""
    roles = dict(field.partition(":")[::2] for field in fields[1:])
    if "Annotation" in roles and (referent := roles.get("Referent")):
        return roles["Annotation"], referent if ":" in referent else f"{fields[0]}:{referent}"
    return fields[1], fields[2].removeprefix(f"{NO_DATABASE}:")


def _negates(attribute: list[str]) -> bool:
    name, value = attribute[0], folded(" ".join(attribute[2:]))
    if is_negation(name):
        return value not in _FALSE_VALUES
    if folded(name) in ("polarity", "assertion", "status", "certainty", "factuality"):
        return is_negation(value) or value in _NEGATIVE_VALUES
    return value == "negated"


def _add_equivalences(standoff: Standoff, lines: list[_Line]) -> None:
    """A set is a chain, or else a symmetric, transitive relation between all of its members."""
    sets: dict[tuple[str, str], tuple[str, ...]] = {}
    for line in lines:
        type, *members = line.fields
        if standoff.joins(type) or folded(type) in _OTHER_NAMES:
            standoff.chain(members)
            continue
        merged = tuple(dict.fromkeys(m for one in members for m in sets.get((type, one), [one])))
        if len(merged) > checks.MAX_NESTING:
            raise line.source.error(
                line.number,
                f"the set {type} is over the limit of {checks.MAX_NESTING} members",
                f"if they are one entity, say so with --coreference {type}",
            )
        sets.update({(type, member): merged for member in merged})
    for type, group in dict.fromkeys((type, group) for (type, _), group in sets.items()):
        for pair in combinations(group, 2):
            standoff.relate(type, *pair)
