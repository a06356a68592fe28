"""Finds the word vectors' files. Light to import, so that a server can settle this before it starts its workers."""

import contextlib
from pathlib import Path

_FILES = ("tokenizer.json", "model.safetensors")
_TIMEOUT = 3.0  # seconds to wait for a hub that may be out of reach


def locate(name: str) -> tuple[str | None, str | None]:
    """The folder that holds the vectors, or else why there is none. `name` is a folder, a hub name or "off"."""
    if name == "off":
        return None, None
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute() or name.startswith("."):
        missing = [file for file in _FILES if not (folder / file).is_file()]
        return (None, f"the folder [{name}] has no {missing[0]}") if missing else (str(folder.resolve()), None)
    try:
        return _from_hub(name), None
    except Exception as error:  # the hub's client raises many kinds, its HTTP library's among them
        return None, f"[{name}] could not be fetched from the Hugging Face hub ({type(error).__name__})"


def _from_hub(name: str) -> str:
    """A copy on disk wins, so that a restart neither waits for the network nor changes the model."""
    import huggingface_hub as hub

    with contextlib.suppress(FileNotFoundError):
        folders = {Path(hub.hf_hub_download(name, file, local_files_only=True)).parent for file in _FILES}
        if len(folders) == 1:
            return str(folders.pop())
    # A download would retry for long. One short request shows whether the hub is there.
    hub.get_hf_file_metadata(hub.hf_hub_url(name, _FILES[0]), timeout=_TIMEOUT)
    return str([Path(hub.hf_hub_download(name, file)).parent for file in _FILES][-1])
