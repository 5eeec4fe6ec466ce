"""Wording that many pages share, such as a template or a footer, and that none of them owns."""

from linkwise.text.boilerplate.learning import learn_boilerplate
from linkwise.text.boilerplate.spans import (
    Boilerplate,
    blanked,
    blanked_page,
    hidden,
    in_text,
    span_tokens,
)

__all__ = [
    "Boilerplate",
    "blanked",
    "blanked_page",
    "hidden",
    "in_text",
    "learn_boilerplate",
    "span_tokens",
]
