"""What each caller may ask. A route that is not named here is a write, closed to filtered keys."""

from linkwise.errors import ForbiddenError
from linkwise.services.caller import Caller, Role

PROBES = ("/healthz", "/readyz")
_PAGES = ("/", "/docs", "/openapi.json", "/favicon.ico")
_ASSETS = ("/console/", "/docs/")
_POST_QUERIES = (
    "/similar",
    "/suggest-links",
    "/write-links",
    "/search",
    "/passages",
    "/embed",
    "/v1/embeddings",
    "/lookup",
    "/preview-documents",
    "/clicks",
)
_REVIEWS = {("POST", "/feedback")}
_OWNERS_READS = ("/queries",)
# They would tell of a field that a key hides.
_ON_ALL_FIELDS = ("/preview-documents", "/search-settings")
_ROLES: tuple[Role, ...] = ("read", "review", "write")

# These name no collection in the query string, or need not. Each checks for itself.
_ACROSS_COLLECTIONS = {"/whoami", "/collections", "/collections/{name}", "/jobs/{id}", "/search"}

FILTERED = {
    ("GET", "/whoami"),
    ("GET", "/collections"),
    ("GET", "/documents"),
    ("GET", "/documents/{id}"),
    ("GET", "/export"),
    ("GET", "/feedback"),
    ("POST", "/feedback"),
    ("GET", "/search"),
    ("POST", "/search"),
    ("POST", "/clicks"),
    ("GET", "/passages"),
    ("POST", "/passages"),
    ("GET", "/fields"),
    ("GET", "/similar/{id}"),
    ("POST", "/similar"),
    ("GET", "/suggest-links"),
    ("POST", "/suggest-links"),
    ("POST", "/write-links"),
    ("GET", "/variance"),
    ("GET", "/variance/{id}"),
    ("GET", "/map"),
    ("GET", "/audit"),
}
"""The routes whose whole reply honours a key's filter."""


def is_public(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") and (path in PROBES + _PAGES or path.startswith(_ASSETS))


def changes_nothing(method: str, path: str) -> bool:
    return method in ("GET", "HEAD") or (method == "POST" and path in _POST_QUERIES)


def manages_keys(path: str) -> bool:
    return path == "/keys" or path.startswith("/keys/")


def role_for(method: str, path: str) -> Role:
    if changes_nothing(method, path) and path not in _OWNERS_READS:
        return "read"
    return "review" if (method, path) in _REVIEWS else "write"


def check_role(caller: Caller, method: str, path: str) -> None:
    """Comes before routing, so `path` is the request's own. `check_scope` guards /keys."""
    needed = role_for(method, path)
    if _ROLES.index(caller.role) < _ROLES.index(needed) and not manages_keys(path):
        detail = f"A {caller.role} key cannot do this; it needs a {needed} key"
        raise ForbiddenError(f"{detail} or LINKWISE_API_KEY", code="read_only_key")


def check_scope(caller: Caller, method: str, route: str, collection: str) -> None:
    """`route` is a path as the OpenAPI schema has it."""
    if manages_keys(route) and not caller.manages_keys:
        advice = ": start the server with one" if caller.kind == "anonymous" else ""
        raise ForbiddenError(f"Only LINKWISE_API_KEY manages keys{advice}", code="api_key_required")
    if caller.key is None:
        return
    if route == "/metrics" and caller.collections is not None:
        detail = "/metrics covers every collection, and this key is limited to some"
        raise ForbiddenError(detail, code="collection_not_allowed")
    if route not in _ACROSS_COLLECTIONS:
        check_collection(caller, collection)
    if (method, route) not in FILTERED:
        refuse_filtered(caller, f"{method} {route}")
    if caller.fields is not None and route in _ON_ALL_FIELDS:
        detail = f"{method} {route} draws on all metadata, so it is closed to a key with `fields`"
        raise ForbiddenError(detail, code="field_not_allowed")


def check_writer(caller: Caller, what: str) -> None:
    if caller.role != "write":
        detail = f"Only a write key or LINKWISE_API_KEY {what}"
        raise ForbiddenError(detail, code="read_only_key")


def check_collection(caller: Caller, collection: str) -> None:
    if not caller.may_use(collection):
        detail = f"This key is not for the collection {collection!r}; see GET /whoami"
        raise ForbiddenError(detail, code="collection_not_allowed")


def refuse_filtered(caller: Caller, what: str) -> None:
    if caller.filter is not None:
        detail = f"{what} draws on the whole collection, so it is closed to a key with a filter"
        raise ForbiddenError(detail, code="filtered_key")
