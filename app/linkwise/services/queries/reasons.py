"""What a reply says of a suggested link, beside its score."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.arrays import Ints
from linkwise.index.view import View
from linkwise.ranking.query import Query
from linkwise.ranking.sections import best_sections
from linkwise.ranking.suggest.anchors import Span
from linkwise.ranking.suggest.reasons import Reason
from linkwise.services.queries.ranked import SectionName

Fragment = Annotated[
    str | None,
    Field(description="The id of the heading that the link should lead to. Null for the top"),
]


@dataclass
class Evidence:
    words: Annotated[list[str], Field(description="Shared words", examples=[["backup", "standby"]])]
    neighbours: Annotated[
        list[str], Field(description="Ids of documents linked with both", examples=[["glossary"]])
    ]
    signals: Annotated[
        dict[str, float],
        Field(description="The signals that weighed most, heaviest first, each with its share"),
    ]


@dataclass
class Anchor:
    """A stretch of the source's `text`. Offsets count code points."""

    text: Annotated[str, Field(examples=["backups"])]
    start: Annotated[int, Field(examples=[10])]
    end: Annotated[int, Field(examples=[17])]
    context: Annotated[str, Field(examples=["Check the backups first."])]


class Explanation(TypedDict):
    evidence: Evidence
    anchor: Annotated[Anchor | None, Field(description="Where the source mentions the target")]
    sentence: Annotated[
        Anchor | None, Field(description="With no anchor: the sentence that the link belongs to")
    ]


def explanation(view: View, reason: Reason) -> Explanation:
    neighbours = sorted(map(view.catalogue.id, reason.neighbours.tolist()))
    evidence = Evidence(reason.words, neighbours, dict(reason.signals))
    return Explanation(
        evidence=evidence, anchor=_anchor(reason.anchor), sentence=_anchor(reason.sentence)
    )


def _anchor(span: Span | None) -> Anchor | None:
    return Anchor(**vars(span)) if span else None


def sections_of(rows: Ints, query: Query) -> list[SectionName | None]:
    sections = best_sections(query.view, rows, query.bag.terms, query.bag.weights)
    return [found and SectionName(found.id, found.title) for found in sections]
