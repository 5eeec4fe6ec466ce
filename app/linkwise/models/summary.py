"""What a version says about itself in `GET /models`."""

from typing import Any, Literal

from pydantic import BaseModel, Field


class ModelSummary(BaseModel):
    dimensions: int
    metric: Literal["cosine"] = "cosine"
    settings: dict[str, Any] = Field(description="As fitted, with automatic choices filled in.")


class MethodScore(BaseModel):
    recall_at_10: float
    mrr: float
    named: float | None = Field(
        default=None, description="Recall@10 of the links whose words stand in the source's text."
    )
    unnamed: float | None = Field(default=None, description="Recall@10 of the other links.")


class TaskQuality(BaseModel):
    queries: int = Field(description="Held-out queries, none of them used for fitting or tuning.")
    named_links: int | None = Field(default=None, description="How many `named` is measured on.")
    unnamed_links: int | None = None
    methods: dict[str, MethodScore] = Field(
        description="By `ranker`, `prior`, `blend`, `similar`, model, `tfidf`, `adamic-adar`."
    )


class QualityReport(BaseModel):
    stored: TaskQuality | None = Field(
        default=None, description="Hidden links of stored documents."
    )
    unseen: TaskQuality | None = Field(
        default=None, description="Links of documents known by text alone."
    )


class LinksSince(BaseModel):
    """Links that editors wrote between the documents of the version that was active before."""

    added: int = Field(description="Accepted suggestions are not counted.")
    checked: int = Field(description="Those from the pages whose suggestions that version kept.")
    suggested: int = Field(description="Of the checked: those among their page's first ten.")


class FeedbackUsed(BaseModel):
    accepted: int = 0
    rejected: int = 0
    later: int = Field(default=0, description="Links written after a version had seen both ends.")


class VersionSummary(BaseModel):
    documents: int
    links: int
    words: int
    models: dict[str, ModelSummary]
    best_model: str = Field(description="What `auto` means on routes that need one vector space.")
    calibrated: bool = Field(
        description="Whether suggestions are calibrated on this collection, and not by the prior."
    )
    quality: QualityReport
    feedback: FeedbackUsed = Field(default=FeedbackUsed(), description="What it learnt from.")
    links_since_previous: LinksSince | None = None
    notes: list[str] = Field(default=[], description="What its training had to do differently.")
