"""`linkwise train`."""

import time
from typing import TYPE_CHECKING, Annotated, Any

import typer

from linkwise.cli.output import print_json, progress_bar, say
from linkwise.cli.remote import AsJson, Collection, Url, connect, parse_object
from linkwise.messages import printable
from linkwise.models.registry import MODELS

if TYPE_CHECKING:
    from linkwise.client import Client, Job

_WAITS = {
    "worker": "No worker is running: start `linkwise worker`",
    "retry": "An attempt failed; trying again",
    "turn": "Waiting its turn",
    None: "Waiting for a worker",
}
_AWAITED_DOCUMENTS, _AWAITED_SECONDS = 10_000, 120


def train(
    model: Annotated[
        list[str] | None,
        typer.Option(help=f"One of {', '.join(MODELS)}; repeat it for several."),
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="For stemming and stop words, or auto.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Of the training's random choices.")] = None,
    settings: Annotated[
        str | None,
        typer.Option(metavar="JSON", help="The body of POST /train; null resets a setting."),
    ] = None,
    wait: Annotated[bool, typer.Option(help="Follow the job to its end.")] = True,
    url: Url = None,
    collection: Collection = "default",
    as_json: AsJson = False,
) -> None:
    """Train a new version of the collection's models. Settings keep their last values."""
    body: dict[str, Any] = parse_object("--settings", settings) or {}
    if model:
        if "models" in body:
            raise typer.BadParameter("name the models in --model or in --settings, not both")
        body["models"] = {name: {} for name in model}
    body |= {k: v for k, v in {"language": language, "seed": seed}.items() if v is not None}
    with connect(url, collection) as client:
        job = client.train(body or None)
        try:
            job = follow(client, job) if wait else job
        except KeyboardInterrupt:
            say(f"Job {job['id']} goes on. DELETE /jobs/{job['id']} cancels it.", aside=True)
            raise
    if as_json:
        print_json(job)
    else:
        say(
            f"Version {job['version']} is trained and in use."
            if wait
            else f"Queued job {job['id']}."
        )


def follow(client: "Client", job: "Job") -> "Job":
    """Wait for a training, and for a small collection's review queue, with a progress bar."""
    with progress_bar() as bar:
        task = bar.add_task(_status(job), total=1)

        def update(job: "Job") -> None:
            bar.update(task, completed=job["progress"], description=printable(_status(job)))

        job = client.wait(job, on_progress=update)
        if client.request("GET", "/models")["results"][0]["documents"] <= _AWAITED_DOCUMENTS:
            bar.update(task, description="Looking for missing links", total=None)
            deadline = time.monotonic() + _AWAITED_SECONDS
            while not client.missing_links(limit=1)["ready"] and time.monotonic() < deadline:
                time.sleep(0.1)
    for note in job.get("notes", ()):
        say(note, aside=True)
    return job


def _status(job: "Job") -> str:
    if job["state"] == "queued":
        return _WAITS[job.get("waiting_for")]
    if job.get("stalled"):
        return "The worker has gone silent"
    return f"Training: {job['stage'] or 'starting'}"
