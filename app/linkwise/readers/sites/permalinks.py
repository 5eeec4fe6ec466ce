"""URL patterns such as `/:year/:title/`, as Hugo and Jekyll have them."""

import datetime
import re
from collections.abc import Mapping

_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)")


def fill(pattern: str, values: Mapping[str, str]) -> str:
    url = re.sub(r":([a-z]+(?:_[a-z]+)?)", lambda match: values.get(match[1], ""), pattern)
    return re.sub("/+", "/", url).lstrip("/")


def date_parts(text: str) -> dict[str, str]:
    """The values of `:year` and its kin. Empty unless the text starts with a date."""
    try:
        date = datetime.date(*map(int, _DATE.findall(text[:10])[0]))
    except (IndexError, ValueError):
        return {}
    formats = {"year": "%Y", "month": "%m", "day": "%d", "short_year": "%y", "y_day": "%j"}
    parts = {name: date.strftime(format) for name, format in formats.items()}
    return parts | {"i_month": str(date.month), "i_day": str(date.day)}
