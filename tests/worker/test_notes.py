"""What a trainer has to say reaches the job, through the real fitting process."""

import sys

import pytest
import torch

from linkwise_worker.fitting import fitter
from tests.support import drill
from tests.support.jobs import train

WITH_A_BROKEN_GPU = """
import torch
from linkwise_worker.fitting import process
torch.cuda.is_available = lambda: True
process.main()
"""


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a CUDA that does not work")
@pytest.mark.parametrize("settings", ["postgres"], indirect=True)
def test_a_job_says_that_it_left_the_gpu(client, settings, monkeypatch):
    drill.write(client, drill.pages(11))  # enough links for a second fit, to judge the first by
    with monkeypatch.context() as patch:
        patch.setattr(fitter, "python_command", lambda _: [sys.executable, "-c", WITH_A_BROKEN_GPU])
        job = train(client, settings, {"models": {"adjenc": {"topics": 4, "epochs": 1}}})
    (note,) = job["notes"]
    assert note.startswith("Trained on the CPU, since the GPU failed") and job["error"] is None
    assert client.get("/jobs").json()["results"] == [job]
    assert client.get("/models").json()["results"][0]["notes"] == [note]
    assert client.post("/models/1/activate").json()["notes"] == []
