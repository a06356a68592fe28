"""The kernels of text/ and events/, each against plain Python."""

from collections import defaultdict

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.kernels.numbering import enter, number, spread, spread_in_groups
from es_cluster.kernels.phrases import grow_phrases
from es_cluster.kernels.profiles import cover
from es_cluster.kernels.scanning import classify, digest_words, scan, sum_spans
from es_cluster.kernels.sets import jaccard, min_hashes
from es_cluster.text.numbering import tally

KEYS = st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5), max_size=30)


def int32(values):
    return np.array(values, np.int32)


def characters(values):
    """Read-only, as a text's are, so that nothing compiles again."""
    return np.frombuffer(int32(values).tobytes(), np.int32)


@given(KEYS)
def test_keys_are_numbered_in_order_of_appearance(keys):
    ids, first = number(np.array(keys, np.int64))
    distinct = list(dict.fromkeys(keys))
    assert ids.tolist() == [distinct.index(key) for key in keys]
    assert first.tolist() == [keys.index(key) for key in distinct]


@given(KEYS, KEYS)
def test_a_table_keeps_its_numbers(earlier, later):
    table = np.zeros(64, np.int32), np.zeros(62, np.int64)
    _, first = enter(np.array(earlier, np.int64), *table, 0)
    ids, new = enter(np.array(later, np.int64), *table, len(first))
    distinct = list(dict.fromkeys(earlier + later))
    assert ids.tolist() == [distinct.index(key) for key in later]
    assert [later[at] for at in new] == distinct[len(first) :]


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-1, 6), st.integers(-1, 6), st.integers(1, 9))).map(sorted))
def test_cells_are_summed_and_their_documents_counted(entries):
    dense = np.zeros((5, 8))  # the last column takes what has none
    for row, one, other, weight in entries:
        dense[row, one] += weight
        dense[row, other] += weight
    row, one, other, weight = int32(entries).reshape(-1, 4).T
    columns = np.column_stack([one, other])
    matrix = tally(row, columns, weight, (5, 7))
    assert matrix.nnz == np.count_nonzero(dense[:, :7])
    assert (matrix.toarray() == dense[:, :7]).all()
    assert (spread(row.repeat(2), columns.ravel(), 7) == np.count_nonzero(dense[:, :7], 0)).all()


@given(st.lists(st.integers(0, 9)))
def test_characters_are_classified_and_the_wanted_ones_get_their_context(chars):
    table = np.array([1, 2, 3, 2, 4], np.uint8)
    classes, at, contexts = classify(characters(chars), table, np.arange(256) == 2)
    expected = [int(table[min(char, 4)]) for char in chars]
    assert classes.tolist() == expected
    assert at.tolist() == [i for i, own in enumerate(expected[:-1]) if own == 2]
    assert contexts.tolist() == [int.from_bytes(bytes([0, 0, 0, *expected][i : i + 5])) for i in at]


@given(st.lists(st.integers(0, 5)), st.integers(0, 99))
def test_the_scanner_follows_its_tables(classes, seed):
    draw, classes = np.random.default_rng(seed), [*classes, 0]
    steps = (draw.integers(4, size=(4, 6)) * (np.arange(6) > 0)).astype(np.uint8)
    gaps, lower = draw.integers(7, size=6, dtype=np.uint8), int32([7, 8, 9])
    expected, state, gap = [], 0, gaps.max()
    for i, own in enumerate(classes):
        if state and steps[state, own]:
            state = steps[state, own]
            expected[-1][1], expected[-1][3] = i + 1, state
        elif state := steps[0, own]:
            expected.append([i, i + 1, gap, state])
            gap = 0
        else:
            gap = max(gap, gaps[own])
    *found, digests = scan(characters(classes), np.array(classes, np.uint8), steps, gaps, lower, seed)
    assert np.column_stack(found).tolist() == expected

    words = [tuple(char + 7 if char < 3 else char for char in classes[start:end]) for start, end, *_ in expected]
    lengths = np.array(list(map(len, words)), np.int64)
    assert digests.tolist() == digest_words(characters(sum(words, ())), lengths, seed).tolist()
    assert len(set(digests)) == len(set(words))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2), st.sampled_from([0, 2, 4, 4, 4])), max_size=60))
def test_phrases_are_the_sequences_that_two_documents_share(tokens):
    doc, stem, reach = int32(sorted(tokens, key=lambda token: token[0])).reshape(-1, 3).T.copy()
    term, places = np.where(stem > 0, stem, -1), defaultdict(list)
    for start in np.flatnonzero(term >= 0).tolist():
        for size in range(1, min(4, len(stem) - start) + 1):
            if size > 1 and reach[start + size - 1] < size:
                break
            places[tuple(stem[start : start + size].tolist())].append(start)
    expected = {stems: at for stems, at in places.items() if len(stems) == 1 or len(set(doc[at])) > 1}

    reach = np.append(reach, 0).astype(np.uint8)
    length, df, first, head, phrase, at = grow_phrases(doc, stem, term, spread(doc, term, 3), reach, 4)
    spelt = {p: tuple(stem[first[p] : first[p] + length[p]].tolist()) for p in np.flatnonzero(first >= 0)}
    assert {stems: at[phrase == p].tolist() for p, stems in spelt.items()} == expected
    for p, stems in spelt.items():
        assert (df[p], first[p]) == (len(set(doc[expected[stems]])), expected[stems][0])
        assert spelt.get(head[p], ()) == stems[:-1]


def test_rows_are_compared_as_sets_of_the_columns_that_have_keys():
    draw = np.random.default_rng(0)
    dense = draw.random((12, 10)) < np.linspace(0, 0.9, 12)[:, None]
    matrix, sets = sp.csr_array(dense), [set(np.flatnonzero(row[:8])) for row in dense]
    keys, multipliers = draw.integers(1 << 56, size=8), draw.integers(1 << 31, size=5, dtype=np.int32)
    hashes = keys.astype(np.int32)[:, None] * multipliers
    assert min_hashes(matrix.indptr, matrix.indices, keys, multipliers).tolist() == [
        hashes[list(own)].min(0, initial=2**31 - 1).tolist() for own in sets
    ]
    first, second = np.divmod(np.arange(144), 12)
    assert jaccard(matrix.indptr, matrix.indices, 8, first, second).tolist() == [
        len(a & b) / max(len(a | b), 1) for a in sets for b in sets
    ]


@pytest.mark.parametrize("seed", range(5))
def test_two_groups_cover_each_other(seed):
    draw, n, sizes = np.random.default_rng(seed), 30, (3, 5)
    held = draw.integers(1, 4, (2, n)) * (draw.random((2, n)) < 0.5)
    value, outside, rarity = draw.random((2, n)) * held, draw.integers(6, size=n), draw.random(6)
    bucket, second, strict = draw.integers(2, size=n), draw.choice([-1, *range(2, 9)], n), draw.integers(2, size=n)
    scale, slack, reach = factors = np.array([4, 1.25, 2])

    expected = np.zeros((10, 4))  # the last row takes what has no second bucket
    for side, column in zip(*held.nonzero(), strict=True):
        share = held[:, column] / sizes
        masses = (scale * rarity[outside[column]] * value[:, column] / sizes) ** 2
        own = masses[side], masses[side] * min(1, slack * share[1 - side] / share[side])
        expected[bucket[column], 2 * side : 2 * side + 2] += own
        if strict[column]:
            own = masses[side] ** 2, min(masses[side] ** 2, reach * masses[1 - side] ** 2)
        expected[second[column], 2 * side : 2 * side + 2] += own
    listed = [row for row in range(9) if row < 2 or expected[row, 0] * expected[row, 2]]

    groups = [np.column_stack([np.arange(n), value[side], held[side]])[held[side] > 0] for side in range(2)]
    columns = np.column_stack([held.sum(0) + outside, bucket, second, strict]).astype(np.int32)
    dense, sums = np.zeros((n, 2)), np.zeros((9, 4))
    found = np.array(sorted(cover(*groups, sizes, columns, rarity, factors, dense, sums).tolist()))
    assert found == pytest.approx(np.column_stack([listed, expected[listed]]))
    assert not dense.any()
    assert not sums.any()


@given(st.lists(st.tuples(st.integers(-1, 3), st.lists(st.integers(0, 5)))).map(sorted))
def test_documents_are_counted_in_all_and_by_group(docs):
    group, lengths = np.array([(own, len(items)) for own, items in docs], int).reshape(-1, 2).T.copy()
    asked = [(own, item) for own in sorted(set(group.tolist()) - {-1}) for item in (4, 0, 4, 2)]
    asked_group, asked_item = np.array(asked, int).reshape(-1, 2).T.copy()
    item, stop = int32([item for _, items in docs for item in items]), lengths.cumsum()
    total, inside = spread_in_groups(item, 6, stop - lengths, stop, group, int32(asked_item), asked_group)
    assert total.tolist() == [sum(item in items for _, items in docs) for item in range(6)]
    assert inside.tolist() == [sum(item in items for own, items in docs if own == g) for g, item in asked]


@given(st.lists(st.integers(0, 0x10FFFF), min_size=9), st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9))))
def test_spans_are_summed(chars, spans):
    start, end = int32(spans).reshape(-1, 2).T.copy()
    assert sum_spans(characters(chars), start, end).tolist() == [sum(chars[a:b]) for a, b in spans]
