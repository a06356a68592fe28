"""Log lines group by the statement that printed them, which their words alone do not show: "failed to log in" and
"logged in" share most of theirs."""

import math
import re
from collections import Counter, defaultdict

import numpy as np

from es_cluster.compiled import Ints
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import LOWER, PASSAGE, SENTENCE

Template = tuple[int, ...]  # words, and _SLOT where lines differ
_SLOT = -1
_LONGEST = 25  # terms in the median line
_FEWEST_LINES = 3
_FEWEST_VALUES = 3  # a place that takes only two values tells two statements apart
_COVERED = 0.7
_LABEL_WORDS = 6
_STATUS = re.compile(r"[1-5]\d\d")


def find_templates(terms: Terms) -> tuple[Ints, dict[int, str]] | None:
    """Each document's template and their labels, if the documents are log lines."""
    corpus = terms.corpus
    if terms.length > _LONGEST or not _look_like_logs(corpus):
        return None
    slot = _variables(corpus)
    kept = np.flatnonzero(~(slot & np.append(False, slot[:-1]) & (corpus.tokens.gap < PASSAGE)))  # a run is one slot
    symbols = np.where(slot, _SLOT, corpus.tokens.word)[kept].tolist()
    bounds = np.searchsorted(corpus.doc[kept], np.arange(corpus.n_docs + 1)).tolist()
    lines: dict[Template, list[int]] = defaultdict(list)
    for doc in range(corpus.n_docs):
        lines[tuple(symbols[bounds[doc] : bounds[doc + 1]][: 3 * _LONGEST])].append(doc)
    numbers = {word for word in set(symbols) - {_SLOT} if corpus.tokens.words[word].isdigit()}
    found = {template: docs for template, docs in _generalise(lines, numbers).items() if len(docs) >= _FEWEST_LINES}
    if len(found) < 2 or sum(map(len, found.values())) < _COVERED * corpus.n_docs:
        return None
    group = np.full(corpus.n_docs, -1)
    users = Counter(word for template in found for word in set(template))
    labels: dict[int, str] = {}
    for number, (template, docs) in enumerate(found.items()):
        rarity = [0 if word == _SLOT else math.log(1 + len(found) / users[word]) for word in template]
        label = _label(corpus, kept[bounds[docs[0]] :][: len(template)].tolist(), rarity)
        if label:  # templates that differ only in how many values they print read the same, and are one
            group[docs] = next((other for other, said in labels.items() if said == label), number)
            labels[number] = label
    return group, labels


def _look_like_logs(corpus: Corpus) -> bool:
    """Single lines, not titles, of which many hold figures."""
    figures = np.bincount(corpus.doc[(corpus.kind == lexicon.FIGURE) | (corpus.kind == lexicon.NUMBER)])
    lines = np.count_nonzero(corpus.tokens.gap >= SENTENCE)
    titles = np.count_nonzero(corpus.weight > 1)
    return bool(np.count_nonzero(figures) >= 0.4 * corpus.n_docs and lines < 1.5 * corpus.n_docs and not titles)


def _variables(corpus: Corpus) -> np.ndarray:
    """By token: figures, ids and rare words. A number that could be a status stays, until its place shows it varies."""
    tokens = corpus.tokens
    uses = np.bincount(tokens.word)
    status = np.array([bool(_STATUS.fullmatch(word)) for word in tokens.words])[tokens.word]
    named = np.append(False, (tokens.case[:-1] != LOWER) & (tokens.gap[:-1] < PASSAGE)) & (
        tokens.end - tokens.start < 3
    )
    figure = (corpus.kind == lexicon.FIGURE) | ((corpus.kind == lexicon.NUMBER) & ~status & ~named)
    code = (corpus.kind == lexicon.CODE) & (tokens.case == LOWER)
    variable: np.ndarray = figure | code | (uses < _FEWEST_LINES)[tokens.word]
    return variable


def _generalise(lines: dict[Template, list[int]], numbers: set[int]) -> dict[Template, list[int]]:
    """Open a slot wherever templates that agree elsewhere take several values, as long as half of the words stay."""
    while True:
        kin: dict[tuple[Template, Template], list[Template]] = defaultdict(list)
        for template in lines:
            for i in range(len(template)):
                kin[template[:i], template[i + 1 :]].append(template)
        merged: dict[Template, list[int]] = defaultdict(list)
        done = set[Template]()
        for (before, after), family in sorted(kin.items(), key=lambda item: -len(item[1])):
            family = [template for template in family if template not in done]
            values = [template[len(before)] for template in family]
            fixed = sum(word != _SLOT for word in before + after)
            several = len(family) >= (2 * _FEWEST_VALUES if set(values) <= numbers else _FEWEST_VALUES)
            if len(family) > 1 and (several or _SLOT in values) and fixed >= max(2, len(before + after) / 3):
                done.update(family)
                merged[(*before, _SLOT, *after)] += [doc for template in family for doc in lines[template]]
        if not done:
            return lines
        for template in lines.keys() - done:
            merged[template] += lines[template]
        lines = dict(sorted(merged.items(), key=lambda item: min(item[1])))


def _label(corpus: Corpus, tokens: list[int], rarity: list[float]) -> str:
    """The fixed words of a line, or the run of them that best sets it apart. `rarity` is 0 for a slot."""
    words: list[tuple[int, float]] = []
    for token, rare in reversed(list(zip(tokens, rarity, strict=True))):
        introduces_slot = not words or words[-1][0] != token + 1
        stop = corpus.kind[token] == lexicon.STOP
        after_slot = token > 0 and corpus.kind[token - 1] in (lexicon.NUMBER, lexicon.FIGURE)
        unit = after_slot and corpus.tokens.end[token] - corpus.tokens.start[token] <= 2
        if (
            rare
            and not unit
            and not (stop and introduces_slot and token != tokens[-1] and rarity[tokens.index(token) + 1] == 0)
        ):
            words.append((token, rare * (0.3 if stop else 1)))
    words.reverse()
    start = max(
        range(max(1, len(words) - _LABEL_WORDS + 1)), key=lambda i: sum(r for _, r in words[i : i + _LABEL_WORDS])
    )
    chosen = [token for token, _ in words[start : start + _LABEL_WORDS]]
    while chosen and corpus.kind[chosen[0]] == lexicon.STOP:
        del chosen[0]
    text, tokens_ = corpus.tokens.text, corpus.tokens
    parts = []
    for previous, token in zip([-2, *chosen], chosen, strict=False):
        between = text[tokens_.end[previous] : tokens_.start[token]] if previous == token - 1 else " "
        parts += [between if between in ("/", " /", "-", ": ") else " ", tokens_.span(token, token)]
    return "".join(parts).strip()
