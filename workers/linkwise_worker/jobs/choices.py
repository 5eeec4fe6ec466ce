"""The automatic choices of the last training, which the next one keeps while they still fit."""

from typing import Any

from linkwise.index.view import View
from linkwise.installation import release
from linkwise.models.settings import TrainingSettings
from linkwise.models.version import Version

_MOST_GROWTH = 1.25
"""Of the documents or the links, either way, since the choices were made."""


class Choices:
    def __init__(self, earlier: Version | None, base: View, asked: TrainingSettings) -> None:
        settings = asked.model_dump(mode="json", exclude={"warm_start"})
        self._conditions = {"release": release(), "settings": settings}
        self._sizes = [base.catalogue.base_documents, len(base.graph.outgoing.values)]
        self.training = asked
        """What to train with."""
        last = earlier.choices if earlier and asked.warm_start else {}
        if last.get("conditions") == self._conditions and all(
            max(pair) <= _MOST_GROWTH * min(pair)
            for pair in zip(last["sizes"], self._sizes, strict=True)
        ):
            self.training = TrainingSettings.model_validate(last["training"])
            self._sizes = last["sizes"]

    def export(self, chosen: TrainingSettings) -> dict[str, Any]:
        training = chosen.model_dump(mode="json")
        return {"conditions": self._conditions, "sizes": self._sizes, "training": training}
