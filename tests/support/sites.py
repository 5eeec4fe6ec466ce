"""A site's folder, written from a dictionary and read as the importer does."""

from linkwise.readers.formats import PAGES, format_of
from linkwise.readers.sites.detection import find_site
from linkwise.readers.sites.folder import Folder, walk
from tests.support.files import write_files


def open_site(root, files=None, *, within=".", site=None, base_url=None):
    root = write_files(root, files or {}) / within
    pages = [path for path in walk(root, (), print) if format_of(path) in PAGES]
    return Folder(root, pages, site=find_site(root, site, base_url))


def documents_of(folder):
    files = folder.files.items()
    return {id: folder.read(path) for id, path in files if not folder.left_out(path)}
