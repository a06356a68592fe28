"""Every fitted number of saved topics. benchmarks/saved.py measures them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # How a document is read:
    pair: float = 0.4  # the weight of two neighbouring words, against that of one word
    idf: float = 1.0  # a term counts by this power of its inverse document frequency
    topicality: float = 0.5  # and by this power of how much its documents keep to one topic,
    least_topicality: float = 0.04  # which is never less than this,
    usual_topicality: float = 0.15  # and is taken to be this for a term that is too rare to tell
    vector_share: float = 0.75  # of the likeness of two documents, if they have vectors; their terms give the rest
    centring: float = 0.55  # the share of the mean vector that is taken out of each

    # A topic is split into parts, and each part has a centre.
    part: int = 8  # documents in a part, on average
    most_parts: int = 40
    terms: int = 100  # kept of each centre
    whole: float = 0.5  # the weight of the topic's own mean in each of its centres

    # A document that is too far from its nearest centre gets no topic.
    kept_out: float = 0.84  # the share of the documents of other topics that should be that far,
    left_out: tuple[float, float] = (0.04, 0.14)  # as long as the share of a topic's own stays within these bounds
    near_enough: float = 0.65  # of a member's usual likeness; only the nearness of other topics puts a limit higher
    doubt: float = 10.0  # a topic's limit is drawn toward the common one, as if by this many documents

    # In an update, a cluster becomes a new topic if
    unknown: float = 0.35  # this share of its documents have no topic,
    fewest_new: tuple[int, int] = (4, 10)  # and those number a hundredth of the sample, kept within these bounds.


TUNING = Tuning()
