"""Find the files that `LINKWISE_ENCODER` names: in a folder, or on the Hugging Face Hub."""

import hashlib
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from linkwise.models.encoder.interface import EncoderError

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
# A quantised network runs over twice as fast on a CPU, and gives nearly the same vectors.
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_LIBRARIES = ("huggingface_hub", "onnxruntime", "tokenizers")


def find_model(name: str, *, download: bool) -> tuple[Path, Path]:
    """The model's folder, and its network. `name` is a folder or `owner/model[@revision]`."""
    if not all(map(find_spec, _LIBRARIES)):
        raise EncoderError(name, "it needs the extra: pip install 'linkwise[encoder]'")
    local = Path(name).expanduser()
    if not local.is_dir() and name.startswith(("/", ".", "~")):
        raise EncoderError(name, "there is no such folder")
    for network in _NETWORKS:
        folder = local if local.is_dir() else _from_hub(name, network, download)
        if (folder / network).is_file() and (folder / TOKENIZER).is_file():
            return folder, folder / network
    raise EncoderError(name, f"it needs {TOKENIZER}, and one of {', '.join(_NETWORKS)}")


def checksums(folder: Path, network: Path) -> list[str]:
    """Of the tokenizer and the network. A file is read again only once it has changed."""
    return [*map(_checksum, [folder / TOKENIZER, *sorted(network.parent.glob(f"{network.name}*"))])]


def files_checksum(name: str) -> str:
    """Of all of a model's files. Empty if this machine lacks them."""
    try:
        folder, network = find_model(name, download=False)
        parts = checksums(folder, network)
        parts += [_checksum(folder / POOLING)] if (folder / POOLING).is_file() else []
    except (EncoderError, OSError):
        return ""
    return hashlib.sha256("".join(parts).encode()).hexdigest()


def _checksum(path: Path) -> str:
    stat = path.stat()
    return _checksum_once(path, (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))


@lru_cache(maxsize=32)
def _checksum_once(path: Path, _state: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _from_hub(name: str, network: str, download: bool) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()  # they would break the JSON log
    model, _, revision = name.partition("@")
    try:
        folder = snapshot_download(
            model,
            revision=revision or None,
            allow_patterns=[TOKENIZER, POOLING, f"{network}*"],  # large weights lie beside it
            local_files_only=not download,
        )
    except Exception as error:  # the Hub's errors, and its HTTP client's, share no base class
        raise EncoderError(name, f"it is no folder, and the download failed. {error}") from error
    return Path(folder)
