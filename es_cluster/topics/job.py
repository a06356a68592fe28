"""What stays the same while one list is clustered, whichever of its documents are being grouped."""

from dataclasses import dataclass

from es_cluster.arrays import Bools
from es_cluster.options import ClusterOptions, Resources
from es_cluster.topics.space import Space


@dataclass(frozen=True)
class Job:
    space: Space
    start: Bools  # by column: the terms from which the graph grows
    options: ClusterOptions
    resources: Resources
