"""Log statements through a search: their filters, their counts, and the rare ones beyond the first sample."""

import pytest

from tests.logs.formats import log_lines
from tests.support.http import ok

FULL_SERVER = pytest.mark.only_on("opensearch", "the tests' Elasticsearch lacks this field type")
# Each of these has all the words of another, or differs from it only in its level or in one joined word.
ALIKE = [
    "INFO disk {n} is full",
    "INFO disk {n} is full, retrying",
    "ERROR disk {n} is full",
    "INFO login ruser= port={n}",
    "INFO login ruser= port={n} user=u{n}",
    "INFO cache state:k{n} saved to *{n}? \\ later",
]
PLANTED = [
    "FATAL checksum of segment {n} does not match",
    "INFO Accepted password for ada from 192.0.2.{n}",
    "WARN clock moved back by {n} seconds",
]


def clustered(proxy, index, **options):
    found = ok(proxy, "POST", f"/{index}/_search", {"size": 0, "ext": {"clustering": options}})["ext"]["clustering"]
    assert found.get("method") == "logs", found
    return found


@pytest.mark.parametrize(
    "mapping",
    [
        {"type": "text"},
        {"type": "keyword"},
        pytest.param({"type": "wildcard"}, marks=FULL_SERVER),
        pytest.param({"type": "match_only_text"}, marks=FULL_SERVER),
    ],
    ids=lambda mapping: "-".join(mapping.values()),
)
def test_a_filter_finds_its_statements_lines_beyond_the_sample(opensearch, proxy, make_index, mapping):
    lines, truth = log_lines("shop", ["log4j"], times=4)
    for number, statement in enumerate(ALIKE):
        lines += [f"2026-03-05 10:00:01,120 {statement.format(n=n)}" for n in range(60)]
        truth += [-1 - number] * 60
    index = make_index([{"message": line} for line in lines], {"properties": {"message": mapping}})
    found = clustered(proxy, index, window=400)
    assert found["window"] < len(lines) / 2 and len(found["clusters"]) == len(set(truth))
    for cluster in found["clusters"]:
        statement = truth[int(cluster["hits"][0]["_id"])]
        search = {"query": cluster["broad_filter"], "size": 1000, "_source": False}
        matches = {int(hit["_id"]) for hit in ok(opensearch, "POST", f"/{index}/_search", search)["hits"]["hits"]}
        assert matches == {at for at, number in enumerate(truth) if number == statement}, cluster["template"]
        assert cluster["estimated_total"] == len(matches)


def test_rare_statements_are_found_by_further_samples(proxy, make_index):
    lines, _ = log_lines("containers", ["level"], times=40)
    lines += [statement.format(n=n) for count, statement in enumerate(PLANTED, 1) for n in range(count)]
    found = clustered(proxy, make_index([{"message": line} for line in lines]), window=100)
    assert [(c["template"], c["estimated_total"], c["error"]) for c in found["clusters"] if c["rare"]] == [
        ("FATAL checksum of segment <*> does not match", 1, True),
        ("Accepted password for ada from <*>", 2, False),
        ("clock moved back by <*> seconds", 3, False),
    ]
    assert found["rest"]["estimated_total"] == 0


def test_the_level_may_be_a_field_of_its_own(proxy, make_index):
    lines = [("INFO", "retry {} failed, as expected")] * 9 + [("ERROR", "segment {} is missing")] * 3
    index = make_index([{"log": {"level": level}, "message": text.format(n)} for n, (level, text) in enumerate(lines)])
    assert [(c["label"], c["level"], c["error"]) for c in clustered(proxy, index)["clusters"]] == [
        ("segment <*> is missing", "error", True),
        ("retry <*> failed, as expected", "info", False),
    ]
