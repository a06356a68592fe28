"""A fair sample of any number of documents, in one pass and bounded memory."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from es_cluster.arrays import Ints
from es_cluster.documents import Document
from es_cluster.options import MAX_WINDOW

_CHARACTERS = 2_000  # read of each field
_REMEMBERED = 2_000_000  # hashes, of 8 bytes each. Past this, the sample depends on the order of the documents.


def shortened(document: Document) -> Document:
    if all(len(text) <= _CHARACTERS for text, _ in document.passages):
        return document
    return replace(document, passages=tuple((text[:_CHARACTERS], weight) for text, weight in document.passages))


def draw(batches: Iterable[Sequence[Document]], size: int = MAX_WINDOW) -> tuple[list[Document], int]:
    """The documents whose lots are lowest, and how many there were in all.

    A lot is a hash of the text and of how many copies came before it. So the order of the documents does not matter,
    and a text that is repeated gets its fair share of the sample.
    """
    kept: list[Document] = []
    lots, seen, total = np.zeros(0, np.uint64), np.zeros(0, np.uint64), 0
    for batch in batches:
        hashes = np.fromiter(map(_hash, batch), np.uint64, len(batch))
        order = hashes.argsort(kind="stable")
        hashes, places = hashes[order], np.arange(len(batch))
        if total < _REMEMBERED:
            copy = places - hashes.searchsorted(hashes) + seen.searchsorted(hashes, "right") - seen.searchsorted(hashes)
            seen = np.sort(np.append(seen, hashes), kind="stable")
        else:
            copy = places + total
        lots = np.append(lots, _lots(hashes, copy))
        kept += [batch[position] for position in order.tolist()]
        lowest = lots.argsort(kind="stable")[:size]
        kept, lots = [shortened(kept[position]) for position in lowest.tolist()], lots[lowest]
        total += len(batch)
    return kept, total


def _hash(document: Document) -> int:
    text = "\n".join([text[:_CHARACTERS] for text, _ in document.passages]) + str(document.span)
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


def _lots(hashes: Ints, copy: Ints) -> Ints:
    """Steps of the golden ratio spread the copies of one text evenly over the range of the hash."""
    return hashes + copy.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
