"""The fields in which a query's words, and the terms added to it, are searched."""

from collections.abc import Iterator, Sequence
from statistics import median

from es_cluster.documents import text_at
from es_cluster.options import written_field
from es_cluster.search import discovery
from es_cluster.search.catalogue import TEXT_TYPES, Catalogue, Scopes, multi_matches
from es_cluster.search.expansion.reading import Leaf, is_text, weight_of
from es_cluster.search.hits import Window
from es_cluster.search.request import fits
from es_cluster.search.wire import Json

TIE_BREAKER = 0.3  # a word that is in the title and in the text says less than two words do
_MAX_FIELDS = 5  # that a term is searched in
_SAMPLE = 5  # hits
_LABEL = 40  # characters; a field with shorter values holds names or categories


def any_word(words: str, scopes: Scopes, **settings: object) -> list[Json]:
    """Clauses, one of which a document matches if it holds any of the words."""
    return multi_matches(words, scopes, type="cross_fields", tie_breaker=TIE_BREAKER, **settings)


def likely_prose(given: Sequence[str] | None, catalogue: Catalogue) -> list[str]:
    """Where to search before any hit has been seen: the option `fields`, or else whatever may hold prose."""
    if not given:
        return catalogue.searched_as(discovery.candidates(catalogue) or ())
    parts = (field.partition("^") for field in given)
    return [name + caret + weight for pattern, caret, weight in parts for name in catalogue.matching(pattern)]


def weighted_scopes(fields: Sequence[str], catalogue: Catalogue) -> Scopes:
    """`Catalogue.scopes`, for fields written as `title^2`."""
    written = {field.partition("^")[0]: field for field in fields}
    return [(nested, [written[name] for name in names]) for nested, names in catalogue.scopes(written)]


def named_sources(leaves: Sequence[Leaf], catalogue: Catalogue) -> list[str]:
    """The paths in `_source` that `own_prose` must see."""
    names = (field.partition("^")[0] for leaf in leaves for field in leaf.fields if "*" not in field)
    return list(dict.fromkeys(map(catalogue.source_of, names)))


def own_prose(leaves: Sequence[Leaf], window: Window, catalogue: Catalogue) -> Scopes:
    """Of the fields that the caller searched, those that hold prose, with the caller's weights."""
    weights: dict[str, float] = {}
    for leaf in leaves:
        for pattern, _, weight in (field.partition("^") for field in leaf.fields):
            for name in _prose_named(pattern, window, catalogue):
                weights.setdefault(name, weight_of(weight) * leaf.boost)
    read = dict(window.fields)
    names = sorted(weights, key=lambda name: catalogue.source_of(name) not in read)[:_MAX_FIELDS]
    return weighted_scopes([written_field(name, weights[name]) for name in names], catalogue)


def _prose_named(pattern: str, window: Window, catalogue: Catalogue) -> Iterator[str]:
    read = dict(window.fields)
    if "*" in pattern and not catalogue.fields:
        yield from (name for name in read if fits(name, pattern))
    for name in catalogue.matching(pattern, TEXT_TYPES):
        source = catalogue.source_of(name)
        if catalogue.fields and not is_text(name, catalogue):
            continue
        if source in read or (name == pattern and _is_long(source, window)):
            yield name


def _is_long(source: str, window: Window) -> bool:
    """A field that is in no hit's `_source` passes too: it is the target of a `copy_to`."""
    lengths = [len(text) for hit in window.hits[:_SAMPLE] if (text := text_at(hit.source, source))]
    return not lengths or median(lengths) >= _LABEL
