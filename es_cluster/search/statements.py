"""Query clauses that find a log statement's lines by its fixed text.

One statement's text may be part of another's: "disk full" and "disk full, retrying". So each clause is tried on the
window's lines here, and is given what it needs to leave out the other statements that it would find.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from string import punctuation

from es_cluster.logs.lines import texts_of
from es_cluster.logs.vocabulary import is_error_level
from es_cluster.results import Cluster
from es_cluster.search.catalogue import Scopes, any_of, holds
from es_cluster.search.hits import Window
from es_cluster.search.wire import Json

_MOST_REQUIRED, _MOST_EXCLUDED = 5, 12  # phrases in one clause
_LONGEST_RUN = 60  # characters in a wildcard pattern's piece
_READ = 1_500  # characters at each end of a long text
_WHOLE_TYPES = frozenset(("keyword", "wildcard"))
# A word as the `standard` analyzer cuts it: "a.b", "a:b" and "1,5" are one word each.
_WORD = re.compile(r"\w++(?:(?:(?<=[^\W\d_])[.:'’](?=[^\W\d_])|(?<=\d)[.,;'](?=\d))\w++)*+")
# The `english` analyzer drops these, and a phrase with no other word then finds nothing.
_DROPPED = re.compile(
    r"(?: (?:an?|and|are|as|at|be|but|by|for|if|in|into|is|it|not?|of|on|or|such|that|the|their|then|there|these|they"
    r"|this|to|was|will|with))* "
)


class _TextFields:
    """Fields that are searched by their words."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes

    def indexed(self, text: str) -> str:
        """A text as the field holds it. A line matches a phrase if its form holds the phrase's."""
        return f" {' '.join(_WORD.findall(text.lower()))} "

    def phrase(self, run: str, lines: Sequence[str]) -> str | None:
        """As much of a run of fixed text as finds all these lines. A word at its edge may be joined to a value."""
        words = list(_WORD.finditer(run))
        for kept in (words, words[:-1], words[1:], words[1:-1]):
            phrase = run[kept[0].start() : kept[-1].end()] if kept else ""
            form = self.indexed(phrase)
            if phrase and not _DROPPED.fullmatch(form) and all(form in line for line in lines):
                return phrase
        return None

    def all_of(self, phrases: Sequence[str], lines: Sequence[str] = ()) -> list[Json]:
        return [holds(phrase, self._scopes) for phrase in phrases]


class _WholeFields:
    """`keyword` and `wildcard` fields, which are searched by a pattern."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names

    def indexed(self, text: str) -> str:
        return text

    def phrase(self, run: str, lines: Sequence[str]) -> str | None:
        """A run without its ends will do if the lines spell those otherwise, as JSON escapes a quote."""
        choices = (run[:_LONGEST_RUN], run[:_LONGEST_RUN].strip(punctuation + " "))
        return next((phrase for phrase in choices if phrase and all(phrase in line for line in lines)), None)

    def all_of(self, phrases: Sequence[str], lines: Sequence[str] = ()) -> list[Json]:
        """One pattern if the lines have the phrases in this order. It is far quicker if it need not begin with *."""
        if len(phrases) > 1 and not all(_in_order(phrases, line) for line in lines):
            return [clause for phrase in phrases for clause in self.all_of([phrase], lines)]
        opening = "" if lines and all(line.startswith(phrases[0]) for line in lines) else "*"
        pattern = opening + "".join(re.sub(r"[*?\\]", r"\\\g<0>", phrase) + "*" for phrase in phrases)
        return [any_of([{"wildcard": {name: {"value": pattern}}} for name in self._names])]


def _in_order(phrases: Iterable[str], line: str) -> bool:
    for phrase in phrases:
        _, found, line = line.partition(phrase)
        if not found:
            return False
    return True


_Fields = _TextFields | _WholeFields


def statement_filters(clusters: Sequence[Cluster], window: Window) -> list[Json | None]:
    """A clause for each cluster, or None if it has no fixed text that can be searched for."""
    fields = _fields_of(window)
    if fields is None:
        return [None] * len(clusters)
    indexed = [fields.indexed(_ends(text)) for text in texts_of(window.documents)]
    lines = [[indexed[member] for member in cluster.members] for cluster in clusters]
    phrases = [_phrases(cluster.fixed, own, fields) for cluster, own in zip(clusters, lines, strict=True)]
    holders = _clusters_by_word(lines)

    clauses: list[Json | None] = []
    for number, own in enumerate(lines):
        if not phrases[number]:
            clauses.append(None)
            continue
        required, excluded = list(phrases[number]), list[str]()
        suspects = set.intersection(*(holders[word] for word in _letters(" ".join(required))), set(range(len(lines))))
        for other in sorted(suspects - {number}, key=lambda other: (-len(lines[other]), other))[: 4 * _MOST_EXCLUDED]:
            wrong = _found(lines[other], required, excluded, fields)
            if not wrong or len(required) + len(excluded) >= _MOST_REQUIRED + _MOST_EXCLUDED:
                continue
            if telling := _telling_phrase(clusters[other].fixed, wrong, own, fields):
                excluded.append(telling)
            elif telling := _telling_phrase(clusters[number].fixed, own, wrong, fields):
                required.append(telling)
        clause: Json = {"filter": fields.all_of(required, own)}
        if excluded:
            clause["must_not"] = [fields.all_of([phrase])[0] for phrase in excluded]
        clauses.append({"bool": clause})
    return clauses


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _READ else f"{text[:_READ]}\n{text[-_READ:]}"


def _fields_of(window: Window) -> _Fields | None:
    if window.scopes:
        return _TextFields(window.scopes)
    read = {name for name, _ in window.fields}
    whole: dict[str, str] = {}  # one for each path that was read; a field is listed before its multi-fields
    for name, field in window.catalogue.fields.items():
        if field.source in read and field.types <= _WHOLE_TYPES and field.searchable and not field.nested:
            whole.setdefault(field.source, name)
    return _WholeFields(list(whole.values())) if whole else None


def _phrases(fixed: Sequence[str], lines: Sequence[str], fields: _Fields) -> list[str]:
    """The longest pieces of the fixed text, in their order."""
    found = list(dict.fromkeys(filter(None, (fields.phrase(run, lines) for run in fixed))))
    longest = sorted(found, key=len, reverse=True)[:_MOST_REQUIRED]
    return [phrase for phrase in found if phrase in longest]


def _letters(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]++", text.lower()))


def _clusters_by_word(lines: Sequence[Sequence[str]]) -> dict[str, set[int]]:
    """So that a clause need only be tried on the clusters that have all its words."""
    holders = defaultdict(set)
    for number, own in enumerate(lines):
        for word in _letters(" ".join(set(" ".join(own).split()))):
            holders[word].add(number)
    return holders


def _found(lines: Sequence[str], required: Sequence[str], excluded: Sequence[str], fields: _Fields) -> Sequence[str]:
    for forms, wanted in ((required, True), (excluded, False)):
        for form in map(fields.indexed, forms):
            lines = [line for line in lines if (form in line) == wanted]
    return lines


def _telling_phrase(runs: Sequence[str], inside: Sequence[str], outside: Sequence[str], fields: _Fields) -> str | None:
    """A phrase that all the lines `inside` hold and none `outside`: one of `runs`, or else a level such as ERROR."""
    ends = [run[-_LONGEST_RUN:] for run in runs if len(run) > _LONGEST_RUN]
    for run in (*sorted(runs, key=len, reverse=True), *ends, *filter(is_error_level, _WORD.findall(inside[0]))):
        phrase = fields.phrase(run, inside)
        if phrase and not _found(outside, [phrase], (), fields):
            return phrase
    return None
