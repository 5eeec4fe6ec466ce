"""What a run is given, and how it writes a figure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Run:
    data: Path
    seeds: int

    def repeat(self, measure: Callable[[int], dict[str, float]]) -> dict[str, list[float]]:
        results = [measure(seed) for seed in range(self.seeds)]
        return {name: [result[name] for result in results] for name in results[0]}


def cell(values: Sequence[float], digits: int, paper: float | None = None) -> str:
    """`mean ± deviation (published)`, in bold where the mean is under the published figure."""
    mean = round(float(np.mean(values)), digits)
    ours = f"{mean:.{digits}f}"
    if paper is not None and mean < paper:
        ours = f"**{ours}**"
    if len(values) > 1:
        ours += f" ± {np.std(values, ddof=1):.{digits}f}"
    return ours if paper is None else f"{ours} ({paper:.{digits}f})"
