"""The one format of every artefact: a flat folder of files with a checksummed JSON manifest.

Arrays are `.npy` files, mapped read-only and never unpickled.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import xxhash

from linkwise.arrays import Array, Arrays
from linkwise.arrays.spool import release_pages, track
from linkwise.errors import DamagedArtefactError, NewerFormatError

FORMAT = 1
MANIFEST = "manifest.json"
_LARGE_ARRAY = 16 << 20


@dataclass(frozen=True)
class Bundle:
    folder: Path
    facts: dict[str, Any]
    arrays: dict[str, Array]


def write_arrays(folder: Path, arrays: Arrays) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
        if array.nbytes > _LARGE_ARRAY:
            release_pages()


def write_bundle(folder: Path, facts: dict[str, Any], arrays: Arrays) -> None:
    """Save the arrays and seal the folder, with any other files that are already in it."""
    write_arrays(folder, arrays)
    files = {path.name: _checksum(path) for path in sorted(folder.iterdir())}
    content = {"facts": facts, "files": files}
    manifest = {"format": FORMAT, **content, "checksum": _content_checksum(content)}
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest))


def read_bundle(folder: Path) -> Bundle:
    """Map a bundle that `verify_bundle` has passed, or that this process wrote."""
    manifest = read_manifest(folder)
    try:
        arrays = {
            name.removesuffix(".npy"): _mapped(folder / name)
            for name in manifest["files"]
            if name.endswith(".npy")
        }
    except FileNotFoundError as error:
        raise DamagedArtefactError(f"Artefact {folder.name} has lost a file.") from error
    return Bundle(folder, manifest["facts"], arrays)


def _mapped(path: Path) -> Array:
    array = np.load(path, mmap_mode="r")
    track(array.base)
    return np.asarray(array)  # a plain view, since `np.memmap` makes all indexing slower


def verify_bundle(folder: Path) -> None:
    for name, checksum in read_manifest(folder)["files"].items():
        path = folder / name
        if not path.is_file() or _checksum(path) != checksum:
            raise DamagedArtefactError(f"{name} of artefact {folder.name} is missing or corrupt.")


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = orjson.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise NewerFormatError(
                f"Artefact {folder.name} has format {manifest['format']}, and this release of "
                f"Linkwise reads formats up to {FORMAT}. Upgrade Linkwise."
            )
        content = {"facts": manifest["facts"], "files": manifest["files"]}
        if manifest["checksum"] == _content_checksum(content):
            return manifest
    except (FileNotFoundError, orjson.JSONDecodeError, KeyError, TypeError):
        pass
    raise DamagedArtefactError(f"The manifest of artefact {folder.name} is missing or corrupt.")


def _content_checksum(content: dict[str, Any]) -> str:
    return xxhash.xxh3_128_hexdigest(orjson.dumps(content))


def _checksum(path: Path) -> str:
    digest = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
