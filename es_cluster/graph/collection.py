"""Term similarities computed beforehand from a whole collection, for `similarity: "collection"`."""

from functools import cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import scipy.sparse as sp

from es_cluster.arrays import Floats, Ints
from es_cluster.kernels.ranking import top_k_by_row
from es_cluster.options import OptionError
from es_cluster.text import lexicon
from es_cluster.text.corpus import Corpus
from es_cluster.text.vocabulary import enrol

FORMAT = 1
_TERMS, _NEIGHBOURS, _FEWEST_DOCS = 20_000, 100, 3
_BLOCK = 500  # rows of the full matrix held at once


def write_collection(corpus: Corpus, path: Path) -> int:
    """Save each common term's nearest, by the cosine of their columns. Returns the number of terms."""
    counts = corpus.counts()
    df = np.bincount(counts.indices, minlength=corpus.n_stems)
    kept = np.argsort(-df, kind="stable")[: min(_TERMS, np.count_nonzero(df >= _FEWEST_DOCS))]
    if not len(kept):
        raise ValueError(f"no word is in {_FEWEST_DOCS} documents or more")
    counts.data = np.log1p(counts.data)
    rows = counts[:, kept].T.tocsr()
    rows.data /= np.repeat(np.sqrt(np.add.reduceat(rows.data**2, rows.indptr[:-1])), np.diff(rows.indptr))
    blocks = [_nearest((rows[start : start + _BLOCK] @ rows.T).toarray()) for start in range(0, len(kept), _BLOCK)]
    word = np.zeros(corpus.n_stems, int)
    word[corpus.stem] = corpus.tokens.word
    # Words and not their keys, so that the file outlives a change of stemmer.
    words = np.array([corpus.tokens.words[i] for i in word[kept].tolist()])
    nearest, cosine = map(np.concatenate, zip(*blocks, strict=True))
    with path.open("wb") as file:
        np.savez_compressed(file, format=FORMAT, language=corpus.language, words=words, nearest=nearest, cosine=cosine)
    return len(kept)


def _nearest(cosines: Floats) -> tuple[Ints, Floats]:
    nearest = top_k_by_row(cosines, _NEIGHBOURS)
    return nearest.astype(np.int32), np.take_along_axis(cosines, nearest, 1)


def from_collection(similar: Floats, words: list[str], path: str | None) -> None:
    """Overwrite `similar` for the pairs of `words` that the collection knows. No term is added."""
    if path is None:
        raise OptionError("option [similarity]: `collection` needs a file, named by the setting `collection`")
    language, row_of, cosines = _load(path)
    rows = np.array([row_of.get(key, -1) for key in lexicon.keys(*enrol(words), language).tolist()], int)
    known = np.flatnonzero(rows >= 0)
    similar[np.ix_(known, known)] = cosines[rows[known]][:, rows[known]].toarray()


@cache
def _load(path: str) -> tuple[str, dict[int, int], "sp.csr_array[np.float32]"]:
    try:
        with np.load(path) as file:
            if file["format"] != FORMAT:
                raise ValueError(f"its format is {file['format']}, and this release reads {FORMAT}")
            language, words, nearest, cosine = str(file["language"]), file["words"], file["nearest"], file["cosine"]
    except (OSError, KeyError, ValueError, TypeError, BadZipFile) as error:
        raise RuntimeError(f"the setting [collection] does not name a readable collection file: {error}") from None
    n = len(words)
    cosines = sp.csr_array((cosine.ravel(), (np.arange(n).repeat(nearest.shape[1]), nearest.ravel())), shape=(n, n))
    keys = lexicon.keys(*enrol(words.tolist()), language).tolist()
    return language, {key: row for row, key in enumerate(keys)}, cosines.maximum(cosines.T)
