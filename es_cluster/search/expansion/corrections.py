"""Corrections for a query's words that no document has.

The upstream's term suggester proposes them. It reads the whole index, whatever the filters of the search or of an
alias, and it answers in stems. So the same request is also a fuzzy search, as the caller, and a correction counts only
if one of those hits has it. That hit also shows how the word is spelt.
"""

import math
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from es_cluster.options import Resources
from es_cluster.search.catalogue import TEXT_TYPES, Scopes, any_of, multi_matches
from es_cluster.search.discovery import role
from es_cluster.search.expansion.fields import holding, own_prose, weighted_scopes
from es_cluster.search.expansion.keywords import Keywords, is_text, split_words
from es_cluster.search.expansion.rewriting import beside_keywords
from es_cluster.search.hits import Plan, Searched, Unread, Window, read_window
from es_cluster.search.request import SearchRequest
from es_cluster.search.steps import Failure, Steps, compute
from es_cluster.search.wire import Json, Refused, loads

_LONGEST_QUERY = 5  # words; a longer query finds enough with the others
_SHORTEST_WORD = 5  # letters
_MOST_WORDS, _MOST_FIELDS, _HITS = 2, 3, 50
_LEAST_SCORE = 0.75  # the suggester's: at most one letter in four is changed
_FOR_FREQUENCY = 0.05  # so that one more changed letter is forgiven in a word that is about ten times commoner
_LEAST_LIKENESS = 0.8  # difflib's, between the typed word and the word of a hit


class Corrections(Struct, frozen=True):
    words: dict[str, str] = {}  # by the word as typed
    prose: Scopes = ()  # the caller's fields that hold prose, as far as the fuzzy search's hits show


class _Option(Struct):
    text: str
    score: float
    freq: int


class _Suggestion(Struct):
    options: list[_Option]


class _Count(Struct):
    doc_count: int


class _Reply(Searched, kw_only=True):
    aggregations: dict[str, _Count]
    suggest: dict[str, list[_Suggestion]] | None = None


def doubtful_words(keywords: Keywords, window: Window, known: Sequence[str]) -> list[str]:
    """The words of a short query that no hit holds, nor WordNet. The hits hold the `known` ones in some form."""
    from es_cluster.text.wordnet import word_classes  # it needs numpy, which only the workers load

    words = list(dict.fromkeys(split_words(keywords.words.lower())))
    if len(words) > _LONGEST_QUERY or not keywords.slot or any(leaf.syntax for leaf in keywords.leaves):
        return []
    if window.hits and not any(holding(keywords.words, window.documents)):  # they were found by another field
        return []
    found = {word.lower() for word in known}
    words = [word for word in words if len(word) >= _SHORTEST_WORD and word.isalpha() and word not in found]
    words = [word for word in words if not word_classes(word)]  # "spill" is no misspelling of "still"
    return [word for word in words if not any(holding(word, window.documents, letters=len(word)))][:_MOST_WORDS]


def correct(request: SearchRequest, keywords: Keywords, words: Sequence[str], plan: Plan) -> Steps[Corrections]:
    """`plan` is that of the search's window. If the upstream cannot answer, there are no corrections."""
    catalogue = plan.catalogue
    patterns = (field.partition("^")[0] for leaf in keywords.leaves for field in leaf.fields)
    names = dict.fromkeys(name for pattern in patterns for name in catalogue.matching(pattern, TEXT_TYPES))
    fields = [name for name in names if is_text(name, catalogue)]
    if not words or not fields:
        return Corrections()
    likely = sorted(fields, key=lambda name: role(catalogue.source_of(name)) not in ("title", "body"))[:_MOST_FIELDS]
    everywhere = weighted_scopes(fields, catalogue)
    fuzzy = multi_matches(" ".join(words), weighted_scopes(likely, catalogue), fuzziness="AUTO")
    exact = {word: any_of(multi_matches(word, everywhere)) for word in words}
    body: Json = {
        "query": beside_keywords(request.body, keywords, any_of([*fuzzy, *exact.values()])),
        "size": _HITS,
        "_source": {"includes": plan.text_paths or ["*"]},
        "aggs": {word: {"filter": clause} for word, clause in exact.items()},
    }
    suggest = {f"{word} {name}": {"text": word, "term": {"field": name}} for word in words for name in likely}
    try:
        try:
            reply = yield from request.search(body | {"suggest": suggest}, optional=True)
        except Refused:  # under document-level security, for example
            reply = yield from request.search(body, optional=True)
        return (yield from compute(_read, reply, keywords, words, plan))
    except Failure:
        return Corrections()


def _read(_: Resources, body: bytes, keywords: Keywords, words: Sequence[str], plan: Plan) -> Corrections:
    reply = loads(body, _Reply)
    reply.require_whole()
    window = read_window([body], plan, frozenset())
    assert not isinstance(window, Unread)  # no retry was allowed
    written = Counter(
        word for each in window.documents for text, _ in each.passages for word in split_words(text.lower())
    )
    found = {}
    for word in words:
        if not reply.aggregations[word].doc_count and (correction := _correction(word, reply, written)):
            found[word] = correction
    return Corrections(found, own_prose(keywords, window, plan.catalogue))


def _correction(typed: str, reply: _Reply, written: Counter[str]) -> str | None:
    """The word of the hits that stands for the best suggestion. With no suggester, the one nearest the typed word."""
    stems = [typed[0]]
    if reply.suggest is not None:
        entries = (entry for name, found in reply.suggest.items() if name.split()[0] == typed for entry in found)
        options = [
            option
            for entry in entries
            for option in entry.options
            if option.score >= _LEAST_SCORE and option.text.isalpha()
        ]
        options.sort(key=lambda option: (-option.score - _FOR_FREQUENCY * math.log(option.freq), option.text))
        stems = [option.text.removesuffix("i") for option in options]  # the stem of "library" is "librari"
    for stem in stems:
        forms = (
            (SequenceMatcher(None, typed, word).ratio(), n, word)
            for word, n in written.items()
            if word.startswith(stem)
        )
        likeness, _, word = max(forms, default=(0, 0, ""))
        if likeness >= _LEAST_LIKENESS and word != typed:
            return word
    return None
