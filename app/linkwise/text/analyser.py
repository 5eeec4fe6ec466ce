"""Reduce each token to the term that it is indexed under."""

import threading
import unicodedata
from collections.abc import Iterable
from typing import Any, Self

import Stemmer

from linkwise.text.languages import STEMMED_LANGUAGES
from linkwise.text.tokens import split_chunk

_STOP_MARK = " "  # no token holds a space, so "canned" (stem "can") is not the stop word "can"
_LONGEST_WORD = 128
# Letters whose stroke or ligature Unicode does not decompose, and the typographic apostrophe.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
)
# Words lose their accents before stemming, but stemmers know these endings only with them.
_ACCENTED_ENDINGS = {
    "french": {"ee": "ée", "ees": "ées"},
    "portuguese": {"cao": "ção", "coes": "ções"},
}


def fold(token: str) -> str:
    """Erase case, width, invisible characters, and the accents of Latin and Greek letters."""
    if token.isascii():
        return token.lower()
    kept: list[str] = []
    for character in unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", token).casefold()):
        category = unicodedata.category(character)
        # In other scripts a mark makes another letter or vowel: が is not か, nor й и.
        is_accent = category == "Mn" and bool(kept) and kept[-1] < "\u0400"
        if not is_accent and category not in ("Cf", "Zs"):
            kept.append(character)
    return unicodedata.normalize("NFC", "".join(kept)).translate(_PLAIN_LETTERS)


def is_stop_term(term: str) -> bool:
    return term.startswith(_STOP_MARK)


class Analyser:
    """Its settings are saved with each version, so that a version always reads text one way."""

    def __init__(self, language: str, stop_words: Iterable[str]) -> None:
        self.language = language
        self.stop_words = frozenset(stop_words)
        self._local = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.language, self.stop_words)

    @classmethod
    def for_language(cls, language: str) -> Self:
        from bm25s import stopwords

        name = "EN_PLUS" if language == "english" else language.upper()
        return cls(language, map(fold, getattr(stopwords, f"STOPWORDS_{name}", ())))

    @classmethod
    def restore(cls, facts: dict[str, Any]) -> Self:
        return cls(facts["language"], facts["stop_words"])

    def export(self) -> dict[str, Any]:
        return {"language": self.language, "stop_words": sorted(self.stop_words)}

    def term(self, token: str) -> str:
        """The token's term; empty for punctuation."""
        word = fold(token[:_LONGEST_WORD]).strip("_")  # Markdown's emphasis
        if not (word.isalnum() or any(map(str.isalnum, word))):
            return ""
        if word in self.stop_words:
            return _STOP_MARK + word
        return self._stem(word) or word

    def content_terms(self, text: str) -> list[str]:
        """The terms of a text, less stop words. Bulk work goes through the cached `Lexicon`."""
        terms = (self.term(token) for chunk in text.split() for token in split_chunk(chunk))
        return [term for term in terms if term and not is_stop_term(term)]

    def _stem(self, word: str) -> str:
        if self.language not in STEMMED_LANGUAGES or (word.isdigit() and word.isascii()):
            return word
        if not hasattr(self._local, "stemmer"):  # a stemmer is not thread-safe
            self._local.stemmer = Stemmer.Stemmer(self.language, 0)
        for plain, accented in _ACCENTED_ENDINGS.get(self.language, {}).items():
            if word.endswith(plain):
                return fold(self._local.stemmer.stemWord(word.removesuffix(plain) + accented))
        return str(self._local.stemmer.stemWord(word))
