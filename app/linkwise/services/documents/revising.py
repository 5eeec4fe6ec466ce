"""What a write makes of the document that is stored."""

from collections.abc import Iterable
from operator import itemgetter

import cython
import orjson

from linkwise.records import Metadata, hash_text
from linkwise.services.documents.inputs import DocumentInput, ReadDocument
from linkwise.services.documents.limits import check_count, check_limit, check_metadata_size
from linkwise.services.documents.ownership import restated, still_owned
from linkwise.settings import Settings
from linkwise.store.documents import Document, LinkSpan, Owners

NOTHING_STORED = Document("", 0, 0, "", [], {}, [], [], [], {}, [], {}, {}, {}, [], [], {})


def revise(id: str, stored: Document, given: DocumentInput, settings: Settings) -> Document:
    """What is stored once `given` is applied. Lists and metadata that it lacks are kept."""
    title, text = given.title or "", given.text or ""
    text_hash = hash_text(title, text)
    sections = given.sections
    if sections is None:
        sections = stored.sections if text_hash == stored.text_hash else []
    link_spans, unlinkable = _places(stored, given, text_hash == stored.text_hash)
    metadata, owners = _metadata(stored, given, settings)
    revised = Document(
        id=id,
        text_hash=text_hash,
        size=len(title.encode()) + len(text.encode()),
        title=title,
        links=_listed(id, given.links, stored.links, None),
        anchors=_anchors(stored, given),
        aliases=_listed(id, given.aliases, stored.aliases, None),
        accepted=_listed(id, given.accepted, stored.accepted, given.rejected),
        rejected=_listed(id, given.rejected, stored.rejected, given.accepted),
        metadata=metadata,
        sections=sections,
        fragments=stored.fragments if given.fragments is None else given.fragments,
        reviewers=given.reviewers or {},
        verdicts=given.verdicts or {},
        link_spans=link_spans,
        unlinkable=unlinkable,
        metadata_owners=owners,
    )
    revised = with_verdicts_of(stored, revised, given)
    added = [given.renamed_from] if given.renamed_from else []
    if isinstance(given, ReadDocument):
        added += given.stated_aliases
    if added:
        revised = revised._replace(aliases=distinct(revised.aliases + added, id))
        check_count("aliases", revised.aliases, settings)
    return settle(revised, settings)


def settle(document: Document, settings: Settings) -> Document:
    """Drops what it says of links and verdicts that it lacks. Raises if it is over a limit."""
    check_count("links", document.targets, settings)
    check_count("rejected", document.rejected, settings)
    if document.reviewers or document.verdicts:
        judged = {*document.accepted, *document.rejected}
        reviewers = {name: by for name, by in document.reviewers.items() if name in judged}
        verdicts = {name: each for name, each in document.verdicts.items() if name in judged}
        check_limit("verdicts", len(orjson.dumps(verdicts)), "bytes", "max_text_bytes", settings)
        document = document._replace(reviewers=reviewers, verdicts=verdicts)
    if document.fragments:
        own = set(document.links)
        fragments = {name: ids for name, ids in document.fragments.items() if ids and name in own}
        document = document._replace(fragments=fragments)
    if document.link_spans:
        own = set(document.links)
        spans = [span for span in document.link_spans if span["target"] in own]
        document = document._replace(link_spans=spans)
    if not document.anchors:
        return document
    targets = set(document.targets)
    anchors = {name: text for name, text in document.anchors.items() if name in targets}
    size = len("".join(anchors.values()).encode())
    check_limit("anchors", size, "bytes", "max_text_bytes", settings)
    return document._replace(anchors=anchors)


def with_verdicts_of(stored: Document, revised: Document, given: DocumentInput) -> Document:
    """A verdict keeps its reviewer and its details for as long as it stays the same."""
    if not (stored.reviewers or stored.verdicts):
        return revised
    same = {*stored.accepted} & {*revised.accepted} | {*stored.rejected} & {*revised.rejected}
    if given.reviewers is None:
        reviewers = {name: by for name, by in stored.reviewers.items() if name in same}
        revised = revised._replace(reviewers=reviewers)
    if given.verdicts is None:
        unwritten = same.difference(stored.links, revised.links)
        same -= {n for n in unwritten if stored.anchors.get(n) != revised.anchors.get(n)}
        verdicts = {name: each for name, each in stored.verdicts.items() if name in same}
        revised = revised._replace(verdicts=verdicts)
    return revised


@cython.cfunc
def _listed(
    id: str, new: list[str] | None, old: list[str], displaced: list[str] | None
) -> list[str]:
    if new is not None:
        return distinct(new, id) if new else new
    return distinct(old, *displaced) if displaced else old


def _places(
    stored: Document, given: DocumentInput, is_same_text: bool
) -> tuple[list[LinkSpan], list[int]]:
    """A program that edits a text and sends all else back sends places that no longer hold."""
    spans, unlinkable, text = given.link_spans, given.unlinkable, given.text or ""
    if spans is None:
        spans = stored.link_spans if is_same_text else []
    elif spans:
        spans = sorted(spans, key=itemgetter("start"))
        is_carried = not is_same_text and spans == stored.link_spans and not given.is_read
        if is_carried or not all(span["start"] < span["end"] <= len(text) for span in spans):
            return [], []
    if unlinkable is None:
        unlinkable = stored.unlinkable if is_same_text else []
    return spans, unlinkable if not unlinkable or max(unlinkable) <= len(text) else []


@cython.cfunc
def _metadata(
    stored: Document, given: DocumentInput, settings: Settings
) -> tuple[Metadata, Owners]:
    new, owners = given.metadata, given.metadata_owners
    if new is None:
        return stored.metadata, stored.metadata_owners
    if owners is None:
        return new, still_owned(stored.metadata_owners, stored.metadata, new)
    if isinstance(owners, dict):
        return new, still_owned(owners, new, new)
    merged, owners = restated(stored.metadata, stored.metadata_owners, owners, new)
    if merged is not new:
        check_metadata_size(merged, settings)
    return merged, owners


def _anchors(stored: Document, given: DocumentInput) -> dict[str, str]:
    """The words of an accepted link belong to the verdict, and stay for as long as it does."""
    if given.anchors is None:
        return stored.anchors
    if given.accepted is not None or not stored.accepted:
        return given.anchors
    kept = (name for name in stored.accepted if name in stored.anchors)
    return given.anchors | {name: given.anchors.get(name) or stored.anchors[name] for name in kept}


def distinct(names: Iterable[str], *without: str) -> list[str]:
    kept = dict.fromkeys(names)
    for name in without:
        kept.pop(name, None)
    return list(kept)
