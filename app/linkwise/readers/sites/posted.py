"""A collection as the site of the pages that are posted to it."""

from pathlib import Path
from urllib.parse import urldefrag, urljoin

from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.listing import PageList
from linkwise.readers.sites.resolution import AWAY, Leads, Resolution
from linkwise.readers.sites.site import Site


class Posted(Site):
    """A site with no files and no generator, whose ids may be URLs, as a CMS's often are."""

    def __init__(self) -> None:
        super().__init__(Path("/collection"), Path("/collection"))

    def follow(self, page: str, reference: Reference, pages: PageList) -> Resolution | None:
        """A link to another site counts only if that page is stored."""
        path, fragment = paths.split(reference, self.heading_ids.slug)
        is_address = paths.EXTERNAL.match(path) or page.startswith(("/", "http://", "https://"))
        if reference.is_wikilink or not path or not is_address:
            return None
        try:
            url, root = urldefrag(urljoin(page, reference.target)).url, urljoin(page, "/")
        except ValueError:
            return AWAY
        bare = url.partition("?")[0].rstrip("/")
        if id := pages.first([url, bare, bare + "/"]):
            return Resolution(Leads.TO_PAGE, id, fragment)
        is_here = url.startswith(root) and not url.startswith("//")
        is_page = is_here and paths.missing_page("", bare[len(root) :], is_folder=False)
        return Resolution(Leads.NOWHERE, url, fragment) if is_page else AWAY
