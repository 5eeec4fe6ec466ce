"""What one site's paragraphs teach the prior: a link's page, its words and its heading."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from benchmarks.history.paragraphs import FEWEST_WORDS, overlap, part_of, written_links
from benchmarks.history.sites import Site
from linkwise.arrays import Floats, Mask
from linkwise.index.view import View
from linkwise.ranking.pages import FIRST_TIER
from linkwise.ranking.suggest.headings import heading_features
from linkwise.ranking.suggest.mentions import Phrase
from linkwise.ranking.suggest.paragraph import LONGEST, Paragraph
from linkwise.ranking.suggest.ranker import Ranker, query_terms
from linkwise.ranking.suggest.signals import Features, LinkCounts, Signals
from linkwise.ranking.suggest.wording import Phrases
from linkwise.text.tokens import token_spans

_CLOSE_ENOUGH = 0.66
_OWN_LINKS = 200


class Choice(NamedTuple):
    features: Features
    labels: Mask


class PageChoice(NamedTuple):
    features: Features
    labels: Mask
    pool: Features
    link_counts: LinkCounts

    def given(self, outward: Ranker) -> Floats:
        terms = query_terms(outward.logits(self.pool), self.link_counts)
        return outward.calibrated(outward.logits(self.features), terms, is_unseen=True)


class HeadingChoice(NamedTuple):
    """Its features depend on the anchor, which is only known once wording has been learnt."""

    paragraph: Paragraph
    row: int
    part: int
    phrases: Phrases
    wording: Features

    def after(self, wording: Ranker) -> Choice:
        (anchor,) = self.phrases.tokens(wording.logits(self.wording).argmax(keepdims=True))
        return _heading_choice(self.paragraph, self.row, anchor, self.part)


@dataclass
class ParagraphLessons:
    pages: list[PageChoice] = field(default_factory=list)
    wordings: list[Choice] = field(default_factory=list)
    headings: list[Choice] = field(default_factory=list)
    """With the editor's own anchor."""
    guessed_headings: list[HeadingChoice] = field(default_factory=list)


def paragraph_lessons(site: Site, view: View) -> ParagraphLessons:
    lessons = ParagraphLessons(headings=list(islice(_own_headings(site, view), _OWN_LINKS)))
    for written in written_links(site, view):
        text, tokens, row = written.link.passage, written.query.tokens, written.row
        signals = Signals(written.query, "out")
        paragraph = Paragraph(view, tokens.forms, tokens.terms)
        rows = signals.candidates(written.selection, FIRST_TIER)
        features = paragraph.features(signals, rows)
        lessons.pages += [
            PageChoice(features, rows == row, signals.pool_features, signals.link_counts)
        ]

        phrases, spans = Phrases(paragraph, text, signals.mentions(rows)), list(token_spans(text))
        every, wording = phrases.tokens(np.arange(len(phrases.starts))), phrases.features(row)
        overlaps = np.array(
            [
                overlap(text[spans[p.first][0] : spans[p.end - 1][1]], written.link.words)
                for p in every
            ]
        )
        lessons.wordings.append(Choice(wording, overlaps >= overlaps.max(initial=_CLOSE_ENOUGH)))
        if written.part is not None and every:
            theirs = every[overlaps.argmax()]
            lessons.headings.append(_heading_choice(paragraph, row, theirs, written.part))
            lessons.guessed_headings += [
                HeadingChoice(paragraph, row, written.part, phrases, wording)
            ]
    return lessons


def _own_headings(site: Site, view: View) -> Iterator[Choice]:
    """The links that the old pages had already, in a random order."""
    links = [(page, target) for page in site.documents.values() for target in page["anchors"]]
    for number in np.random.default_rng(0).permutation(len(links)).tolist():
        page, target = links[number]
        text, words, row = page["text"], page["anchors"][target], view.catalogue.row(target)
        fragments = page["fragments"].get(target, [""])
        if row is None or len(fragments) > 1 or text.count(words) != 1:
            continue
        before, after = text.split(words)
        before, after = before.rpartition("\n")[2], after.partition("\n")[0]
        line, part = before + words + after, part_of(view, row, fragments[0])
        tokens, source = view.words.read("", line), view.catalogue.row(page["id"])
        is_paragraph = len(line.split()) >= FEWEST_WORDS and len(tokens.forms) <= LONGEST
        if (
            part is not None
            and source is not None
            and is_paragraph
            and view.catalogue.sections(row)
        ):
            starts = np.array([start for start, _ in token_spans(line)])
            anchor = Phrase(*starts.searchsorted([len(before), len(before + words)]).tolist())
            paragraph = Paragraph(view, tokens.forms, tokens.terms)
            yield _heading_choice(paragraph, row, anchor, part, source)


def _heading_choice(
    paragraph: Paragraph, row: int, anchor: Phrase, part: int, source: int = -1
) -> Choice:
    features = heading_features(paragraph, row, anchor, source)
    return Choice(features, np.arange(features.values.shape[1]) == part)
