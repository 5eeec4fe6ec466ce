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


class TaskQuality(BaseModel):
    queries: int = Field(description="Held-out queries, none of them used for fitting or tuning.")
    methods: dict[str, MethodScore] = Field(
        description="By `ranker`, `blend`, `similar`, each model's name, `tfidf`, `adamic-adar`."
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
    calibrated: bool = Field(description="Whether a learnt ranker suggests links.")
    quality: QualityReport
    notes: list[str] = Field(default=[], description="What its training had to do differently.")
