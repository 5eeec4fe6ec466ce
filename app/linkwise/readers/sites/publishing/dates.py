"""The dates in front matter that hold a page back."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

_NUMERIC = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ]+(\d\d?):(\d\d)(?::(\d\d)[.\d]*)? *(Z|[+-]\d\d:?\d*)?)?"
)
_IN_WORDS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%a, %d %b %Y")
_TIME = re.compile(r" \d\d?:\d\d.*")


def time_zone(name: str) -> tzinfo:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    return UTC


def moment(value: Any, zone: tzinfo) -> datetime | None:
    """The time that a value states. None unless it starts with a date."""
    text = value.strip() if isinstance(value, str) else ""
    if match := _NUMERIC.match(text):
        year, *others = (part or "0" for part in match.groups()[:6])
        iso = "{}-{:0>2}-{:0>2}T{:0>2}:{:0>2}:{:0>2}".format(year, *others) + (match[7] or "")
        with suppress(ValueError):
            found = datetime.fromisoformat(iso)
            return found if found.tzinfo else found.replace(tzinfo=zone)
    for format in _IN_WORDS if text else ():
        with suppress(ValueError):
            return datetime.strptime(_TIME.sub("", text), format).replace(tzinfo=zone)
    return None
