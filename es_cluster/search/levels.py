"""A log's levels, where the index keeps them in a field of their own and not in the line."""

from collections.abc import Sequence

from msgspec.structs import replace

from es_cluster.documents import values_at
from es_cluster.results import Clustering
from es_cluster.search.catalogue import Catalogue
from es_cluster.search.hits import Window

_NAMES = ("log.level", "level", "severity", "severity_text", "severityText", "loglevel", "log_level", "levelname")


def level_field(catalogue: Catalogue) -> list[str]:
    """The index's field for the level, if it has one."""
    return [name for name in _NAMES if name in catalogue.fields][:1]


def read_levels(window: Window) -> list[str]:
    """Each hit's level, as it is spelt. Empty if the index has no such field."""
    return [
        str(next(iter(values_at(hit.source, name)), ""))
        for name in level_field(window.catalogue)
        for hit in window.hits
    ]


def with_levels(result: Clustering, levels: Sequence[str]) -> Clustering:
    """Give each log statement whose lines show no level the gravest of its hits' levels."""
    if result.method != "logs" or not levels:
        return result
    from es_cluster.logs.method import gravest, is_error, urgency

    clusters = []
    for cluster in result.clusters:
        level = cluster.level or gravest({levels[member] for member in cluster.members})
        clusters.append(replace(cluster, level=level, error=is_error(cluster.template or "", level)))
    clusters.sort(key=lambda cluster: urgency(cluster.level, cluster.error, cluster.rare, cluster.size))
    return replace(result, clusters=tuple(replace(one, id=str(number)) for number, one in enumerate(clusters)))
