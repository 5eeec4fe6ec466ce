"""Where stored documents stand among the others: their links with names resolved, both ways."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from pydantic import Field

from linkwise.store.bulk import batches
from linkwise.store.documents import Document, read_anchors, resolve_names
from linkwise.store.naming import links_to

MOST_ANCHOR_SOURCES = 100
_LONGEST_ANCHOR = 200


@dataclass
class Surroundings:
    links: Annotated[list[str], Field(description="The ids of the stored documents it links to")]
    backlinks: Annotated[list[str], Field(description="The ids of those that link to it")]
    anchors: Annotated[
        list[str], Field(description=f"The link texts of the first {MOST_ANCHOR_SOURCES} of those")
    ]


def read_surroundings(
    connection: sa.Connection, collection_id: int, stored: Sequence[Document]
) -> dict[str, Surroundings]:
    names = {name for each in stored for name in (*each.targets, *each.aliases)}
    ids = resolve_names(connection, collection_id, names) | {each.id: each.id for each in stored}
    # By target and source: the name that the link is written with.
    incoming: dict[str, dict[str, str]] = {each.id: {} for each in stored}
    own_names = [name for name, id in ids.items() if id in incoming]
    for name, source in sorted(links_to(connection, collection_id, own_names)):
        if source != ids[name]:
            incoming[ids[name]].setdefault(source, name)

    found: dict[str, Surroundings] = {}
    wanted: dict[str, list[str]] = {}
    for each in stored:
        links = {ids[name] for name in each.targets if name in ids} - {each.id}
        found[each.id] = Surroundings(sorted(links), sorted(incoming[each.id]), [])
        for source in found[each.id].backlinks[:MOST_ANCHOR_SOURCES]:
            wanted.setdefault(source, []).append(each.id)
    for sources in batches(sorted(wanted)):
        for source, anchors in sorted(read_anchors(connection, collection_id, sources).items()):
            for target in wanted[source]:
                if anchor := anchors.get(incoming[target][source]):
                    found[target].anchors.append(anchor[:_LONGEST_ANCHOR])
    return found
