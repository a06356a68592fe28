"""The fields in which a query's words, and the terms added to it, are searched."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from es_cluster.documents import Document, text_at
from es_cluster.options import written_field
from es_cluster.search import discovery
from es_cluster.search.catalogue import TEXT_TYPES, Catalogue, Scopes, multi_matches
from es_cluster.search.expansion.keywords import Keywords, is_text, split_words, weight_of
from es_cluster.search.hits import Window
from es_cluster.search.request import fits
from es_cluster.search.wire import Json

TIE_BREAKER = 0.3  # a word that is in the title and in the text says less than two words do
_MAX_FIELDS = 5  # that a term is searched in
_PEOPLE = re.compile("author|byline|creator|writer|artist|maintainer", re.IGNORECASE)
_SAMPLE = 10  # hits
_STEM = 4  # letters of a word that its other forms are likely to share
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


def name_fields(prose: Sequence[str], catalogue: Catalogue) -> list[str]:
    """The other fields in which people look for a name: those of type text, and keywords that list authors."""
    taken = set(map(catalogue.source_of, prose))
    names = [
        name
        for name, field in catalogue.fields.items()
        if field.searchable and field.source not in taken
        if is_text(name, catalogue) or (field.types == {"keyword"} and _PEOPLE.search(name))
    ]
    return sorted(names, key=lambda name: not _PEOPLE.search(name))[:_MAX_FIELDS]


def weighted_scopes(fields: Sequence[str], catalogue: Catalogue) -> Scopes:
    """`Catalogue.scopes`, for fields written as `title^2`."""
    written = {field.partition("^")[0]: field for field in fields}
    return [(nested, [written[name] for name in names]) for nested, names in catalogue.scopes(written)]


def own_prose(keywords: Keywords, window: Window, catalogue: Catalogue) -> Scopes:
    """Of the fields that the caller searched, those that are known to hold prose, with the caller's weights."""
    weights: dict[str, float] = {}
    for leaf in keywords.leaves:
        for pattern, _, weight in (field.partition("^") for field in leaf.fields):
            for name in _prose_named(pattern, leaf.words, window, catalogue):
                weights.setdefault(name, weight_of(weight) * leaf.boost)
    read = dict(window.fields)
    names = sorted(weights, key=lambda name: catalogue.source_of(name) not in read)[:_MAX_FIELDS]
    return weighted_scopes([written_field(name, weights[name]) for name in names], catalogue)


def holding(words: str, documents: Sequence[Document], letters: int = _STEM) -> Iterator[bool]:
    """For each document: whether it holds one of the words, or a word that begins with `word[:letters]`."""
    starts = [word[:letters] for word in split_words(words.casefold())]
    for document in documents:
        text = " ".join(text for text, _ in document.passages).casefold()
        yield any(start in text for start in starts)


def mostly_hold(words: str, window: Window) -> bool:
    """Whether the first hits were found by the text that was read, rather than by another field."""
    held = list(holding(words, window.documents[:_SAMPLE]))
    return 2 * sum(held) >= len(held) > 0


def _prose_named(pattern: str, words: str, window: Window, catalogue: Catalogue) -> Iterator[str]:
    read = [name for name, _ in window.fields]
    if catalogue.fields:
        names = [name for name in catalogue.matching(pattern, TEXT_TYPES) if is_text(name, catalogue)]
    else:
        names = [name for name in read if fits(name, pattern)]
    for name in names:
        source = catalogue.source_of(name)
        if source in read:
            if not _matched_whole(words, read.index(source), window, known_text=bool(catalogue.fields)):
                yield name
        elif name == pattern and _is_copy_of_prose(source, words, window, catalogue):
            yield name


def _matched_whole(words: str, position: int, window: Window, *, known_text: bool) -> bool:
    """Whether the field may match only its whole value, as a keyword does: each hit has a value as short as the query.

    Under a point in time the types of the fields cannot be listed, so this is all that there is to go by.
    """
    wanted, longest = split_words(words.casefold()), 2 * len(words) + _LABEL
    for document in window.documents:
        values = [split_words(value[:longest].casefold()) for value in document.passages[position][0].split("\n\n")]
        if wanted not in values and (known_text or min(map(len, values)) > len(wanted)):
            return False
    return True


def _is_copy_of_prose(source: str, words: str, window: Window, catalogue: Catalogue) -> bool:
    """Whether a field that was not read stands for those that were, as the target of a `copy_to` does."""
    candidates = discovery.candidates(catalogue)
    if candidates is not None and source not in candidates:
        return False
    values = [text_at({**hit.source, **(hit.highlight or {})}, source) for hit in window.hits[:_SAMPLE]]
    if lengths := [len(value) for value in values if value]:
        return median(lengths) >= _LABEL
    return mostly_hold(words, window)
