"""Config rules: default options for an index pattern, and whether its searches are clustered or expanded unasked."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from es_cluster.options import OptionError, SearchClusterOptions, SearchExpandOptions, parse
from es_cluster.saved.file import latest
from es_cluster.search.request import fits

Key = Literal["clustering", "expansion"]
KEYS: tuple[Key, ...] = ("clustering", "expansion")

_ADDITIVE = ("stop_words", "keep_words", "exclude_labels", "synonyms")


class Rule(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    index: Annotated[str, Meta(min_length=1, description="Index or alias names, with `*` and commas.")]
    cluster: Annotated[bool, Meta(description="Cluster searches that do not ask for it.")] = False
    expand: Annotated[bool, Meta(description="Expand searches that do not ask for it.")] = False
    topic_field: Annotated[bool, Meta(description="List the field `_topic` in `_field_caps`.")] = False
    topics: Annotated[str | None, Meta(description="A file of saved topics, to be the clusters of these indices.")] = (
        None
    )
    clustering: Annotated[dict[str, Any], Meta(description="Default clustering options.")] = {}
    expansion: Annotated[dict[str, Any], Meta(description="Default expansion options.")] = {}

    def __post_init__(self) -> None:
        parse(SearchClusterOptions, self.clustering)
        parse(SearchExpandOptions, self.expansion)
        if self.topics:
            latest(self.topics)

    def covers(self, index: str) -> bool:
        """Whether every name in a search's index expression fits the pattern. Aliases are not resolved."""
        patterns = [pattern.strip() for pattern in self.index.split(",")]
        return all(any(fits(name, pattern) for pattern in patterns) for name in _included(index))


def _included(index: str) -> list[str]:
    return [name for name in index.split(",") if not name.startswith("-")] or [""]


def unasked_keys(rules: Sequence[Rule], index: str) -> set[Key]:
    """What the rules add to a search on `index`: nothing, if that may reach a dot-index."""
    keys: set[Key] = set()
    for rule in rules:
        if (rule.cluster or rule.expand) and rule.covers(index):
            keys.update(key for key, wanted in zip(KEYS, (rule.cluster, rule.expand), strict=True) if wanted)
    return set() if keys and _may_reach_dot_index(index) else keys


def lists_topic_field(rules: Sequence[Rule], index: str) -> bool:
    return any(rule.topic_field and rule.covers(index) for rule in rules) and not _may_reach_dot_index(index)


def topics_file(rules: Sequence[Rule], index: str) -> str | None:
    return next((rule.topics for rule in reversed(rules) if rule.topics and rule.covers(index)), None)


def _may_reach_dot_index(index: str) -> bool:
    return any(name.lstrip("<").rpartition(":")[2][:1] in ("", ".", "*", "_") for name in _included(index))


def with_defaults(rules: Sequence[Rule], index: str, key: Key, given: object) -> dict[str, Any]:
    """The request's options over the rules', and a later rule's over an earlier one's. Word lists add up."""
    if not isinstance(given, Mapping):
        raise OptionError(f"[ext.{key}] must be an object of options, such as {{}}")
    merged: dict[str, Any] = {}
    for layer in (*(getattr(rule, key) for rule in rules if rule.covers(index)), given):
        for name, value in layer.items():
            if name in _ADDITIVE and name in merged and isinstance(value, list | tuple | str):
                merged[name] = [*_listed(merged[name]), *_listed(value)]
            else:  # A request's floats are of a subclass that keeps their spelling, which msgspec would refuse.
                merged[name] = float(value) if isinstance(value, float) else value
    return merged


def _listed(words: Sequence[Any]) -> Sequence[Any]:
    return [words] if isinstance(words, str) else words
