"""A page's relative links, addressed anew for another path."""

from functools import cache

from linkwise.errors import InvalidInputError
from linkwise.folders.linking.plain_edit import ADDRESS
from linkwise.folders.linking.styles import Styles, markup_of
from linkwise.folders.linking.written import address_at
from linkwise.readers.pages.page import Reference
from linkwise.readers.pages.rewriting import Span
from linkwise.readers.sites.editing import Change
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads

_MOST_MOVED = 500


def readdressed(folder: Folder, styles: Styles, id: str, former: str) -> list[Change]:
    """The changes by which its links to pages lead from `id` where they led from `former`."""
    source = folder.source(folder.files[id])
    places = folder.map(id, source) if markup_of(folder, id) else None
    links: list[tuple[Reference, Span | None]] = (
        [*zip(places.page.references, places.references, strict=False)]
        if places
        else [(Reference(match[0], ""), match.span()) for match in ADDRESS.finditer(source)]
    )
    base = places.page.base if places else ""

    @cache
    def new_path(link: Reference) -> str | None:
        old = folder.resolve(former, link, base)
        if (
            not link.target
            or old.leads is not Leads.TO_PAGE
            or folder.resolve(id, link, base) == old
        ):
            return None
        new = styles.address(id, old.id, link, base)
        return new and new + "".join(link.target.partition("?")[1:])

    moved = []
    for link, span in links:
        path = link.target.partition("#")[0]
        if span and (new := new_path(link._replace(target=path, text=""))):
            moved.append((link, span, path, new))
    if len(moved) > _MOST_MOVED:
        detail = f"text: has {len(moved):,} links to address anew, over the limit of {_MOST_MOVED}"
        raise InvalidInputError(detail, code="limit_exceeded")
    changes = set()  # links by one label share an address
    for link, span, path, new in moved:
        if (start := address_at(source, span, link.target, link)) is not None:
            changes.add((start, start + len(path), new))
    return sorted(changes)
