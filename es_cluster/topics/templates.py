"""Log lines group by the statement that printed them, which their words alone do not show: "failed to log in" and
"logged in" share most of theirs."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from es_cluster.compiled import Ints
from es_cluster.text.corpus import Corpus
from es_cluster.text.languages import stop_words

Template = tuple[str, ...]  # words, and _SLOT where lines differ
_SLOT = "\0"
_LONGEST, _MOST_WORDS, _LABEL_WORDS = 400, 40, 7  # characters and words read of a line; words in a label
_FEWEST_LINES = 3
_FEWEST_VALUES = 3  # a place that takes only two values tells two statements apart
_COVERED = 0.7

_TIME = r"\d\d:\d\d:\d\d"
_MACHINE = re.compile(rf"{_TIME}|\d\.\d+\.\d+\.\d|(?=[a-f]*\d)[0-9a-f]{{8}}|\d ?m?s\b|\s/\w|\w=\w|[a-z][-_:#]\d")
_SIGN = re.compile(r"[\d/=]")
_PERSONAL = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\s|\?(?:\s|$)")
_MESSAGE_FIELD = re.compile(r'\b(?:msg|message)(?:=|": ?)"((?:[^"\\]|\\.)*)')
_HEADER = re.compile(rf'^[^"]{{0,40}}?{_TIME}[^"]{{0,120}}?(?:\]: |[\]A-Z.]\S* +- )')
_ASIDE = re.compile(r'\[[^\[\]]*\]|"[\w-]+/\d[^"]*"|HTTP/[\d.]+|\b[A-Z][a-z]{2},? +(?=(?:[A-Z][a-z]{2} +)?\d+ \d)')
_AMOUNT = re.compile(r"(?<![\w/.:-])\d[\d.,]* (?:[A-Z]{3}\b(?! /)|[kKMG]i?B\b|m?s\b|bytes\b)")
_VALUE = re.compile(r"(?<![^\s/=\"])(?![1-5]\d\d(?![^\s,\"]))[^\s/=\"\d]*\d[^\s/\"]*|(?<=/)\d+")
_WORD = re.compile(r"[^\s\"'{}(),;]+|(?<= ),")
_TELLING_KEYS = {"status", "code", "event", "action", "op", "result", "error", "level", "method", "path"}
_LEVELS = {"trace", "debug", "info", "notice", "warn", "warning", "error", "fatal"}


def find_templates(corpus: Corpus, barred: Collection[str]) -> tuple[Ints, dict[int, str]] | None:
    """Each document's template and their labels, if the documents are log lines. No label has a `barred` word."""
    if (corpus.weight > 1).any() or not _look_like_logs(_texts(corpus, 1 + corpus.n_docs // 40)):
        return None
    lines: dict[Template, list[int]] = defaultdict(list)
    for doc, words in enumerate(_with_slots([_words(text.partition("\n")[0]) for text in _texts(corpus)])):
        lines[words].append(doc)
    said: dict[Template, list[int]] = defaultdict(list)  # templates that differ only in their slots are one
    for template, docs in _generalise(lines).items():
        said[_fixed_words(template)] += docs
    found = {words: docs for words, docs in said.items() if words and len(docs) >= _FEWEST_LINES}
    if len(found) < 2 or sum(map(len, found.values())) < _COVERED * corpus.n_docs:
        return None
    group = np.full(corpus.n_docs, -1)
    for number, docs in enumerate(found.values()):
        group[docs] = number
    labels = _labels([[word for word in words if word.lower() not in barred] for words in found])
    return group, {number: label for number, label in enumerate(labels) if label}


def _texts(corpus: Corpus, step: int = 1) -> list[str]:
    tokens = corpus.tokens
    ends = np.cumsum(np.bincount(corpus.doc, minlength=corpus.n_docs))
    spans = zip(np.append(0, ends[:-1])[::step].tolist(), ends[::step].tolist(), strict=True)
    text, start, end = tokens.text, tokens.start, tokens.end
    # Whole lines, so that brackets and quotes at either end are kept.
    whole = (text[text.rfind("\n", 0, start[a]) + 1 : text.find("\n", end[b - 1])] if a < b else "" for a, b in spans)
    return [lines[:_LONGEST] for lines in whole]


def _look_like_logs(texts: Sequence[str]) -> bool:
    """Single lines that machines wrote: with times, addresses, ids or durations, and no "I" or "my"."""
    lines = [text.strip().partition("\n") for text in texts]
    machine = sum(_is_machine_made(line) for line, _, rest in lines if not rest or re.search(_TIME, line))
    return machine >= 0.35 * len(texts) and sum(bool(_PERSONAL.search(text)) for text in texts) < 0.15 * len(texts)


def _is_machine_made(line: str) -> bool:
    sign = _SIGN.search(line)  # every match has one within its first eight characters, and it is far quicker to find
    return bool(sign and _MACHINE.search(line, max(sign.start() - 8, 0)))


def _words(line: str) -> list[str]:
    """The words of a line's message. Values become slots, but for a number that could be a status."""
    field = _MESSAGE_FIELD.search(line)
    line = _AMOUNT.sub("0", _ASIDE.sub(" ", field[1] if field else _HEADER.sub("", line)))
    words = _WORD.findall(_VALUE.sub(_SLOT, line))[:_MOST_WORDS]
    return [_SLOT if word == "," else word.rstrip(".:") for word in words if word.strip("-.:|")]


def _with_slots(lines: list[list[str]]) -> list[Template]:
    """Rare words are values too, as are those of a key that nearly every line has, such as env=prod."""
    uses = Counter(word for words in lines for word in words)
    keys = Counter(word.partition("=")[0] for word in uses.elements() if "=" in word)
    stock = {key for key, count in keys.items() if count >= 0.8 * len(lines)} - _TELLING_KEYS
    values = {word for word, count in uses.items() if count < _FEWEST_LINES or word.partition("=")[0] in stock}
    return [tuple([_SLOT if word in values else word for word in words]) for words in lines]


def _generalise(lines: dict[Template, list[int]]) -> dict[Template, list[int]]:
    """Open a slot wherever templates that agree elsewhere take several values, as long as enough words stay."""
    while True:
        kin: dict[tuple[Template, Template], list[Template]] = defaultdict(list)
        for template in lines:
            for i in range(len(template)):
                kin[template[:i], template[i + 1 :]].append(template)
        merged: dict[Template, list[int]] = defaultdict(list)
        done = set[Template]()
        families = sorted((item for item in kin.items() if len(item[1]) > 1), key=lambda item: -len(item[1]))
        for (before, after), family in families:
            family = [template for template in family if template not in done]
            values = [template[len(before)] for template in family]
            fixed = sum(word != _SLOT and word.lower() not in _LEVELS for word in before + after)
            few_by_nature = all(value.isdigit() or value.isupper() for value in values)  # statuses, or methods
            several = len(family) >= _FEWEST_VALUES * (1 + few_by_nature)
            if len(family) > 1 and (several or _SLOT in values) and fixed >= 2:
                done.update(family)
                merged[(*before, _SLOT, *after)] += [doc for template in family for doc in lines[template]]
        if not done:
            return lines
        for template in lines.keys() - done:
            merged[template] += lines[template]
        lines = dict(sorted(merged.items(), key=lambda item: min(item[1])))


def _fixed_words(template: Template) -> Template:
    """Without the slots, and the words that only lead up to one: "logged in from" is "logged in"."""
    stops = stop_words("en")
    words = [word for word, after in pairwise((*template, "")) if not (after == _SLOT and word in stops)]
    return tuple(filter(None, (word.replace(f"/{_SLOT}", "").replace(_SLOT, "").rstrip("=") for word in words)))


def _labels(templates: list[list[str]]) -> list[str]:
    """Each template's opening words, its level aside, and more only where that would not tell it from another."""
    messages = [words[len(words) > 1 and words[0].lower() in _LEVELS :] for words in templates]
    short = [" ".join(words[:_LABEL_WORDS]) for words in messages]
    users = Counter(short)
    return [label if users[label] == 1 else " ".join(words) for label, words in zip(short, templates, strict=True)]
