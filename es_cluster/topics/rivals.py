"""Parts what differs in one token only, where that token is the point: Pixel 7 and Pixel 8, C++ and C#."""

from collections import defaultdict

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.text import lexicon
from es_cluster.text.terms import SHORT, Terms
from es_cluster.text.tokens import SPACE
from es_cluster.text.wordnet import look_up

_MOST_MODELS = 8  # in a family; more are serial numbers
_PROSE = 0.2  # the share of stop words from which short texts are sentences, and not product titles


def split_rivals(terms: Terms, group: Ints) -> Ints:
    """Among product titles, a group for each model that has a rival. In prose, a model number is a detail."""
    corpus = terms.corpus
    if terms.length > SHORT or np.count_nonzero(corpus.kind == lexicon.STOP) >= _PROSE * len(corpus.kind):
        return group
    split, settled = group.copy(), np.zeros(len(group), bool)
    for (name, numbered), models in _families(terms).items():
        rivals = {model: docs for model, docs in models.items() if len(docs) > 1}
        n_docs = sum(map(len, rivals.values()))
        if not 2 <= len(rivals) <= _MOST_MODELS or 5 * n_docs < 4 * sum(map(len, models.values())):
            continue
        if numbered and not (2 * n_docs > terms.df[name] and _are_models(terms.words[name], list(rivals))):
            continue
        for docs in rivals.values():
            free = [doc for doc in docs if not settled[doc]]
            split[free], settled[free] = split.max() + 1, True
    return split


def _families(terms: Terms) -> dict[tuple[int, bool], dict[str, set[int]]]:
    """The documents of each model, by family: the numbers after one stem (True), or the codes with one initial."""
    corpus, tokens = terms.corpus, terms.corpus.tokens
    before = np.append(-1, corpus.term[:-1])
    numbers = (corpus.kind == lexicon.NUMBER) & (before >= 0) & (tokens.gap == SPACE) & ~terms.vague[before]
    at = np.flatnonzero(numbers | (corpus.kind == lexicon.CODE))
    words = tokens.vocabulary.spell(tokens.numbers[tokens.word[at]])
    families: dict[tuple[int, bool], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for word, name, doc, is_number in zip(words, *(a[at].tolist() for a in (before, corpus.doc, numbers)), strict=True):
        if is_number and not (len(word) == 4 and word.startswith(("19", "20"))):
            families[name, True][word.partition(".")[0]].add(doc)  # 3 and 3.0 are one model
        elif word[0].isalpha():
            families[ord(word[0]), False][word].add(doc)
    return families


def _are_models(name: str, numbers: list[str]) -> bool:
    """Models follow a name (Boeing 737, 747) or count up (Pixel 7, 8). Other numbers are sizes (padlock 250, 320)."""
    return not look_up([name])["common"][0] or 1 in np.diff(sorted(map(int, numbers)))
