"""From a page's id to what a link must say to lead there."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote, urlsplit

from linkwise.readers.formats import HTML, PAGES
from linkwise.readers.pages.page import ENTRY, Reference
from linkwise.readers.sites import paths
from linkwise.readers.sites.folder import Folder
from linkwise.readers.sites.resolution import Leads
from linkwise.readers.sites.site import Site

# What would end a URL in Markdown, HTML or a table's cell. Other scripts' letters stay readable.
_UNSAFE_IN_URL = re.compile(r"""[\0- "#%&'():<>?\[\\\]`{|}]""")
_UNSAFE_IN_NAME = re.compile(r"""[\0-\x1f"#<>\[\]`|]""")
_HOST = re.compile(r"(?:https?:)?//[^/]*", re.IGNORECASE)


def address(folder: Folder, page: str, target: str, like: Reference, base: str = "") -> str | None:
    """What a link on `page` must say to lead to `target`, or None if nothing would.

    It is in the style of the link `like`. `base` is the page's `<base href>`. `target` is a page,
    or the path of an attachment.
    """
    is_name = like.is_wikilink or bool(like.role)
    sample = like.target.partition("#")[0]
    if is_name:
        names = _names(folder, page, target, like._replace(target=sample))
        own, others = [name for name in names if not _UNSAFE_IN_NAME.search(name)], []
    else:
        origin = paths.join(page, paths.based("page", base)) if base else page
        own = [*_urls(folder, origin, target, sample.partition("?")[0])]
        others = [*_any_urls(folder, origin, target)]

    def works(written: str) -> bool | None:
        link = like._replace(target=written)
        found, verdict = folder.resolve(page, link, base), folder.built.works(page, link, base)
        is_file = target not in folder.files and (verdict or found.leads is Leads.TO_FILE)
        is_page = found.id == target and found.leads in (Leads.TO_PAGE, Leads.TO_GENERATED)
        return verdict if is_file or is_page else False

    # The sample shows that the site takes its style. Any other must be known to work.
    is_plain = not (folder.site.has_own_urls and folder.built.has_page(page))
    for written in (*own, *others):
        verdict = works(written)
        if (
            verdict is None
            and written in own
            and not (is_plain or is_name)
            and sample.startswith("../")
        ):
            return _dotted(written)  # a site's own hook may go by the dot
        if verdict or (verdict is None and (written in own or is_plain)):
            return written
    return None


def _names(folder: Folder, page: str, target: str, like: Reference) -> Iterator[str]:
    """Those that a wikilink or a generator's own tag takes."""
    sample = like.target
    whole = target if like.is_wikilink else folder.site.name_of(target)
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
    elif like.role == ENTRY:
        forms = [whole[slash.end() :] for slash in re.finditer("^|/", whole)]
    else:
        is_renamed = not target.endswith(whole)
        forms = [f"/{whole}"] if is_renamed else [relative, f"/{whole}"]
    if sample.startswith("/"):
        forms.insert(0, f"/{whole}")
    elif sample.startswith(("./", "../")):
        forms.insert(0, _dotted(relative) if like.is_wikilink or sample[1] == "/" else relative)
    if like.role == "ref":  # Hugo does not count steps up from a bundle as a path does
        forms = [form for form in forms if not form.startswith("..")]
    for form in forms:
        if paths.suffix(sample) not in PAGES:
            if like.role == "ref" and paths.is_index(form):
                yield from filter(None, [posixpath.dirname(form).removesuffix(".")])
                continue
            yield paths.stem(form)
        yield form


def _urls(folder: Folder, page: str, target: str, sample: str) -> Iterator[str]:
    site, urls = folder.site, folder.listing.urls
    host = match[0] if (match := _HOST.match(sample)) else ""
    sample = sample.removeprefix(host)
    if site.is_flat and not host:
        name = quoted(urls[target] if target in urls else site.home.path(target) or target)
        yield _dotted(name) if sample.startswith("./") else name
        return
    names_source = paths.suffix(sample) in PAGES and paths.suffix(sample) not in HTML
    is_served = site.has_own_urls and not names_source and target in urls
    for path in _endings(urls[target] if is_served else target, sample, is_url=is_served):
        if host or sample.startswith("/"):
            top = urlsplit(site.base_url).path or "/"
            top = top if (sample + "/").startswith(top) else "/"
            whole = path if is_served else _below_root(site, path)
            yield host + top + quoted(whole)
        else:
            relative = quoted(_relative(path, urls.get(page, page) if is_served else page))
            yield _dotted(relative) if sample.startswith("./") else relative


def _any_urls(folder: Folder, page: str, target: str) -> Iterator[str]:
    site, urls = folder.site, folder.listing.urls
    if not site.is_flat:
        yield quoted(_relative(target, page))
    if site.has_own_urls and page in urls:
        url = urls[target] if target in urls else _below_root(site, target)
        from_root = (urlsplit(site.base_url).path or "/") + quoted(url)
        yield from [from_root] * site.usual_link.target.startswith("/") * (not site.usual_link.role)
        yield quoted(_relative(url, urls[page]))


def _below_root(site: Site, path: str) -> str:
    """A file's path in the folder that the site serves it from."""
    return next(filter(None, (place.path(path) for place in (*site.static, site.content))), path)


def _endings(path: str, sample: str, *, is_url: bool) -> Iterator[str]:
    """A page's path or URL, ending as the sample does."""
    suffix = paths.suffix(sample)
    if is_url:
        if not (sample.endswith("/") or suffix in HTML):
            yield path.rstrip("/").removesuffix(".html")
    elif paths.stem(path) != path:
        if sample.endswith("/"):
            yield paths.as_folder(path)
        elif suffix not in PAGES:
            yield paths.stem(path)
        elif suffix in HTML and paths.suffix(path) not in HTML:
            yield paths.stem(path) + suffix
    yield path


def _relative(path: str, page: str) -> str:
    relative = paths.relative(path, page)
    return relative + "/" if path.endswith("/") or not path else relative


def _dotted(path: str) -> str:
    return path if path.startswith(("./", "../")) else f"./{path}"


def quoted(path: str) -> str:
    return _UNSAFE_IN_URL.sub(lambda match: quote(match[0], safe=""), path)
