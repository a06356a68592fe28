"""Every option, declared once. Validation, error messages, the schema and the reference page derive from here."""

import contextlib
import difflib
import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta

DEFAULT_WORD_VECTORS = "Xenova/all-MiniLM-L6-v2"
MAX_WINDOW = 10_000
MAX_EVENTS_WINDOW = 2_000

_Words = Annotated[str, Meta(max_length=2_000)]
_Phrase = Annotated[str, Meta(max_length=200)]
_Phrases = Annotated[tuple[_Phrase, ...], Meta(max_length=2_000)]
_Values = Annotated[tuple[_Phrase, ...], Meta(max_length=100)]
_FieldName = Annotated[str, Meta(min_length=1, max_length=255)]
_Fields = Annotated[tuple[_FieldName, ...], Meta(min_length=1, max_length=50)]
_Similarity = Literal["blend", "cosine", "cooccurrence", "collection", "vectors"]


class OptionError(ValueError):
    """An option is unknown or has a wrong value. The message names it."""


def _doc(text: str) -> Meta:
    return Meta(description=text)


def weighted_field(field: str) -> tuple[str, float]:
    """Split `title^2` into the field's name and its weight."""
    name, caret, weight = field.partition("^")
    if not name or (caret and not (re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", weight) and float(weight) >= 0.1)):
        raise OptionError(f"option [fields]: [{field}] must be a name, or name^weight with a weight from 0.1 to 999")
    return name, float(weight or 1)


def written_field(name: str, weight: float) -> str:
    """The reverse of `weighted_field`."""
    return name if weight == 1 else f"{name}^{weight:g}"


class _TextOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """What clustering and expansion share."""

    context: Annotated[_Words | _Values, _doc("A second query to steer by: words and names, or a list of phrases.")] = (
        ""
    )
    fields: Annotated[
        _Fields | None, _doc("Where text is read, such as `title^2`. Default: the prose fields, titles weighted.")
    ] = None
    language: Annotated[_FieldName | None, _doc("ISO 639-1 code or English name. Default: detected.")] = None
    similarity: Annotated[_Similarity, _doc("How alike two terms are, on the graph's edges.")] = "blend"
    reading: Annotated[
        Literal["auto", "words", "meaning"],
        _doc("Compare texts by their words, or by their meaning too. `auto`: by meaning for short English texts."),
    ] = "auto"

    def __post_init__(self) -> None:
        for field in self.fields or ():
            weighted_field(field)


class ClusterOptions(_TextOptions, frozen=True, kw_only=True):
    """How a list of documents is clustered."""

    method: Annotated[
        Literal["auto", "topics", "events", "logs"],
        _doc("Group by subject, by news event, or by log statement. `auto`: `logs` for log lines, else `topics`."),
    ] = "auto"
    context_field: Annotated[_FieldName | None, _doc("A field, such as `brand`, whose values are the context.")] = None
    date_field: Annotated[_FieldName | None, _doc("Dates for events. Default: the evident one, if any.")] = None
    vector_field: Annotated[_FieldName | None, _doc("A field that holds each document's own embedding.")] = None
    language_field: Annotated[_FieldName | None, _doc("A field that holds each document's language.")] = None
    query_hint: Annotated[
        _Words | None, _doc("Words that all hits share and no label should be made of. Default: those of the search.")
    ] = None
    granularity: Annotated[
        Literal["coarse", "normal", "fine"], _doc("Newspaper sections, subjects, or single stories.")
    ] = "normal"
    max_clusters: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_WINDOW)] | None, _doc("Most clusters at each level. Default: no cap.")
    ] = None
    min_size: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_WINDOW)] | None, _doc("Fewest hits in a cluster. Default: 2, or 1 for events.")
    ] = None
    levels: Annotated[int, Meta(ge=1, le=3), _doc("Levels of nested `clusters`.")] = 1
    overlap: Annotated[bool, _doc("Let a hit also join further clusters.")] = False
    stop_words: Annotated[_Phrases, _doc("Words to ignore, on top of the language's own.")] = ()
    keep_words: Annotated[_Phrases, _doc("Stop words to read as ordinary words.")] = ()
    exclude_labels: Annotated[_Phrases, _doc("Words or phrases that no label may hold.")] = ()
    synonyms: Annotated[
        tuple[_Phrases, ...], Meta(max_length=2_000), _doc("Lists of words or phrases, each list read as one term.")
    ] = ()
    graph: Annotated[bool, _doc("Also return the term graph.")] = False
    preset: Annotated[Literal["default", "paper"], _doc("`paper` runs the method as it was published.")] = "default"
    initial_seed: Annotated[int, Meta(ge=1, le=1_000), _doc("Neighbours added in the graph's first step.")] = 30
    assignment: Annotated[
        Literal["strong", "smooth"] | None,
        _doc(
            "A hit joins a module by the module's terms that it holds, or by how near it is to all of them. "
            "Default: `smooth`, or `strong` for the paper."
        ),
    ] = None
    linkage: Annotated[Literal["single", "complete", "average"], _doc("How events are joined.")] = "average"

    @property
    def smallest_cluster(self) -> int:
        return self.min_size or (1 if self.method == "events" else 2)

    @property
    def largest_window(self) -> int:
        return MAX_EVENTS_WINDOW if self.method == "events" else MAX_WINDOW


class SearchClusterOptions(ClusterOptions, frozen=True, kw_only=True):
    """`ext.clustering`: the options above, and those that need a search behind the documents."""

    window: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_WINDOW)] | None,
        _doc(
            "Hits to cluster, apart from the page. Default: 200, 1,000 for a random sample, or 2,000 of each span "
            "with `baseline`. Events: up to 2,000."
        ),
    ] = None
    sample: Annotated[
        Literal["top", "random"] | None, _doc("Which hits. Default: `top` if the search ranks by score, else `random`.")
    ] = None
    hits_per_cluster: Annotated[
        Annotated[int, Meta(ge=0, le=MAX_WINDOW)] | None, _doc("Hits listed in each cluster. Default: all.")
    ] = None
    hit_fields: Annotated[
        tuple[_FieldName, ...], Meta(max_length=50), _doc("Source fields to list with each hit, under `_source`.")
    ] = ()
    excerpts: Annotated[
        int, Meta(ge=0, le=2_000), _doc("List each hit's `title`, `date`, and this many characters of its `text`.")
    ] = 0
    aggs: Annotated[dict[str, Any] | None, _doc("Aggregations to run over each cluster's hits in the window.")] = None
    counts: Annotated[
        bool | None, _doc("Count each cluster among all matches of the search. Default: on for a random sample.")
    ] = None
    packed: Annotated[bool, _doc("Also give each `broad_filter` in a short form that only the proxy reads.")] = False
    baseline: Annotated[
        Literal["previous"] | dict[str, str | int | float] | None,
        _doc("A time span to compare with: `previous`, the span just before the search's own, or a range."),
    ] = None

    topic_set: Annotated[
        bool, _doc("Return the clusters as a file of saved topics, under `topic_set`, in place of the usual reply.")
    ] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.window or 0) > self.largest_window:
            raise OptionError(f"option [window]: at most {self.largest_window} for {self.method}")


class ExpandOptions(_TextOptions, frozen=True, kw_only=True):
    """How a query is expanded."""

    max_terms: Annotated[int, Meta(ge=1, le=100), _doc("Most terms to add.")] = 30
    window: Annotated[int, Meta(ge=1, le=200), _doc("Top hits to learn the terms from.")] = 150
    weight: Annotated[float, Meta(ge=0, le=1), _doc("The expansion's share of the score; the query has the rest.")] = (
        0.8
    )


class SearchExpandOptions(ExpandOptions, frozen=True, kw_only=True):
    """`ext.expansion`: the options above, and what to do with the terms."""

    mode: Annotated[
        Literal["widen", "rerank", "suggest"] | None,
        _doc("Match more, only reorder, or only report the terms. Default: the most that keeps the search's meaning."),
    ] = None


class Resources(msgspec.Struct, frozen=True, kw_only=True):
    """Files that the operator names and a request cannot, settled once so that every worker uses the same."""

    word_vectors: str = "off"  # as asked for: a hub name, a folder or "off"
    vectors_folder: str | None = None  # where they are on disk, if they could be had
    vectors_problem: str | None = None  # why they could not
    encoder: str = "off"  # and the same three for the sentence encoder
    encoder_folder: str | None = None
    encoder_problem: str | None = None
    collection: str | None = None  # the file behind `similarity: "collection"`


_TYPES = {
    "int": "a whole number", "float": "a number", "str": "a string", "bool": "true or false", "array": "a list",
    "object": "an object",
}  # fmt: skip
Options = TypeVar("Options", bound=msgspec.Struct)


def parse(kind: type[Options], given: object) -> Options:
    """Check `given`, a mapping from JSON or Python keywords, against one of the option classes."""
    if not isinstance(given, Mapping):
        raise OptionError(f"the options must be an object, not {type(given).__name__}")
    with contextlib.suppress(msgspec.ValidationError, UnicodeError):  # one by one is slower, but says what is wrong
        return msgspec.convert(given, kind)
    types = _types(kind)
    checked = {}
    for name, value in given.items():
        if name not in types:
            hint = "".join(f"; did you mean [{near}]?" for near in difflib.get_close_matches(str(name), types, n=1))
            if kind is ClusterOptions and name in _types(SearchClusterOptions):
                raise OptionError(f"option [{name}] needs a search behind the documents: use `Client` or the proxy")
            raise OptionError(f"unknown option [{name}]{hint}")
        checked[name] = _converted(name, value, types[name])
    return kind(**checked)


def _converted(name: str, value: object, annotation: Any) -> Any:
    """As in Elasticsearch, one string may stand for a list of one, and "50" for 50."""
    try:  # but the word "null" is never None
        return msgspec.convert(value, annotation, strict=not isinstance(value, str) or value.lower() == "null")
    except (msgspec.ValidationError, UnicodeError) as error:
        if isinstance(value, str) and "array" in str(error):
            return _converted(name, [value], annotation)
        choices = _choices(annotation)
        raise OptionError(
            f"option [{name}]: " + (f"must be one of {choices}" if choices else _plainly(error))
        ) from None


def _plainly(error: Exception) -> str:
    """msgspec's message, without its names for types."""
    message = str(error).replace(" | null", "").replace("Expected", "expected").replace(" - at `$", ", at `")
    return re.sub(r"`([a-z |]+)`", lambda found: " or ".join(_TYPES.get(t, t) for t in found[1].split(" | ")), message)


@cache
def _types(kind: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(kind)}


def _choices(annotation: object) -> str:
    """The values of the `Literal` inside an annotation, if there is one."""
    parts = (part if isinstance(part, str) else _choices(part) for part in get_args(annotation))
    return ", ".join(part for part in parts if part)
