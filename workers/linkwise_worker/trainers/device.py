"""Where torch trains."""

import torch

from linkwise.errors import TrainingError


def choose_device(name: str) -> torch.device:
    """`auto` is the GPU where CUDA has one, and otherwise the CPU."""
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
