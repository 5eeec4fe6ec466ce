"""Where torch trains."""

import torch

from linkwise.errors import TrainingError

_CORES = torch.get_num_threads()
_THREADS_FROM = 20_000
"""Documents. Below it a step is so short that threads gain nothing, and on a busy machine stall."""


def choose_device(name: str, documents: int) -> torch.device:
    """`auto` is the GPU where CUDA has one, and otherwise the CPU."""
    torch.set_num_threads(_CORES if documents >= _THREADS_FROM else 1)
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.ones(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch raises all three
        cause = str(error).partition("\n")[0][:200]
        raise TrainingError(
            f"LINKWISE_DEVICE is {name!r}, which torch cannot use: {cause}"
        ) from error
    return device
