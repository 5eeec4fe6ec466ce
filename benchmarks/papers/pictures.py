"""The papers' figures: t-SNE maps, and accuracy over topics, neighbours and dimensions."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.manifold import TSNE

from benchmarks.papers.adjenc_tasks import accuracy_among_themselves
from benchmarks.papers.datasets import load
from benchmarks.papers.geld_tables import PAPER_SETTINGS
from benchmarks.papers.geld_tasks import accuracy
from benchmarks.papers.methods import Method, auto_encoder, lsa, model
from benchmarks.papers.report import Run
from linkwise.arrays import Floats

_TOPIC_METHODS: dict[str, Callable[[int], Method]] = {
    "AdjEnc": lambda size: model("adjenc", topics=size),
    "AdjEnc-X": lambda size: model("adjenc-x", topics=size),
    "Auto-encoder": auto_encoder,
    "LSA": lsa,
}
_GELD_METHODS: dict[str, Callable[[int], Method]] = {
    "GELD": lambda size: model("geld", dimensions=size, **PAPER_SETTINGS["cora"]),
    "LSA": lsa,
}
_COLOURS = {"AdjEnc": "C0", "AdjEnc-X": "C1", "Auto-encoder": "C2", "LSA": "C7", "GELD": "C3"}


def draw(run: Run) -> None:
    ds, cora = load(run.data, "cora-ds"), load(run.data, "cora")

    @cache
    def topics(name: str, size: int) -> Floats:
        return _TOPIC_METHODS[name](size)(ds.network, 0).fitted.vectors

    maps = Figure(figsize=(12, 3.2), layout="constrained")
    for axes, name in zip(maps.subplots(1, 4), _TOPIC_METHODS, strict=True):
        points = TSNE(random_state=0).fit_transform(topics(name, 64))
        axes.scatter(*points.T, c=ds.labels, cmap="tab10", s=7)
        axes.set(title=name, xticks=[], yticks=[])

    def by_topics(name: str, size: int) -> float:
        return 100 * accuracy_among_themselves(topics(name, size), ds.labels)

    def by_neighbours(name: str, count: int) -> float:
        return 100 * accuracy_among_themselves(topics(name, 64), ds.labels, count)

    def by_dimensions(name: str, size: int) -> float:
        vectors = _GELD_METHODS[name](size)(cora.network, 0).fitted.vectors
        return accuracy(vectors, cora.labels, 0.5, 0)

    curves = Figure(figsize=(12, 3.4), layout="constrained")
    left, middle, right = curves.subplots(1, 3)
    _plot(left, "DS, 10-NN", "Topics", [16, 32, 64, 128, 256], [*_TOPIC_METHODS], by_topics)
    _plot(
        middle, "DS, 64 topics", "Neighbours", [1, 5, 10, 20, 40], [*_TOPIC_METHODS], by_neighbours
    )
    sizes = [20, 40, 80, 160, 320]
    _plot(right, "Cora, SVM on half", "Dimensions", sizes, [*_GELD_METHODS], by_dimensions)

    run.pictures.mkdir(parents=True, exist_ok=True)
    for name, figure in (("papers-tsne.png", maps), ("papers-curves.png", curves)):
        figure.savefig(run.pictures / name, dpi=90)
        print(f"\nWrote {run.pictures / name}")


def _plot(
    axes: Axes,
    title: str,
    varied: str,
    values: Sequence[int],
    names: Sequence[str],
    measure: Callable[[str, int], float],
) -> None:
    for name in names:
        found = list(map(partial(measure, name), values))
        axes.plot(list(map(str, values)), found, "o-", color=_COLOURS[name], label=name)
    axes.set(title=title, xlabel=varied, ylabel="Accuracy, %")
    axes.legend()
