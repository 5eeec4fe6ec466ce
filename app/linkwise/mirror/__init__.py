"""A collection's copy in OpenSearch: keeping it in step, and querying it. It needs that extra."""

from linkwise.mirror.cluster import connect_opensearch
from linkwise.mirror.keeper import Mirror
from linkwise.mirror.layout import Layout
from linkwise.mirror.queries import MirrorQueries

__all__ = ["Layout", "Mirror", "MirrorQueries", "connect_opensearch"]
