"""Times of day as English writes them, and as XML Schema spells them."""

from collections.abc import Iterator, Mapping
from datetime import time

from iobie_py.lang.values import Value, groups, standalone

_ZONES = {
    name: offset
    for offset, names in {
        "Z": "z utc gmt",
        "+01:00": "cet",
        "+02:00": "cest eet sast",
        "+03:00": "eest msk",
        "+08:00": "awst hkt sgt",
        "+09:00": "jst kst",
        "+09:30": "acst",
        "+10:00": "aest",
        "+11:00": "aedt",
        "+12:00": "nzst",
        "+13:00": "nzdt",
        "-04:00": "edt",
        "-05:00": "est cdt",
        "-06:00": "mdt",
        "-07:00": "mst pdt",
        "-08:00": "pst",
        "-10:00": "hst",
    }.items()
    for name in names.split()
}

# Zones that are matched but not in the table, such as "CST" or "Eastern Time", are ambiguous.
_ZONE = (
    r"(?:\s?(?P<bracket>\()?(?P<zone>(?-i:Z|UTC|MSK|[A-Z]{1,3}[SD]T|[A-Z]{1,2}T)"
    r"|(?:(?-i:[A-Z][a-z]+)\s){1,3}time)(?!\w|[-+−]\d)(?(bracket)\))"
    r"|(?:\s?(?:UTC|GMT)\s?(?=[-+−]\d)|\s?(?=\+\d\d:?\d\d)|(?<=:\d\d:\d\d)\s?(?=[-−]\d\d:?\d\d)"
    r"|(?<=T\d\d:\d\d)|(?<=\.\d{3})|(?<=\.\d{6}))"
    r"(?P<sign>[-+−])(?P<zone_hours>\d\d?)(?::?(?P<zone_minutes>\d\d))?)?"
)
_HALF = r"[ap](?:m|\.\s?m\.?)(?!\w)"
TIME = (
    rf"(?:(?P<noon>(?:12\s)?noon)|(?P<hour>\d\d?)(?:(?::|\.(?=\d\d\s?{_HALF}))(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d)(?P<fraction>\.\d+)?)?|(?=\s?{_HALF}))(?:\s?(?P<half>{_HALF}))?){_ZONE}"
)


def find_times(text: str) -> Iterator[Value]:
    for match in standalone(TIME).finditer(text):
        clock = read_time(groups(match))
        yield Value(*match.span(), "time", clock, clock and "time")


def read_time(parts: Mapping[str, str]) -> str | None:
    """From the groups of `TIME`; None if it is ambiguous or no time."""
    hour = int(parts.get("hour", 12))
    if "half" in parts:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + 12 * parts["half"].startswith("p")
    try:
        clock, zone = (
            time(hour, int(parts.get("minute", 0)), int(parts.get("second", 0))),
            _zone(parts),
        )
    except ValueError:
        return None
    return None if zone is None else clock.isoformat() + parts.get("fraction", "") + zone


def _zone(parts: Mapping[str, str]) -> str | None:
    """The offset; empty if the text has none, and None if it is ambiguous."""
    if "sign" not in parts:
        return _ZONES.get(parts["zone"]) if "zone" in parts else ""
    offset = time(int(parts["zone_hours"]), int(parts.get("zone_minutes", 0)))
    return f"{'+' if parts['sign'] == '+' else '-'}{offset:%H:%M}" if offset <= time(14) else None
