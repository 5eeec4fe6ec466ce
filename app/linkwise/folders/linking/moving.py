"""A page's relative links, addressed anew for another path."""

from collections.abc import Iterator

from linkwise.folders.linking.plain_edit import ADDRESS
from linkwise.folders.linking.styles import Styles, markup_of
from linkwise.folders.linking.written import address_at
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites.editing import Change
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads


def readdressed(folder: Folder, styles: Styles, id: str, former: str) -> list[Change]:
    """The changes by which its links to pages lead from `id` where they led from `former`."""
    changes = set()  # links by one label share an address
    for reference, base, start in _addresses(folder, id):
        old, path = folder.resolve(former, reference, base), reference.target.partition("#")[0]
        is_moved = old.leads is Leads.TO_PAGE and folder.resolve(id, reference, base) != old
        if path and is_moved and (new := styles.address(id, old.id, reference, base)):
            changes.add((start, start + len(path), new + "".join(path.partition("?")[1:])))
    return sorted(changes)


def _addresses(folder: Folder, id: str) -> Iterator[tuple[Reference, str, int]]:
    """Each link, with the page's `<base href>` and the start of its address in the source."""
    source = folder.source(folder.files[id])
    places = folder.map(id, source) if markup_of(folder, id) else None
    if not places:
        yield from (
            (Reference(match[0], ""), "", match.start()) for match in ADDRESS.finditer(source)
        )
        return
    for reference, span in zip(places.page.references, places.references, strict=False):
        if span and (start := address_at(source, span, reference.target, reference)) is not None:
            yield reference, places.page.base, start
