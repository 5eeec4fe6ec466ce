"""A version: everything that one training job learnt, frozen. It is user data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Self

import numpy as np

from linkwise.arrays import Array, Arrays, Floats, Ints, Mask, Sparse, prefixed, section
from linkwise.arrays.bundle import read_bundle, write_bundle
from linkwise.arrays.ragged import Ragged, run_starts
from linkwise.arrays.strings import StringIndex, Strings
from linkwise.models.interface import Batch, Model
from linkwise.models.registry import MODELS
from linkwise.models.thesaurus import Thesaurus
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon, Tokens
from linkwise.text.wordlike import is_wordlike


@dataclass(frozen=True, eq=False)
class Version:
    vocabulary: Lexicon
    """Its terms are the models' columns."""
    words: Strings
    """By column: the term as people most often wrote it."""
    ids: StringIndex
    """The fitted documents."""
    signatures: Ints
    models: Mapping[str, Model]
    best_model: str
    topic_words: Mapping[str, Ints] = field(default_factory=dict)
    coherence: Mapping[str, Floats] = field(default_factory=dict)
    """For each topic model and topic: its top columns, and their NPMI."""
    topic_labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Empty in versions that the first release trained."""
    thesaurus: Thesaurus | None = None
    """None in versions that the first release trained."""
    stresses_titles: bool = False
    """Whether the models read a title twice. The first release's did not."""
    ranking_facts: dict[str, Any] = field(default_factory=dict)
    ranking_arrays: Arrays = field(default_factory=dict)
    """What `linkwise.ranking` learnt, in its own terms."""
    choices: dict[str, Any] = field(default_factory=dict)
    """What its training chose automatically, for the next one to keep."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        bundle = read_bundle(folder)
        facts, arrays = bundle.facts, bundle.arrays
        thesaurus = section("thesaurus", arrays)
        return cls(
            vocabulary=Lexicon(Analyser.restore(facts["analyser"]), section("vocabulary", arrays)),
            words=Strings(section("words", arrays)),
            ids=StringIndex(section("ids", arrays)),
            signatures=arrays["signatures"],
            models=restore_models(facts["models"], section("models", arrays)),
            best_model=facts["best_model"],
            topic_words=section("topic_words", arrays),
            coherence=section("coherence", arrays),
            topic_labels=facts.get("topic_labels", {}),
            thesaurus=Thesaurus.restore(thesaurus) if thesaurus else None,
            stresses_titles=facts.get("stresses_titles", False),
            ranking_facts=facts["ranking"],
            ranking_arrays=section("ranking", arrays),
            choices=facts.get("choices", {}),
        )

    def save(self, folder: Path) -> None:
        model_facts, model_arrays = export_models(self.models)
        facts = {
            "analyser": self.analyser.export(),
            "models": model_facts,
            "best_model": self.best_model,
            "topic_labels": self.topic_labels,
            "stresses_titles": self.stresses_titles,
            "ranking": self.ranking_facts,
            "choices": self.choices,
        }
        arrays = {
            **prefixed("vocabulary", self.vocabulary.arrays),
            **prefixed("words", self.words.arrays),
            **prefixed("ids", self.ids.arrays),
            "signatures": self.signatures,
            **prefixed("models", model_arrays),
            **prefixed("topic_words", self.topic_words),
            **prefixed("coherence", self.coherence),
            **prefixed("thesaurus", self.thesaurus.export() if self.thesaurus else {}),
            **prefixed("ranking", self.ranking_arrays),
        }
        write_bundle(folder, facts, arrays)

    @property
    def analyser(self) -> Analyser:
        return self.vocabulary.analyser

    @cached_property
    def word_lengths(self) -> dict[str, Floats]:
        """By model: the length of each word's vector."""
        return {name: np.linalg.norm(m.word_vectors, axis=1) for name, m in self.models.items()}

    @cached_property
    def wordlike(self) -> Mask:
        return np.array([is_wordlike(word, self.analyser) for word in self.words], bool)

    def as_read(self, tokens: Tokens) -> Ints:
        """A text's terms, each as often as the models count it."""
        return np.append(tokens.terms, tokens.terms[: tokens.title_length * self.stresses_titles])

    def batch(
        self,
        words: tuple[Ints, Ints, Array],
        outgoing: tuple[Ints, Ints],
        incoming: tuple[Ints, Ints],
        own_rows: Ints,
    ) -> Batch:
        """Each tuple holds entries: the document's position, then a vocabulary column or a
        fitted row (negative if unknown), then for words the count."""
        size = len(own_rows)
        return Batch(
            counts=_matrix((size, len(self.words)), *words),
            outgoing=_matrix((size, len(self.ids)), *outgoing, np.ones(len(outgoing[0]))),
            incoming=_matrix((size, len(self.ids)), *incoming, np.ones(len(incoming[0]))),
            own_rows=own_rows,
        )

    def batch_of_texts(
        self,
        texts: Sequence[tuple[str, str]],
        outgoing: Sequence[Iterable[str]],
        incoming: Sequence[Iterable[str]],
        own_rows: Ints,
    ) -> Batch:
        """For documents that no view of this version holds: titles and texts, and linked ids."""
        positions = np.arange(len(texts))
        terms = Ragged.of([self.as_read(self.vocabulary.read(*text)) for text in texts])
        owners, columns = terms.gather(positions)
        fitted_out, fitted_in = (
            Ragged.of([np.array([*map(self.ids.find, set(ids))], np.int32) for ids in linked])
            for linked in (outgoing, incoming)
        )
        return self.batch(
            (owners, columns, np.ones(len(columns))),
            fitted_out.gather(positions),
            fitted_in.gather(positions),
            own_rows,
        )


def export_models(models: Mapping[str, Model]) -> tuple[dict[str, Any], dict[str, Array]]:
    facts: dict[str, Any] = {}
    arrays: dict[str, Array] = {}
    for name, model in models.items():
        facts[name], own_arrays = model.export()
        arrays |= prefixed(name, own_arrays)
    return facts, arrays


def restore_models(facts: dict[str, Any], arrays: Arrays) -> dict[str, Model]:
    return {
        name: resolve_name(MODELS[name].inference).restore(own, section(name, arrays))
        for name, own in facts.items()
    }


@lru_cache(maxsize=16)
def _empty_matrix(shape: tuple[int, int]) -> Sparse:
    from scipy import sparse

    return sparse.csr_array(shape, dtype=np.float32)


def _matrix(shape: tuple[int, int], rows: Ints, columns: Ints, values: Array) -> Sparse:
    """Sums repeated entries. Going through scipy's COO form would cost a draft more than GELD."""
    from scipy import sparse

    known = (columns >= 0).nonzero()[0]
    if not len(known):
        return _empty_matrix(shape)
    keys = rows[known].astype(np.int64) << 32 | columns[known]
    order = keys.argsort()
    starts = run_starts(keys[order])
    sums = np.add.reduceat(values[known[order]].astype(np.float32), starts)
    keys = keys[order[starts]]
    offsets = keys.searchsorted(np.arange(shape[0] + 1) << 32).astype(np.int32)
    return sparse.csr_array((sums, keys.astype(np.int32), offsets), shape=shape)
