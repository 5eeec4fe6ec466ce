"""What speaks for each part of a document as the place that a link should lead to."""

from collections import Counter

import numpy as np

from linkwise.ranking.suggest.mentions import Phrase
from linkwise.ranking.suggest.paragraph import Paragraph
from linkwise.ranking.suggest.signals import Features

_MOST_SOURCES = 50
_AMOUNTS = ("fit", "body", "coverage", "pairs", "words", "run", "anchor", "anchor-text")
_OF_SECTION = (
    *_AMOUNTS,
    *(f"{name}-of-best" for name in _AMOUNTS),
    *("words-share", "run-share", "anchor-recall", "anchor-precision", "anchor-beyond-title"),
    *("length", "level", "first", "rivals", "links", "linked"),
)
_OF_TOP = (
    *("top", "sections", "length", "anchor-recall", "anchor-precision", "run-share", "no-anchor"),
    *("body-of-best", "habit"),
)
NAMES = (*(f"heading.{name}" for name in _OF_SECTION), *(f"top.{name}" for name in _OF_TOP))


def heading_features(
    paragraph: Paragraph, row: int, anchor: Phrase | None, source: int = -1
) -> Features:
    """(`NAMES`, parts). The links of `source` do not count."""
    (parts,) = paragraph.parts(np.array([row]))
    fit, body, coverage, words, whole, run, pairs, length, level = parts.measures.T
    count, (owners, places) = len(fit), parts.headings.reshape(-1, 2).T
    first, end = paragraph.stream.tokens.searchsorted(anchor[:2] if anchor else (0, 0))
    in_anchor = np.zeros(len(paragraph.rarities), np.float32)
    in_anchor[paragraph.places[first:end]] = paragraph.rarities[paragraph.places[first:end]]
    own = in_anchor.sum() + 1e-6
    shared = np.bincount(owners, in_anchor[places], count)
    in_anchor[places[owners == 0]] = 0
    beyond = np.bincount(owners, in_anchor[places], count)
    in_text = paragraph.bodies(row, first, end)
    catalogue, sources = paragraph.view.catalogue, paragraph.view.graph.incoming[row]
    id = catalogue.id(row)
    led_to = Counter(
        fragment
        for other in sources[sources != source][:_MOST_SOURCES].tolist()
        for fragment in catalogue.fragments(other).get(id, [""])
    )
    links = np.array([led_to[""], *(led_to[section[0]] for section in parts.sections)])

    amounts = np.sqrt([fit, body, coverage, pairs, words, run, shared, in_text])
    of_best = amounts / (amounts[:, 1:].max(axis=1, keepdims=True, initial=0) + 1e-6)
    whole = whole + 1e-6
    values = np.zeros((len(NAMES), count), np.float32)
    values[: len(_OF_SECTION)] = [
        *(*amounts, *of_best**2, words / whole, run / whole, shared / whole, shared / own),
        *(beyond / own, np.log1p(length), level, np.arange(count) == 1),
        *(np.full(count, np.log(count)), np.log1p(links), links > 0),
    ]
    values[:, 0] = 0
    values[len(_OF_SECTION) :, 0] = (
        *(1, np.log(count), np.log1p(length.sum()), shared[0] / whole[0], shared[0] / own),
        *(run[0] / whole[0], anchor is None, min(of_best[1, 0], 2)),
        np.log((links[0] + 1) / (links[1:].sum() + 0.5)),
    )
    return Features(NAMES, values)
