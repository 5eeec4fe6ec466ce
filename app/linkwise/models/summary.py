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
    notes: list[str] = Field(default=[], description="What its training had to do differently.")
