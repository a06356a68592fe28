"""A person's changes to saved topics. Each returns new topics, or raises `TopicsError`."""

import difflib
from collections.abc import Sequence

from msgspec.structs import replace

from es_cluster.saved.file import MAX_LABEL, Saved, Topic, TopicsError


def find(saved: Saved, name: str | int) -> Topic:
    """The topic with this label, in any letter case, or this id."""
    name = str(name)
    found = [topic for topic in saved.topics if name.casefold() == topic.label.casefold() or name == topic.id]
    if len(found) > 1:
        raise TopicsError(f"[{name}] is the label of one topic and the id of another; name it in the other way")
    if not found:
        near = difflib.get_close_matches(name, [topic.label for topic in saved.topics], n=1)
        raise TopicsError(f"no topic has the label or id [{name}]" + "".join(f"; did you mean [{x}]?" for x in near))
    return found[0]


def rename(saved: Saved, name: str | int, label: str) -> Saved:
    old, label = find(saved, name), " ".join(label.split())
    if not 0 < len(label) <= MAX_LABEL or any("\ud800" <= char <= "\udfff" or char < " " for char in label):
        raise TopicsError(f"a label must be from 1 to {MAX_LABEL} characters of plain text")
    if any(topic is not old and topic.label.casefold() == label.casefold() for topic in saved.topics):
        raise TopicsError(f"another topic is called [{label}]; to make them one, merge them")
    new = replace(old, label=label, named_by="person")
    return replace(saved, topics=tuple(new if topic is old else topic for topic in saved.topics))


def merge(saved: Saved, names: Sequence[str | int], label: str | None = None) -> Saved:
    """The first topic takes the centres of the others, so it gets exactly the documents that any of them got."""
    topics = list({topic.id: topic for topic in (find(saved, name) for name in names)}.values())
    if len(topics) < 2:
        raise TopicsError("a merge needs two or more different topics")
    first, gone = topics[0], [topic.id for topic in topics[1:]]
    new = replace(
        first,
        size=sum(topic.size for topic in topics),
        terms=tuple(dict.fromkeys(term for topic in topics for term in topic.terms[:4])),
        merged=(*gone, *(id for topic in topics for id in topic.merged)),
        centres=tuple(centre for topic in topics for centre in topic.centres),
    )
    saved = replace(saved, topics=tuple(new if one is first else one for one in saved.topics if one.id not in gone))
    return saved if label is None else rename(saved, names[0], label)
