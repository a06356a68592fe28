"""The stages of the log method, in order."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from es_cluster.documents import Document
from es_cluster.logs.grouping import generalise, words_of
from es_cluster.logs.headers import Headed, split_headers
from es_cluster.logs.lines import lines_of, texts_of
from es_cluster.logs.messages import SLOT, Message, Wording, read_message
from es_cluster.logs.shapes import lines_by_shape
from es_cluster.logs.templates import fixed_text, write_template
from es_cluster.logs.tuning import TUNING
from es_cluster.logs.vocabulary import FAULT, GRAVITY, LEVELS, NO_FAULT, SERVER_ERROR, is_error_level
from es_cluster.options import ClusterOptions
from es_cluster.results import Cluster, Clustering, Notice, Term

MOST_STATEMENTS = 1_000
_LONGEST_LABEL = 200
_MOST_TERMS = 10


class _Variant(NamedTuple):
    """The lines that have one level and one message, numbers and ids aside."""

    level: str  # as they spell it
    message: Message
    general: Wording
    members: list[int]


def find_statements(documents: Sequence[Document], options: ClusterOptions) -> Clustering:
    """A cluster for each statement: errors first, then rare statements, then the others."""
    lines = lines_of(texts_of(documents))
    shapes = lines_by_shape(lines)
    left_out = shapes.pop("", [])
    members: defaultdict[Headed, list[int]] = defaultdict(list)
    for shape, headed in split_headers(shapes).items():
        members[headed] += shapes[shape]

    statements = _statements(members)
    found = [_cluster(identity, variants, lines) for identity, variants in statements.items()]
    clusters, warnings = _chosen([cluster for cluster in found if cluster.size >= (options.min_size or 1)], options)

    shown = {cluster.key for cluster in clusters}
    left_out += [member for cluster in found if cluster.key not in shown for member in cluster.members]
    return Clustering(
        method="logs",
        language=options.language or "en",
        clusters=tuple(_labelled(clusters, options.exclude_labels)),
        unclustered=tuple(sorted(left_out)),
        warnings=warnings,
    )


def is_rare(count: int, total: int) -> bool:
    """At most one line in 500. In a shorter list, a single line among 50 or more."""
    return count <= TUNING.rare * total or (count == 1 and total >= 50)


def gravest(spellings: Iterable[str]) -> str | None:
    return min(filter(None, (LEVELS.get(spelling.lower()) for spelling in spellings)), key=GRAVITY.index, default=None)


def is_error(template: str, level: str | None) -> bool:
    """The level decides, but for a warning or where there is none: then words such as "failed" do."""
    if is_error_level(level or "") or SERVER_ERROR.search(template):
        return True
    return level not in ("info", "debug") and bool(FAULT.search(template) and FAULT.search(NO_FAULT.sub("", template)))


def urgency(level: str | None, error: bool, rare: bool, count: int) -> tuple[int, int, int]:
    """A sort key: errors, the gravest and rarest first; then rare statements; then the others, the commonest first."""
    if error:
        return 0, GRAVITY.index(level or "warn"), count
    return (1, 0, count) if rare else (2, 0, -count)


def _statements(members: dict[Headed, list[int]]) -> dict[tuple[bool, Wording], list[_Variant]]:
    """A statement is its fixed words, and whether it is logged as an error."""
    messages = {text: read_message(text) for text in {headed.message for headed in members}}
    counts: Counter[Wording] = Counter()
    for headed, positions in members.items():
        counts[messages[headed.message].wording] += len(positions)
    general = generalise(counts)
    statements = defaultdict(list)
    for (level, text), positions in sorted(members.items(), key=lambda item: (-len(item[1]), item[0])):
        opened = general[messages[text].wording]
        identity = is_error_level(level), words_of(opened)
        statements[identity].append(_Variant(level, messages[text], opened, positions))
    return statements


def _cluster(identity: tuple[bool, Wording], variants: list[_Variant], lines: list[str]) -> Cluster:
    """The commonest variant stands for the statement."""
    _, words = identity
    usual = variants[0]
    members = tuple(chain.from_iterable(sorted(variant.members) for variant in variants))
    shapes = ["".join(variant.message.pieces) for variant in variants]
    template = write_template(usual.message, usual.general, shapes, [lines[member] for member in members])
    level = gravest(variant.level for variant in variants)
    return Cluster(
        id="",
        label=template,
        score=round(len(usual.members) / len(members), 3),
        members=members,
        terms=tuple([Term(word, 1.0) for word in dict.fromkeys(words)][:_MOST_TERMS]),
        template=template,
        key=hashlib.blake2b(repr(identity).encode(), digest_size=8).hexdigest(),
        fixed=fixed_text(usual.message, usual.general, shapes),
        level=level,
        error=is_error(template, level),
        rare=is_rare(len(members), len(lines)),
    )


def _chosen(clusters: list[Cluster], options: ClusterOptions) -> tuple[list[Cluster], tuple[Notice, ...]]:
    """In order of urgency. If there are too many, half of the places go to the largest."""
    clusters = sorted(clusters, key=lambda c: (urgency(c.level, c.error, c.rare, c.size), c.label, c.key))
    most = options.max_clusters or MOST_STATEMENTS
    if len(clusters) <= most:
        return clusters, ()
    largest = sorted(clusters, key=lambda cluster: -cluster.size)[: (most + 1) // 2]
    kept = set(list(dict.fromkeys(cluster.key for cluster in (*largest, *clusters)))[:most])
    reason = f"The lines have {len(clusters)} statements, and {most} are shown. Raise [max_clusters] to see more."
    warnings = () if options.max_clusters else (Notice("too_many_statements", reason),)
    return [cluster for cluster in clusters if cluster.key in kept], warnings


def _labelled(clusters: list[Cluster], excluded: Sequence[str]) -> list[Cluster]:
    """Give each cluster its id, and a label that no other has."""
    barred = "|".join(re.escape(phrase) for phrase in sorted(excluded, key=len, reverse=True) if phrase.strip())
    taken: set[str] = set()
    labelled = []
    for number, cluster in enumerate(clusters):
        whole = re.sub(rf"(?i)(?<!\w)(?:{barred})(?!\w) ?", "", cluster.label).strip() if barred else cluster.label
        short = (whole if len(whole) <= _LONGEST_LABEL else whole[: _LONGEST_LABEL - 1] + "…") or SLOT
        choices = (short, whole or SLOT, f"{short} ({cluster.level or 'no level'})", f"{short} ({cluster.key})")
        label = next(choice for choice in choices if choice not in taken)
        taken.add(label)
        labelled.append(replace(cluster, id=str(number), label=label, phrases=(label,)))
    return labelled
