"""The option `baseline`, on a real engine."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from es_cluster import Client
from es_cluster.options import OptionError
from es_cluster.search import counting
from tests.support import corpus
from tests.support.corpus import ids, warnings
from tests.support.fixtures import indices
from tests.support.http import ok, point_in_time

SUBJECTS = corpus.SUBJECTS | {
    "chess": ["chess opening", "gambit", "rook", "bishop", "checkmate", "pawn", "endgame", "castling"],
    "sailing": ["sailing boat", "mast", "keel", "anchor", "rudder", "harbour", "jib", "regatta"],
    "opera": ["opera singer", "soprano", "aria", "libretto", "tenor", "overture", "chorus", "baritone"],
}
# Documents in the first week of March 2024, and in the second.
WEEKS = {
    "tea": (300, 300),
    "bicycle": (200, 200),
    "volcano": (20, 120),
    "chess": (0, 80),
    "sailing": (130, 30),
    "opera": (80, 0),
}
CHANGES = {
    "tea": "steady",
    "bicycle": "steady",
    "volcano": "growing",
    "chess": "new",
    "sailing": "shrinking",
    "opera": "shrinking",
}
SECOND = {"gte": "2024-03-08", "lte": "2024-03-14"}
FIRST = {"gte": "2024-03-01T00:00:00.000Z", "lt": "2024-03-08T00:00:00.000Z"}
MAPPINGS = {"properties": {"text": {"type": "text"}, "date": {"type": "date"}, "n": {"type": "integer"}}}


def dated(week, dice):
    return (datetime(2024, 3, 1 + 7 * week, tzinfo=UTC) + timedelta(hours=dice.randrange(7 * 24))).isoformat()


def documents():
    dice = random.Random(0)
    for subject, counts in WEEKS.items():
        first, *words = SUBJECTS[subject]
        for week, count in enumerate(counts):
            for n in range(count):
                text = "The {} with {}, {} and {}.".format(first, *dice.sample(words, 3))
                yield {"_id": f"{subject}-{week}-{n}", "text": text, "date": dated(week, dice), "n": n}


@pytest.fixture(scope="module")
def index(opensearch):
    with indices(opensearch) as make:
        yield make(documents(), MAPPINGS, {"number_of_shards": 2})


def during(bounds):
    return {"range": {"date": bounds}}


def compared(url, index, query, baseline="previous", search=None, **options):
    options = {"baseline": baseline, "reading": "words", "granularity": "coarse"} | options
    found = Client(url).search(index=index, query=query, **search or {}, clustering=options)["ext"]["clustering"]
    assert "error" not in found, found["error"]
    return found


def clicked(url, index, bounds, one):
    body = {"size": 5_000, "_source": False, "query": {"bool": {"filter": [during(bounds), one["broad_filter"]]}}}
    return ids(ok(url, "POST", f"/{index}/_search", body)["hits"]["hits"])


def assert_counts_are_clicks(url, index, found, own):
    for one in [*found["clusters"], found["rest"]]:
        assert len(clicked(url, index, own, one)) == one["estimated_total"]
        assert len(clicked(url, index, found["baseline"]["range"], one)) == one["baseline_total"]


@pytest.mark.parametrize("window", [300, 1_000])
def test_one_request_says_what_changed(opensearch, index, window):
    found = compared(opensearch, index, during(SECOND), window=window)
    assert found["baseline"] == {"field": "date", "range": FIRST, "total": 730, "window": min(window, 730)}
    assert (found["window"], found["total"], found["exact_counts"]) == (min(window, 730), 730, True)
    assert_counts_are_clicks(opensearch, index, found, SECOND)
    changes = {}
    for one in found["clusters"]:
        assert all("-1-" in id for id in ids(one["hits"])) and one["size"] == len(one["hits"])
        subjects = Counter(id.split("-")[0] for id in clicked(opensearch, index, {"gte": "2024"}, one))
        changes.setdefault(subjects.most_common(1)[0][0], set()).add(one["change"])
    if window < found["total"]:  # each index has another sample, in which a subject that changed may come in parts
        assert changes["tea"] == changes["bicycle"] == {"steady"} and "new" in changes["chess"]
        assert changes["volcano"] & {"new", "growing"} and "shrinking" in changes["sailing"]
        return
    assert changes == {subject: {change} for subject, change in CHANGES.items()}
    assert list(dict.fromkeys(one["change"] for one in found["clusters"]))[:2] == ["new", "growing"]
    assert found["clusters"][-1]["size"] == 0


@pytest.mark.parametrize(
    "query",
    [
        during({"gt": "2024-03-07", "lt": "2024-03-15"}),
        during({"gte": "2024-03-08T00:00:00Z", "lte": "2024-03-14T23:59:59Z"}),
        during({"gte": "2024-03-08T00:00:00.000Z", "lte": "2024-03-14T23:59:59.999Z"}),
        during({"gte": 1709856000000, "lte": 1710460799999, "format": "epoch_millis"}),
        during({"gte": "08/03/2024", "lte": "14/03/2024", "format": "dd/MM/yyyy"}),
        during({"gte": "2024-03-08T02:00", "lt": "2024-03-15T02:00", "time_zone": "+02:00"}),
        during({"gte": "2024-03-14T10:00||-6d/d", "lte": "2024-03-14T10:00||/d"}),
        {
            "bool": {
                "filter": [during({"gte": "2024-03-08"}), {"range": {"n": {"gte": 0}}}],
                "must": during({"lt": "2024-03-15"}),
            }
        },
        {"bool": {"filter": {"bool": {"should": [during(SECOND)], "minimum_should_match": 1}}}},
    ],
)
def test_previous_is_the_same_week_however_the_span_is_written(opensearch, index, query):
    found = compared(opensearch, index, query, window=10)
    assert (found["total"], found["baseline"]["range"], found["baseline"]["total"]) == (730, FIRST, 730)


def test_a_span_in_a_post_filter_under_a_point_in_time(opensearch, index):
    with point_in_time(opensearch, index) as pit:
        search = {"post_filter": during(SECOND), "pit": {"id": pit}}
        found = compared(opensearch, None, {"match": {"text": "tea chess"}}, search=search, window=50)
    assert (found["sample"], found["total"], found["baseline"]["total"]) == ("random", 380, 300)


def test_a_span_with_no_end_runs_until_now(opensearch, index):
    found = compared(opensearch, index, during({"gte": "now-7d"}))
    start, end = map(datetime.fromisoformat, found["baseline"]["range"].values())
    assert end - start == timedelta(days=7) and found["clusters"] == []


def test_spans_that_overlap_are_both_counted_truly(opensearch, index):
    found = compared(opensearch, index, during(SECOND), {"gte": "2024-03-03", "lte": "2024-03-11"}, window=150)
    assert_counts_are_clicks(opensearch, index, found, SECOND)


def test_a_span_that_was_read_whole_does_not_seem_to_have_grown(opensearch, index):
    query = {"bool": {"filter": during({"gte": "2024-03-14"}), "must": {"match": {"text": "tea bicycle"}}}}
    found = compared(opensearch, index, query, {"lt": "2024-03-14"}, window=80)
    assert found["window"] == found["total"] and {one["change"] for one in found["clusters"]} == {"steady"}


def test_with_nothing_in_the_baseline_all_is_new_and_the_reply_says_why(opensearch, index):
    found = compared(opensearch, index, during(FIRST), window=100)
    assert {one["change"] for one in found["clusters"]} == {"new"} and "baseline_empty" in warnings(found)


@pytest.mark.parametrize(
    ("query", "baseline", "said"),
    [
        ({"match_all": {}}, "previous", r"no time span.*on \[date\]"),
        (during({"lt": "2024"}), "previous", "no time span"),
        ({"bool": {"must_not": during(SECOND)}}, "previous", "no time span"),
        (during(SECOND), {"gte": "last week"}, "last week"),
        (during(SECOND), {"since": "2024"}, "since"),
        (during(SECOND), {"gte": "2024-03-08", "lt": "2024-03-01"}, "ends before it starts"),
    ],
)
def test_a_wrong_baseline_is_an_error_that_says_why(opensearch, index, query, baseline, said):
    with pytest.raises(OptionError, match=r"option \[baseline\]: .*" + said):
        compared(opensearch, index, query, baseline)


@pytest.mark.parametrize("most_exact", [counting.MAX_EXACT, 100])
def test_a_log_statement_is_new_only_if_it_was_never_seen(opensearch, make_index, monkeypatch, most_exact):
    monkeypatch.setattr(counting, "MAX_EXACT", most_exact)
    dice = random.Random(0)
    statements = {
        "INFO Served request {} in 12 ms": (900, 900),
        "INFO Cache entry {} was evicted": (400, 400),
        "WARN Certificate {} expires soon": (1, 2),
        "ERROR Replica {} lost its lease": (0, 1),
    }
    lines = [
        {"text": text.format(dice.randrange(10**6)), "date": dated(week, dice)}
        for text, counts in statements.items()
        for week, count in enumerate(counts)
        for _ in range(count)
    ]
    found = compared(opensearch, make_index(lines, MAPPINGS), during(SECOND), method="logs", window=40)
    marks = [(one["change"], one["rare"], one["estimated_total"], one["baseline_total"]) for one in found["clusters"]]
    assert marks[:2] == [("new", True, 1, 0), ("steady", True, 2, 1)]
    assert [mark[:2] for mark in marks[2:]] == [("steady", False)] * 2


def test_events_that_began_since_the_baseline_are_new(opensearch, make_index):
    from tests.events.stories import SHOOTINGS

    days = ["2024-03-07", "2024-03-08", "2024-03-09", "2024-03-10"]
    index = make_index(report | {"date": day} for report, day in zip(SHOOTINGS, days, strict=True))
    found = compared(opensearch, index, during(SECOND), method="events", granularity="normal")
    marks = [(ids(one["hits"]), one["change"], one["baseline_total"]) for one in found["clusters"]]
    assert marks == [({"1", "3"}, "new", 0), ({"2"}, "steady", 1)]
