"""Fit models in a process of their own, since torch and FAISS can crash when they share one."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import orjson

from linkwise.arrays import section
from linkwise.arrays.bundle import read_bundle
from linkwise.arrays.spool import release_pages
from linkwise.arrays.strings import StringIndex, Strings
from linkwise.errors import TrainingError, UnavailableError
from linkwise.index.view import View
from linkwise.models.registry import TOPIC_MODELS
from linkwise.models.settings import TrainingSettings
from linkwise.models.version import Version, restore_models
from linkwise.processes import python_command
from linkwise.settings import Settings
from linkwise.text.lexicon import Lexicon
from linkwise_worker.fitting.network import choose_vocabulary, network_of
from linkwise_worker.fitting.process import write_request

_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Fitted:
    version: Version
    """The models alone: nothing about ranking is learnt yet."""
    training: TrainingSettings
    """With every automatic choice filled in."""


class Fitting:
    """A fit that is under way, or waits for those that were started before it."""

    future: Future[Fitted]
    share = 0.0

    def result(self, progress: Callable[[float], None] = lambda share: None) -> Fitted:
        while not wait([self.future], _POLL_SECONDS).done:
            progress(self.share)
        return self.future.result()


class Fitter:
    """Fits one network after another, while its caller does other work."""

    def __init__(self, process: subprocess.Popen[bytes], settings: Settings, scratch: Path) -> None:
        self._process = process
        self._settings = settings
        self._folders = (scratch / f"fit-{number}" for number in count())
        self._queue = ThreadPoolExecutor(1)
        self.notes: list[str] = []

    def prepare(self, training: TrainingSettings) -> None:
        """Have the process import torch, if it is needed, while the first network is being made."""
        if training.chosen().keys() & TOPIC_MODELS:
            self._send(None)

    def start(
        self, base: View, training: TrainingSettings | Fitting, *, is_rough: bool = False
    ) -> Fitting:
        """Given an earlier fit, it takes that one's settings and automatic choices."""
        fitting = Fitting()
        fitting.future = self._queue.submit(self._fit, base, training, is_rough, fitting)
        return fitting

    def close(self) -> None:
        """Waits for the fit in hand, so the process should have been ended."""
        self._queue.shutdown(cancel_futures=True)

    def _fit(
        self, base: View, training: TrainingSettings | Fitting, is_rough: bool, fitting: Fitting
    ) -> Fitted:
        asked = training.result().training if isinstance(training, Fitting) else training
        folder, terms = next(self._folders), choose_vocabulary(base.words)
        network = network_of(base, terms, with_tokens=_reads_tokens(asked))
        write_request(folder / "request", network, asked, self._settings, is_rough)
        words = network.words
        del network
        release_pages()
        self._run(folder, fitting)
        shutil.rmtree(folder / "request")

        reply = read_bundle(folder / "reply")
        lexicon, catalogue = base.words.lexicon, base.catalogue
        known = [lexicon.terms[term] for term in terms.tolist()]
        version = Version(
            vocabulary=Lexicon.of_terms(lexicon.analyser, known),
            words=Strings(Strings.pack([word.encode() for word in words])),
            ids=StringIndex.of([*map(catalogue.id, range(catalogue.base_documents))]),
            signatures=np.array(catalogue.base_signatures),
            models=restore_models(reply.facts["models"], section("models", reply.arrays)),
            best_model=next(iter(asked.chosen())),
            stresses_titles=True,
        )
        return Fitted(version, TrainingSettings.model_validate(reply.facts["training"]))

    def _send(self, message: object) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):  # the process has ended, which its answers will show
            os.write(self._process.stdin.fileno(), orjson.dumps(message) + b"\n")

    def _run(self, folder: Path, fitting: Fitting) -> None:
        assert self._process.stdout is not None
        self._send(str(folder))
        for line in self._process.stdout:
            message = orjson.loads(line)
            if "error" in message:
                raise TrainingError(message["error"])
            if "unavailable" in message:
                raise UnavailableError(message["unavailable"])
            if "errno" in message:
                raise OSError(message["errno"], message["reason"])
            if "done" in message:
                return
            if "progress" in message:
                fitting.share = message["progress"]
            elif message["note"] not in self.notes:
                self.notes.append(message["note"])
        raise ChildProcessError(f"The fitting process ended with status {self._process.wait()}.")


def _reads_tokens(training: TrainingSettings) -> bool:
    sources = {getattr(model, "word_vectors", None) for model in training.chosen().values()}
    return not sources.isdisjoint(("skip-gram", "cbow"))


@contextmanager
def start_fitter(settings: Settings, scratch: Path) -> Iterator[Fitter]:
    """Start the process that serves every fit of a job, so that torch is imported once."""
    command = python_command("linkwise_worker.fitting.process")
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        fitter = Fitter(process, settings, scratch)
        try:
            yield fitter
        finally:
            process.kill()
            fitter.close()
