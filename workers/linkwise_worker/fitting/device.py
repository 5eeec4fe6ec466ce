"""Where torch trains."""

from collections.abc import Callable
from typing import TypeVar

import torch

from linkwise.errors import TrainingError
from linkwise_worker.fitting.interface import FitContext

Result = TypeVar("Result")

_FAULTS = (RuntimeError, AssertionError, ImportError, torch.cuda.DeferredCudaCallError)


def on_device(fit: Callable[[torch.device], Result], context: FitContext) -> Result:
    """Run a fit on its device. `auto` is a CUDA GPU if one lasts the fit, and else the CPU."""
    if context.device == "auto" and torch.cuda.is_available():
        try:
            return fit(torch.device("cuda"))
        except _FAULTS as error:
            context.note(f"Trained on the CPU, since the GPU failed: {_cause(error)}")
    try:
        device = torch.device("cpu" if context.device == "auto" else context.device)
        torch.ones(1, device=device).item()
    except _FAULTS as error:
        detail = f"LINKWISE_DEVICE is {context.device!r}, which torch cannot use: {_cause(error)}"
        raise TrainingError(detail) from error
    return fit(device)


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0][:200]
