"""Choose the section of a stored document that matches some terms best, without its text."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.index.view import View
from linkwise.records import Section
from linkwise.text.lexicon import UNSEEN, Lexicon, Tokens

# A term in a section's text earns less than 1 however often it recurs.
_HEADING = 1.5
_IN_TITLE = 0.25  # the whole page is about its title's words, so they single out no part
_HEADING_MARKS = 10  # characters that a heading's line may have beyond its title: `## `, `4.2. `


class BestSection(NamedTuple):
    id: str
    title: str
    start: int
    end: int
    """Offsets in the text. It ends where the next heading of any level begins."""


def best_section(view: View, row: int, terms: Ints, weights: Floats) -> BestSection | None:
    """None if no section holds a term, or the text above the first heading matches better.

    The `terms` are distinct and at least 0, in any order.
    """
    if not len(terms) or not (sections := view.catalogue.sections(row)):
        return None
    lexicon, tokens = view.words.lexicon, view.words.own_tokens(row)
    numbers = np.zeros(terms.max() - UNSEEN + 2, np.int32)  # later terms clip to the last
    numbers[terms - UNSEEN] = np.arange(1, len(terms) + 1)
    weights = np.concatenate([[0], weights])
    found = numbers.take(tokens.terms - UNSEEN, mode="clip")
    weights[found[: tokens.title_length]] *= _IN_TITLE

    # Part 0 is the title, part 1 the text above the first heading, and the sections follow.
    firsts, heading_ends = section_tokens(sections, tokens, lexicon)
    bounds = np.concatenate([[0, tokens.title_length], firsts, [len(found)]])
    places = found.nonzero()[0]
    parts = bounds.searchsorted(places, "right") - 1
    cells, counts = np.unique(parts * len(weights) + found[places], return_counts=True)
    holders, held = np.divmod(cells, len(weights))
    lengths = bounds[1:] - bounds[:-1]
    saturation = 0.5 + 0.7 * lengths[holders] * len(sections) / max(len(found), 1)  # as in BM25
    scores = np.zeros(len(lengths))
    np.add.at(scores, holders, weights[held] * counts / (counts + saturation))

    in_heading = places < np.concatenate([[0, 0], heading_ends])[parts]
    headings = set(zip(parts[in_heading].tolist(), found[places[in_heading]].tolist(), strict=True))
    for number in (heading_ends == firsts).nonzero()[0].tolist():
        written = lexicon.read(sections[number].title, "").terms
        headings.update((number + 2, n) for n in numbers.take(written - UNSEEN, mode="clip"))
    for part, term in sorted(headings):
        scores[part] += _HEADING * weights[term]
    scores[0] = 0
    return _located(sections, int(scores.argmax()) - 2, tokens.lines)


def section_at(view: View, row: int, offset: int) -> BestSection | None:
    """The section in which an offset of the text lies."""
    sections = view.catalogue.sections(row)
    number = bisect_right(sections, offset, key=lambda section: section.start) - 1
    return _located(sections, number, view.words.text(row).lines)


def section_tokens(
    sections: Sequence[Section], tokens: Tokens, lexicon: Lexicon
) -> tuple[Ints, Ints]:
    """Each section's first token, and the end of its heading: the same token again if the heading
    has no line of its own."""
    starts = np.array([section.start for section in sections])
    line_tokens, offsets = tokens.line_tokens, tokens.line_offsets
    lines = (offsets.searchsorted(starts, "right") - 1).clip(0)
    following = np.minimum(lines + 1, len(offsets) - 1)
    firsts, ends = line_tokens[lines], line_tokens[following]
    is_within = (starts > offsets[lines]) & (following > lines)
    for number in is_within.nonzero()[0].tolist():
        line = slice(firsts[number], ends[number])
        offset = offsets[lines[number]]
        share = (starts[number] - offset) / (offsets[following[number]] - offset)
        firsts[number] += _place_in_line(sections[number], share, tokens.forms[line], lexicon)
    firsts = np.maximum.accumulate(firsts)
    room = np.array([len(section.title) for section in sections]) + _HEADING_MARKS
    has_line = ~is_within & (offsets[following] - starts <= room)
    return firsts, np.where(has_line, ends, firsts)


def _place_in_line(section: Section, share: float, forms: Ints, lexicon: Lexicon) -> int:
    """The token that lies `share` of the way along, or the nearest that opens the heading."""
    estimate = round(share * len(forms))
    opening = lexicon.read(section.title, "").forms[:3]
    places = np.arange(len(forms) - len(opening) + 1)
    for step, form in enumerate(opening.tolist()):
        places = places[forms[places + step] == form]
    return int(places[np.abs(places - estimate).argmin()]) if len(places) else estimate


def _located(sections: Sequence[Section], number: int, lines: Ints) -> BestSection | None:
    if number < 0:
        return None
    section = sections[number]
    end = sections[number + 1].start if number + 1 < len(sections) else int(lines[-1])
    return BestSection(section.id, section.title, section.start, end)
