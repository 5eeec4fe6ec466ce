"""Match a query: find what may stand for each of its words, weigh it, and score its holders."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.libc.math import log
from cython.cimports.linkwise.arrays.native import i64
from cython.cimports.linkwise.index.search.columns import Scope
from cython.cimports.linkwise.index.search.holders import Holders
from cython.cimports.linkwise.text.sought import JOINED, WORD, Sought

from linkwise.index.graph import Graph
from linkwise.index.search.counts import Counts, WordCount
from linkwise.index.search.gatherer import Gatherer
from linkwise.index.search.index import MAIN_SHARE, SearchIndex
from linkwise.index.search.names import ABBREVIATION, IDENTIFIER, NAME, name_key, plain_name
from linkwise.index.search.scores import Factors, Need, Scores
from linkwise.index.search.variants import Variants
from linkwise.index.selection import Selection
from linkwise.text.search_query import QUOTES, SearchQuery

MOST_WORDS = 55
FEW = 2
"""Documents. A word that no more hold may be a misspelling."""

_MOST_RESPELT = 8
_NEAR_SPELLING = 0.8
_NEAR_A_KNOWN_WORD = 0.3
_NEAR_NAME = 0.9
_CODE_WEIGHT = 2.5
_TOPICALITY, _USUAL_SHARE, _PRIOR_HOLDERS = 0.75, 0.45, 3
_AROUND = "".join([*QUOTES, " "])
_LONGEST_NAME = 200


class Steering(NamedTuple):
    """What a collection's owner, or a caller's key, changes of a match."""

    factors: Factors | None = None
    searchable: frozenset[str] | None = None
    """Of the fields of metadata that the index has, only these are searched. None for all."""
    counts: Counts | None = None
    """Of all the collections that are searched together, by which its words are then weighed."""
    on_slow: Callable[[], None] | None = None
    """It is called before long lists are read, and may end the match by raising."""


@cython.final
@cython.cclass
class WordMatch:
    """The admitted documents that match, and their `scores` by relevance and naming."""

    scope = cython.declare(Scope, visibility="readonly")
    query = cython.declare(object, visibility="readonly")
    scores = cython.declare(object, visibility="readonly")
    selection = cython.declare(object, visibility="readonly")
    """The documents that its phrases and exclusions leave."""
    words = cython.declare(list, visibility="readonly")
    """As passages are read for them. Each is its `Holders`, its weight by how few passages hold it,
    and whether it is one of the typed words, in their order."""
    respelt = cython.declare(list, visibility="readonly")
    """Each word that only its near spellings match: their place in `words`, and the nearest."""
    known_words = cython.declare(i64, visibility="readonly")
    _gatherer: Gatherer
    _variants: Variants
    _sets: dict[Sought, list[Any] | None]
    """The `RowSet`s of a word and of its near spellings. None for a word that is done without."""
    _named: list[Any]
    """Those of the pages that match by a name alone."""
    _counts: dict[tuple[str, int], tuple[Any, ...]]
    _shared: Any
    _total: float
    _naming_total: float
    _passage_total: float
    _tried: i64

    def __init__(
        self,
        index: SearchIndex,
        graph: Graph,
        query: SearchQuery,
        visible: Selection,
        naming: float,
        steering: Steering,
    ) -> None:
        self.query, self.scope = query, _scope_of(index, graph, visible, steering.searchable)
        self._gatherer = Gatherer(self.scope, steering.on_slow)
        self._variants = Variants(self.scope, query.sought, self._gatherer)
        self.scores = Scores(self.scope, naming, steering.factors)
        self.words, self.respelt, self._sets, self._named = [], [], {}, []
        self._counts, self._shared = {}, steering.counts
        for sought in self._chosen():
            self._score(sought)
        self.selection = self._narrowed(visible) if query.required or query.excluded else visible
        self._name()
        admitted = None if self.selection is visible else self.selection.mask
        self.scores.finish(self._needs(), admitted, self._total or 1, self._naming_total or 1)

    @property
    def passage_total(self) -> float:
        """The sum of the `words`' weights, less those that only stand in for another."""
        return self._passage_total or 1

    @property
    def known_share(self) -> float:
        """Of the typed words that are no stop words: those that a visible document holds."""
        typed = [s for s in self.query.sought if s.kind == WORD and self._variants.counts(s)]
        return min(self.known_words / max(len(typed), 1), 1)

    def counts(self) -> Counts:
        documents = self.scope.count
        words = {key: WordCount._make(count) for key, count in self._counts.items()}
        return Counts(documents, documents * self.scope.census.passages, words)

    def missing(self, rows: list[int]) -> list[list[str]]:
        """For each row: the words, as typed, for want of which `needs_all` would not match it."""
        needs = self._all_words()
        typed, tests = [*needs], [*needs.values()]
        return [[typed[place] for place in self.scores.unmet(tests, row)] for row in rows]

    def is_answered(self) -> bool:
        """Whether any match holds all the words."""
        return bool(self.scores.is_met([*self._all_words().values()]))

    @cython.cfunc
    def _chosen(self) -> list[Sought]:
        """Of too many, the weightiest among the visible documents."""
        sought: list[Sought] = self.query.sought
        if len(sought) <= MOST_WORDS:
            return sought
        counts = {}
        for one in sought:
            count = self._variants.count(one)
            counts[one] = count and count + self._variants.unsought(one)
        self._variants.allow_phrases()
        weights = {s: s.weight * _rarity(counts[s], self.scope.count) for s in sought}
        held = sorted([s for s in sought if counts[s]], key=weights.__getitem__, reverse=True)
        self._sets = dict.fromkeys(held[MOST_WORDS:])
        unknown = [one for one in sought if not counts[one]]
        kept = {*held[:MOST_WORDS], *unknown[: max(MOST_WORDS - len(held), 0)]}
        return [one for one in sought if one in kept]

    @cython.cfunc
    def _score(self, sought: Sought) -> None:
        variants = self._variants
        holders: Holders | None = variants.holders(sought)
        if holders is None:
            return
        held: i64 = holders.count
        by_stem: cython.bint = sought.may_be_misspelt and variants.by_stem(sought, holders)
        may_be_misspelt = (held <= FEW or by_stem) and self._tried < _MOST_RESPELT
        may_be_misspelt = may_be_misspelt and variants.may_be_misspelt(sought, held)
        shared: Any = self._shared.words.get((sought.word, sought.kind)) if self._shared else None
        is_elsewhere: cython.bint = shared is not None and shared.is_as_typed
        if is_elsewhere and shared.holders > max(held, FEW if held else 0):
            may_be_misspelt = False
        self._tried += may_be_misspelt
        if held or is_elsewhere:
            weight = self._add(sought, holders, 1, shared)
            if may_be_misspelt:
                self._score_near(sought, weight, holders.weakest, 0 if by_stem else held)
            return
        near, nearest = variants.near(sought, False) if may_be_misspelt else ([], "")
        if near:
            self.respelt.append((sought, len(self.words), nearest))
        if others := near or variants.parts_of_compound(sought):
            holders = variants.gathered(others, sought)
        if holders.count or shared:
            self._add(sought, holders, _NEAR_SPELLING, shared)

    @cython.cfunc
    def _add(self, sought: Sought, holders: Holders, share: float, shared: Any) -> float:
        """Weigh a word, and add it to its holders' scores. Returns its weight."""
        unsought: float = self._variants.unsought(sought)
        own = holders.count, holders.passages, holders.total_share, unsought, share == 1
        self._counts[sought.word, sought.kind] = own
        held: float
        in_passages: float
        total_share: float
        held, in_passages, total_share, unsought, _ = own if shared is None else shared
        count: float = self.scope.count if shared is None else self._shared.documents
        passages: float = (
            self.scope.census.passages if shared is None else self._shared.passages / count
        )
        factor: float = sought.weight
        if holders.is_code:
            factor *= _CODE_WEIGHT
        elif self.query.is_question:
            factor *= _topicality(held, total_share)
        rarity: float = _rarity(held + unsought, count)
        in_passages = _rarity(in_passages + unsought * passages, count * passages)
        is_word: cython.bint = sought.kind == WORD
        self._total += rarity * factor
        self._passage_total += in_passages * factor
        self.known_words += is_word
        # A title that lacks a code, or the `only` of `read-only`, is not what was typed.
        names: cython.bint = is_word or holders.is_code
        names = names or (sought.kind == JOINED and sought.weight >= 1)
        self._naming_total += rarity * factor * names
        weight: float = rarity * factor * share
        self.scores.add(holders.rows, holders.titles, weight, weight * names)
        self._sets[sought] = [holders.rows]
        self.words.append((holders, in_passages * factor * share, is_word))
        return weight

    def _score_near(self, sought: Sought, own_weight: float, weakest: float, writers: int) -> None:
        """The near spellings of a doubtful word, which so many documents write as it was typed.

        They rival it only if none does, in a short query. Else they are less relevant than the word
        itself; but where they are commoner, they may name a page with the query's other words."""
        if not (near := self._variants.near(sought, True)[0]):
            return
        holders: Holders = self._variants.gathered(near, None)
        weight = min(_rarity(holders.count, self.scope.count), own_weight)
        is_rival = not writers and not self.query.is_question
        if not is_rival:
            weight *= min(_NEAR_A_KNOWN_WORD, _NEAR_SPELLING * weakest)
        names = not writers or (holders.count > writers and self.query.sought[1:])
        self.scores.add(holders.rows, holders.titles, weight, own_weight * _NEAR_NAME * bool(names))
        self._sets[sought] = [*(self._sets[sought] or ()), holders.rows]
        self.words.append((holders, weight if is_rival else weight / 4, False))

    @cython.cfunc
    def _needs(self) -> list[Need]:
        """What a match must meet, beyond holding something that was sought."""
        if self.query.needs_all:
            return [*self._all_words().values()]
        sought: Sought
        for sought in self.query.sought:
            if sought.kind != WORD or sought.is_in_code:  # a part, which is no match by itself
                ways = [way for need in self.query.needs for way in need]
                return [[[self._named], *self._ways(ways)]]
        return []

    @cython.cfunc
    def _all_words(self) -> dict[str, Need]:
        """By each word or code, as it was typed."""
        query = self.query
        # A stop word of any language that searchers write is not required.
        least = MAIN_SHARE * self.scope.count
        needs = [need for need in query.needs if self._variants.unsought(need[0][0]) < least]
        # A name stands for all the words only if it is the whole query.
        is_name = self._named and (
            not query.required or QUOTES.isdisjoint(query.text.strip(_AROUND))
        )
        found = {}
        for need in needs or query.needs:
            first: Sought = need[0][0]
            last: Sought = need[0][len(need[0]) - 1]
            ways = self._ways(need)
            found[query.text[first.start : last.end]] = [[self._named], *ways] if is_name else ways
        return found

    @cython.cfunc
    def _ways(self, ways: list[list[Sought]]) -> Need:
        found = []
        for way in ways:
            groups = [self._sets.get(sought, []) for sought in way]
            found.append([group for group in groups if group is not None])
        return found

    @cython.cfunc
    def _name(self) -> None:
        """Note the pages that the whole query is a name of."""
        text = self.query.text
        if len(text) > _LONGEST_NAME:
            return
        name = plain_name(text)
        self._name_by([name_key(name, NAME), name_key(name, IDENTIFIER)], False)
        if len(self.query.sought) == 1 and (not self.words or not text[1:].islower()):
            self._name_by([name_key(name, ABBREVIATION)], True)

    @cython.cfunc
    def _name_by(self, keys: list[int], is_match: bool) -> Any:
        if (rows := self._gatherer.named(keys)) is not None:
            self.scores.name(rows, is_match)
            self._named += [rows] * is_match
        return rows

    def _narrowed(self, selection: Selection) -> Selection:
        holders: Holders
        for phrase in self.query.required:
            holders = self._variants.holders_of_phrase(phrase)
            self.words.append((holders, 0, False))
            named = self._name_by([name_key(plain_name(" ".join(phrase)), IDENTIFIER)], True)
            sets = [holders.rows] if named is None else [holders.rows, named]
            selection = selection.only(np.concatenate([each.rows() for each in sets]))
        for phrase in self.query.excluded:
            holders = self._variants.holders_of_phrase(phrase)
            selection = selection.without(holders.rows.rows())
        return selection


@cython.cfunc
def _scope_of(
    index: SearchIndex, graph: Graph, visible: Selection, searchable: frozenset[str] | None
) -> Scope:
    scope: Scope | None = visible.cache.get((Scope, searchable))
    if scope is None:
        unsearched = 0
        for number, field in enumerate(index.indexing.searchable, 1):
            unsearched |= (searchable is not None and field not in searchable) << number
        scope = visible.cache[Scope, searchable] = Scope(index, graph, visible, unsearched)
    return scope


@cython.cfunc
def _topicality(holders: float, total_share: float) -> float:
    """How much its holders make of a word. People ask with words such as `interested`, which are
    rare in documents but never their subject."""
    total = total_share / _USUAL_SHARE + _PRIOR_HOLDERS
    return float((total / (holders + _PRIOR_HOLDERS)) ** _TOPICALITY)


@cython.cfunc
def _rarity(holders: float, count: float) -> float:
    rarity: float = log((count + 1) / (min(holders, count) + 0.5))
    return rarity
