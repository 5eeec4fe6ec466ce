"""Count searches in memory, and write the counts a moment later, so that no search waits."""

import logging
import threading
import time
from collections import OrderedDict, defaultdict, deque
from typing import NamedTuple
from unicodedata import normalize

from linkwise.errors import UnavailableError
from linkwise.services.steering.inputs import LONGEST_QUERY
from linkwise.store.database import Database
from linkwise.store.query_counts import NO_ID, add_counts, today

log = logging.getLogger(__name__)

WRITE_SECONDS = 1.0
TYPING_SECONDS = 5
"""The longest pause between two keystrokes of one query."""
_MOST_WAITING = 20_000
_LONGEST_LEAP = 30  # characters between two searches as one types


class _Search(NamedTuple):
    collection_id: int
    typed: str
    is_unfinished: bool
    is_answered: bool
    day: int
    at: float


def as_counted(q: str) -> str:
    return " ".join(normalize("NFC", q[: 4 * LONGEST_QUERY]).lower().split())[
        :LONGEST_QUERY
    ].strip()


class QueryLog:
    """Counts searches and clicks.

    It never learns who asked. Threads may share it.

    A search that goes on from a recent one, as one types, takes that one's count back.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._searches: deque[_Search] = deque(maxlen=_MOST_WAITING)
        self._recent: OrderedDict[tuple[int, str], list[_Search]] = OrderedDict()
        """By collection and letters typed, the least recent first."""
        self._writing = threading.Lock()
        self._timer: threading.Timer | None = None

    def count_search(
        self, collection_id: int, q: str, *, is_unfinished: bool, is_answered: bool
    ) -> None:
        typed, now = q[: 4 * LONGEST_QUERY], time.monotonic()
        self._searches.append(
            _Search(collection_id, typed, is_unfinished, is_answered, today(), now)
        )
        if self._timer is None:
            self._timer = timer = threading.Timer(WRITE_SECONDS, self._write_quietly)
            timer.daemon = True
            timer.start()

    def count_click(self, collection_id: int, q: str, id: str) -> None:
        """Returns once it is stored."""
        self._write((collection_id, q, id))

    def write(self) -> None:
        """Store all that this process has counted."""
        self._write(None)

    def close(self) -> None:
        if timer := self._timer:
            timer.cancel()
        self._write_quietly()

    def _write_quietly(self) -> None:
        self._timer = None
        try:
            self.write()
        except UnavailableError as error:
            log.warning("Some searches were not counted. %s", error.detail)

    def _write(self, click: tuple[int, str, str] | None) -> None:
        changes: defaultdict[int, defaultdict[tuple[int, str, str], list[int]]]
        changes = defaultdict(lambda: defaultdict(lambda: [0, 0, 0]))

        def add(search: _Search, amount: int) -> None:
            counts = changes[search.collection_id][search.day, as_counted(search.typed), NO_ID]
            counts[0] += amount
            counts[1] += amount * (not search.is_answered)

        if click:
            changes[click[0]][today(), as_counted(click[1]), click[2]][2] += 1
        with self._writing:
            for _ in range(len(self._searches)):
                search = self._searches.popleft()
                if earlier := self._take_earlier(search):
                    add(earlier, -1)
                add(search, 1)
            for collection_id, own in changes.items():
                if changed := {key: counts for key, counts in own.items() if any(counts)}:
                    add_counts(self._database, collection_id, changed)

    def _take_earlier(self, search: _Search) -> _Search | None:
        """The search that this one goes on from, in whose place it now stands."""
        recent, id = self._recent, search.collection_id
        while recent and next(iter(recent.values()))[-1].at < search.at - TYPING_SECONDS:
            recent.popitem(last=False)
        letters = as_counted(search.typed).replace(" ", "")
        shorter = range(len(letters), max(len(letters) - _LONGEST_LEAP, 0), -1)
        keys = [(id, letters[:length]) for length in shorter]
        keys += self._one_longer(id, letters) if search.is_unfinished else []
        found = None
        for key in keys:
            if (held := recent.get(key)) and _goes_on(held[-1], search, len(letters) - len(key[1])):
                found = held.pop()
                if not held:
                    del recent[key]
                break
        own = recent.setdefault((id, letters), [])
        own[:] = [*own[-8:], search]
        recent.move_to_end((id, letters))
        return found

    def _one_longer(self, id: int, letters: str) -> list[tuple[int, str]]:
        """Among the latest, those from which a backspace leads here."""
        latest = zip(range(100), reversed(self._recent), strict=False)
        return [key for _, key in latest if key[0] == id and key[1][:-1] == letters]


def _goes_on(earlier: _Search, later: _Search, added: int) -> bool:
    """Without `prefix`, only a single keystroke tells typing from a new search."""
    if later.at - earlier.at > TYPING_SECONDS:
        return False
    if added:
        return earlier.is_unfinished or added == 1
    is_a_space = later.typed != earlier.typed and later.typed.rstrip() == earlier.typed.rstrip()
    return is_a_space or (earlier.is_unfinished and not later.is_unfinished)
