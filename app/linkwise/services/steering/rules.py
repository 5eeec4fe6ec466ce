"""A collection's search settings and synonyms, in the form in which a search uses them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from sqlalchemy import Connection

from linkwise.index.search import Indexing, SearchIndex
from linkwise.ranking.search.boosts import Boosts
from linkwise.services.steering.inputs import DEEPEST_FILTER, SearchSettings, read_boosts
from linkwise.store.collections import Collection
from linkwise.store.search_settings import read_search_settings
from linkwise.store.synonyms import Groups, read_synonyms
from linkwise.text.search_query import Synonyms, analyse_synonyms, words_of


@dataclass(frozen=True)
class Rules:
    revision: int = 0
    """The collection's `settings_revision`."""
    settings: SearchSettings = field(default_factory=SearchSettings.model_construct)
    groups: Groups = ()
    synonyms: Synonyms = field(default_factory=dict)
    synonyms_language: str = ""
    """The one that `groups` were read in; empty if they have yet to be."""

    def followed(self, connection: Connection, collection: Collection) -> Self:
        """Those of the collection, as `connection` sees it."""
        if self.revision == collection.settings_revision:
            return self
        settings = SearchSettings.model_validate(read_search_settings(connection, collection.id))
        rules = replace(self, revision=collection.settings_revision, settings=settings)
        groups = read_synonyms(connection, collection.id)
        return (
            rules if groups == self.groups else replace(rules, groups=groups, synonyms_language="")
        )

    def read_for(self, index: SearchIndex) -> Self:
        """With the synonyms in that index's language."""
        language = index.indexing.language
        if language == self.synonyms_language:
            return self
        synonyms = analyse_synonyms(self.groups, index.analyser)
        return replace(self, synonyms=synonyms, synonyms_language=language)

    @cached_property
    def indexing(self) -> Indexing:
        return Indexing.of(dict(self.settings))

    @cached_property
    def searchable(self) -> frozenset[str]:
        return frozenset(self.settings.searchable)

    @cached_property
    def boosts(self) -> Boosts:
        return read_boosts(self.settings.boosts, DEEPEST_FILTER)

    @cached_property
    def pins(self) -> Mapping[frozenset[str], Sequence[str]]:
        """By the `words_of` a query."""
        return {words_of(pin.q): pin.ids for pin in self.settings.pins}

    def are_served_by(self, index: SearchIndex) -> bool:
        """A field that is searched no more needs no new index."""
        language, searchable = index.indexing
        return language == self.settings.language and self.searchable.issubset(searchable)
