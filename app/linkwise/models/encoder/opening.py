"""Open the encoder that the settings name."""

from linkwise.models.encoder.files import files_checksum
from linkwise.models.encoder.interface import TextEncoder, Usage
from linkwise.models.encoder.onnx import open_local
from linkwise.models.encoder.remote import RemoteEncoder, fingerprint_of


def open_encoder(name: str, usage: Usage, *, download: bool) -> TextEncoder:
    if usage.url:
        return RemoteEncoder(name, usage)
    return open_local(name, usage.text_prefix, download=download)


def encoder_checksum(name: str, usage: Usage) -> str:
    """It changes whenever the documents' vectors would. Empty if this machine lacks the files."""
    if usage.url:
        return fingerprint_of(name, usage)
    checksum = files_checksum(name)
    return (
        f"{fingerprint_of(name, usage)}{checksum}" if checksum and usage.text_prefix else checksum
    )
