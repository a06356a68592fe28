"""A language model behind an OpenAI-compatible server, as a namer of topics."""

import argparse
import functools
import json
import os
from collections.abc import Callable
from urllib.parse import urlsplit

from es_cluster.cli.terminal import Stop, complain
from es_cluster.settings import PREFIX

_TIMEOUT = 60  # seconds
_MOST_BYTES = 1 << 20


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "naming new topics with a language model (off unless --namer is given)"
    ).add_argument
    add(
        "--namer",
        metavar="URL",
        help="An OpenAI-compatible server, such as http://localhost:11434/v1. For each new topic it is sent the label, "
        f"the terms, and the first 300 characters of 8 documents. For a key, set {PREFIX}NAMER_KEY.",
    )
    add("--namer-model", metavar="NAME", help="The model to ask there.")


def chosen(args: argparse.Namespace) -> Callable[[str], str] | None:
    from es_cluster.saved.naming import CHARACTERS, EXAMPLES

    if not args.namer:
        if args.namer_model:
            raise Stop("--namer-model needs --namer URL")
        return None
    try:
        url = urlsplit(args.namer)
    except ValueError:
        url = urlsplit("")
    if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc:
        raise Stop(f"--namer must be a URL with no login, such as http://localhost:11434/v1; see {PREFIX}NAMER_KEY")
    sent = f"each new topic's label and terms, and the first {CHARACTERS} characters of {EXAMPLES} of its documents"
    complain("note", f"{url.netloc} will be sent {sent}")
    path = (url.path.rstrip("/").removesuffix("/chat/completions") or "/v1") + "/chat/completions"
    return functools.partial(_ask, url._replace(path=path).geturl(), args.namer_model)


def _ask(url: str, model: str | None, prompt: str) -> str:
    from urllib.request import Request, urlopen

    body = {"messages": [{"role": "user", "content": prompt}], **({"model": model} if model else {})}
    request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    if key := os.environ.get(f"{PREFIX}NAMER_KEY", "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    with urlopen(request, timeout=_TIMEOUT) as response:
        reply = response.read(_MOST_BYTES)
    try:
        content: str = json.loads(reply)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError):
        raise ValueError("its reply is not a chat completion") from None
    return content
