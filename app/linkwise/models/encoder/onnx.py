"""Turn a text into a vector with ONNX Runtime."""

import hashlib
import os
from pathlib import Path

import numpy as np
import orjson

from linkwise.arrays import Floats, unit_rows
from linkwise.models.encoder.files import POOLING, TOKENIZER, checksums, find_model
from linkwise.models.encoder.interface import EncoderError, Texts
from linkwise.models.encoder.pooling import POOLS, read_pooling

MOST_TOKENS = 256
_READ_CHARACTERS = 16 * MOST_TOKENS


class Encoder:
    """A `TextEncoder` that runs on this machine's CPU."""

    batch = 1  # a batch gains nothing there, and loses the padding

    def __init__(self, folder: Path, network: Path, text_prefix: str) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding, tokenizer.truncation = None, Truncation(MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        outputs = [entry.name for entry in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        pooling = read_pooling(folder / POOLING)
        self._pool = POOLS[pooling]

        self.dimensions = len(self._run(self._tokenizer.encode("probe").ids))
        spelt = {"mean": False, "cls": True}.get(pooling, pooling)  # as in stored fingerprints
        parts = [MOST_TOKENS, spelt, *checksums(folder, network), *filter(None, [text_prefix])]
        self.fingerprint = hashlib.sha256(orjson.dumps(parts)).hexdigest()

    def encode_all(self, texts: Texts, prefix: str, patience: float) -> list[Floats]:
        return [self.encode(title, text, prefix) for title, text in texts]

    def encode(self, title: str, text: str, prefix: str = "") -> Floats:
        """Of length 1; zero for a text that is blank, or mostly in a script the model lacks."""
        opening = f"{title[:_READ_CHARACTERS]}\n{text[:_READ_CHARACTERS]}".strip()
        ids = self._tokenizer.encode(prefix + opening).ids
        words = len(ids) - len(self._tokenizer.encode(prefix).ids)
        if not opening or words <= 0 or 2 * sum(map(self._unknown.__contains__, ids)) > words:
            return np.zeros(self.dimensions, np.float32)
        return unit_rows(self._run(ids))

    def _run(self, ids: list[int]) -> Floats:
        tokens = np.array([ids], np.int64)
        known = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        feed = {name: known[name] for name in self._inputs if name in known}
        states: Floats = self._session.run([self._output], feed)[0][0].astype(np.float32)
        return np.nan_to_num(self._pool(states) if states.ndim == 2 else states, posinf=0, neginf=0)


def open_local(name: str, text_prefix: str = "", *, download: bool) -> Encoder:
    """A model in the cache is used as it is, so a restart needs no network and changes nothing."""
    try:
        return _load(name, text_prefix, download=False)
    except EncoderError:
        if not download:
            raise
    return _load(name, text_prefix, download=True)


def _load(name: str, text_prefix: str, *, download: bool) -> Encoder:
    folder, network = find_model(name, download=download)
    try:
        return Encoder(folder, network, text_prefix)
    except Exception as error:  # ONNX Runtime's errors share no narrower base class
        raise EncoderError(name, error) from error
