"""Pydantic's complaints, as one sentence that names the field."""

from collections.abc import Mapping, Sequence
from typing import Any

_SHOWN = 3
_PLAIN_REASONS = {
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    "model_type": "should be an object",
    "model_attributes_type": "should be an object",
    "dict_type": "should be an object",
    "list_type": "should be an array",
}


def describe_errors(errors: Sequence[Mapping[str, Any]]) -> str:
    """For example `links[2]: an id must be a string or an integer`."""
    described = list(dict.fromkeys(map(_describe, errors[:_SHOWN])))
    more = f" (and {len(errors) - _SHOWN} more)" if len(errors) > _SHOWN else ""
    return "; ".join(described) + more


def shorten(name: str) -> str:
    """A name of the user's, cut to a length that fits in a message."""
    return name if len(name) <= 80 else f"{name[:79]}…"


def _describe(error: Mapping[str, Any]) -> str:
    reason = _PLAIN_REASONS.get(error["type"]) or error["msg"].removeprefix("Value error, ")
    steps = [
        f"[{step}]" if isinstance(step, int) else f".{shorten(step)}"
        for step in error["loc"]
        # The rest are pydantic's own names for the members of a union.
        if isinstance(step, int) or "[" not in step
    ]
    place = "".join(steps).removeprefix(".")
    reason = reason.removeprefix("Input ")
    return f"{place}: {reason}" if place else reason
