"""Work out what each document may be called."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Self

import numpy as np

from linkwise.arrays import Array, Ints, Mask
from linkwise.arrays.ragged import distinct, offsets_of, run_starts
from linkwise.index.names.stream import BREAK, CLOSING, LONGEST, OPENING, Stream
from linkwise.records import Record, stated_names
from linkwise.text.file_names import PAGE_EXTENSION
from linkwise.text.lexicon import UNSEEN, Lexicon

OPENING_TOKENS = 24
"""How far into a text its synonyms are looked for."""
_LONGEST_STRING = 200
_MOST_ALIASES = 20
_PATH = re.compile(rf"^.*/(?=.)|{PAGE_EXTENSION}$|/$")
_QUALIFIERS = re.compile(r"^(?:[^\W\d]\w+\.)+(?=[^\W\d]\w{2,}$)")  # `scipy.signal.` of a function
_MOST_HEADINGS, _MOST_SHARING = 500, 3
_AROUND_HEADING = re.compile(r"^\d[\d.]*\s+|\s*\(.*")  # its number, and a function's arguments
_WORD = re.compile(r"[^\W_]+")
_JOINERS = str.maketrans("-_", "  ")


class NameKind(IntEnum):
    """Where a name comes from, the surest first."""

    TITLE = 0
    ID = 1
    """The last part of an id or an alias."""
    PART = 2
    """Of a title with punctuation: `Backups` and `4.2` of `4.2: Backups`."""
    SYNONYM = 3
    """In brackets, as the text opens."""
    INITIALS = 4
    ANCHOR = 5
    """The text of a link to it."""
    HEADING = 6
    """Of one of its sections."""
    STATED = 7
    """One of the `aliases` in its metadata. It counts as a title."""


@dataclass(frozen=True)
class Names:
    """Columns, with an entry for each phrase and document that it names."""

    keys: Ints
    heads: Ints
    """As `Stream.heads` gives them."""
    spellings: Ints
    sizes: Ints
    first_terms: Ints
    last_terms: Ints
    """The first and the last term that is no stop word, if any is."""
    kinds: Ints
    unstated_kinds: Ints
    """For a reader who may not see the metadata. `STATED` if nothing else gives the name."""
    targets: Ints
    """The row of a name: for an anchor it may be an alias, or not have arrived."""
    holders: Ints
    """The document that the entry was read from."""
    mentions: Ints
    """How many of the base's documents use the phrase, other than inside a longer name."""
    links: Ints
    """How many of those link to the target."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, c) for part in parts]) for c in _COLUMNS))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, entries: Ints | Mask) -> Self:
        places = entries.nonzero()[0] if entries.dtype == bool else entries
        return type(self)(*[column.take(places, 0) for column in vars(self).values()])

    def export(self) -> dict[str, Array]:
        return {column: getattr(self, column) for column in _COLUMNS}

    def without_repeats(self) -> Self:
        """A document's own names stay apart from anchors, which other documents hold."""
        owners = self.targets.astype(np.uint64) << 1 | (self.kinds == NameKind.ANCHOR)
        by_kind = self.kinds.argsort(kind="stable")
        pairs = (self.keys + owners)[by_kind]
        order = pairs.argsort(kind="stable")
        starts, order = run_starts(pairs[order]), by_kind[order]
        unstated_kinds = np.minimum.reduceat(self.unstated_kinds[order], starts)
        return replace(self[order[starts]], unstated_kinds=unstated_kinds)

    def without_common_headings(self) -> Self:
        """A heading that many pages have, such as "Examples", names none of them. Nor does one
        that is a page's title."""
        is_heading = self.kinds == NameKind.HEADING
        _, phrases, counts = np.unique(
            self.keys[is_heading], return_inverse=True, return_counts=True
        )
        is_heading[is_heading] = (counts[phrases] > _MOST_SHARING) | np.isin(
            self.keys[is_heading], self.keys[self.unstated_kinds == NameKind.TITLE]
        )
        return self[~is_heading]

    def without_stated(self) -> Self:
        kept = self[self.unstated_kinds != NameKind.STATED]
        return replace(kept, kinds=kept.unstated_kinds)


_COLUMNS = [column.name for column in fields(Names)]


def names_in_openings(stream: Stream, rows: Ints, lexicon: Lexicon) -> Names:
    """`stream` has each row's title and the start of its text, as `laid_out` gives them."""
    breaks = stream.breaks
    starts = distinct(stream.bounds[:-1], breaks + 1)
    starts = np.setdiff1d(starts[starts < len(stream)], breaks, assume_unique=True)
    stops = distinct(stream.bounds[1:], breaks)
    ends = stops[stops.searchsorted(starts, "right")]  # now the runs between breaks
    sections = stream.sections[starts]

    in_title = sections % 2 == 0
    title_starts = starts[sections.searchsorted(sections)]
    is_last = np.append(sections[1:] != sections[:-1], True)[: len(sections)]
    depths = offsets_of((stream.marks == OPENING).astype(np.int8) - (stream.marks == CLOSING))
    bracketed = depths[starts] > depths[stream.bounds[sections]]
    is_synonym = ~in_title & bracketed & (ends < stream.bounds[sections + 1])
    opens_idly = _are_stop_words(stream.terms[starts], lexicon.stop)
    after_stop_word = starts + (opens_idly & (ends > starts + 1))
    spans = (
        (NameKind.TITLE, title_starts, in_title & is_last),
        (NameKind.PART, title_starts, in_title & ~is_last),
        (NameKind.PART, starts, in_title & (starts > title_starts)),
        (NameKind.SYNONYM, after_stop_word, is_synonym),
    )
    kinds = np.concatenate([np.full(np.count_nonzero(kept), kind) for kind, _, kept in spans])
    firsts = np.concatenate([first[kept] for _, first, kept in spans])
    runs = np.concatenate([kept.nonzero()[0] for _, _, kept in spans])
    holders = rows[sections[runs] // 2]
    return _names(stream, firsts, ends[runs], kinds, holders, holders, lexicon)


def written_names(record: Record) -> Iterator[tuple[str, NameKind, str]]:
    """The names that a record holds as strings: each with its kind and the id that it names."""
    for name in (record.id, *record.aliases):
        spellings = {name: None}
        if not name.isalnum():
            stem = _PATH.sub("", name)
            spellings = dict.fromkeys((stem.translate(_JOINERS), _QUALIFIERS.sub("", stem)))
        for spelling in spellings:
            if spelling != record.title and not spelling.isdigit():
                yield spelling, NameKind.ID, record.id
    for alias in _stated_aliases(record):
        yield alias, NameKind.STATED, record.id
    if 3 <= len(words := _WORD.findall(record.title[:_LONGEST_STRING])) <= 6:
        yield "".join([word[0] for word in words]).upper(), NameKind.INITIALS, record.id
    for section in record.sections[:_MOST_HEADINGS]:
        if len(section.title) <= _LONGEST_STRING:
            yield _AROUND_HEADING.sub("", section.title), NameKind.HEADING, record.id
    for target, anchor in record.anchors.items():
        if len(anchor) <= _LONGEST_STRING:
            yield anchor, NameKind.ANCHOR, target


def _stated_aliases(record: Record) -> list[str]:
    """As front matter gives them. Hugo's are former addresses, which name nothing in a sentence."""
    stated = stated_names(record.metadata)
    return [
        name
        for name in stated[:_MOST_ALIASES]
        if "/" not in name[:1] and len(name) <= _LONGEST_STRING
    ]


def names_in_strings(
    strings: Sequence[str], kinds: Ints, targets: Ints, holders: Ints, lexicon: Lexicon, marks: Ints
) -> Names:
    numbers = {string: number for number, string in enumerate(dict.fromkeys(strings))}
    stream = Stream(*lexicon.read_names([*numbers]), marks)
    sections = np.fromiter(map(numbers.__getitem__, strings), np.int64, len(strings))
    starts, ends = stream.bounds[sections], stream.bounds[sections + 1]
    # A link's text may take in the end of its sentence, which is no part of the name.
    kept = np.append(-1, (stream.marks != BREAK).nonzero()[0])
    ends = np.maximum(kept[kept.searchsorted(ends) - 1] + 1, starts)
    longer = ((kinds == NameKind.HEADING) & (ends > starts + 1)).nonzero()[0]
    starts[longer] += _are_stop_words(stream.terms[starts[longer]], lexicon.stop)
    return _names(stream, starts, ends, kinds, targets, holders, lexicon)


def _are_stop_words(terms: Ints, stop: Mask) -> Mask:
    found = terms >= 0
    found[found] = stop[terms[found]]
    return found


def _names(
    stream: Stream,
    starts: Ints,
    ends: Ints,
    kinds: Ints,
    targets: Ints,
    holders: Ints,
    lexicon: Lexicon,
) -> Names:
    """A phrase needs a word, and cannot be found if it has one that no document uses."""
    unseen, words = offsets_of(stream.terms == UNSEEN), offsets_of(stream.terms >= 0)
    kept = (unseen[ends] == unseen[starts]) & (words[ends] > words[starts])
    kept &= ends - starts <= LONGEST
    starts, ends = starts[kept], ends[kept]
    is_content = (stream.terms >= 0) & ~_are_stop_words(stream.terms, lexicon.stop)
    content = np.append(is_content.nonzero()[0], len(stream))
    firsts = content[content.searchsorted(starts)]
    lasts = content[content.searchsorted(ends) - 1]
    return Names(
        keys=stream.keys(starts, ends),
        heads=stream.heads(starts, ends),
        spellings=stream.spellings(starts, ends),
        sizes=stream.sizes(starts, ends, lexicon).astype(np.int16),
        first_terms=stream.terms[np.where(firsts < ends, firsts, starts)],
        last_terms=stream.terms[np.where(firsts < ends, lasts, starts)],
        kinds=np.where(kinds == NameKind.STATED, NameKind.TITLE, kinds)[kept].astype(np.uint8),
        unstated_kinds=kinds[kept].astype(np.uint8),
        targets=targets[kept].astype(np.int32),
        holders=holders[kept].astype(np.int32),
        mentions=np.zeros(len(starts), np.int32),
        links=np.zeros(len(starts), np.int32),
    )
