"""Build, save and map a base: a view of one revision, with nothing changed since.

A base is disposable. The worker makes it from the database and a version.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from linkwise.arrays import Arrays, Floats, prefixed, section
from linkwise.arrays.aside import aside
from linkwise.arrays.bundle import read_bundle, write_arrays, write_bundle
from linkwise.arrays.ragged import padded
from linkwise.arrays.shards import slices
from linkwise.arrays.spool import spooled_each
from linkwise.errors import DamagedArtefactError
from linkwise.index.building import build_base, rows_of
from linkwise.index.catalogue import Catalogue
from linkwise.index.corpus import Corpus
from linkwise.index.filters import FieldIndex, Fields
from linkwise.index.graph import Graph
from linkwise.index.layout import LAYOUT
from linkwise.index.names import NameIndex
from linkwise.index.search import Indexing, SearchIndex
from linkwise.index.vectors import (
    ENCODED,
    ENCODER,
    EncodedSpace,
    Encodings,
    Placement,
    Space,
    encoded_spaces,
    total_variance,
)
from linkwise.index.view import View
from linkwise.index.words import Words
from linkwise.models.encoder.drafts import DraftEncoder
from linkwise.models.version import Version
from linkwise.text.analyser import Analyser
from linkwise.text.lexicon import Lexicon
from linkwise.text.texts import Texts

_ROWS_AT_ONCE = 20_000


def searchable_base(corpus: Corpus, indexing: Indexing | None = None) -> View:
    """One to serve."""
    rows = rows_of(corpus.records)
    indexing = indexing or Indexing(corpus.lexicon.analyser.language)
    with ThreadPoolExecutor(1) as pool:
        arrays = pool.submit(_search_arrays, corpus, rows, indexing)
        base = build_base(corpus, rows)
    search = SearchIndex.restore(indexing.facts, arrays.result(), base.words, base.catalogue)
    return replace(base, search=search)


def write_base(
    corpus: Corpus, indexing: Indexing, revision: int, folder: Path, add: Callable[[View], View]
) -> None:
    """Save a `searchable_base`, with the spaces that `add` gives it, on two cores."""
    rows = rows_of(corpus.records)

    def write_search() -> None:
        write_arrays(folder, prefixed("search", _search_arrays(corpus, rows, indexing)))

    with aside(write_search):
        facts = _write(add(build_base(corpus, rows)), revision, folder)
    write_bundle(folder, facts | {"search": indexing.facts}, {})


def _search_arrays(corpus: Corpus, rows: dict[str, int], indexing: Indexing) -> Arrays:
    return SearchIndex.base_arrays(corpus.records, rows, corpus.texts, corpus.lexicon, indexing)


def with_version(base: View, version: Version) -> View:
    """Add a version's vector spaces to a base that was built with its analyser."""
    catalogue = base.catalogue
    placement = Placement.build(version, catalogue, base.words, base.graph)
    spaces = {name: space for name, space in base.spaces.items() if name in ENCODED}
    variances = None
    for name in version.models:
        vectors, *totals = spooled_each(_positions(placement, name, catalogue.base_documents))
        spaces[name] = Space.build(vectors, catalogue.size)
        if totals:
            variances = padded(totals[0], catalogue.size, np.nan)
    return replace(base, placement=placement, spaces=spaces, variances=variances)


def _positions(placement: Placement, model: str, documents: int) -> Iterator[list[Floats]]:
    """By block of rows: their vectors, and their total variances if the model has any."""
    for block in slices(documents, _ROWS_AT_ONCE):
        embedding = placement.embedding(model, np.arange(block.start, block.stop))
        has_variance = embedding.text_variance is not None
        yield [embedding.vectors, *([total_variance(embedding)] if has_variance else [])]


def with_encodings(
    base: View, encodings: Encodings | None, drafts: DraftEncoder | None = None
) -> View:
    """Add the pretrained encoder's spaces, for the texts that have been encoded."""
    if encodings is None or not base.catalogue.base_documents:
        return base
    spaces = encoded_spaces(encodings, base.catalogue, base.graph, drafts)
    return replace(base, spaces={**base.spaces, **spaces})


def empty_base(
    analyser: Analyser, version: Version | None = None, indexing: Indexing | None = None
) -> View:
    base = searchable_base(Corpus([], Lexicon.of_terms(analyser, []), Texts.of([])), indexing)
    return with_version(base, version) if version else base


def save_base(base: View, revision: int, folder: Path) -> None:
    write_bundle(folder, _write(base, revision, folder), {})


def _write(base: View, revision: int, folder: Path) -> dict[str, Any]:
    """Its files. Returns the facts for their manifest."""
    folder.mkdir(exist_ok=True)
    lexicon = base.words.lexicon
    arrays = {
        **prefixed("catalogue", base.catalogue.export()),
        **prefixed("lexicon", lexicon.arrays),
        **prefixed("words", base.words.export()),
        **prefixed("graph", base.graph.export()),
        **prefixed("phrases", base.names.export()),
        **prefixed("fields", base.fields.base.export()),
    }
    if base.search:
        arrays |= prefixed("search", base.search.export())
    if base.placement:
        arrays |= prefixed("placement", base.placement.export())
    if base.variances is not None:
        arrays["variances"] = base.variances
    for name, space in base.spaces.items():
        arrays |= prefixed(f"space.{name}", space.save(folder / f"{name}.faiss"))
    facts = {
        "layout": LAYOUT,
        "revision": revision,
        "analyser": lexicon.analyser.export(),
        "search": base.search and base.search.indexing.facts,
        "spaces": [name for name in base.spaces if name not in ENCODED],
    }
    if isinstance(encoded := base.spaces.get(ENCODER), EncodedSpace):
        facts[ENCODER] = encoded.facts
    write_arrays(folder, arrays)
    return facts


def load_base(folder: Path, version: Version | None, encoder: DraftEncoder | None = None) -> View:
    """`version` is the one that it was built with, or None to leave its spaces out. The
    pretrained encoder's are left out too, unless `encoder` has the name that they were made by.
    """
    bundle = read_bundle(folder)
    facts, arrays = bundle.facts, bundle.arrays
    if facts["layout"] != LAYOUT:
        raise DamagedArtefactError(f"Base {folder.name} was built by another release.")
    catalogue = Catalogue.restore(section("catalogue", arrays))
    lexicon = Lexicon(Analyser.restore(facts["analyser"]), section("lexicon", arrays))
    words = Words.restore(lexicon, section("words", arrays), catalogue.size)
    search = section("search", arrays)
    base = View(
        catalogue=catalogue,
        words=words,
        search=SearchIndex.restore(facts["search"], search, words, catalogue) if search else None,
        graph=Graph.restore(section("graph", arrays)),
        names=NameIndex.restore(section("phrases", arrays), catalogue),
        fields=Fields(catalogue.map, (FieldIndex.restore(section("fields", arrays)),)),
    )

    def stored(name: str) -> tuple[Path, Arrays, int]:
        return folder / f"{name}.faiss", section(f"space.{name}", arrays), catalogue.size

    if encoder and ENCODER in facts and facts[ENCODER]["name"] == encoder.name:
        encoded = {n: EncodedSpace.restore(*stored(n), facts[ENCODER], encoder) for n in ENCODED}
        base = replace(base, spaces=encoded)
    if version is None:
        return base
    spaces = {**base.spaces, **{name: Space.load(*stored(name)) for name in facts["spaces"]}}
    placement = Placement.restore(version, section("placement", arrays))
    return replace(base, placement=placement, spaces=spaces, variances=arrays.get("variances"))
