"""The fields that an index has, from `_field_caps`, and how to search them for a phrase."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Raw, Struct

from es_cluster.search.request import SearchRequest, fits
from es_cluster.search.steps import Fetch, Reply, Steps, TooLarge
from es_cluster.search.wire import Json, Refused, loads

TEXT_TYPES = frozenset(("text", "match_only_text", "search_as_you_type", "annotated_text", "pattern_text"))
STRING_TYPES = TEXT_TYPES | {"keyword", "wildcard", "semantic_text"}
DATE_TYPES = frozenset(("date", "date_nanos"))
_CONTAINERS = frozenset(("object", "nested", "flattened", "flat_object", "passthrough"))
# `_field_caps` lists a multi-field, such as `error.text`, just as it lists `error.message` beside a keyword `error`
# under `subobjects: false`. A multi-field is named for how it is indexed, and these names say what a field holds.
_NEVER_MULTI_FIELDS = frozenset(("message", "msg", "body", "content", "description", "summary", "title", "reason"))


class Field(Struct, frozen=True, gc=False):
    types: frozenset[str]  # several, if the indices searched disagree
    searchable: bool
    source: str  # where its value is in `_source`: for a multi-field, its parent
    nested: str | None = None  # the path of the nested type that it is inside


class Catalogue(Struct, frozen=True, eq=False):
    """Empty when the fields cannot be listed, as under a point in time; the hits' `_source` then speaks for itself."""

    fields: Mapping[str, Field] = {}
    listing: bytes = b"{}"  # the reply that they were read from

    def __reduce__(self) -> tuple[Callable[[bytes], "Catalogue"], tuple[bytes]]:
        """A worker has mostly read this listing before, and thousands of fields are slow to pickle."""
        return read_catalogue, (self.listing,)

    def matching(self, pattern: str, types: frozenset[str] = STRING_TYPES) -> list[str]:
        """The fields of these types that a name with `*` stands for. Any other name stands for itself."""
        if "*" not in pattern:
            return [pattern]
        return [name for name, field in self.fields.items() if field.types & types and fits(name, pattern)]

    def source_of(self, name: str) -> str:
        return self.fields[name].source if name in self.fields else name

    def searched_as(self, sources: Iterable[str]) -> list[str]:
        """For each path in `_source`, the field that finds words in it, if there is one."""
        if not self.fields:
            return list(sources)
        found: dict[str, str] = {}
        for name, field in self.fields.items():  # sorted, so a field comes before its multi-fields
            if field.searchable and field.types & TEXT_TYPES:
                found.setdefault(field.source, name)
        return [found[source] for source in sources if source in found]

    def scopes(self, names: Iterable[str]) -> "Scopes":
        grouped: dict[str | None, list[str]] = {}
        for name in names:
            grouped.setdefault(self.fields[name].nested if name in self.fields else None, []).append(name)
        return tuple((nested, tuple(fields)) for nested, fields in grouped.items())


Scopes = Sequence[tuple[str | None, Sequence[str]]]  # fields, grouped by the nested path that they are searched under


def multi_matches(text: str, scopes: Scopes, **settings: object) -> list[Json]:
    """A `multi_match` for each scope. The text is data, never query syntax."""
    found: list[Json] = []
    for nested, fields in scopes:
        clause: Json = {"multi_match": {"query": text, "fields": fields, "lenient": True, **settings}}
        if nested:
            clause = {"nested": {"path": nested, "query": clause, "score_mode": "max", "ignore_unmapped": True}}
        found.append(clause)
    return found


def holds(phrase: str, scopes: Scopes, **settings: float) -> Json:
    """A clause for the documents that hold a word or phrase."""
    return any_of(multi_matches(phrase, scopes, type="phrase", **settings))


def any_of(clauses: Sequence[Json]) -> Json:
    if len(clauses) == 1:
        return clauses[0]
    return {"bool": {"should": clauses, "minimum_should_match": 1}} if clauses else {"match_none": {}}


def list_fields(request: SearchRequest, *, fresh: bool = False) -> Steps[Catalogue]:
    if "pit" in request.body:
        return Catalogue()
    params = {**request.index_params, "fields": "*"}
    try:
        reply: Reply = yield Fetch(request.path("_field_caps"), params, reusable=not fresh)
    except TooLarge:
        return Catalogue()
    if reply.status == 401:  # each further try could count toward locking the account
        raise Refused(reply)
    return read_catalogue(reply.body) if reply.status == 200 else Catalogue()


class _Capability(Struct, gc=False):
    searchable: bool = False
    metadata_field: bool = False
    inference: bool = False  # from Elasticsearch 9.5: it is semantic_text in every index
    non_inference_indices: Sequence[str] = ()  # given if it is so in some indices only


class _Capabilities(Struct):
    fields: dict[str, dict[str, _Capability]] = {}
    failures: Sequence[Raw] = ()


@functools.lru_cache(maxsize=16)
def read_catalogue(body: bytes) -> Catalogue:
    """The fields in a reply of `_field_caps`. If some indices did not answer it is empty, as it could mislead."""
    capabilities = loads(body, _Capabilities)
    listed = {} if capabilities.failures else capabilities.fields
    fields: dict[str, Field] = {}
    for name, by_type in sorted(listed.items()):
        # OpenSearch does not mark its own fields, but their names give them away.
        if any(kind.startswith("_") or found.metadata_field for kind, found in by_type.items()) or name == "_seq_no":
            continue
        parent_name, _, last_name = name.rpartition(".")
        parent = fields.get(parent_name)
        is_multi_field = parent and not parent.types & _CONTAINERS and last_name not in _NEVER_MULTI_FIELDS
        fields[name] = Field(
            types=_types(by_type, has_embeddings=f"{name}.inference.chunks.embeddings" in listed),
            searchable=any(found.searchable for found in by_type.values()),
            source=parent.source if parent and is_multi_field else name,
            nested=(parent_name if "nested" in parent.types else parent.nested) if parent else None,
        )
    return Catalogue(fields, body)


def _types(by_type: Mapping[str, _Capability], *, has_embeddings: bool) -> frozenset[str]:
    """Since 8.18, Elasticsearch lists a semantic_text field as `text`, although no phrase can be found in it.

    Versions 8.18 and 9.0 list its embeddings too, and 9.5 marks it. The versions between give no sign.
    """
    types, text = frozenset(by_type), by_type.get("text")
    if text and (text.inference or has_embeddings):
        return types - {"text"} | {"semantic_text"}
    return types | {"semantic_text"} if text and text.non_inference_indices else types
