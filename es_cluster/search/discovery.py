"""Which fields hold a document's prose, and which its date. The mapping proposes; the hits' own values decide."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Literal

from es_cluster.documents import TITLE_WEIGHT, values_at
from es_cluster.search.catalogue import DATE_TYPES, STRING_TYPES, TEXT_TYPES, Catalogue

_MAX_CANDIDATES = 100  # past this, naming them costs the upstream more than sending everything
_MAX_PATHS = 1_000  # looked into
_MAX_FIELDS = 8
_SAMPLE = 16  # values looked at in each field
_GLANCE = 240  # characters looked at in each value

_TITLES = {"title", "headline", "heading", "subject", "subtitle"}
_BODIES = {
    *("text", "body", "content", "contents", "message", "msg", "description", "desc", "summary", "abstract"),
    *("snippet", "excerpt", "article", "comment", "comments", "review", "question", "answer", "transcript", "log"),
}
_PLUMBING = {
    *("id", "ids", "uuid", "key", "hash", "token", "url", "uri", "link", "path", "file", "filename", "image"),
    *("agent", "useragent", "ua", "referer", "referrer", "host", "hostname", "ip", "email", "address", "from", "to"),
    *("author", "authors", "byline", "user", "username", "date", "time", "timestamp", "dateline", "copyright"),
    *("stack", "stacktrace", "trace", "traceback", "logger", "thread", "original", "request", "headers"),
}
_SUFFIXES = {"txt", "raw", "html", "plain", "str"}
_DATE_WORDS = ("published", "publication", "pub", "date", "timestamp", "created", "posted", "time", "datetime")
_STALE_DATE_WORDS = {"updated", "modified", "indexed", "ingested", "crawled", "fetched", "expires", "birth", "last"}

_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD = re.compile(r"(?<!\S)[(\"'“]?[^\s\d_!-@\[-`{-~]++(?:['’-][^\s\d!-@]++)*+[)\"'”.,;:!?]*+(?!\S)")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{1,2}")

_Role = Literal["title", "name", "body", "plumbing", "unknown"]


def _parts(name: str) -> list[str]:
    return [part.lower() for part in _NAME_PARTS.findall(name)]


@functools.lru_cache(maxsize=4096)
def role(path: str) -> _Role:
    parts = _parts(path)
    while len(parts) > 1 and parts[-1] not in _PLUMBING and (len(parts[-1]) <= 2 or parts[-1] in _SUFFIXES):
        parts.pop()  # title_en, body_html
    last = parts[-1] if parts else ""
    if last in _TITLES:
        return "title"
    if last in _BODIES:
        return "body"
    if last == "name" and parts[:-1] in ([], ["product"], ["item"]):
        return "name"
    return "plumbing" if _PLUMBING.intersection(parts[-2:]) or last == "name" else "unknown"


@functools.lru_cache(maxsize=16)
def candidates(catalogue: Catalogue) -> Sequence[str] | None:
    """The paths in `_source` that may hold prose. None means that only the whole of `_source` will tell."""
    texts = TEXT_TYPES | {"semantic_text"}
    paths = {
        field.source: None
        for field in catalogue.fields.values()
        if field.types & STRING_TYPES
        and role(field.source) != "plumbing"
        and (field.types & texts or role(field.source) != "unknown")
    }
    return list(paths) if 0 < len(paths) <= _MAX_CANDIDATES else None


def string_paths(records: Sequence[Mapping[str, Any]]) -> list[str]:
    """The paths at which these records have strings, judged from a hundred or two of them.

    Of very many, those are kept that are named like prose, then those that hold the most words.
    """
    spaces: Counter[str] = Counter()

    def walk(value: Any, path: str) -> None:
        if isinstance(value, str):
            spaces[path] += value.count(" ", 0, _GLANCE) + (not value.isascii())
        elif isinstance(value, dict):
            for key, item in value.items():
                walk(item, f"{path}.{key}" if path else key)
        elif isinstance(value, list):
            for item in value[:3]:
                walk(item, path)

    for record in records[:: len(records) // 100 or 1]:
        walk(record, "")
    if len(spaces) <= _MAX_PATHS:
        return sorted(spaces)
    likeliest = sorted(spaces, key=lambda path: (role(path) not in ("title", "body"), -spaces[path], path))
    return sorted(likeliest[:_MAX_PATHS])


@dataclass(frozen=True)
class _Profile:
    path: str
    role: _Role
    sample: tuple[str, ...]

    @functools.cached_property
    def words(self) -> float:
        """Alphabetic words in a glance at a value."""
        joined = " ".join(self.sample)
        return (len(_WORD.findall(joined)) + len(_UNSPACED.findall(joined))) / len(self.sample)

    @property
    def varied(self) -> bool:
        return len(set(self.sample)) >= 0.4 * len(self.sample)

    @property
    def constant(self) -> bool:
        return len(self.sample) > 2 and len(set(self.sample)) == 1

    @property
    def categorical(self) -> bool:
        """As a `subject` of "sport" or "politics" is, whatever its name promises."""
        return self.constant or (not self.varied and all(text.isascii() and " " not in text for text in self.sample))

    def is_prose(self, words: int) -> bool:
        """Whether values have this many words, and those are half of what stands between spaces."""
        count = len(self.sample)
        if not self.varied or sum(map(len, self.sample)) < words * count:  # spares most fields the counting
            return False
        return self.words >= words and 2 * self.words * count >= len(" ".join(self.sample).split())


def _glances(path: str, records: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """The start of each record's longest text at this path, if it has one."""
    for record in records:
        value = record.get(path)
        if isinstance(value, str):
            texts = [value]
        elif value or "." in path:
            texts = sorted([text for text in values_at(record, path) if isinstance(text, str)], key=len, reverse=True)
        else:
            continue
        if texts and texts[0]:
            yield texts[0][:_GLANCE]


def prose_fields(paths: Sequence[str], records: Sequence[Mapping[str, Any]]) -> list[tuple[str, float]]:
    """The fields worth reading, with their weights, titles first."""
    stride = max(len(records) // _SAMPLE, 1)  # neighbours in a ranking are often copies of each other
    spread = list(chain.from_iterable(records[start::stride] for start in range(stride)))
    roots = {key.partition(".")[0] for key in set().union(*records)}
    profiles = [
        _Profile(path, role(path), tuple(islice(_glances(path, spread), _SAMPLE)))
        for path in paths
        if path.partition(".")[0] in roots
    ]
    profiles = [profile for profile in profiles if profile.sample]

    named = [found for found in profiles if found.role in ("title", "body") and not found.categorical]
    if not named:  # a log may say the same thing over and over, and that is still its text
        messages = [found for found in profiles if found.path.rpartition(".")[2] in ("message", "msg")]
        named = [found for found in messages if not found.constant or " " in found.sample[0]]
    least = 8 if any(found.role == "body" for found in named) else 3
    chosen = [
        *named,
        *(found for found in profiles if found.role == "name" and found.is_prose(1)),
        *(found for found in profiles if found.role == "unknown" and found.is_prose(least)),
    ]
    if not chosen:
        wordy = [found for found in profiles if found.words or found.role in ("title", "body")]
        wordy.sort(key=lambda found: (found.role != "body", found.role == "plumbing", found.constant, -found.words))
        chosen = wordy[:1]
    chosen = list({found.sample: found for found in reversed(chosen)}.values())[::-1]  # copies count once
    if len(chosen) > _MAX_FIELDS:
        likeliest = sorted(chosen, key=lambda found: (found.role == "unknown", found.path.count("."), -found.words))
        chosen = [found for found in chosen if found in likeliest[:_MAX_FIELDS]]

    titles = [found for found in chosen if found.role in ("title", "name")]
    if not titles and any(len(found.sample[0]) == _GLANCE for found in chosen):
        titles = [found for found in chosen if found.role == "unknown" and found.words <= 14][:1]
    return [(found.path, TITLE_WEIGHT) for found in titles] + [
        (found.path, 1.0) for found in chosen if found not in titles
    ]


@functools.lru_cache(maxsize=16)
def mapped_dates(catalogue: Catalogue) -> Sequence[str]:
    return [name for name, field in catalogue.fields.items() if field.types <= DATE_TYPES and not field.nested]


def evident_date(names: Sequence[str]) -> str | None:
    """Of fields that hold dates, the only one, or the one whose name best says when a text appeared."""
    if len(names) == 1:
        return names[0]
    ranked = [
        (name.count("."), rank, len(name), name)
        for name in names
        if _STALE_DATE_WORDS.isdisjoint(parts := _parts(name))
        for rank, word in enumerate(_DATE_WORDS)
        if word in parts
    ]
    return min(ranked)[-1] if ranked else None
