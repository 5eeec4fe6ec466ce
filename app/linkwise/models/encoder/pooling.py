"""How the states of a text's tokens become one vector, as Sentence Transformers configures it."""

from collections.abc import Callable
from pathlib import Path

import orjson

from linkwise.arrays import Floats

POOLS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=0),
    "cls": lambda states: states[0],
    "lasttoken": lambda states: states[-1],
    "max": lambda states: states.max(axis=0),
}


def read_pooling(file: Path) -> str:
    """From `"pooling_mode": "cls"`, or else the older `"pooling_mode_cls_token": true`."""
    config = orjson.loads(file.read_bytes()) if file.exists() else {}
    flagged = [
        key.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for key, chosen in config.items()
        if key.startswith("pooling_mode_") and chosen
    ]
    asked = config.get("pooling_mode") or flagged or "mean"
    mode = asked if isinstance(asked, str) else " and ".join(asked)
    mode = mode.removesuffix("_tokens").removesuffix("_sqrt_len")  # only a vector's length differs
    if mode not in POOLS:
        raise ValueError(f"it asks for {mode} pooling, and Linkwise has {', '.join(POOLS)}")
    return mode
