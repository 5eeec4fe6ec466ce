"""Find the words that a link was written on, and take their sentence away.

Most links that editors add come with new words. A hidden link whose sentence stays in the text is
far easier to find than those.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from linkwise.arrays import Ints, Mask
from linkwise.arrays.ragged import distinct
from linkwise.index.view import View
from linkwise.records import Record
from linkwise.text.lexicon import PUNCTUATION

_SENTENCE_ENDS = ".!?。！？"
_REACH = 25
"""In tokens either way, for a text without sentences."""


class Wording:
    def __init__(self, base: View, records: Mapping[int, Record]) -> None:
        self.records, self._base, self._texts = records, base, base.words.base_texts
        self._lexicon = lexicon = base.words.lexicon
        self._form_terms = lexicon.form_terms
        self._is_end = np.zeros(len(self._form_terms), bool)
        self._is_end[[form for form in map(lexicon.forms.find, _SENTENCE_ENDS) if form >= 0]] = True
        self._anchors: dict[int, dict[int, str]] = {}

    def anchors(self, source: int) -> dict[int, str]:
        """By the document that each link leads to."""
        if (named := self.records[source].anchors) and source not in self._anchors:
            found = ((self._base.resolve(name), anchor) for name, anchor in named.items())
            self._anchors[source] = {target: a for target, a in found if target is not None}
        return self._anchors.get(source, {})

    def find(self, forms: Ints, source: int, target: int) -> tuple[int, int] | None:
        """The first span of the source's text, as `forms` has it, that holds the link's anchor;
        for a link without one, the target's title."""
        texts = self._texts
        if anchor := self.anchors(source).get(target):
            wanted = self._lexicon.read(anchor, "").terms
        else:
            wanted = self._form_terms[texts.forms[target][: texts.title_lengths[target]]]
        wanted = wanted[wanted != PUNCTUATION]
        start = texts.title_lengths[source]
        terms = self._form_terms[forms[start:]]
        places = (terms >= 0).nonzero()[0]
        if not 0 < len(wanted) <= len(places):
            return None
        terms = terms[places]
        firsts = (terms[: len(terms) - len(wanted) + 1] == wanted[0]).nonzero()[0]
        for step, term in enumerate(wanted[1:].tolist(), 1):
            firsts = firsts[terms[firsts + step] == term]
        if not len(firsts):
            return None
        return int(start + places[firsts[0]]), int(start + places[firsts[0] + len(wanted) - 1] + 1)

    def without_sentences(self, source: int, targets: Iterable[int]) -> Mask:
        """The tokens that the source may have had before it had these links."""
        forms = self._texts.forms[source]
        kept = np.ones(len(forms), bool)
        lines = self._texts.lines[source][::2]
        ends = distinct(np.array([0, len(forms) + 1]), self._is_end[forms].nonzero()[0] + 1, lines)
        for start, end in filter(None, (self.find(forms, source, t) for t in targets)):
            first = max(ends[ends.searchsorted(start, "right") - 1], start - _REACH)
            last = min(ends[ends.searchsorted(end)], end + _REACH)
            kept[max(first, self._texts.title_lengths[source]) : last] = False
        return kept
