"""Fit the weights of the signs that a file is the one meant, on sites put through an upheaval."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.check.upheaval import Upheaval
from linkwise.cli.checking.faults import Judge
from linkwise.cli.checking.history import History
from linkwise.cli.checking.repairs.files import FileFinder
from linkwise.cli.checking.repairs.weights import WEIGHTS

_DECAY = 0.02


def cases(site: Path, seed: int) -> Iterator[tuple[np.ndarray, int]]:
    """The signs of each candidate, after a row for none; and the right row."""
    with tempfile.TemporaryDirectory() as scratch:
        upheaval = Upheaval(site, Path(scratch, site.name), seed, with_git=False)
        pages, truths = upheaval.after, upheaval.truths
        judge = Judge(pages)
        faults = [fault for id in pages.checked for fault in judge.faults(id)]
        for gap, candidates in FileFinder(faults, pages, History(None, pages)).weighed():
            keys = ((link.page, link.number) for link in gap.links)
            for target, _ in Counter(truths[k].target for k in keys if k in truths).most_common(1):
                rows = [[signs[name] for name in WEIGHTS] for signs in candidates.values()]
                ids = [None, *candidates]
                yield (
                    np.array([[0.0] * len(WEIGHTS), *rows]),
                    ids.index(target) if target in ids else 0,
                )


def fit(all_cases: list[tuple[np.ndarray, int]]) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = _DECAY * weights @ weights, 2 * _DECAY * weights
        for signs, right in all_cases:
            chances = softmax(signs @ weights)
            total -= np.log(chances[right])
            gradient += chances @ signs - signs[right]
        return total, gradient

    return minimize(loss, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B").x


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.check.weights", description=__doc__)
    parser.add_argument("sites", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=6)
    options = parser.parse_args()
    runs = ((site.resolve(), seed) for site in options.sites for seed in range(options.seeds))
    weights = fit([case for site, seed in runs for case in cases(site, seed)])
    for name, weight in zip(WEIGHTS, weights, strict=True):
        print(f'    "{name}": {weight:.1f},')


if __name__ == "__main__":
    main()
