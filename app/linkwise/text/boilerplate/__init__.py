"""Wording that many pages share, such as a template or a footer, and that none of them owns."""

from linkwise.text.boilerplate.learning import learn_boilerplate
from linkwise.text.boilerplate.spans import Boilerplate, blanked, hidden, span_tokens

__all__ = ["Boilerplate", "blanked", "hidden", "learn_boilerplate", "span_tokens"]
