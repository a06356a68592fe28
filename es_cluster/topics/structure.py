"""Tells a list that has groups from one that any method would only cut up at random."""

import numpy as np

from es_cluster.arrays import Floats, Ints
from es_cluster.text import lexicon
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import SPACE
from es_cluster.topics.partition import Partition

FEWEST_TO_JUDGE = 30  # documents; fewer show too little to prove that there is nothing
_FEWEST_WORDS = 600  # the same, for a list of very short texts
_TERMS, _DOCS = 400, 500


def is_one_form(terms: Terms) -> bool:
    """Are the documents one form, filled in with other figures and names each time, as dividend notices are?"""
    corpus = terms.corpus
    df, n = terms.df[: corpus.n_stems], corpus.n_docs
    if n < FEWEST_TO_JUDGE or np.count_nonzero(df > 0.7 * n) < 4:
        return False
    figures = np.count_nonzero(lexicon.is_amount(corpus.kind))
    uses = terms.uses[: corpus.n_stems]
    fixed, free = uses[df > 0.7 * n].sum(), (uses * (1 - terms.named[: len(df)] / 2))[(df > 2) & (df <= 0.7 * n)].sum()
    return bool(figures >= 0.2 * (fixed + free) and fixed >= 0.8 * free)


def is_noise(terms: Terms, part: Partition) -> bool:
    """Do the words go together no more than if they were dealt to the documents at random?"""
    corpus = terms.corpus
    if len(part.docs) < FEWEST_TO_JUDGE or terms.lengths[part.docs].sum() < _FEWEST_WORDS or _has_set_phrases(terms):
        return False
    held = terms.counts[part.docs[:_DOCS]][:, : corpus.n_stems] > 0
    common = np.argsort(-held.sum(0), kind="stable")[:_TERMS]
    has = held[:, common].toarray().astype(np.float32)
    dealt = np.random.default_rng(0).permuted(has, axis=0)
    return _association(has) < 1.3 * _association(dealt) + 3 and _best_match(has, part.group[:_DOCS]) < 0.87


def _has_set_phrases(terms: Terms) -> bool:
    """Do word pairs recur far more than by chance? All real text passes this, which spares it the dearer test."""
    corpus, stems = terms.corpus, terms.corpus.n_stems
    is_term = corpus.term >= 0
    pairs = max(np.count_nonzero(is_term[:-1] & is_term[1:] & (corpus.tokens.gap[1:] <= SPACE)), 1)
    share = terms.uses[:stems] / terms.uses[:stems].sum()
    uncommon = (share > 0) & (share**2 * pairs <= 0.5)  # the commonest words pair up by chance with anything
    seen = np.count_nonzero(uncommon[terms.left[stems:]] & uncommon[terms.right[stems:]])
    return bool(seen > (pairs * (share[uncommon] ** 2).sum()) ** 2 + 10)


def _association(has: Floats) -> float:
    """The summed surprise of the pairs of terms that share more documents than their numbers predict."""
    df, lengths = has.sum(0), has.sum(1)
    expected = np.outer(df, df) * float(lengths @ lengths) / max(float(lengths.sum()) ** 2, 1)
    together = np.triu(has.T @ has, 1)
    over = (together >= 2) & (together > expected)
    seen, expected = together[over], expected[over]
    return float(np.maximum(seen * np.log(seen / expected) - seen + expected - 2, 0).sum())


def _best_match(has: Floats, group: Ints) -> float:
    """The mean, over documents, of the correlation between their group and the term that is most like it."""
    member = (group[:, None] == np.unique(group[group >= 0])).astype(np.float32)
    a, b = ((x - x.mean(0)) / np.maximum(x.std(0), 1e-6) for x in (member, has))
    return float((a.T @ b).max(1, initial=0) @ member.sum(0)) / len(has) ** 2
