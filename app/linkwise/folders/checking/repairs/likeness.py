"""How alike two names are, in letters and in words."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz.distance import OSA, Indel

_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\d+|[^\W\d_\u0e00-\u0eff\u3040-\u9fff]+")
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"\d+")
_STEM = 6
_SHORTEST_WITH_A_TYPO = 4
_SHORTEST_WITH_TWO = 12


def bare(name: str) -> str:
    """The same for `Set-up`, `set_up` and `setup`."""
    return "".join(filter(str.isalnum, name.casefold())) or name


@lru_cache(1 << 16)
def words(text: str) -> frozenset[str]:
    """Cut short, so that `installing` meets `installation`."""
    found = _WORD.findall(_CAMEL.sub(" ", text).casefold())
    return frozenset(word[:_STEM].removesuffix("s") or word for word in found)


def letters_shared(one: str, other: str) -> float:
    """0 up to the half that unrelated names share by chance."""
    return max(2 * Indel.normalized_similarity(one, other) - 1, 0)


def numbers_differ(one: str, other: str) -> bool:
    first, second = ([n.lstrip("0") for n in _NUMBER.findall(name)] for name in (one, other))
    return bool(first and second) and first != second


def is_typo(written: str, meant: str) -> bool:
    """Whether it is a slip: unlike `part2` for `part3`, or `uninstall` for `install`."""
    shorter = min(len(written), len(meant))
    most = 2 if shorter >= _SHORTEST_WITH_TWO else int(shorter >= _SHORTEST_WITH_A_TYPO)
    if not 0 < OSA.distance(written, meant, score_cutoff=2) <= most:
        return False
    if _NUMBER.findall(written) != _NUMBER.findall(meant):
        return False
    one, other = (set(_WORD.findall(name.casefold())) for name in (written, meant))
    changed = one ^ other
    is_prefixed = any(a[2:] == b for a in changed for b in changed if b)
    return not is_prefixed and max(map(len, changed), default=9) > 2


class Vocabulary:
    """Weighs each word by how few of some names hold it."""

    def __init__(self, names: Iterable[frozenset[str]]) -> None:
        counts, total = Counter[str](), 1
        for name in names:
            counts.update(name)
            total += 1
        self._weights = {word: math.log((total + 1) / (n + 0.5)) for word, n in counts.items()}
        self._unseen = math.log(total + 1)

    def overlap(self, one: frozenset[str], other: frozenset[str]) -> float:
        shared = one & other
        return self._weight(shared) / self._weight(one | other) if shared else 0

    def share(self, part: frozenset[str], whole: frozenset[str]) -> float:
        shared = part & whole
        return self._weight(shared) / self._weight(part) if shared else 0

    def _weight(self, found: frozenset[str]) -> float:
        return math.fsum(self._weights.get(word, self._unseen) for word in found)
