"""The phrases of a paragraph on which a link could be written, and what speaks for each."""

import numpy as np

from linkwise.arrays import Floats, Ints
from linkwise.arrays.ragged import offsets_of
from linkwise.index.names import NameKind
from linkwise.ranking.sections import MEASURES
from linkwise.ranking.suggest.mentions import Mentions, Phrase
from linkwise.ranking.suggest.paragraph import Paragraph
from linkwise.ranking.suggest.signals import Features
from linkwise.text.tokens import token_spans

_MOST_SYMBOLS = 7
_HEADINGS_TRIED = 4
_FIT, _WHOLE, _RUN = map(MEASURES.index, ("fit", "whole", "run"))
_OF_PHRASE = (
    *("one-word", "words", "stop-words", "opens-idly", "ends-idly", "rarity", "unseen", "marks"),
    *("joined-before", "joined-after", "word-before", "word-after", "stop-before", "stop-after"),
    *("capital", "capitals", "capital-before", "capital-after", "coined", "position"),
    *("spelling", "token-before", "token-after"),
)
_OF_PAIR = (
    *(f"{label}-{name}" for label in ("title", "heading") for name in ("recall", "precision")),
    *("title", "heading", "heading-fit", "labelled", "labelled-beside", "labelled-rarity"),
    *("weight", "absent", "named", "strength", "by-title", "by-heading", "by-anchor"),
    *("names-inside", "names-other", "title-of-best", "heading-of-best", "strength-of-best"),
)
NAMES = tuple(f"wording.{name}" for name in (*_OF_PHRASE, *_OF_PAIR))


class Phrases:
    """Every run of a few words that stays within a sentence and a line."""

    def __init__(self, paragraph: Paragraph, text: str, named: Mentions) -> None:
        self._paragraph, self._named, stream = paragraph, named, paragraph.stream
        spans = np.array([*token_spans(text)], np.int64).reshape(-1, 2)[stream.tokens]
        written = [text[start:end] for start, end in spans.tolist()]
        between = zip(spans[:-1, 1].tolist(), spans[1:, 0].tolist(), strict=True)
        gaps = [" ", *(text[end:start] for end, start in between), " "]
        is_joined = np.array([not any(map(str.isspace, gap)) for gap in gaps])
        is_word = stream.marks == 0
        is_cut = np.array(["\n" in gap or "|" in gap for gap in gaps])
        is_cut[1:-1] |= (~is_word[:-1] | ~is_word[1:]) & ~is_joined[1:-1]

        starts = np.arange(len(stream)).repeat(_MOST_SYMBOLS)
        ends = starts + np.tile(np.arange(1, _MOST_SYMBOLS + 1), len(stream))
        starts, ends = starts[ends <= len(stream)], ends[ends <= len(stream)]
        cuts = offsets_of(is_cut)
        kept = is_word[starts] & is_word[ends - 1] & (cuts[ends] == cuts[starts + 1])
        self.starts, self.ends = starts, ends = starts[kept], ends[kept]
        """In symbols."""

        self._rarities = rarities = paragraph.rarities[paragraph.places]
        is_unseen = is_word & (stream.terms < 0)
        self._is_telling = (rarities > 0) | is_unseen
        is_stop = is_word & ~self._is_telling
        is_capital = np.array([word[0].isupper() for word in written], bool)
        is_capital &= np.append(False, is_word[:-1]) & ~is_cut[:-1]
        is_coined = [
            "_" in word or (word[1:] != word[1:].lower() and word != word.upper())
            for word in written
        ]
        # `Cargo.lock` is one name to a reader, and "the end." is not.
        is_linking = is_word | (is_joined[:-1] & is_joined[1:])
        words, stops, self._rarity, unseen, marks, capitals, coined = self._sums(
            np.array([is_word, is_stop, rarities, is_unseen, ~is_word, is_capital, is_coined])
        )
        self._telling = np.maximum(words - stops, 1)
        before, after = self._beside(np.array([is_linking, self._is_telling, is_stop, is_capital]))
        before, after = before & ~is_cut[starts], after & ~is_cut[ends]
        self._own = np.array(
            [
                *(words == 1, np.log(words), stops, is_stop[starts], is_stop[ends - 1]),
                *(self._rarity / self._telling, unseen > 0, marks > 0),
                *(before[0] & is_joined[starts], after[0] & is_joined[ends]),
                *(before[1], after[1], before[2], after[2], is_capital[starts]),
                *(capitals / self._telling, before[3], after[3], coined > 0, starts / len(stream)),
                *paragraph.view.names.cues.of(stream, starts, ends),
            ],
            np.float32,
        )
        seen, keys = named.seen, starts * _MOST_SYMBOLS + ends
        wanted = seen.starts * _MOST_SYMBOLS + seen.ends
        self._of_mention = keys.searchsorted(wanted)
        is_phrase = np.append(keys, -1)[self._of_mention] == wanted
        self._is_phrase = is_phrase & (seen.ends - seen.starts <= _MOST_SYMBOLS)

    def features(self, row: int) -> Features:
        """(`NAMES`, phrases) for a link to one document."""
        paragraph, count = self._paragraph, len(self.starts)
        (parts,) = paragraph.parts(np.array([row]))
        measures, (owners, places) = parts.measures, parts.headings.reshape(-1, 2).T
        likely = measures[1:, _RUN] ** 2 / (measures[1:, _WHOLE] + 1e-6) + measures[1:, _FIT]
        tried = np.append(0, (-likely).argsort(kind="stable")[:_HEADINGS_TRIED] + 1)
        holds = np.zeros((len(measures), len(paragraph.rarities)), bool)
        holds[owners, places] = True
        holds = holds[np.append(tried, 0)][:, paragraph.places]
        holds[-1] = False  # so that a page with no heading has a best one
        shared = self._sums(holds * self._rarities)
        recalls = np.minimum(shared / (measures[np.append(tried, 0), _WHOLE, None] + 1e-6), 1)
        precisions = self._sums(holds & self._is_telling) / self._telling
        both = 2 * recalls * precisions / (recalls + precisions + 1e-6)
        best, every = both[1:].argmax(axis=0) + 1, np.arange(count)
        fits = np.append(measures[tried, _FIT], 0) / (measures[:, _FIT].max() + 1e-6)
        is_labelled = holds.any(axis=0) & self._is_telling

        bag, terms = paragraph.view.words.bag(row), paragraph.stream.terms
        at = bag.terms.searchsorted(terms)
        weights = np.append(bag.weights / (bag.weights.max(initial=0) + 1e-6), 0)[at]
        weights *= np.append(bag.terms, -9)[at] == terms
        is_absent = self._is_telling & (weights == 0)
        labelled, labelled_rarity, weight, absent = self._sums(
            np.array([is_labelled, is_labelled * self._rarities, weights, is_absent])
        )

        seen, strengths = self._named.seen, np.sqrt(self._named.strengths)
        own, others = self._is_phrase & (seen.others == row), self._is_phrase & (seen.others != row)
        named, is_inside = np.zeros((6, count)), np.zeros(len(terms))
        phrases, kinds = self._of_mention[own], seen.names.kinds[own]
        named[0, phrases] = 1
        np.maximum.at(named[1], phrases, strengths[own])
        named[2, phrases[kinds <= NameKind.PART]] = 1
        named[3, phrases[kinds == NameKind.HEADING]] = 1
        named[4, phrases[kinds == NameKind.ANCHOR]] = 1
        np.maximum.at(named[5], self._of_mention[others], strengths[others])
        is_inside[seen.starts[own]] = 1
        matches = np.array([both[0], both[best, every], named[1]])
        values = [
            *(recalls[0], precisions[0], recalls[best, every], precisions[best, every]),
            *(matches[0], matches[1], fits[best] * matches[1], labelled / self._telling),
            *(np.logical_or(*self._beside(is_labelled)), np.sqrt(labelled_rarity)),
            *(weight / self._telling, absent / self._telling, *named[:5]),
            *(self._sums(is_inside) > 0, named[5]),
            *(matches / (matches.max(axis=1, keepdims=True, initial=0) + 0.05)),
        ]
        return Features(NAMES, np.vstack([self._own, values], dtype=np.float32))

    def tokens(self, chosen: Ints) -> list[Phrase]:
        firsts, ends = self._paragraph.stream.token_spans(self.starts[chosen], self.ends[chosen])
        return list(map(Phrase, firsts.tolist(), ends.tolist()))

    def _sums(self, by_symbol: Floats) -> Floats:
        """Over each phrase, along the last axis."""
        sums = np.zeros((*by_symbol.shape[:-1], by_symbol.shape[-1] + 1), np.float32)
        np.cumsum(by_symbol, axis=-1, out=sums[..., 1:])
        return np.asarray(np.maximum(sums[..., self.ends] - sums[..., self.starts], 0))

    def _beside(self, by_symbol: Floats) -> tuple[Floats, Floats]:
        """Of the symbol before each phrase, and of the one after it."""
        padded = np.zeros((*by_symbol.shape[:-1], by_symbol.shape[-1] + 2), bool)
        padded[..., 1:-1] = by_symbol
        return padded[..., self.starts], padded[..., self.ends + 1]
