"""A document's title, shortened to serve as a label."""

import re

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.labels import wording
from es_cluster.labels.tuning import TUNING
from es_cluster.text import lexicon
from es_cluster.text.spelling import Speller
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import DASH, SPACE

_NOISE = re.compile(r' ?<[\w.]{1,8}(?:>|$)|@\w+:? ?|[<>"“”《》【】]')  # tickers, handles, and marks that come in pairs
_MOST_CHARACTERS = 80


def short_title(terms: Terms, speller: Speller, at: Ints, asked: Ints) -> str:
    """Of a document's tokens, the first sentence that has telling words. A long one is cut where a phrase ends."""
    stem, gap, role = terms.corpus.stem.take(at), terms.corpus.tokens.gap.take(at), wording.roles(terms, at)
    telling = (role <= wording.SYLLABLE) & (stem[:, None] != asked).all(axis=1)
    if not telling.any():
        return ""
    sentence = np.cumsum(gap >= DASH)
    (own,) = (sentence == np.minimum(np.bincount(sentence, telling), 2).argmax()).nonzero()
    figure = lexicon.is_amount(terms.corpus.kind.take(at))
    own = own[np.argmin(figure[own]) :]  # after any date or time
    if np.count_nonzero(figure[own[: TUNING.title_words]]) > 2:  # it runs on into a table
        own = own[: np.argmax(figure[own])]
    size = np.where(role == wording.SYLLABLE, 0.5, 1)
    if size[own].sum() > TUNING.title_words + 2:  # "Can someone please tell me" goes first
        own = own[np.argmax((telling & ~terms.vague.take(stem) | (role == wording.NEGATION))[own]) :]
    whole = size[own].sum() <= TUNING.title_words + 2
    if not whole:
        own = own[np.cumsum(size[own]) <= TUNING.title_words]
        can_end = telling[own] & (wording.LAST.take(role[own]) == 1)
        at_a_break = can_end & ((gap[own + 1] > SPACE) | (role[own + 1] >= wording.FILLER))
        own = own[: 1 + np.argmax((1 + 4 * can_end + 2 * at_a_break) * np.arange(len(own)))]
    handle = "@" * (terms.corpus.tokens.text[terms.corpus.tokens.start[at[own[0]]] - 1] == "@")
    title = _NOISE.sub("", handle + speller.write(at[own[:1]], np.array([len(own)]))[0]).strip()
    title += ")" * (title.count("(") > title.count(")"))
    return title[:_MOST_CHARACTERS] + ("" if whole and len(title) <= _MOST_CHARACTERS else "…")
