"""The part of a long hit that is read: where it speaks of the query."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from es_cluster.documents import Document
from es_cluster.expansion.tuning import TUNING
from es_cluster.text.markup import plain

_STEM = 5  # letters of a word that its other forms are likely to share
_SOUGHT = 5  # of the query's words, the longest


def excerpts(query: str, hits: Sequence[Document]) -> list[Document]:
    """The first hits, cut. A long text has many words to learn from, so fewer of those are read."""
    longest = sorted(re.findall(r"\w+", query.lower()), key=len, reverse=True)[:_SOUGHT]
    sought = [word[: _STEM if word.isascii() else max(2, min(_STEM, len(word) // 2))] for word in longest]
    fewest, room = TUNING.fewest_read[len(query.split()) > TUNING.short_query], TUNING.room
    read: list[Document] = []
    for hit in hits:
        if room <= 0 and len(read) >= fewest:
            break
        read.append(replace(hit, passages=tuple((_excerpt(text, sought), weight) for text, weight in hit.passages)))
        room -= sum(len(text) for text, _ in read[-1].passages)
    return read


def _excerpt(text: str, sought: Sequence[str]) -> str:
    length = TUNING.excerpt
    if len(text) <= length or len(text := plain([text])[0]) <= length:  # a cut must not fall inside a tag
        return text
    small = text.lower()
    at = next((at for word in sought if (at := small.find(word)) >= 0), 0)
    start = min(max(at - length // 2, 0), len(text) - length)
    start = max(text.find(" ", start, start + 40), start) if start else 0
    end = start + length
    return text[start : max(text.find(" ", end, end + 40), end)]
