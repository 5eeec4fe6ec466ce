"""Choose the words that a link goes on, and the heading that it leads to."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwise.index.view import View
from linkwise.ranking.query import Query
from linkwise.ranking.sections import fragment_of, named_section
from linkwise.ranking.suggest.anchors import Anchors, Place, Span
from linkwise.ranking.suggest.headings import heading_features
from linkwise.ranking.suggest.mentions import Mentions, Phrase
from linkwise.ranking.suggest.paragraph import Paragraph
from linkwise.ranking.suggest.prior import prior
from linkwise.ranking.suggest.wording import Phrases
from linkwise.records import Section

_MOST_TRIED = 20
_LEAST_WORDING = -3.0
"""A logit. Below it, editors chose other words more often than not."""
_SURE_NAME = 0.4
_HEADING_LEAD = -1.0
"""By how much a heading's logit must exceed the top's. It may trail, since the chance of a link to
some heading is spread over them all."""


class Placement(NamedTuple):
    """The words that a link goes on, and the id of the heading that it leads to."""

    anchor: Span | None
    fragment: str | None


class Placer:
    """Places the links of one source."""

    def __init__(self, source: Query, text: str, place: Place | None) -> None:
        self._source, self._text = source, text
        self.anchors = Anchors(source, text, place)
        self._phrases: Phrases | None = None

    def on_name(self, phrases: Sequence[Phrase], target: int | None) -> Placement:
        """In a whole page, a link goes on a name. It leads where another link on those words does,
        or to the heading that has them."""
        phrase, anchor = self._first_allowed(phrases)
        view, tokens = self._source.view, self._source.tokens
        if target is None or phrase is None:
            return Placement(anchor, None)
        terms = np.unique(tokens.terms[tokens.title_length :][phrase.first : phrase.end])
        terms = terms[terms >= 0]
        if phrase.is_heading:
            return Placement(anchor, named_section(view, target, terms))
        # The holder's link on these words may be another, which leads to the top.
        if section := linked_section(view, phrase.holder, target):
            shared = np.intersect1d(view.words.read(section.title, "").terms, terms)
            return Placement(anchor, fragment_of(section) if view.words.idf[shared].any() else None)
        return Placement(anchor, None)

    def in_paragraph(self, paragraph: Paragraph, named: Mentions, target: int) -> Placement:
        """Any few words may take the link, as editors would choose them."""
        self._phrases = self._phrases or Phrases(paragraph, self._text, named)
        features = self._phrases.features(target)
        logits = prior("wording").logits(features)
        # Wording is learnt from right targets alone, which need not leave another its name.
        is_taken = features.named("wording.names-other") > _SURE_NAME
        logits[is_taken & (features.named("wording.named") == 0)] = -np.inf
        best = (-logits).argsort(kind="stable")[:_MOST_TRIED]
        likely = self._phrases.tokens(best[logits[best] >= _LEAST_WORDING])
        phrase, anchor = self._first_allowed([*likely, *named.phrases(target)])
        return Placement(anchor, _likely_heading(paragraph, target, phrase))

    def _first_allowed(self, phrases: Sequence[Phrase]) -> tuple[Phrase | None, Span | None]:
        for phrase in phrases:
            if anchor := self.anchors.anchor(phrase.first, phrase.end):
                return phrase, anchor
        return None, None


def linked_section(view: View, source: int, target: int) -> Section | None:
    """The one heading of the target that a stored document links to, if it is still there."""
    catalogue = view.catalogue
    fragments = catalogue.fragments(source).get(catalogue.id(target), ()) if source >= 0 else ()
    sections = catalogue.sections(target) if len(fragments) == 1 else ()
    return next((own for own in sections if own.id == fragments[0]), None)


def _likely_heading(paragraph: Paragraph, target: int, anchor: Phrase | None) -> str | None:
    (parts,) = paragraph.parts(np.array([target]))
    if not parts.sections:
        return None
    logits = prior("heading").logits(heading_features(paragraph, target, anchor))
    best = int(logits[1:].argmax())
    return (
        fragment_of(parts.sections[best]) if logits[best + 1] - logits[0] > _HEADING_LEAD else None
    )
