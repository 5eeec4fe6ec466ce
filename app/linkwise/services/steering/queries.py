"""What readers ask, and which results they open."""

from typing import Annotated, NotRequired

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict  # the one that pydantic reads before Python 3.12

from linkwise.errors import InvalidInputError
from linkwise.ids import DocumentId
from linkwise.services.backend import Backend
from linkwise.services.documents.inputs import Text
from linkwise.services.documents.stored import require_admitted
from linkwise.services.steering.query_log import as_counted
from linkwise.store.collections import get_collection
from linkwise.store.query_counts import commonest_queries, opened_documents
from linkwise.store.search_settings import read_search_settings


class Click(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"q": "standby", "id": "runbooks/failover"}]},
    )

    q: Text = Field(description="What the reader searched for")
    id: DocumentId = Field(description="The result that they opened")


class QueryCount(TypedDict):
    q: Annotated[str, Field(description="In lower case", examples=["restore a backup"])]
    searches: int
    unanswered: Annotated[int, Field(description="Those in which no result held all the words")]
    clicks: int
    opened: NotRequired[Annotated[dict[str, int], Field(description="The clicks, by id")]]


class QueryCounts(TypedDict):
    results: Annotated[list[QueryCount], Field(description="Commonest first")]
    log_days: Annotated[int, Field(description="The search setting. With 0, nothing is counted")]


def count_click(backend: Backend, collection: str, click: Click) -> None:
    if not as_counted(click.q):
        raise InvalidInputError("q: needs the words that were searched for")
    with backend.database.reading() as connection:
        collection_id = get_collection(connection, collection).id
        document = require_admitted(connection, collection_id, click.id, backend.caller.filter)
        is_logged = read_search_settings(connection, collection_id).get("log_days")
    if is_logged:
        backend.query_log.count_click(collection_id, click.q, document.id)


def list_queries(
    backend: Backend, collection: str, days: int, rows: slice, *, unanswered: bool, opened: bool
) -> QueryCounts:
    backend.query_log.write()
    with backend.database.reading() as connection:
        id = get_collection(connection, collection).id
        log_days = read_search_settings(connection, id).get("log_days", 0)
        days = min(days, log_days)
        found = commonest_queries(connection, id, days, rows, unanswered=unanswered)
        ids = opened_documents(connection, id, days, [row.q for row in found]) if opened else {}
    results = [
        QueryCount(q=q, searches=searches, unanswered=min(max(missed, 0), searches), clicks=clicks)
        for q, searches, missed, clicks in found
    ]
    for result in results if opened else ():
        result["opened"] = ids[result["q"]]
    return QueryCounts(results=results, log_days=log_days)
