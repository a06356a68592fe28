"""Gives each document the topic of its nearest centre, or none if that is too far."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Floats, Ints
from es_cluster.documents import Document
from es_cluster.options import Resources
from es_cluster.saved.file import Saved, TopicsError
from es_cluster.saved.reading import PROBE, Counted, Reader, has_vector, keys_of, places
from es_cluster.text.encoder import Encoder, encoder
from es_cluster.topics.points import Points

_BATCH = 2_000  # documents compared with all centres at once
_SAME_ENCODER = 0.97  # the cosine of two probes; one model differs a little between processors and precisions


class Matcher:
    def __init__(self, saved: Saved, resources: Resources) -> None:
        """Raises `TopicsError` if `resources` lack the encoder that the topics were learnt with."""
        self.saved = saved
        self.reader = Reader(saved.space, _same_encoder(saved, resources))
        centres = [centre for topic in saved.topics for centre in topic.centres]
        self._topic = np.arange(len(saved.topics)).repeat([len(topic.centres) for topic in saved.topics])
        self._least = np.array([centre.least for centre in centres])
        vectors = [np.frombuffer(centre.vector, np.int8) * centre.scale for centre in centres]
        self._vectors = np.array(vectors, np.float32).reshape(len(centres), len(saved.space.mean))

        spelt = [term for centre in centres for term in centre.terms]
        self._keys, row = np.unique(keys_of(spelt, saved.space.language), return_inverse=True)
        weights = np.array([weight for centre in centres for weight in centre.terms.values()], np.float32)
        column = np.arange(len(centres)).repeat([len(centre.terms) for centre in centres])
        # Terms by centres, and an empty last row for the terms that no centre has.
        self._words = sp.csr_array((weights, (row, column)), shape=(len(self._keys) + 1, len(centres)))

    def match(self, documents: Sequence[Document]) -> tuple[Ints, Floats]:
        """By document: the position of its topic, or -1; and its likeness to the nearest centre."""
        self._check_vectors(documents)
        topic, likeness = np.full(len(documents), -1), np.zeros(len(documents), np.float32)
        for start in range(0, len(documents), _BATCH):
            batch = slice(start, start + _BATCH)
            topic[batch], likeness[batch] = self.nearest(*self.reader.read(documents[batch]))
        return topic, likeness

    def nearest(self, counted: Counted, points: Points) -> tuple[Ints, Floats]:
        """`match`, for documents that have been read."""
        if not self.saved.topics:
            return np.full(len(points.vectors), -1), np.zeros(len(points.vectors), np.float32)
        like = (points.words @ self._words[places(self._keys, counted.keys)]).toarray()
        like += points.vectors @ self._vectors.T
        like.round(4, out=like)
        centre, best = like.argmax(1), like.max(1)
        return np.where(best >= self._least[centre], self._topic[centre], -1), best

    def _check_vectors(self, documents: Sequence[Document]) -> None:
        length = len(self.saved.space.mean)
        if not length or self.saved.encoder or any(has_vector(document, length) for document in documents):
            return
        if any(text for document in documents for text, _ in document.passages):
            raise TopicsError(
                f"these topics were learnt from the documents' own vectors, so documents need {length} numbers in "
                f"[{self.saved.chosen.vector_field}]"
            )


def _same_encoder(saved: Saved, resources: Resources) -> Encoder | None:
    if saved.encoder is None:
        return None
    needed = f"these topics were learnt with the encoder [{saved.encoder.name}]"
    if not (found := encoder(resources)):
        raise TopicsError(f"{needed}, but {resources.encoder_problem or 'the setting [encoder] is off'}")
    probe = found.encode([PROBE])[0]
    if len(probe) != len(saved.encoder.probe) or probe @ saved.encoder.probe < _SAME_ENCODER:
        raise TopicsError(f"{needed}, but [{resources.encoder}] is another model; change the setting [encoder]")
    return found
