"""How dates, numbers and amounts are written."""

import re

from iobie_py.lang.en.amounts import find_amounts
from iobie_py.lang.en.dates import find_dates
from iobie_py.lang.en.times import find_times
from iobie_py.lang.values import Kind, Values

_SUM = """(?:deal|bid|offer|contract|market|net|sale|transaction|purchase|loan|enterprise|order)
    \\ (?:value|amount|size|cap) | assets|budget|capitali[sz]ation|compensation|consideration|cost
    |debt|earnings|fee|fine|funding|income|investment|money|paid|pay|payment|price|profit|raised
    |ransom|rent|revenue|salary|sales|turnover|valuation|valued|wage|worth|(?:bought|sold)\\ for"""
_ENDING = r"s?(?:\ (?:amount|value|usd|eur|gbp))?(?:$|\ (?:of|in|at|for|per)\b)"


def _unfit(name: str) -> set[Kind]:
    if re.search(r"\b(?:percent|percentage|pct)\b", name):
        return {"money", "quantity"}
    if re.search(
        r"\b(?:rate|ratio|margin|growth|change|increase|decrease|share) (?:of|in)\b", name
    ):
        return set()
    if re.search(rf"\b(?:{_SUM}){_ENDING}", name, re.VERBOSE):
        return {"percentage", "quantity"}
    return {"percentage"} if name.removeprefix("has ") in ("amount", "value") else set()


VALUES = Values(
    amounts=find_amounts,
    dates=find_dates,
    times=find_times,
    truths={"true": "true", "yes": "true", "false": "false", "no": "false"},
    unfit=_unfit,
)
