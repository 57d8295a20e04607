"""Dates that count from the document's own: "yesterday", "last year", "on Tuesday", "in March"."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta

from iobie_py.lang.en.numerals import find_numerals
from iobie_py.lang.values import matches_from

WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WEEKDAYS = "mon", "tue", "wed", "thu", "fri", "sat", "sun"
_STEPS = {"last": -1, "this past": -1, "this": 0, "next": 1, "this coming": 1}
_STEP = r"(?P<step>last|next|this(?:\spast|\scoming)?)"
_DAYS = {"yesterday": -1, "last night": -1, "tomorrow": 1}
_DAYS |= {"day before yesterday": -2, "day after tomorrow": 2}
_RELATIVE = re.compile(
    rf"""\b(?:
        (?P<day>{"|".join(_DAYS).replace(" ", "[ ]")}|today|tonight
          |this\s(?:morning|afternoon|evening))
      | (?:{_STEP}\s)?(?:(?P<weekday>{WEEKDAY})|(?(step)(?P<period>year|month)|(?!)))
      | (?P<unit>day|month|year)s?\sago)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OPENINGS = b"yesterday last next this to day mon year tue wed thu fri sat sun".split()
_COUNT_REACH = 25
_STEP_BEFORE = re.compile(rf"\b{_STEP}\s\Z", re.IGNORECASE)
_YEAR_AFTER = re.compile(rf",?\s(?:of\s)?{_STEP}\syear\b")
# "the last year" is a length of time, and "the next Monday" counts from some other day.
_UNANCHORED = re.compile(
    r"\b(?:the|an?|its|his|her|their|our|my|your|every|each|that|following|previous|first|second"
    r"|third|fourth|final)\s\Z",
    re.IGNORECASE,
)
_IN_NAME = re.compile(
    r"(?<=[\w,] )[A-Z]\w+ \Z|\b(?:Black|Good|Cyber|Super|Easter|Whit|Palm|Ash|Bloody|USA) \Z"
)
_NAME_GOES_ON = re.compile(r" (?!I\b)[A-Z]")
_DATE_FOLLOWS = re.compile(
    r",?\s\(?(?:the\s)?(?:\d\d?(?:st|nd|rd|th)?\s(?:of\s)?[A-Z][a-z]{2}|[A-Z][a-z]{2,8}\.?\s\d)"
)
_BEFORE_MONTH = re.compile(
    r"\b(?:in|since|until|till|by|during|from|for|through|before|after|between|early|late|mid"
    r"|(?:end|start|beginning|middle|month|as)\sof)[\s-]\Z",
    re.IGNORECASE,
)
_OTHER_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b|\b(?:that|same|following|previous) year")
_HABIT = re.compile(r"\b(?:(?:every|each) (?:year|week)|annually|weekly|usually) (?:\w+ ){0,2}\Z")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)\"”]{2})[.!?][\"”]?\s+(?=[A-Z\"“])|\n\s*\n")
_TENSE = re.compile(
    r"""\b(?:
        (?P<unclear>(?:was|were|been)\s(?:\w+ly\s)?(?:due|scheduled|expected|set|to)\b
          |(?:postponed|delayed|extended|adjourned|moved|put\soff)\s(?:until|till|to)\b)
      | (?P<future>will(?:\shave\s\w+)?|won't|shall|would|(?:is|are)\s(?:\w+\s)?to|going\sto
          |due(?!\sto\s(?:the|an?)\b)
          |scheduled|slated
          |(?:expect|plan|intend|hope|aim)(?:s|ed|ned|ning|ing)?\s(?:to|for|on|in|by)
          |set\s(?:to|for)|upcoming|effective|begins|starts|opens|expires|takes\s(?:place|effect))
      | (?:be|being|is|are|the|an?|its|their|his|her)\s(?:\w+ly\s)?\w+ed
      | (?P<past>\w{2,}(?<!e)ed|agreed|was|were|had|did|said|told|took|made|came|went
          |gave|began|fell
          |rose|won|lost|sold|bought|met|left|held|saw|spoke|wrote|became|found|struck|broke|grew
          |paid|sent|led|got|sank|ran|flew|shot|withdrew|brought|caught|since
          |(?<!will\s)(?<!would\s)(?<!to\s)(?:shut|hit|quit)))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NEW_CLAUSE = re.compile(r"[,;\"”]|\b(?:which|who|it|he|she|they|we|ha[sd]|have)\b")
_REACH = 250  # characters in which a verb or a year bears on a date


def find_relative(text: str, today: date) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Spans, each with its year, month and day; with none where it is ambiguous."""
    for match in matches_from(_RELATIVE, text, _OPENINGS, digits=False):
        start, end = match.span()
        if match["unit"]:
            yield from _ago(text, match, today)
            continue
        named = match[0][0].isupper() and _IN_NAME.search(text, max(start - 20, 0), start)
        if named or (match[0].istitle() and _NAME_GOES_ON.match(text, end)):
            continue
        if not match["day"] and _UNANCHORED.search(text, max(start - 10, 0), start):
            continue
        step = _step(match)
        if match["day"]:
            if match[0].lower() != "today" or text[end : end + 2] not in ("'s", "’s"):
                yield start, end, _shifted(today, "day", _DAYS.get(match[0].lower(), 0))
        elif match["period"]:
            yield start, end, _shifted(today, match["period"].lower(), step or 0)
        elif not _DATE_FOLLOWS.match(text, end):
            yield start, end, _weekday(text, match, today)


def _step(match: re.Match[str]) -> int | None:
    return _STEPS.get(" ".join((match["step"] or "").casefold().split()))


def _shifted(today: date, unit: str, count: int) -> dict[str, str]:
    if unit == "year":
        return {"year": str(today.year + count)} if today.year + count > 0 else {}
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        return {"year": str(year), "month": str(month + 1)} if year > 0 else {}
    with suppress(OverflowError):
        day = today + timedelta(count)
        return {"year": str(day.year), "month": str(day.month), "day": str(day.day)}
    return {}


def _ago(text: str, match: re.Match[str], today: date) -> Iterator[tuple[int, int, dict[str, str]]]:
    """Only a small count is exact: "20 years ago" is a round figure."""
    low = max(match.start() - _COUNT_REACH, 0)
    before = re.sub(r"\b[Aa] \Z", "1 ", text[low : match.start()])
    for start, end, figure, scale, _ in find_numerals(before):
        if end == len(before) - 1 and figure and not scale:
            rough = re.search(
                r"(?:about|around|over|than|nearly|almost|some|or|to|half) \Z", before[:start]
            )
            exact = figure == int(figure) and (figure < 10 or (figure < 100 and figure % 5))
            parts = _shifted(today, match["unit"].lower(), -int(figure)) if exact else {}
            yield low + start, match.end(), {} if rough else parts


def _weekday(text: str, match: re.Match[str], today: date) -> dict[str, str]:
    if match["weekday"][:3].lower() not in _WEEKDAYS:
        return {}
    ahead = (_WEEKDAYS.index(match["weekday"][:3].lower()) - today.weekday()) % 7
    step = _step(match)
    if step == 1 and 0 < ahead <= 6 - today.weekday() and "next" in match[0].lower():
        return {}  # this week's, or next week's
    if step:
        return _shifted(today, "day", (ahead or 7) if step > 0 else ahead - 7)
    if re.match(r",? (?:of )?(?:last|next) week", text[match.end() : match.end() + 15]):
        return {}
    tense = _tense(text, *match.span(), today)
    if not tense or (tense > 0 and not ahead):
        return {}
    return _shifted(today, "day", ahead - 7 if tense < 0 and ahead else ahead)


def implied_year(
    text: str, start: int, end: int, parts: Mapping[str, str], today: date
) -> tuple[int, int, int | None] | None:
    """For a month, with or without a day: its span with any words that say which year, and the
    year if that is clear. None if it is no date, such as the name in "Theresa May"."""
    if re.match(r" [\[(]\d{4}|, \d{3}\b", text[end : end + 6]):
        return None
    if stated := _YEAR_AFTER.match(text, end):
        return start, stated.end(), today.year + (_step(stated) or 0)
    own = int(parts["month"]), int(parts.get("day", today.day))
    now = today.month, today.day
    modifier = _STEP_BEFORE.search(text, max(start - 12, 0), start)
    step = modifier and _step(modifier)
    start = modifier.start() if modifier else start
    if "day" not in parts:
        cued = modifier or _BEFORE_MONTH.search(text, max(start - 14, 0), start)
        if not cued or _NAME_GOES_ON.match(text, end):
            return None
    if modifier and _UNANCHORED.search(text, max(start - 10, 0), start):
        return start, end, None
    if step:
        return start, end, today.year + (step if own == now or (own < now) == (step > 0) else 0)
    if not (tense := _tense(text, start, end, today)):
        return start, end, None
    other_year = own != now and (own < now) == (tense > 0)
    # A day just ahead, in a sentence in the past tense, is more likely a plan than a year old.
    if other_year and "day" in parts and abs(own[0] - now[0]) <= 2:
        return start, end, None
    return start, end, today.year + tense * other_year


def _tense(text: str, start: int, end: int, today: date) -> int:
    """-1 for the past and 1 for the future, by the nearest verb before it in its sentence, else
    after it. 0 if there is none, or if the passage is about another year."""
    passage = text[max(start - _REACH, 0) : start].rpartition("\n\n")[2]
    years = _OTHER_YEAR.findall(passage)
    if years and years[-1] != str(today.year) and not re.fullmatch("[A-Za-z]+day", text[start:end]):
        return 0
    before = _SENTENCE_END.split(passage)[-1]
    if {*_OTHER_YEAR.findall(before)} - {str(today.year)} or _HABIT.search(before):
        return 0
    after = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    verbs = [verb for verb in _TENSE.finditer(before) if verb.lastgroup]
    # In "will sell two troubled units on Monday" the nearest is no verb.
    if [verb.lastgroup for verb in verbs[-2:]] == ["future", "past"]:
        between = before[verbs[-2].end() : verbs[-1].start()]
        if verbs[-1][0].endswith("ed") and not _NEW_CLAUSE.search(between):
            return 0
    verb = verbs[-1] if verbs else next((v for v in _TENSE.finditer(after) if v.lastgroup), None)
    return {"past": -1, "future": 1}.get(verb.lastgroup or "", 0) if verb else 0
