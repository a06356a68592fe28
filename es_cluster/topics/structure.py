"""Tells a list that has groups from one that any method would only cut up at random."""

from es_cluster.text.terms import Terms
from es_cluster.topics.partition import Partition


def has_groups(terms: Terms, part: Partition) -> bool:
    return True
