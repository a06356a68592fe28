"""The sentence encoder: an ONNX model, run on one core, that turns a text into a vector of its meaning."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from statistics import median

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from es_cluster.documents import Document
from es_cluster.options import Resources
from es_cluster.results import Notice
from es_cluster.text.markup import plain
from es_cluster.text.models import ONNX, TOKENIZER, first_present

SHORT_TEXT = 300  # characters in the median document, up to which `reading: "auto"` reads meaning
_TOKENS, _CHARACTERS = 64, 512  # read of each text
_REMEMBERED = 20_000  # texts, at about 2 kB each


class Encoder:
    def __init__(self, folder: str) -> None:
        import onnxruntime

        tokenizer = Tokenizer.from_file(str(Path(folder, TOKENIZER)))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_TOKENS)
        self._tokenise = tokenizer.compile().encode
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(first_present(folder, ONNX), options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._remembered = lru_cache(_REMEMBERED)(self._encode)
        self.dimensions = len(self._encode(""))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length 1 for each text."""
        rows = [self._remembered(text[:_CHARACTERS]) for text in texts]
        return np.array(rows, np.float32).reshape(len(texts), self.dimensions)

    def forget(self) -> None:
        self._remembered.cache_clear()

    def _encode(self, text: str) -> NDArray[np.float32]:
        """One text a run: an 8-bit model scales by the whole batch, so there a vector depends on its neighbours."""
        ids = np.array([self._tokenise(text.encode(errors="replace").decode()).ids], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        vector: NDArray[np.float32] = output.sum(0) if output.ndim == 2 else output  # a row a token, or pooled already
        return vector / max(float(np.linalg.norm(vector)), 1e-9)


def encoder(resources: Resources) -> Encoder | None:
    return _load(resources.encoder_folder) if resources.encoder_folder else None


def encoder_for(
    reading: str, documents: Sequence[Document], language: str, resources: Resources
) -> tuple[Encoder | None, tuple[Notice, ...]]:
    """The encoder, if the option `reading` asks for meaning on these documents; or a warning that it is missing."""
    if reading == "words" or not documents or (reading == "auto" and not (language == "en" and _short(documents))):
        return None, ()
    problem = resources.encoder_problem or ("the setting [encoder] is off" if reading == "meaning" else None)
    if resources.encoder_folder or not problem:
        return encoder(resources), ()
    return None, (Notice("no_encoder", f"The texts were read by their words alone, not their meaning: {problem}"),)


def openings(documents: Sequence[Document]) -> list[str]:
    """What the encoder reads of each document: the start of its fields, without markup."""
    joined = (". ".join(text[: 4 * _CHARACTERS] for text, _ in each.passages if text.strip()) for each in documents)
    return [" ".join(text.split())[:_CHARACTERS] for text in plain(list(joined))]


def _short(documents: Sequence[Document]) -> bool:
    return median(sum(len(text) for text, _ in document.passages) for document in documents) <= SHORT_TEXT


_load = cache(Encoder)
