"""The constraints and heuristics of coreference, through the bundled model."""

import re

import pytest

CASES = {
    "Troops left [South Sudan] on Monday. [Sudan] protested.": False,
    "Rosa Vega was born in [New Mexico]. She later moved to [Mexico].": False,
    "She left [Greater Manchester] in 1990 and came back to [Manchester].": False,
    "[Tom Reed Jr.] runs the firm. It was founded by [Tom Reed].": False,
    "[Anna Hale] joined Acme. Mr. [Hale] works for Globex.": False,
    "[Peter Hale] founded Acme. [She] lives in Leeds.": False,
    "Peter Hale founded Acme. [Hale] retired in 1990. [Tom Hale] now runs it.": False,
    "[Frank Hale] founded Acme. [Hale] retired in 1990.": True,
    "[Peter Hale] met Tom Reed in Leeds. [He] then moved to York.": True,
    "Tom Reed invited [Peter Hale] and [his] wife.": True,
}


@pytest.mark.parametrize(("marked", "corefer"), CASES.items())
def test_the_two_marked_mentions(english, marked, corefer):
    document = english.extract(re.sub(r"[][]", "", marked))
    ends = [found.start() - 2 * n - 1 for n, found in enumerate(re.finditer("]", marked))]
    one, other = ({m.entity for m in document.mentions if m.start < e <= m.end} for e in ends)
    assert one
    assert (one == other) == corefer
