"""Reduce each token to the term that it is indexed under."""

import threading
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from runpy import run_path
from typing import Any, Self

import cython
import Stemmer
from cython.cimports.linkwise.arrays.native import i64

from linkwise.text.languages import AUTO, STEMMED_LANGUAGES
from linkwise.text.tokens import split_chunk

_STOP_MARK = " "  # no token holds a space, so "canned" (stem "can") is not the stop word "can"
_LONGEST_WORD = cython.declare(i64, 128)
# Letters whose stroke or ligature Unicode does not decompose, and the typographic apostrophe.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)
# Words lose their accents before stemming, but stemmers know these endings only with them.
_ACCENTED_ENDINGS = {
    "french": {"ee": "ée", "ees": "ées"},
    "portuguese": {"cao": "ção", "coes": "ções"},
}
# Without a given language, a word's script chooses its stemmer. Each starts at this code point.
_SCRIPTS = {
    **{"": "english", "\u0370": "greek", "\u0400": "russian", "\u0530": "armenian"},
    **{"\u0590": "none", "\u0600": "arabic", "\u0700": "none", "\u0900": "hindi"},
    **{"\u0980": "none", "\u0b80": "tamil", "\u0c00": "none"},
}
_SCRIPT_STARTS = tuple(_SCRIPTS)


@cython.ccall
def normalise(token: str) -> str:
    """Erase case, width, invisible characters, and the accents of Latin and Greek letters."""
    if token.isascii():
        return token.lower()
    kept: list[str] = []
    for character in unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", token).casefold()):
        category = unicodedata.category(character)
        # In other scripts a mark makes another letter or vowel: が is not か, nor й и.
        is_accent = category == "Mn" and bool(kept) and kept[len(kept) - 1] < "\u0400"
        if not is_accent and category not in ("Cf", "Zs"):
            kept.append(character)
    return unicodedata.normalize("NFC", "".join(kept)).translate(_PLAIN_LETTERS)


@cython.ccall
def is_stop_term(term: str) -> bool:
    return term.startswith(_STOP_MARK)


@cache
def _stop_lists() -> dict[str, Any]:
    # Importing its package would load SciPy, which takes a tenth of a small folder's check.
    package = find_spec("bm25s")
    assert package and package.origin
    return run_path(str(Path(package.origin).with_name("stopwords.py")))


class Analyser:
    """Reduces tokens to terms: normalised, stemmed, and marked if they are stop words.

    Its settings are saved with each version, so that a version always reads text one way.
    """

    def __init__(self, language: str, stop_words: Iterable[str]) -> None:
        self.language = language
        self.stop_words = frozenset(stop_words)
        self._local = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.language, self.stop_words)

    @classmethod
    @cache
    def for_language(cls, language: str) -> Self:
        names = {"english": ["EN_PLUS"], AUTO: ["EN_PLUS", "RUSSIAN"]}.get(
            language, [language.upper()]
        )
        lists = [_stop_lists().get(f"STOPWORDS_{name}", ()) for name in names]
        return cls(language, map(normalise, chain(*lists)))

    @classmethod
    def restore(cls, facts: dict[str, Any]) -> Self:
        return cls(facts["language"], facts["stop_words"])

    def export(self) -> dict[str, Any]:
        return {"language": self.language, "stop_words": sorted(self.stop_words)}

    def term(self, token: str) -> str:
        """The token's term; empty for punctuation."""
        word: str = normalise(token[:_LONGEST_WORD])
        if not word.isalnum():
            word = word.strip("_")  # Markdown's emphasis
            if not any(character.isalnum() for character in word):
                return ""
        if word in self.stop_words:
            return _STOP_MARK + word
        return self._stem(word) or word

    def content_terms(self, text: str) -> list[str]:
        """The terms of a text, less stop words. Bulk work goes through the cached `Lexicon`."""
        terms = (self.term(token) for chunk in text.split() for token in split_chunk(chunk))
        return [term for term in terms if term and not is_stop_term(term)]

    def _stem(self, word: str) -> str:
        language = self.language
        is_ascii: cython.bint = word.isascii()
        if language == AUTO:
            script = 0 if is_ascii else bisect_right(_SCRIPT_STARTS, word) - 1
            language = _SCRIPTS[_SCRIPT_STARTS[script]]
        stemmers = self._local.__dict__  # a stemmer is not thread-safe
        if language not in stemmers:
            is_stemmed = language in STEMMED_LANGUAGES
            stemmers[language] = Stemmer.Stemmer(language, 0).stemWord if is_stemmed else str
        if is_ascii and word.isdigit():
            return word
        if language in _ACCENTED_ENDINGS:
            for plain, accented in _ACCENTED_ENDINGS[language].items():
                if word.endswith(plain):
                    return normalise(stemmers[language](word.removesuffix(plain) + accented))
        stem: str = stemmers[language](word)
        return stem
