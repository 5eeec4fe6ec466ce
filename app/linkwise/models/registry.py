"""Every model, declared once. Its parts are import paths, so that `--help` need not load them."""

from typing import TYPE_CHECKING, Literal, NamedTuple


class Declaration(NamedTuple):
    settings: str
    inference: str
    trainer: str
    has_topics: bool = False
    by_default: bool = False


# By the name that requests and artefacts use. Where nothing else decides, an earlier one is chosen.
MODELS = {
    "geld": Declaration(
        settings="linkwise.models.settings:GeldSettings",
        inference="linkwise.models.geld:Geld",
        trainer="linkwise_worker.fitting.geld:fit_geld",
        by_default=True,
    ),
    "adjenc": Declaration(
        settings="linkwise.models.settings:AdjEncSettings",
        inference="linkwise.models.adjenc:AdjacentEncoder",
        trainer="linkwise_worker.fitting.adjenc.trainer:fit_adjenc",
        has_topics=True,
    ),
    "adjenc-x": Declaration(
        settings="linkwise.models.settings:AdjEncSettings",
        inference="linkwise.models.adjenc:AdjacentEncoder",
        trainer="linkwise_worker.fitting.adjenc.trainer:fit_adjenc_x",
        has_topics=True,
        by_default=True,
    ),
}
TOPIC_MODELS = tuple(name for name, model in MODELS.items() if model.has_topics)

ENCODER, GELD_ENCODER = "encoder", "geld-encoder"
ENCODED = (ENCODER, GELD_ENCODER)
"""The spaces of the pretrained encoder. They are not trained, and so are no part of a version."""

if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal["auto", *sorted(MODELS), *ENCODED]
