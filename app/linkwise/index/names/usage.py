"""Count, over a whole base, how often a name's mentions go with a link."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from linkwise.arrays import Array, Floats, Ints, Mask
from linkwise.arrays.loops import numbered
from linkwise.arrays.ragged import Ragged, offsets_of
from linkwise.index.graph import Graph
from linkwise.index.names.sources import NameKind, Names
from linkwise.index.names.stream import Stream
from linkwise.index.names.table import NameTable, are_covered

_CUE_SAMPLE = 3_000_000
_CUE_PRIOR = 2.0
_NAMES_PER_TARGET = 128
_IDLE_RATIO = 40


@dataclass(frozen=True)
class Cues:
    """How a mention's spelling and the tokens beside it change its chance of being a link."""

    keys: Ints
    lifts: Floats
    """Logarithms. A last entry of 0 stands for every unknown cue."""

    @classmethod
    def learn(cls, keys: Ints, linked: Floats, expected: Floats) -> Self:
        """`keys` is (cues, mentions)."""
        known, numbers = numbered(keys.ravel())
        sums = np.zeros((2, len(known)))
        for cue in numbers.reshape(keys.shape):
            sums += [np.bincount(cue, weights, len(known)) for weights in (linked, expected)]
        lifts = np.log((sums[0] + _CUE_PRIOR) / (sums[1] + _CUE_PRIOR))
        kept = np.abs(lifts) > 0.02
        last = np.array([np.iinfo(np.uint64).max], np.uint64)
        return cls(np.append(known[kept], last), np.append(lifts[kept], 0).astype(np.float32))

    def of(self, stream: Stream, starts: Ints, ends: Ints) -> Floats:
        """(3, mentions): the lifts of the spelling, the token before and the token after."""
        keys = stream.cue_keys(starts, ends)
        places = self.keys.searchsorted(keys)
        lifts: Floats = self.lifts.take(places) * (self.keys.take(places) == keys)
        return lifts


def count_usage(
    table: NameTable, blocks: Iterable[tuple[Ints, Stream]], graph: Graph
) -> tuple[Names, Cues]:
    """Each block is ascending rows with their texts. A phrase's number is its first entry."""
    names = table.names
    phrase_of = names.keys.searchsorted(names.keys)
    targets = graph.resolved[names.targets]
    named = (targets >= 0).nonzero()[0]
    named = named[np.lexsort((names.kinds[named] == NameKind.HEADING, targets[named]))]
    counts = np.bincount(targets[named], minlength=len(graph.resolved))
    entries_of = Ragged(offsets_of(counts), named.astype(np.int32))
    mentions, linked_mentions, links = np.zeros((3, len(names)), np.int32)
    samples: list[tuple[Array, ...]] = [
        (np.empty((3, 0), np.uint64), np.empty(0, np.int64), np.empty(0, bool), np.empty(0))
    ]

    for rows, stream in blocks:
        starts, ends, phrases = table.find(stream)
        whole = (~are_covered(starts, ends, len(stream))).nonzero()[0]
        starts, ends, phrases = starts.take(whole), ends.take(whole), phrases.take(whole)
        pairs, pair_of = numbered(stream.sections.take(starts) // 2 << 32 | phrases)

        def naming(sources: Ints, targets: Ints, pairs: Ints = pairs) -> tuple[Ints, Ints]:
            """The pairs in which a source mentions its target, and the entries by which."""
            which, entries = entries_of.gather(targets, _NAMES_PER_TARGET)
            wanted = sources[which] << 32 | phrase_of[entries]
            places = pairs.searchsorted(wanted)
            found = np.append(pairs, -1)[places] == wanted
            return places[found], entries[found]

        is_other, is_linked = np.ones(len(pairs), bool), np.zeros(len(pairs), bool)
        is_other[naming(np.arange(len(rows)), rows)[0]] = False
        places, entries = naming(*graph.outgoing.gather(rows))
        is_linked[places] = True
        np.add.at(links, entries[is_other[places]], np.int32(1))
        np.add.at(mentions, pairs[is_other] & 0xFFFFFFFF, np.int32(1))
        np.add.at(linked_mentions, pairs[is_other & is_linked] & 0xFFFFFFFF, np.int32(1))
        if sum(len(sample[1]) for sample in samples) < _CUE_SAMPLE:
            at = is_other.take(pair_of).nonzero()[0]
            own = pair_of.take(at)
            shares = is_linked.take(own), 1 / np.bincount(own).take(own)
            samples.append((stream.cue_keys(starts[at], ends[at]), phrases[at], *shares))

    keys, phrases, linked, weights = (np.concatenate(c, -1) for c in zip(*samples, strict=True))
    # The expected rate leaves the mention's own document out, and leans on the collection's.
    usual = linked_mentions.sum() / max(mentions.sum(), 1)
    rates = (linked_mentions[phrases] - linked + usual) / mentions[phrases]
    counted = replace(names, mentions=mentions[phrase_of], links=links)
    return counted, Cues.learn(keys, weights * linked, weights * rates)


def without_idle(names: Names, stop: Mask) -> Names:
    """Drop doubtful names that many documents use and hardly any link by."""
    doubtful = (names.kinds > NameKind.ID) | stop[names.first_terms.clip(0)]
    return names[~doubtful | (names.mentions < _IDLE_RATIO * (names.links + 0.5))]
