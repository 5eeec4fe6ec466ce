"""What the ranked routes share: their paging, their model, and the shape of their replies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.errors import ConflictError, InvalidInputError
from linkwise.index.filters import FieldSubset, Filter
from linkwise.index.selection import Selection
from linkwise.models.version import Version
from linkwise.ranking.pages import NOTHING, Ranked, Scorer, rank
from linkwise.records import Metadata
from linkwise.services.live.catch_up import Live

AUTO = "auto"
DEEPEST_OFFSET = 10_000


class ResultPage(NamedTuple):
    limit: int = 10
    offset: int = 0
    min_score: float | None = None
    filter: Filter | None = None
    fields: FieldSubset | None = None
    """The metadata to return."""

    @property
    def end(self) -> int:
        return self.offset + self.limit

    def check_depth(self) -> None:
        if self.offset > DEEPEST_OFFSET:
            raise InvalidInputError(
                f"offset: a ranking ends at an offset of {DEEPEST_OFFSET}", code="limit_exceeded"
            )

    def of(self, first: Callable[[int], Ranked], selection: Selection) -> Ranked:
        """This page of a ranking of `selection`, whose `first` results can be asked for."""
        if self.offset and self.offset >= selection.count:
            return NOTHING
        self.check_depth()
        return self.cut(first(self.end))

    def cut(self, ranked: Ranked) -> Ranked:
        """This page of a whole ranking."""
        if self.min_score is not None:
            # In double precision, so that a score copied from a reply admits its own result.
            kept = ranked.scores.astype(np.float64) >= self.min_score
            ranked = Ranked(ranked.rows[kept], ranked.scores[kept])
        return Ranked(ranked.rows[self.offset : self.end], ranked.scores[self.offset : self.end])


class Hit(TypedDict):
    id: Annotated[str, Field(examples=["runbooks/backups"])]
    title: Annotated[str, Field(examples=["Backups"])]
    score: Annotated[float, Field(examples=[0.82])]
    metadata: Annotated[Metadata, Field(examples=[{"team": "infra"}])]


@dataclass
class SectionName:
    id: Annotated[str, Field(description="The heading's fragment", examples=["restoring"])]
    title: Annotated[str, Field(examples=["Restoring"])]


@dataclass
class Provenance:
    model: Annotated[str, Field(examples=["auto"])]
    version: Annotated[
        int | None, Field(description="Null before the first training", examples=[7])
    ]
    pending: Annotated[
        int, Field(description="Documents of a bulk load that are not indexed yet", examples=[0])
    ]


@dataclass
class Ranking(Provenance):
    results: Annotated[list[Hit], Field(description="Best first, ties by id")]


def page_of(scorer: Scorer, selection: Selection, live: Live, page: ResultPage) -> Ranked:
    return page.of(partial(rank, scorer, selection, live.view.catalogue), selection)


def hits(live: Live, ranked: Ranked) -> list[Hit]:
    shown = live.shown(ranked.rows)
    return [
        {"id": id, "title": title, "score": score, "metadata": metadata}
        for (id, title, metadata), score in zip(shown, ranked.scores.tolist(), strict=True)
    ]


def trained(version: Version | None, model: str) -> tuple[Version, str]:
    """The version and its model of that name; `auto` is the one that did best on held-out links."""
    if version is None:
        raise ConflictError(
            "This collection has no trained model yet: POST /train, and wait for the job",
            code="model_not_ready",
        )
    if model == AUTO:
        return version, version.best_model
    if model not in version.models:
        raise ConflictError(
            f"{model} is not trained in this version, which has {' and '.join(version.models)}: "
            "name it in POST /train",
            code="model_not_ready",
        )
    return version, model
