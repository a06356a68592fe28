"""Events over HTTP and on the command line, on a real index."""

import json
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest

from tests.events.stories import FERRY, FERRY_STAGES, RECALLS, RIVALS, SHOOTINGS, START
from tests.support.http import ok

NEWS = FERRY + SHOOTINGS  # the shootings have no dates


def search(proxy, index, query, **options):
    body = {"query": {"multi_match": {"query": query}}, "ext": {"clustering": {"method": "events", **options}}}
    reply = ok(proxy, "POST", f"/{index}/_search", body)["ext"]["clustering"]
    assert reply["warnings"] == []
    return reply["clusters"]


def ids(holder):
    return sorted(int(hit["_id"]) for hit in holder["hits"])


def check_news(clusters):
    ferry, *shootings = clusters
    assert [ids(stage) for stage in ferry["stages"]] == FERRY_STAGES
    assert datetime.fromisoformat(ferry["start"]) == START
    assert datetime.fromisoformat(ferry["stages"][-1]["end"]) == START + timedelta(days=123)
    assert ferry["entities"][0] == "Skerrow"
    assert sorted(map(ids, shootings)) == [[12, 14], [13, 15]]
    assert [one["siblings"] for one in shootings] == [["2"], ["1"]]


QUERY = "Skerrow shooting Tarnwick Pellam"
DATES = {
    "iso": ({"type": "date"}, datetime.isoformat),
    "offset": ({"type": "date"}, lambda date: date.astimezone(timezone(timedelta(hours=-7))).isoformat()),
    "milliseconds": ({"type": "date"}, lambda date: int(date.timestamp() * 1000)),
    "seconds": ({"type": "date", "format": "epoch_second"}, lambda date: int(date.timestamp())),
    "custom": ({"type": "date", "format": "dd/MM/yyyy HH:mm"}, lambda date: f"{date:%d/%m/%Y %H:%M}"),
    "nanoseconds": ({"type": "date_nanos"}, lambda date: f"{date:%Y-%m-%dT%H:%M:%S}.000000000Z"),
    "keyword": ({"type": "keyword"}, datetime.isoformat),
    "long": ({"type": "long"}, lambda date: int(date.timestamp())),
}


@pytest.mark.parametrize("stored", DATES)
def test_dates_are_read_however_they_are_stored(proxy, make_index, stored):
    mapping, write = DATES[stored]
    reports = [
        {"title": one["title"], "text": one["text"]}
        | ({"published": write(datetime.fromisoformat(one["date"]))} if "date" in one else {})
        for one in NEWS
    ]
    index = make_index(reports, {"properties": {"published": mapping}})
    evident = mapping["type"].startswith("date")
    check_news(search(proxy, index, QUERY, **({} if evident else {"date_field": "published"})))


ANY_WORD = [text.replace("Norvex and", "Norvex beside").replace("Talbrook and", "Talbrook beside") for text in RIVALS]


@pytest.mark.parametrize(
    ("analyzer", "others", "apart"),
    [("standard", RIVALS, True), ("standard", ANY_WORD, False), ("english", ANY_WORD, False)],
)
def test_the_index_says_which_names_are_coordinate(proxy, make_index, analyzer, others, apart):
    """The window holds only the two recalls, so the evidence comes from the index alone."""
    mappings = {"properties": {"text": {"type": "text", "analyzer": analyzer}}}
    index = make_index([{"text": text} for text in RECALLS + others], mappings)
    clusters = search(proxy, index, "recall", window=2)
    assert sorted(map(ids, clusters)) == ([[0], [1]] if apart else [[0, 1]])


def test_the_command_line(tmp_path):
    path = tmp_path / "news.jsonl"
    path.write_text("".join(json.dumps({"id": str(number), **one}) + "\n" for number, one in enumerate(NEWS)))
    command = [sys.executable, "-m", "es_cluster", "search", QUERY, "--file", path, "--method", "events", "--json"]
    reply = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    check_news(reply["ext"]["clustering"]["clusters"])
