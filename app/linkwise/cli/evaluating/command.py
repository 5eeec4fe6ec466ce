"""The options and the report of `linkwise evaluate`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from linkwise.cli.output import Cell, print_json, print_table, progress_bar, say
from linkwise.cli.remote import AsJson, Collection, Url, connect, parse_object
from linkwise.cli.results import Filter
from linkwise.errors import InvalidInputError, UnavailableError
from linkwise.messages import counted

if TYPE_CHECKING:
    from linkwise.client import Client
    from linkwise.client.evaluation import Outcome

_MEASURES = ("ndcg", "mrr", "first")
_SURE = 0.05
_PATIENCE_SECONDS = 600


def evaluate(
    file: Annotated[
        Path | None,
        typer.Argument(
            help='Lines of {"q", "relevant"}; a BEIR folder; or TREC\'s topics, with --qrels.',
            show_default=False,
        ),
    ] = None,
    qrels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The judgements of FILE's queries.")
    ] = None,
    clicks: Annotated[
        bool, typer.Option("--clicks", help="Take the judgements from the query log.")
    ] = False,
    settings: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compare these search settings, and do not store them."),
    ] = None,
    prefix: Annotated[bool, typer.Option("--prefix", help="Last words are unfinished.")] = False,
    filter: Filter = None,
    worst: Annotated[int, typer.Option(min=0, help="How many of the worst queries to show.")] = 10,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Score the search on your own questions, by its first ten results."""
    from linkwise.cli.evaluating.judgements import read_judgements, read_text
    from linkwise.client import evaluation

    if clicks == bool(file):
        raise typer.BadParameter("give either a FILE or --clicks")
    options = {"prefix": prefix or None, "filter": parse_object("--filter", filter)}
    trial = parse_object("--settings", read_text(settings)) if settings else None
    judged = read_judgements(file, qrels) if file else []
    with connect(url, collection) as client, progress_bar() as bar:
        if not (judged := judged or evaluation.clicked(client)):
            raise InvalidInputError("The query log holds no clicks. Is `log_days` set?")
        _wait_until_indexed(client)
        # The trial first, so that bad settings are refused at once.
        runs = [
            list(
                bar.track(
                    evaluation.evaluate(client, judged, settings=each, **options), len(judged)
                )
            )
            for each in ([None] if trial is None else [trial, None])
        ]
        report = _report(runs[-1], worst)
        report["unknown_ids"] = evaluation.unknown_ids(client, judged)
    if trial is not None:
        comparison = evaluation.Comparison.of(runs[1], runs[0])._asdict()
        report["compared"] = _report(runs[0], worst) | comparison
    if as_json:
        print_json(report)
    else:
        _show(report)


def _wait_until_indexed(client: "Client") -> None:
    """Straight after a large import, the scores would be those of a part of the collection."""
    deadline = None
    while pending := client.search(filter={}, limit=1)["pending"]:
        documents = counted(pending, "document")
        if deadline is None:
            say(f"Waiting for the worker to index {documents}.", aside=True)
            deadline = time.monotonic() + _PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            raise UnavailableError(f"Still not indexed: {documents}. Is a worker running?")
        time.sleep(0.5)


def _report(outcomes: Sequence["Outcome"], count: int) -> dict[str, Any]:
    from linkwise.client.evaluation import Scores

    worst = [
        {"q": each.judgement.q, "ndcg": each.ndcg, "rank": each.rank}
        | {"relevant": list(each.judgement.relevant), "found": each.found}
        for each in sorted(outcomes, key=lambda each: each.ndcg)[:count]
        if each.ndcg < 1 - 1e-9
    ]
    return {"queries": len(outcomes), **Scores.of(outcomes)._asdict(), "worst": worst}


def _show(report: dict[str, Any]) -> None:
    runs = {"Stored settings": report}
    if compared := report.get("compared"):
        runs["Your settings"] = compared
    rows: list[list[Cell]] = [
        [name, *map(run.__getitem__, _MEASURES)] for name, run in runs.items()
    ]
    print_table([f"Queries: {report['queries']:,}", *_MEASURES], rows)
    if compared:
        better, worse, p = (compared[name] for name in ("better", "worse", "p_value"))
        verdict = "Chance is an unlikely cause" if p < _SURE else "That may be chance"
        say(f"Queries that got better: {better:,}; worse: {worse:,}. {verdict} (p = {p:.2g}).")
    if worst := (compared or report)["worst"]:
        say()
        cells = (
            [
                each["ndcg"],
                str(each["rank"] or "-"),
                each["q"],
                each["relevant"][0],
                "".join(each["found"][:1]),
            ]
            for each in worst
        )
        print_table(["ndcg", "Rank", "Worst queries", "Relevant", "Found first"], cells)
    if unknown := report["unknown_ids"]:
        count = counted(len(unknown), "relevant id")
        say(f"Not in the collection: {count}, such as {unknown[0]!r}.", aside=True)
