"""A Python client for a running Linkwise service. It loads no numerical library."""

from linkwise.client.client import Client
from linkwise.client.replies import Document, Job, Ranked, Result, Upserted, Verdict
from linkwise.client.transport import ApiError
from linkwise.errors import LinkwiseError, TrainingError, UnavailableError

__all__ = [
    "ApiError",
    "Client",
    "Document",
    "Job",
    "LinkwiseError",
    "Ranked",
    "Result",
    "TrainingError",
    "UnavailableError",
    "Upserted",
    "Verdict",
]
