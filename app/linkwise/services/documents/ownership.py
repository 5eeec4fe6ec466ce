"""Who wrote each key of a document's metadata, so that a writer can replace its own and no others.

`Owners` has the shape of the metadata, with an owner's name in place of each value that has one.
"""

from linkwise.errors import InvalidInputError
from linkwise.readers.sites.publishing.inheritance import merged
from linkwise.records import Metadata
from linkwise.store.documents import Owners, same_json
from linkwise.validation import shorten

MARKUP = "markup"
"""The owner of the keys that were read from a document's own front matter."""
LONGEST_NAME = 100


def all_owned(metadata: Metadata, owner: str) -> Owners:
    return {
        key: all_owned(value, owner) if _has_keys(value) else owner
        for key, value in metadata.items()
    }


def restated(
    metadata: Metadata, owners: Owners, owner: str, stated: Metadata
) -> tuple[Metadata, Owners]:
    """The metadata and its owners, once `owner` has replaced the keys that it had by `stated`."""
    others = _without(metadata, owners, owner)
    whole = merged(others, stated) if others else stated
    kept = still_owned(still_owned(owners, metadata, others), others, whole)
    return whole, merged(kept, all_owned(stated, owner))


def still_owned(owners: Owners, old: Metadata, new: Metadata) -> Owners:
    """A key keeps its owner for as long as nobody else changes its value."""
    kept: Owners = {}
    for key, owner in owners.items():
        if key not in old or key not in new:
            continue
        if isinstance(owner, str):
            if same_json(old[key], new[key]):
                kept[key] = owner
        elif _has_keys(new[key]) and (inner := still_owned(owner, old[key], new[key])):
            kept[key] = inner
    return kept


def check_owners(owners: Owners, metadata: Metadata) -> None:
    """Passes over keys that the metadata lacks, as after an edit of an export."""
    for key in owners.keys() & metadata.keys():
        owner = owners[key]
        if isinstance(owner, dict) and isinstance(metadata[key], dict):
            check_owners(owner, metadata[key])
        elif not isinstance(owner, dict) and not _is_name(owner):
            raise InvalidInputError(
                f"metadata_owners: the owner of {shorten(key)!r} must be a name "
                f"of 1 to {LONGEST_NAME} characters"
            )


def _without(metadata: Metadata, owners: Owners, owner: str) -> Metadata:
    kept: Metadata = {}
    for key, value in metadata.items():
        held_by = owners.get(key)
        if not _has_keys(value):
            if held_by != owner:
                kept[key] = value
        elif inner := _without(value, held_by if isinstance(held_by, dict) else {}, owner):
            kept[key] = inner
    return kept


def _has_keys(value: object) -> bool:
    return isinstance(value, dict) and bool(value)


def _is_name(owner: object) -> bool:
    return isinstance(owner, str) and 0 < len(owner) <= LONGEST_NAME
