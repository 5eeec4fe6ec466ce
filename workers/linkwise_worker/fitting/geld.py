"""Train GELD, choosing `eta` and the spectral method on held-out links."""

from dataclasses import replace

import numpy as np

from linkwise.arrays import Floats, Sparse
from linkwise.arrays.spool import spooled
from linkwise.models.geld import Geld, UpdateRule, with_prominence
from linkwise.models.geld_solver import Solver, merged, side_by_side
from linkwise.models.holdout import hold_out
from linkwise.models.settings import GeldSettings
from linkwise_worker.fitting.interface import DocumentNetwork, Fit, FitContext
from linkwise_worker.fitting.matrices import column_sizes, damped_counts, either_way
from linkwise_worker.fitting.sizes import prominence_for, sized_geld
from linkwise_worker.fitting.word_vectors.choice import word_vectors

_USUAL_LINK_WEIGHT = {"paper": 1, "adapted": 1 / 3}
"""`linked` word vectors have done some of the links' work."""
_LARGE_FROM, _LARGE_STEPS = 30_000, 10
_SHORT_TEXT = 20
"""Mean distinct words up to which PMI is worth trying. It costs the square of the length."""
_WORD2VEC_TOKENS = {"skip-gram": 3_000_000, "cbow": 20_000_000}
"""What automatic passes add up to. Skip-gram does much more work for each token."""


def fit_geld(network: DocumentNetwork, settings: GeldSettings, context: FitContext) -> Fit:
    settings = sized_geld(settings, network.counts.shape[0])
    dimensions = int(settings.dimensions)
    if settings.word_vectors in _WORD2VEC_TOKENS and settings.word_epochs == "auto":
        passes = _WORD2VEC_TOKENS[settings.word_vectors] // max(len(network.tokens), 1)
        settings = settings.model_copy(update={"word_epochs": min(max(passes, 3), 200)})
    links = network.links if settings.directed else either_way(network.links)
    automatic = "auto" in (settings.eta, settings.word_vectors)
    holdout = hold_out(links, context.seed) if automatic else None

    adapted = settings.form == "adapted"
    sources = [settings.word_vectors]
    if settings.word_vectors == "auto":
        sources = ["linked" if adapted else "lsa"]
        if holdout and _texts_are_short(network.counts):
            sources.append("pmi")
    first_half = replace(context, progress=lambda done: context.progress(done / 2))
    counts = damped_counts(network.counts) if adapted else network.counts
    visible = replace(network, links=holdout.links) if holdout else network
    prominence = prominence_for(settings, network, dimensions)
    schedule = settings.delta, settings.gamma, settings.epochs
    rule = UpdateRule(0, *schedule, settings.directed, adapted, prominence)
    steps = rule.steps
    if context.is_rough or (adapted and network.counts.shape[0] >= _LARGE_FROM):
        steps = merged(steps, _LARGE_STEPS)

    def trial(source: str) -> tuple[float, GeldSettings, Floats, Solver]:
        chosen = settings.model_copy(update={"word_vectors": source})
        of_words = chosen.model_copy(update={"dimensions": dimensions - int(prominence > 0)})
        vectors = word_vectors(visible, of_words, first_half)
        vectors = np.pad(vectors, ((0, 0), (0, int(prominence > 0))))
        solver = Solver(counts, vectors)
        if chosen.eta == "auto":
            score, eta = solver.best_eta(links, holdout, steps, _USUAL_LINK_WEIGHT[chosen.form])
        else:
            score, eta = solver.score(holdout, chosen.eta, steps) if holdout else 0, chosen.eta
        return score, chosen.model_copy(update={"eta": eta}), vectors, solver

    _, settings, vectors, solver = max(map(trial, sources), key=lambda tried: tried[0])
    context.progress(0.5)
    rule = replace(rule, eta=float(settings.eta))
    solved = []
    for slab in solver.slabs(links, rule.eta, steps):
        solved.append(spooled([slab]))
        context.progress(0.5 + len(solved) / len(solver.cuts) / 2)
    fitted = with_prominence(side_by_side(solved), column_sizes(network.links), rule)
    return Fit(Geld(rule, vectors, solver.vocabulary_variance, fitted), settings)


def _texts_are_short(counts: Sparse) -> bool:
    return bool(counts.nnz <= _SHORT_TEXT * counts.shape[0])
