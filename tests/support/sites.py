"""A site's folder, written from a dictionary and read as the importer does."""

from linkwise.readers.sites.folder import open_folder
from tests.support.files import write_files


def open_site(root, files=None, *, within=".", site=None, base_url=None):
    return open_folder(write_files(root, files or {}) / within, site=site, base_url=base_url)


def documents_of(folder):
    files = folder.files.items()
    return {id: folder.read(path) for id, path in files if not folder.left_out(path)}
