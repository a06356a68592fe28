"""Settles each document's group: by its terms, unless a field, a context or a log template knows better."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from es_cluster.compiled import Bools, Ints, compiled
from es_cluster.text.numbering import pair_ids
from es_cluster.text.terms import SHORT
from es_cluster.topics.context import Steering
from es_cluster.topics.partition import Job, Partition, partition
from es_cluster.topics.rivals import split_rivals
from es_cluster.topics.structure import is_noise, is_one_form
from es_cluster.topics.templates import find_templates

_FEWEST_ALIKE = 3
_ASKED_FOR = 1.3  # how much a name in the context outweighs its peers
_GROUP_SAY = 1.0


Labels = dict[int, str | int]  # of the groups that come with one: a text, or the column to spell


@dataclass(frozen=True)
class Grouping:
    """Arrays are by document."""

    group: Ints  # -1 for none
    counted: Bools  # not a copy of an earlier member of its group
    leading: Bools  # about what the context names
    original: Ints
    partition: Partition  # of the documents that are no copies
    labels: Labels = field(default_factory=dict)


def group_documents(job: Job, original: Ints, steering: Steering, facets: Sequence[Sequence[str]]) -> Grouping:
    terms, options = job.space.terms, job.options
    (distinct,) = (original == np.arange(len(original))).nonzero()
    if options.preset == "paper":
        from es_cluster.topics.paper import paper_partition  # imports nltk and networkx

        plain = paper_partition(job, np.arange(len(original)))
        return Grouping(plain.group, plain.docs >= 0, plain.docs < 0, plain.docs, plain)
    plain = partition(job, distinct)
    group = plain.group.take(distinct.searchsorted(original))
    labels: Labels = {}
    barred = " ".join(options.exclude_labels).lower().split()
    if templates := find_templates(terms.corpus, barred):
        asked = set((options.query_hint or "").lower().split())
        group = templates[0]
        labels = {each: label for each, label in templates[1].items() if not asked.issuperset(label.lower().split())}
    elif not options.context and is_one_form(terms):
        group = split_rivals(terms, np.where(np.diff(terms.rows.indptr), 0, -1))
    else:
        if is_noise(terms, plain):
            group = np.full_like(group, -1)
        group = split_rivals(terms, _with_repeats(group, original, terms.lengths))

    leading = np.zeros(len(group), bool)
    if steering.focus is not None:
        leading = steering.focus
        group = _set_apart(job, group, leading, original)
    elif steering.values or steering.peers:
        group, labels, leading = _by_value(job, group, labels, steering)
    if any(facets):
        group, labels, leading = _by_facet(group, labels, facets)
    counted = np.zeros(len(group), bool)
    counted[pair_ids(original, group + 1)[1]] = True
    return Grouping(group, counted, leading, original, plain, labels)


@compiled
def _with_repeats(group: Ints, original: Ints, lengths: Ints) -> Ints:
    """Copies make no group, unless they are most of the list, or so short that each is a separate report."""
    fresh, distinct = group.max() + 1, 0
    copies, size = np.zeros(len(group), np.int32), np.zeros(fresh + 1, np.int32)
    for doc in range(len(group)):
        copies[original[doc]] += 1
        size[group[doc] + 1] += original[doc] == doc
        distinct += original[doc] == doc
    settled = group.copy()
    for doc in range(len(group)):
        if group[doc] < 0 or size[group[doc] + 1] < 2:
            repeats = copies[original[doc]] >= _FEWEST_ALIKE and (
                lengths[original[doc]] <= SHORT or 2 * distinct < len(group)
            )
            settled[doc] = fresh + original[doc] if repeats else -1
    return settled


def _set_apart(job: Job, group: Ints, focus: Bools, original: Ints) -> Ints:
    """The documents in focus form groups of their own; the others keep theirs."""
    docs = np.unique(original[focus])
    inner = partition(job, docs).group[np.searchsorted(docs, original[focus])]
    inner[np.bincount(inner + 1)[inner + 1] < max(job.options.smallest_cluster, _FEWEST_ALIKE)] = -1
    group = group.copy()
    group[focus] = group.max() + 2 + inner  # those that fit no inner group still share the focus
    return group


def _by_value(job: Job, group: Ints, labels: Labels, steering: Steering) -> tuple[Ints, Labels, Bools]:
    """Each name gets the documents in which it outweighs the others. The groups of a subject merely go first."""
    terms, values = job.space.terms, steering.values
    entities = [value.columns for value in values] + list(steering.peers)
    owner = np.zeros((terms.n_columns, len(entities)), np.float32)
    for entity, columns in enumerate(entities):
        owner[columns, entity] = 1
    strength = terms.counts @ owner
    if values and 2 * sum(value.is_name for value in values) <= len(values):
        return group, labels, strength.sum(1) > 0
    strength *= np.log((len(group) + 1) / (np.count_nonzero(strength, axis=0) + 0.5))
    strength[:, : len(values)] *= _ASKED_FOR
    # What a document's group is about speaks for the document too, above all if it names nothing itself.
    share = strength / np.maximum(strength.sum(1, keepdims=True), 1e-9)
    member = (group[:, None] == np.unique(group[group >= 0])).astype(np.float32)
    share += _GROUP_SAY * member @ (member.T @ share / member.sum(0)[:, None])
    best = share.argmax(1)
    about = share.max(1) > 0.4 * _GROUP_SAY
    about &= (best < len(values)) | (np.bincount(best, about)[best] >= _FEWEST_ALIKE)
    first = int(group.max()) + 1
    texts: list[str | int] = [*(value.text for value in values), *(int(columns[0]) for columns in steering.peers)]
    names = dict(enumerate(texts, first))
    return np.where(about, first + best, group), labels | names, about & (best < (len(values) or len(entities)))


def _by_facet(group: Ints, labels: Labels, facets: Sequence[Sequence[str]]) -> tuple[Ints, Labels, Bools]:
    """A group for each value of the context field. A document with several joins its commonest."""
    values = [[" ".join(value.split())[:100] for value in own if value.strip()] for own in facets]
    spellings = Counter(value for own in values for value in own)
    counts = Counter(value.casefold() for value in spellings.elements())
    first = int(group.max()) + 1
    numbers = {value: first + i for i, value in enumerate(counts)}
    chosen = [max(map(str.casefold, own), key=counts.__getitem__, default="") for own in values]
    valued = np.array([counts[value] > 1 for value in chosen])
    names = {numbers[value.casefold()]: value for value, _ in reversed(spellings.most_common())}
    return np.where(valued, [numbers.get(value, -1) for value in chosen], group), labels | names, valued
