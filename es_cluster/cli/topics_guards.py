"""What must hold before `topics tag` writes to an index: no data of anyone else's may be lost."""

import contextlib
from collections.abc import Collection, Iterator, Sequence

from es_cluster.cli.terminal import Stop
from es_cluster.cli.topics_scan import scan
from es_cluster.cli.upstream import Upstream
from es_cluster.documents import values_at
from es_cluster.search.request import as_list
from es_cluster.search.wire import Json

_MARK = {"written_by": "es-cluster topics tag"}  # in the field's mapping, so that a later run knows it for ours


def check(cluster: Upstream, index: str, field: str, labels: Collection[str]) -> tuple[Json, Json]:
    """Checks every index behind the name. Returns, by index, its description and any mapping that the field needs."""
    with cluster.explaining():
        found = cluster.elasticsearch.indices.get(index=index, flat_settings=True).body
    if not found:
        raise Stop(f"[{index}] matches no index{cluster.suggest_indices()}")
    unmarked = {}
    for name, about in found.items():
        if name.startswith(".") and not about.get("data_stream") and not name.startswith(".ds-") and name != index:
            raise Stop(f"[{index}] reaches the system index [{name}]; name your own indices")
        _check_updatable(name, about["mappings"], about["settings"])
        mapped = _mapping_of(name, about["mappings"], field)
        if not _MARK.items() <= mapped.get("meta", {}).items():
            if mapped or _may_hide_fields(about["mappings"]):
                _check_values(cluster, name, field, labels)
            unmarked[name] = mapped | {"type": "keyword", "meta": mapped.get("meta", {}) | _MARK}
    return found, unmarked


def map_field(cluster: Upstream, field: str, mappings: Json) -> None:
    for name, mapping in mappings.items():
        with cluster.explaining():
            cluster.elasticsearch.indices.put_mapping(index=name, properties={field: mapping})


def _check_updatable(name: str, mappings: Json, settings: Json) -> None:
    """An update builds the document again from its `_source`."""
    source = mappings.get("_source", {})
    modes = {str(mode).lower() for mode in (source.get("mode"), settings.get("index.mapping.source.mode"))}
    if source.get("enabled") is False or "disabled" in modes or source.get("includes") or source.get("excludes"):
        raise Stop(f"[{name}] does not keep every field in _source, so an update would lose the others")
    if settings.get("index.mode") == "time_series" or settings.get("index.append_only.enabled") == "true":
        raise Stop(f"the documents of [{name}] cannot be updated: it is a time-series or append-only index")
    if any(settings.get(f"index.blocks.{block}") == "true" for block in ("write", "read_only")):
        raise Stop(f"[{name}] is read-only; leave it out, as in --index 'inbox-*,-{name}'")


def _mapping_of(name: str, mappings: Json, field: str) -> Json:
    """The field's mapping, or {} if it has none. Stops if it is anything but a plain keyword."""
    fields = dict(_fields(mappings))
    mapped = fields.get(field, {})
    parents = [fields[path] for path in fields if field.startswith(path + ".")]
    if field in mappings.get("runtime", {}) or field in mappings.get("derived", {}) or "script" in mapped:
        problem = "is computed by a script"
    elif any(field in as_list(other.get("copy_to")) for other in fields.values()) or "copy_to" in mapped:
        problem = "is tied to other fields by copy_to"
    elif any(parent.get("type", "object") != "object" or parent.get("enabled") is False for parent in parents):
        problem = "lies inside a field that is not a plain object"
    elif mapped and mapped.get("type") != "keyword":
        problem = f"has the type {mapped.get('type', 'object')}, not keyword"
    else:
        return mapped
    raise Stop(f"the field [{field}] of [{name}] {problem}; choose another --field")


def _fields(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    for name, inner in mapping.get("properties", {}).items():
        yield prefix + name, inner
        yield from _fields(inner, f"{prefix}{name}.")


def _may_hide_fields(mappings: Json) -> bool:
    """Whether documents may have a field that the mapping does not list."""
    levels: Sequence[Json] = [mappings, *(inner for _, inner in _fields(mappings))]
    return any(str(level.get("dynamic", True)).lower() not in ("true", "strict") for level in levels)


def _check_values(cluster: Upstream, name: str, field: str, labels: Collection[str]) -> None:
    """It reads `_source`, since a query finds no value that is not indexed."""
    with contextlib.closing(scan(cluster, name, {"_source": [field]})) as pages:
        for hit in (hit for page in pages for hit in page.hits):
            if any(not isinstance(one, str) or one not in labels for one in values_at(hit.get("_source"), field)):
                raise Stop(
                    f"the field [{field}] of [{name}] holds other data, as in the document [{hit['_id']}]; "
                    "choose another --field"
                )
