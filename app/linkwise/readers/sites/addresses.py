"""From a page's id to what a link must say to lead there."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, urlsplit

from linkwise.readers.formats import HTML, PAGES
from linkwise.readers.pages.page import Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads
from linkwise.readers.sites.site import as_folder, is_index

# What would end a URL in Markdown, HTML or a table's cell. Other scripts' letters stay readable.
_UNSAFE_IN_URL = re.compile(r"""[\0- "#%&'():<>?\[\\\]`{|}]""")
_UNSAFE_IN_NAME = re.compile(r"""[\0-\x1f"#<>\[\]`|]""")
_HOST = re.compile(r"(?:https?:)?//[^/]*", re.IGNORECASE)


def address(folder: Folder, page: str, target: str, like: Reference, base: str = "") -> str | None:
    """In the style of another link. `base` is the page's `<base href>`.

    `target` is a page, or the path of an attachment.
    """
    is_name = like.is_wikilink or bool(like.role)
    sample = like.target.partition("#")[0]
    options: Iterator[str]
    if is_name:
        names = _names(folder, page, target, like._replace(target=sample))
        options = (name for name in names if not _UNSAFE_IN_NAME.search(name))
    else:
        origin = paths.join(page, paths.based("page", base)) if base else page
        options = _urls(folder, origin, target, sample.partition("?")[0])
    for written in options:
        found = folder.resolve(page, like._replace(target=written), base)
        is_file = found.leads is Leads.TO_FILE and target not in folder.files
        if is_file or (found.id == target and found.leads in (Leads.TO_PAGE, Leads.TO_GENERATED)):
            return written
    return None


def _names(folder: Folder, page: str, target: str, like: Reference) -> Iterator[str]:
    """Those that a wikilink or a generator's own tag takes."""
    sample = like.target
    whole = target if like.is_wikilink else folder.site.content.path(target) or target
    relative = _relative(target, page)
    if like.is_wikilink:
        whole = folder.site.home.path(target) or target
        forms = [posixpath.basename(target)] * ("/" not in sample) + [whole, target]
        if "/" in sample and (named := folder.resolver.note(page, sample)):
            # The vault may be a subfolder, from which its links count their paths.
            vault = paths.stem(named.id).removesuffix(paths.stem(sample))
            forms.insert(0, target.removeprefix(vault) if vault.endswith("/") else whole)
    elif like.role in ("link", "post_url"):
        forms = [whole] if like.role == "link" else [whole.rpartition("_posts/")[2]]
    else:
        forms = [relative, f"/{whole}"]
    if sample.startswith("/"):
        forms.insert(0, f"/{whole}")
    elif sample.startswith(("./", "../")):
        forms.insert(0, _dotted(relative) if like.is_wikilink or sample[1] == "/" else relative)
    for form in forms:
        if paths.suffix(sample) not in PAGES:
            if like.role == "ref" and is_index(form):
                yield posixpath.dirname(form) or "."
            yield paths.stem(form)
        yield form


def _urls(folder: Folder, page: str, target: str, sample: str) -> Iterator[str]:
    site, urls = folder.site, folder.listing.urls
    host = match[0] if (match := _HOST.match(sample)) else ""
    sample = sample.removeprefix(host)
    names_source = paths.suffix(sample) in PAGES and paths.suffix(sample) not in HTML
    is_served = site.has_own_urls and not names_source and target in urls
    for path in _endings(urls[target] if is_served else target, sample, is_url=is_served):
        if host or sample.startswith("/"):
            top = urlsplit(site.base_url).path or "/"
            top = top if (sample + "/").startswith(top) else "/"
            whole = path if is_served else site.content.path(path) or path
            yield host + top + quoted(whole)
        else:
            relative = quoted(_relative(path, urls.get(page, page) if is_served else page))
            yield _dotted(relative) if sample.startswith("./") else relative
    yield quoted(_relative(target, page))


def _endings(path: str, sample: str, *, is_url: bool) -> Iterator[str]:
    """A page's path or URL, ending as the sample does."""
    suffix = paths.suffix(sample)
    if is_url:
        if not (sample.endswith("/") or suffix in HTML):
            yield path.rstrip("/").removesuffix(".html")
    elif paths.stem(path) != path:
        if sample.endswith("/"):
            yield as_folder(path)
        elif suffix not in PAGES:
            yield paths.stem(path)
        elif suffix in HTML and paths.suffix(path) not in HTML:
            yield paths.stem(path) + suffix
    yield path


def _relative(path: str, page: str) -> str:
    relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{page}"))
    return relative + "/" if path.endswith("/") or not path else relative


def _dotted(path: str) -> str:
    return path if path.startswith(("./", "../")) else f"./{path}"


def quoted(path: str) -> str:
    return _UNSAFE_IN_URL.sub(lambda match: quote(match[0], safe=""), path)
