"""Finding one occurrence of some words again, after the text around it has been edited."""

import re
from itertools import product

from linkwise.folders.linking.anchors import occurrences, standing_at
from linkwise.readers.pages.rewriting import Span

_REACH = 150
_MOST_READ = 500
_MOST_PAIRED = 40
_IN_ANOTHER_SENTENCE = 0.05
_TOKEN = re.compile(r"\w+|[\n.!?。！？]")

_Context = dict[tuple[int, str], float]
"""The words on each side, each weighed by how near it stands."""


def followed(words: str, start: int, old: str, new: str) -> Span | None:
    """Where the words that stood at `start` of `old` stand in `new`. None if those are gone.

    Old and new occurrences are paired off, those with the most alike contexts first. So the place
    of a sentence that was deleted is not given to another that has the same words.
    """
    if (own := standing_at(old, words, start)) and old == new:
        return own
    candidates = occurrences(new, words)
    rivals = [span for span in occurrences(old, words) if span != own]
    if len(candidates) == 1 and not (own and rivals):
        return candidates[0]
    if not own:
        return None
    wanted = _context(old, own)

    def likeliest(text: str, spans: list[Span]) -> dict[Span, _Context]:
        nearest = sorted(spans, key=lambda span: abs(span[0] - start))[:_MOST_READ]
        contexts = {span: _context(text, span) for span in nearest}
        best = sorted(nearest, key=lambda span: -_likeness(wanted, contexts[span]))
        return {span: contexts[span] for span in best[:_MOST_PAIRED]}

    before, after = likeliest(old, rivals) | {own: wanted}, likeliest(new, candidates)
    pairs = sorted((-_likeness(before[a], after[b]), a, b) for a, b in product(before, after))
    for unlikeness, a, b in pairs:
        if a in before and b in after:
            if a == own:
                return b if unlikeness < 0 else None
            del before[a], after[b]
    return None


def _context(text: str, span: Span) -> _Context:
    sides = text[max(span[0] - _REACH, 0) : span[0]], text[span[1] : span[1] + _REACH]
    context: _Context = {}
    for side, near in zip((-1, 1), sides, strict=True):
        weight = 1.0
        for distance, token in enumerate(_TOKEN.findall(near.casefold())[::side], 1):
            if token.isalnum():
                context.setdefault((side, token), weight / distance**0.5)
            else:
                weight = _IN_ANOTHER_SENTENCE
    return context


def _likeness(one: _Context, other: _Context) -> float:
    return sum(min(weight, other.get(word, 0)) for word, weight in one.items())
