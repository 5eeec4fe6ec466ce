"""The process behind a `Fitter`. It reads folder names, and answers in lines of JSON.

A null in place of a name asks it to import torch, and has no answer.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import orjson
from scipy import sparse

from linkwise.arrays import Arrays, Floats, Sparse, prefixed, section
from linkwise.arrays.bundle import read_bundle, read_manifest, write_bundle
from linkwise.arrays.spool import release_pages
from linkwise.errors import TrainingError, UnavailableError
from linkwise.logs import configure_logging
from linkwise.models.settings import TrainingSettings
from linkwise.models.version import export_models
from linkwise.settings import Settings
from linkwise_worker.fitting.interface import DocumentNetwork, FitContext
from linkwise_worker.fitting.trainers import fit_model
from linkwise_worker.pools import sharding

_SPARSE_PARTS = ("data", "indices", "indptr")


def write_request(
    folder: Path,
    network: DocumentNetwork,
    training: TrainingSettings,
    settings: Settings,
    is_rough: bool,
) -> None:
    facts = {
        "words": list(network.words),
        "training": training.model_dump(mode="json"),
        "is_rough": is_rough,
        "device": settings.device,
        "ray_address": settings.ray_address,
        "word_vectors": settings.word_vectors and str(settings.word_vectors),
    }
    arrays = {"tokens": network.tokens, "token_offsets": network.token_offsets}
    for name, matrix in (("counts", network.counts), ("links", network.links)):
        arrays |= prefixed(name, {part: getattr(matrix, part) for part in _SPARSE_PARTS})
    write_bundle(folder, facts, arrays)


def _matrix(arrays: Arrays, width: int) -> Sparse:
    parts = tuple(arrays[part] for part in _SPARSE_PARTS)
    return sparse.csr_array(parts, shape=(len(arrays["indptr"]) - 1, width))


def _answer(folder: Path, say: Callable[..., None]) -> None:
    with sharding(read_manifest(folder / "request")["facts"]["ray_address"], folder):
        _fit(folder, say)


def _fit(folder: Path, say: Callable[..., None]) -> None:
    request = read_bundle(folder / "request")
    facts, arrays = request.facts, request.arrays
    network = DocumentNetwork(
        counts=_matrix(section("counts", arrays), len(facts["words"])),
        links=_matrix(section("links", arrays), len(arrays["token_offsets"]) - 1),
        words=facts["words"],
        tokens=arrays["tokens"],
        token_offsets=arrays["token_offsets"],
    )
    training = TrainingSettings.model_validate(facts["training"])
    chosen = training.chosen()

    def report(finished: int, share: float) -> None:
        say(progress=float(finished + share) / len(chosen))

    word_vectors = facts["word_vectors"] and Path(facts["word_vectors"])
    models, resolved = {}, {}
    shared: dict[object, Floats] = {}
    for finished, (name, model_settings) in enumerate(chosen.items()):
        context = FitContext(
            training.seed,
            facts["device"],
            word_vectors,
            partial(report, finished),
            lambda note: say(note=note),
            shared,
            facts["is_rough"],
        )
        fit = fit_model(name, network, model_settings, context)
        models[name], resolved[name] = fit.model, fit.settings.model_dump(mode="json")
        release_pages()
    model_facts, model_arrays = export_models(models)
    write_bundle(
        folder / "reply",
        {"models": model_facts, "training": {**facts["training"], "models": resolved}},
        prefixed("models", model_arrays),
    )


def main() -> None:
    # Whatever a library prints goes to the log, not into our answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    configure_logging(Settings())
    os.environ.setdefault(
        "THP_MEM_ALLOC_ENABLE", "1"
    )  # or page faults take a fifth of torch's time

    def say(**message: object) -> None:
        answers.write(orjson.dumps(message) + b"\n")

    for line in sys.stdin.buffer:
        if (folder := orjson.loads(line)) is None:
            import_module("torch")
            continue
        try:
            _answer(Path(folder), say)
            say(done=True)
        except TrainingError as error:
            say(error=error.detail)
        except UnavailableError as error:
            say(unavailable=error.detail)
        except OSError as error:
            say(errno=error.errno, reason=error.strerror or str(error))


if __name__ == "__main__":
    main()
