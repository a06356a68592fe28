"""Saved topics in a search: as its clusters, and as a file made of its clusters. This runs in a worker."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec import Raw
from msgspec.structs import asdict, replace

from es_cluster import api
from es_cluster.documents import Document
from es_cluster.options import ClusterOptions, Resources, written_field
from es_cluster.results import Clustering, Notice, Pending
from es_cluster.saved.file import Saved, TopicsError, latest
from es_cluster.search.hits import Window
from es_cluster.search.steps import Failure
from es_cluster.search.wire import Json, dumps

if TYPE_CHECKING:
    from es_cluster.saved.matching import Matcher

_COMMON_ONLY = Notice("rare_left_out", "Only the statements with two or more lines in the sample were saved.")


def wants_other_groups(options: ClusterOptions) -> bool:
    """Whether a search asks for something that saved topics cannot give, and so is clustered afresh."""
    steered = options.context or options.context_field or options.preset == "paper"
    return bool(steered) or options.method in ("events", "logs")


def start_clustering(
    topics: str | None, documents: Sequence[Document], options: ClusterOptions, resources: Resources, *, ask_index: bool
) -> Clustering | Pending[Clustering]:
    """`api.start_clustering`, unless there is a file of `topics` to answer from."""
    if not topics or wants_other_groups(options):
        return api.start_clustering(documents, options, resources, ask_index=ask_index)
    from es_cluster.saved.clusters import cluster_by_topics

    try:
        return cluster_by_topics(_matcher(latest(topics), resources), documents, options, resources)
    except TopicsError as error:
        raise Failure("saved_topics_failed", str(error).replace(topics, Path(topics).name)) from None


def as_file(topics: str | None, window: Window, options: ClusterOptions, resources: Resources) -> Json:
    """The reply to the option `topic_set`. It is learnt from the caller's own hits, and is never a rule's file."""
    from es_cluster.saved.learning import fit_to_save, learn

    options = replace(options, levels=1, overlap=False, graph=False)
    result = cast(Clustering, start_clustering(topics, window.documents, options, resources, ask_index=False))
    result = fit_to_save(result, window.documents)
    own = {name: value for name, value in asdict(options).items() if name in ClusterOptions.__struct_fields__}
    fields = tuple(written_field(*field) for field in window.fields) or None
    saved = learn(window.documents, result, window.total, replace(ClusterOptions(**own), fields=fields), resources)
    warnings = [*window.warnings, *result.warnings]
    if result.method == "logs":
        warnings.append(_COMMON_ONLY)
    return {"topic_set": Raw(dumps(saved)), "clusters": [], "unclustered": [], "warnings": warnings}


@lru_cache(maxsize=16)
def _matcher(saved: Saved, resources: Resources) -> "Matcher":
    from es_cluster.saved.matching import Matcher

    return Matcher(saved, resources)
