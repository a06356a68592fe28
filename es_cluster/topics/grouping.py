"""Settles each document's group: by its text, unless a field or a context knows better."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.documents import Document, facet_label
from es_cluster.text.terms import SHORT, Terms
from es_cluster.topics.context import Steering
from es_cluster.topics.job import Job
from es_cluster.topics.partition import Partition, partition
from es_cluster.topics.points import members_matrix, renumbered
from es_cluster.topics.rivals import split_rivals
from es_cluster.topics.structure import is_noise, is_one_form
from es_cluster.topics.tuning import FEWEST
from es_cluster.topics.values import Value


@dataclass(frozen=True)
class Grouping:
    group: Ints  # by document; -1 for none
    original: Ints  # by document: the first of its near copies
    partition: Partition  # of the originals that have words
    # By group, for those that have one:
    labels: Mapping[int, str] = field(default_factory=dict)
    contexts: Mapping[int, str] = field(default_factory=dict)  # the value of the context that it is for


def copies_by_meaning(terms: Terms, documents: Sequence[Document], original: Ints) -> Ints:
    """Short texts with the same terms may mean different things: "Where is my card?", "I don't want this card".

    So a short text is a copy only of the same text.
    """
    first: dict[object, int] = {}
    same = [first.setdefault(document.passages, doc) for doc, document in enumerate(documents)]
    return np.where((terms.lengths > SHORT) & (terms.lengths[original] > SHORT), original, same)


def distinct_documents(terms: Terms, original: Ints) -> Ints:
    """Those that have words, and are no copies."""
    return np.flatnonzero((original == np.arange(len(original))) & (terms.lengths > 0))


def group_by_text(job: Job, original: Ints) -> Grouping:
    terms = job.space.terms
    part = partition(job, distinct_documents(terms, original))
    if not job.options.context and is_one_form(terms):
        group = np.where(terms.lengths > 0, 0, -1)
    else:
        group = np.full(len(original), -1)
        if not is_noise(terms, part):
            group[part.docs] = part.group
        group = _with_copies(renumbered(group, 2), original, terms.lengths)
    return Grouping(split_rivals(terms, group), original, part)


def regroup(job: Job, grouping: Grouping, steering: Steering, facets: Sequence[Sequence[str]]) -> Grouping:
    """The grouping, changed to follow the options `context` and `context_field`."""
    if steering.focus:
        grouping = _set_apart(job, grouping, steering.focus)
    elif steering.subjects:
        grouping = _by_subject(grouping, steering.subjects)
    elif steering.names:
        grouping = _by_name(job.space.terms, grouping, steering)
    return _by_facet(grouping, facets) if any(facets) else grouping


def _with_copies(group: Ints, original: Ints, lengths: Ints) -> Ints:
    """Copies follow their original. They make no group by themselves, unless they are most of the list, or so short
    that each is a separate report."""
    copies = np.bincount(original)[original]
    mostly_copies = 2 * len(np.unique(original)) < len(original)
    repeated = (copies >= FEWEST) & (lengths > 0) & ((lengths[original] <= SHORT) | mostly_copies)
    return np.where((group[original] < 0) & repeated, group.max() + 1 + original, group[original])


def _set_apart(job: Job, grouping: Grouping, focus: Value) -> Grouping:
    """The documents that mention the one thing form groups of their own; the others keep theirs."""
    docs = np.unique(grouping.original[focus.docs])
    inner = partition(job, docs).group[docs.searchsorted(grouping.original[focus.docs])]
    inner = renumbered(inner, max(job.options.smallest_cluster, FEWEST))
    group = grouping.group.copy()
    group[focus.docs] = group.max() + 2 + inner  # those that fit no inner group still share the one thing
    return replace(grouping, group=group, contexts=dict.fromkeys(group[focus.docs].tolist(), focus.text))


def _by_subject(grouping: Grouping, subjects: Sequence[Value]) -> Grouping:
    """A group is for the subject that most of its members mention, if there is one."""
    group = renumbered(grouping.group)
    member = members_matrix(group)
    share = np.array([subject.docs for subject in subjects]) @ member / member.sum(0)
    contexts = {number: subjects[own.argmax()].text for number, own in enumerate(share.T) if own.max() >= 0.5}
    return replace(grouping, group=group, contexts=contexts)


def _by_name(terms: Terms, grouping: Grouping, steering: Steering) -> Grouping:
    """Each name gets the documents in which it outweighs the other names."""
    names, group = steering.names, renumbered(grouping.group)
    owner = np.zeros((terms.n_columns, len(names)), np.float32)
    for number, name in enumerate(names):
        owner[name.columns, number] = 1
    strength = terms.counts @ owner
    strength *= np.log((len(group) + 1) / (np.count_nonzero(strength, axis=0) + 0.5))
    # What a document's group is about counts as much as its own words. That decides if it has no name itself.
    share, member = strength / np.maximum(strength.sum(1, keepdims=True), 1e-9), members_matrix(group)
    share += member @ (member.T @ share / member.sum(0)[:, None])
    best, about = share.argmax(1), share.max(1) > 0.4
    about &= (best < steering.n_given) | (np.bincount(best, about)[best] >= FEWEST)

    first = int(group.max()) + 1
    labels = dict(enumerate((name.label for name in names), first))
    contexts = dict(list(labels.items())[: steering.n_given or None])
    return replace(grouping, group=np.where(about, first + best, group), labels=labels, contexts=contexts)


def _by_facet(grouping: Grouping, facets: Sequence[Sequence[str]]) -> Grouping:
    """A group for each value of the context field. A document with several joins its commonest."""
    values = [[facet_label(value) for value in own if value.strip()] for own in facets]
    spellings = Counter(value for own in values for value in own)
    counts = Counter(value.casefold() for value in spellings.elements())
    numbers = {value: number for number, value in enumerate(counts, int(grouping.group.max()) + 1)}
    chosen = [max(map(str.casefold, own), key=counts.__getitem__, default="") for own in values]
    shared = [counts[value] > 1 for value in chosen]
    group = np.where(shared, [numbers.get(value, -1) for value in chosen], grouping.group)
    names = {numbers[value.casefold()]: value for value, _ in reversed(spellings.most_common())}
    kept = set(np.unique(grouping.group).tolist())
    labels = {number: label for number, label in grouping.labels.items() if number in kept} | names
    contexts = {number: text for number, text in grouping.contexts.items() if number in kept} | names
    return replace(grouping, group=group, labels=labels, contexts=contexts)
