"""Finds a model's files. Light to import, so that a server can settle this before it starts its workers."""

from collections.abc import Sequence
from pathlib import Path

TOKENIZER = "tokenizer.json"
# The files that a model's weights may be in, the preferred first. The 8-bit ones are small and quick on a CPU.
ONNX = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
ANY_WEIGHTS = (ONNX[0], "model.safetensors", *ONNX[1:])
_TIMEOUT = 3.0  # seconds to wait for a hub that may be out of reach


def locate(name: str, weights: Sequence[str]) -> tuple[str | None, str | None]:
    """The folder that holds a tokenizer and one of `weights`, or else why there is none.

    `name` is a folder, a name on the Hugging Face hub, or "off".
    """
    if name == "off":
        return None, None
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute() or name.startswith("."):
        for wanted in ([TOKENIZER], weights):
            if not first_present(folder, wanted):
                return None, f"the folder [{name}] has no {' or '.join(wanted)}"
        return str(folder.resolve()), None
    try:
        return _from_hub(name, weights), None
    except Exception as error:  # the hub's client raises many kinds, its HTTP library's among them
        return None, f"[{name}] could not be fetched from the Hugging Face hub ({type(error).__name__})"


def first_present(folder: str | Path, files: Sequence[str]) -> Path | None:
    return next((Path(folder, file) for file in files if Path(folder, file).is_file()), None)


def _from_hub(name: str, weights: Sequence[str]) -> str:
    """A copy on disk wins, so that a restart neither waits for the network nor changes the model."""
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(name, TOKENIZER)
    if isinstance(cached, str) and first_present(Path(cached).parent, weights):
        return str(Path(cached).parent)
    # A download would retry for long. One short request shows whether the hub is there.
    hub.get_hf_file_metadata(hub.hf_hub_url(name, TOKENIZER), timeout=_TIMEOUT)
    for file in weights:
        try:
            hub.get_hf_file_metadata(hub.hf_hub_url(name, file), timeout=_TIMEOUT)
        except hub.errors.HfHubHTTPError:
            continue
        hub.hf_hub_download(name, file)
        return str(Path(hub.hf_hub_download(name, TOKENIZER)).parent)
    raise FileNotFoundError(name)
