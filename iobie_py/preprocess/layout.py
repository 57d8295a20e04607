"""Where a text's layout ends a sentence: paragraphs, headings, list items and table cells.

A line break is either the writer's, which no sentence crosses, or comes from hard wrapping.
"""

import re
from itertools import pairwise

from iobie_py.lang import Language

BREAK = "\u2029"

_PARAGRAPH = re.compile(r"(\n[^\S\n]*\n|\r\r|[\f\u2029])")
_LINE = re.compile(r"[^\r\n\v\x85\u2028]+")
# A rule or a row of dots. A mark that ends the word before it is left to that word.
_RULE = re.compile(r"(?<!\w)[^\w\s]{8,}|_{8,}")
_CELL_EDGE = re.compile(r"(?<=\S) *\t[\t ]*(?=\S)|[|│•▪●◦‣■]| · ")
_BULLET = re.compile(r"\s*(?:[-–—*+·]|#{1,6})(?=\s)")
_NUMBERED = re.compile(r"\s*(?:\d{1,2}[.)]|\(?[a-z\d]\))\s")
_FIELD = re.compile(r"[A-Z][\w-]*(?: [\w-]+){0,2}:\s")
_SENTENCE_END = re.compile(r"""[.!?…。؟।]["'”’)\]]*(?:\[\w+\])*$""")
_FULL_STOP = re.compile(r"""[^\W_]{2}["'”’)]?[.!?]["'”’)]?(?:\s|$)""")
_UNFINISHED = re.compile(r"(?:[,&(]|\w[-–—]|\b[A-Z]\.)$")
_FIRST_WORD, _ABBREVIATION = re.compile(r"\w*"), re.compile(r"\b(\w+)\.$")
_WIDEST = 160  # characters; longer lines were not wrapped
_RAGGED = 0.8  # of the longest line, which a full line reaches in a proportional font
_WIDE = 45
_LONGEST_ENTRY = 3  # words


def with_breaks(text: str, language: Language) -> str:
    """The text at the same length, with `BREAK` for the writer's line breaks, bullets and rules."""
    parts = _PARAGRAPH.split(_RULE.sub(_as_break, text))
    parts[1::2] = [BREAK * len(gap) for gap in parts[1::2]]
    parts[::2] = [_paragraph(part, language) for part in parts[::2]]
    return "".join(parts)


def _as_break(match: re.Match[str]) -> str:
    return BREAK * len(match[0])


def _paragraph(text: str, language: Language) -> str:
    found = [line for line in _LINE.finditer(text) if line[0].strip()]
    lines = [line[0] for line in found]
    parts, reached = list[str](), 0
    for line, opens in zip(found, _openings(lines, language), strict=False):
        gap, words = text[reached : line.start()], _CELL_EDGE.sub(_cell_edge, line[0])
        if opens and (bullet := _BULLET.match(words)):
            words = _as_break(bullet) + words[bullet.end() :]
        parts += BREAK * len(gap) if opens else gap, words
        reached = line.end()
    return "".join([*parts, text[reached:]])


def _cell_edge(match: re.Match[str]) -> str:
    """A tab beside a lower-case word of a sentence is only a space."""
    line, (start, end) = match.string, match.span()
    if "\t" in match[0] and line.endswith("."):
        before = line[max(start - 30, 0) : start].split()[-1]
        if before.islower() or line[end].islower():
            return match[0]
    return _as_break(match)


def _openings(lines: list[str], language: Language) -> list[bool]:
    """For each line of a paragraph, whether it opens a block, and does not continue the last."""
    if len(lines) < 2:
        return [True]
    width = max(len(line.rstrip()) for line in lines)
    marked = [bool(_BULLET.match(line) or _NUMBERED.match(line)) for line in lines]
    rows = [bool(_CELL_EDGE.search(line)) for line in lines]
    ends = [n for n, line in enumerate(lines) if _SENTENCE_END.search(line.rstrip()[-40:])]
    if not ends and len(lines) > 2 and all(_is_entry(line, language) for line in lines):
        return [True] * len(lines)
    last_end = max([-1, *ends, *(n for n, line in enumerate(lines) if _FULL_STOP.search(line))])
    items, opens = sum(marked), [True]
    for number, (line, following) in enumerate(pairwise(lines), 1):
        room = len(line.rstrip()) + 1 + len(following.split(None, 1)[0])
        full = width <= _WIDEST and room > (width * _RAGGED if width > _WIDE else width)
        line, following = line.strip(), following.strip()
        if (marked[number] and (items > 1 or not full or line.endswith(":"))) or (
            rows[number - 1] and rows[number]
        ):
            opens.append(True)
        elif _runs_on(line, following, language):
            opens.append(False)
        elif _SENTENCE_END.search(line[-40:]) and not _is_title(line, language):
            opens.append(not full)
        elif _opens_sentence(following, language) or all(map(_FIELD.match, (line, following))):
            opens.append(True)
        elif not opens[-1] or _FULL_STOP.search(line[:-1]):  # a sentence is under way
            opens.append(2 * room < width)
        else:
            opens.append(number > last_end or _is_heading(line, following, full, language))
    return opens


def _is_entry(line: str, language: Language) -> bool:
    words = line.split()
    return len(words) <= _LONGEST_ENTRY and language.stop_words.isdisjoint((words[0], words[-1]))


def _runs_on(line: str, following: str, language: Language) -> bool:
    lower_case = following.split(None, 1)[0].lstrip("(\"'“‘")
    names, abbreviation = language.names, _ABBREVIATION.search(line[-12:])
    suffix = _FIRST_WORD.findall(following[:12])[0].lower()
    return (
        (lower_case[:1].islower() and lower_case.islower())
        or suffix in (*names.legal_forms, *names.generations)
        or line.rsplit(None, 1)[-1] in language.stop_words
        or bool(_UNFINISHED.search(line[-6:]))
        or line.endswith(names.possessives)
        or bool(abbreviation and abbreviation[1] in names.abbreviations)
    )


def _opens_sentence(line: str, language: Language) -> bool:
    """Whether a function word has a capital that no name explains."""
    first, second, *_ = *line.split(None, 2), ""
    capital = first.istitle() and first not in language.parsing.always_capitalised
    return capital and first.lower() in language.stop_words and second.islower()


def _is_title(line: str, language: Language) -> bool:
    return line != line.lower() and all(
        word in language.stop_words or not word.islower() for word in line.split()
    )


def _is_heading(line: str, following: str, full: bool, language: Language) -> bool:
    """Whether the first line of a block stands alone, though a sentence ends further down."""
    cues, stop_words = language.parsing, language.stop_words
    if cues.not_in_headings and cues.not_in_headings.search(line):
        return False
    if not full:
        return True
    first, *words = line.split()
    if line.isupper():
        return not following.isupper()
    headline = any(cues.is_headline_verb(word.lower()) for word in words)
    if _is_title(line, language):
        # A sentence may open with a whole line of names.
        names = "," in line or first.lower() in stop_words or not stop_words.isdisjoint(words)
        return headline or not names or _is_title(following, language)
    return headline and bool(cues.clause_start and cues.clause_start.match(following))
