"""brat's stand-off format: a text, and beside it a `.ann` file or BioNLP's `.a1` and `.a2`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, count
from typing import NamedTuple

from iobie_py.document import Document
from iobie_py.errors import CorpusError
from iobie_py.formats import checks
from iobie_py.formats.files import annotation_files, extension
from iobie_py.formats.readers.counting import Quote, mismatch, quoted_counting
from iobie_py.formats.readers.events import as_relation
from iobie_py.formats.readers.standoff import Argument, Modality, Standoff, folded, is_negation
from iobie_py.formats.readers.text import plain_text
from iobie_py.formats.source import Found, Source, opened

NO_DATABASE = "Link"
"""Stands in for the database in a normalisation whose id names none."""

_TEXT_BOUND = re.compile(r"(\S+) +([0-9]{1,12} +[0-9]{1,12}(?: *; *[0-9]{1,12} +[0-9]{1,12})*)")
_CHAIN_LABEL = re.compile(r"-\d+\Z")
_FEWEST_FIELDS = {"T": 3, "R": 3, "E": 1, "A": 2, "M": 2, "N": 3, "*": 3, "#": 0}
_OTHER_NAMES = {"alias", "synonym", "synonymof"}
_NEGATIVE_VALUES = {"absent", "negative"}
_ATTRIBUTES_OF_MODALITY = {"polarity", "assertion", "status", "certainty", "factuality", "modality"}
_STATUSES: dict[str, Modality] = {
    "former": "former",
    "planned": "planned",
    **dict.fromkeys(["alleged", "speculation", "speculated", "speculative"], "alleged"),
    **dict.fromkeys(["hypothetical", "possible", "uncertain"], "alleged"),
}
_PRECEDENCE: tuple[Modality, ...] = "negated", "alleged", "planned", "former", None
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
    modalities = _modalities(by_kind["A"], source)
    for line in by_kind["R"]:
        subject, object = _arguments(line.fields[1:3])
        standoff.relate(line.fields[0], subject, object, modality=modalities.get(line.id))
    _add_events(standoff, by_kind["E"], modalities, source)
    _add_equivalences(standoff, by_kind["*"])
    for line in by_kind["N"]:
        standoff.link(*_normalisation(line.fields))
    source.unused["notes"] += len(by_kind["#"])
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
        if name[0] in "TRE" and name in seen:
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


def _modalities(attributes: list[_Line], source: Source) -> dict[str, Modality]:
    """Of each relation and event that has one."""
    found: dict[str, Modality] = {}
    for line in attributes:
        name, target, *value = line.fields
        modality = _modality(folded(name), folded(" ".join(value))) if target[0] in "RE" else None
        source.unused["attributes"] += modality is None
        found[target] = min(found.get(target), modality, key=_PRECEDENCE.index)
    return found


def _modality(name: str, value: str) -> Modality:
    if is_negation(name) or name in _STATUSES:
        return None if value in _FALSE_VALUES else _STATUSES.get(name, "negated")
    if name in _ATTRIBUTES_OF_MODALITY:
        negative = is_negation(value) or value in _NEGATIVE_VALUES
        return "negated" if negative else _STATUSES.get(value)
    return "negated" if value == "negated" else None


def _event(line: _Line) -> tuple[str, dict[str, str]]:
    """The type, and the argument in each role. A repeated role is numbered, as brat would."""
    arguments: dict[str, str] = {}
    for field in line.fields[1:]:
        role, _, argument = field.rpartition(":")
        if not (role and argument):
            fix = "write events like 'E1<tab>Hire:T2 Employer:T1 Employee:T3'"
            raise line.source.error(line.number, f"{field[:40]!r} is no role and argument", fix)
        if len(arguments) == checks.MAX_NESTING:
            problem = f"{line.id} is over the limit of {checks.MAX_NESTING} arguments"
            raise line.source.error(line.number, problem, "split it into several events")
        names = (f"{role}{n}" if n > 1 else role for n in count(1))
        arguments[next(name for name in names if name not in arguments)] = argument
    return line.fields[0].rpartition(":")[0] or line.fields[0], arguments


def _add_events(
    standoff: Standoff, lines: list[_Line], modalities: dict[str, Modality], source: Source
) -> None:
    """An event inside another is left out with it, as the outer one may prevent or deny it."""
    events = {line.id: _event(line) for line in lines}
    inner = {argument for _, arguments in events.values() for argument in arguments.values()}
    for name, (type, arguments) in events.items():
        if name in inner or any(argument in events for argument in arguments.values()):
            source.unused["nested events"] += 1
        elif len(arguments) < 2:
            source.unused["events of fewer than two arguments"] += 1
        else:
            type, subject, object, further = as_relation(
                type, arguments, _usual_roles(source)[type]
            )
            qualifiers = [Argument(*qualifier) for qualifier in further]
            standoff.relate(type, subject, object, True, modalities.get(name), qualifiers)


def _usual_roles(source: Source) -> dict[str, Counter[str]]:
    """How often each event type has each role in the file's folder, so that all read alike."""
    folder, known = source.path.parent, source.settings.event_roles
    if folder not in known:
        roles = known[folder] = defaultdict[str, Counter[str]](Counter)
        for path in folder.iterdir():
            if extension(path) in (".ann", ".a2") and path.is_file() and path.name[0] != ".":
                # A bad file gets its message when it is read itself.
                with suppress(CorpusError), opened(path, source.settings) as file:
                    for type, arguments in (_event(e) for e in _lines(file) if e.id[0] == "E"):
                        roles[type].update(arguments.keys())
    return known[folder]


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
