import json

import pytest

from es_cluster import files
from es_cluster.cli import bulk, terminal
from tests.support.http import call, ok
from tests.support.standin import reply, stand_in


@pytest.fixture
def load(run, opensearch, index):
    return lambda path, *more: run("load", path, "--upstream", opensearch, "--index", index, *more)


@pytest.fixture
def held(opensearch, index):
    def texts():
        return sorted(hit["_source"]["text"] for hit in ok(opensearch, "GET", f"/{index}/_search")["hits"]["hits"])

    return texts


def test_the_sample_is_loaded_typed_and_searchable_at_once(load, opensearch, index):
    outcome = load(files.SAMPLE, "--analyzer", "english")
    assert (outcome.code, outcome.out) == (0, f"Loaded 166 of 166 documents into {index}.\n")
    assert ok(opensearch, "GET", f"/{index}/_count?q=title:jaguar")["count"] == 39
    assert ok(opensearch, "GET", f"/{index}/_mapping")[index]["mappings"]["properties"]["date"] == {"type": "date"}


def test_progress_is_logged_where_there_is_no_terminal(load, index, monkeypatch):
    monkeypatch.setattr(terminal, "LOG_INTERVAL", 0)
    assert load(files.SAMPLE).err == f"Loading {index}: 166 of 166\n"


def test_an_index_is_neither_replaced_nor_doubled_unasked(load, write, held):
    first = [{"text": "a"}, {"text": "a"}, {"text": "b"}]
    assert load(write(first)).code == 0
    again = load(write(first))
    assert again.code == 1 and "already holds 3 documents" in again.err
    more = load(write([*first, {"text": "c"}]), "--append", "--json")
    assert (more.code, more.json["loaded"], more.json["skipped"]) == (0, 1, 3)
    assert held() == ["a", "a", "b", "c"]
    assert load(write([{"text": "d"}]), "--replace").code == 0
    assert held() == ["d"]


def test_another_document_with_the_same_id_is_not_lost_in_silence(load, write, held):
    load(write([{"id": 1, "text": "old"}]))
    other = write([{"id": 1, "text": "new"}])
    clash = load(other, "--append")
    assert clash.code == 1 and "line 1 (id 1): another document has this id" in clash.err
    assert held() == ["old"]
    assert load(other, "--update", "--json").json["overwritten"] == 1
    assert load(write([{"id": 1, "text": "third"}]), "--append", "--new-ids").code == 0
    assert held() == ["new", "third"]


def test_every_rejected_document_is_named(load, write, held, opensearch, index):
    ok(opensearch, "PUT", f"/{index}", {"mappings": {"properties": {"n": {"type": "byte"}}}})
    documents = [
        {"text": "a", "n": 1},
        {"text": "b", "n": 300},
        {"text": "d", "n": 999},
    ]
    outcome = load(write(documents), "--json")
    assert outcome.code == 1 and held() == ["a"]
    assert sorted(item["line"] for item in outcome.json["rejected"]) == [2, 3]
    assert outcome.err.count("rejected: line") == 2 and "out of range" in outcome.err


@pytest.mark.parametrize("fault", [{"date": "soon"}, {"": 1}, {"a..b": 1}, {"_tier": "hot"}, {"id": "x" * 600}])
def test_a_faulty_file_changes_nothing(load, write, held, fault):
    load(write([{"text": "a"}]))
    outcome = load(write([{"text": "b", "date": "2026-01-01"}, {"text": "c", **fault}]), "--replace")
    assert outcome.code == 2 and ("512" if "id" in fault else f'"{next(iter(fault))}"') in outcome.err
    assert held() == ["a"]


def test_a_wide_table_fits_its_index(load, write, held):
    assert load(write([{"text": "a"} | {f"answer{n}": "yes" for n in range(600)}])).code == 0
    assert held() == ["a"]


def test_odd_ids_arrive_whole(load, write, opensearch, index):
    ids = ["..", "a/b#c", 'x"\n{"delete":{}}', "東京"]
    assert load(write({"_id": name, "text": "a"} for name in ids)).code == 0
    assert sorted(hit["_id"] for hit in call(opensearch, "GET", f"/{index}/_search").json["hits"]["hits"]) == sorted(
        ids
    )


@pytest.mark.parametrize("name", ["*", "a,b", "_all", "..", "a/_doc", "News"])
def test_only_one_plain_name_can_be_replaced(run, write, name):
    with stand_in(lambda _: reply()) as server:
        outcome = run("load", write([{"text": "a"}]), "--upstream", server.url, "--index", name, "--replace")
    assert outcome.code == 2 and "cannot name an index" in outcome.err and not server.requests


def test_a_busy_upstream_with_a_size_limit_gets_each_document_once(run, write, monkeypatch):
    monkeypatch.setattr(bulk, "_FIRST_PAUSE", 0)
    stored, refused = [], set()

    def answer(request):
        if not request.path.endswith("_bulk"):
            return reply(404 if request.method == "HEAD" else 200, {"version": {}})
        if len(request.body) > 300:
            return reply(413)
        if not refused:
            refused.add("the first batch")
            return reply(429, {"error": "busy"})
        items = []
        for line in request.body.splitlines()[::2]:
            name = json.loads(line)["create"]["_id"]
            busy = int(name) % 3 == 0 and name not in refused
            (refused.add if busy else stored.append)(name)
            items.append({"create": {"_id": name, "status": 429 if busy else 201}})
        return reply(200, {"items": items})

    documents = [{"id": number, "text": "x" * (400 if number == 7 else 1)} for number in range(20)]
    with stand_in(answer) as server:
        outcome = run("load", write(documents), "--upstream", server.url, "--index", "news", "--json")
    assert sorted(map(int, stored)) == [number for number in range(20) if number != 7]
    assert (outcome.code, outcome.json["loaded"], outcome.json["rejected"][0]["id"]) == (1, 19, "7")


@pytest.mark.parametrize(
    "lines",
    [
        [{"index": {"_id": "1", "routing": "ann"}}, {"text": "a"}, {"create": {"_id": "2"}}, {"text": "b"}],
        [{"_id": "1", "_routing": "ann", "_source": {"text": "a"}}, {"_id": "2", "_source": {"text": "b"}}],
    ],
    ids=["bulk file", "dump"],
)
def test_routing_is_kept(load, write, opensearch, index, lines):
    ok(opensearch, "PUT", f"/{index}", {"settings": {"number_of_shards": 7}})
    assert load(write(lines)).code == 0
    hits = ok(opensearch, "GET", f"/{index}/_search")["hits"]["hits"]
    assert {hit["_id"]: hit.get("_routing") for hit in hits} == {"1": "ann", "2": None}
    assert load(write(lines), "--append", "--json").json["skipped"] == 2


@pytest.fixture
def stream_template(opensearch, index):
    """Makes `index` a name that only a data stream can have, as Elasticsearch does for `logs-*-*`."""
    ok(opensearch, "PUT", f"/_index_template/{index}", {"index_patterns": [index], "data_stream": {}})
    yield
    call(opensearch, "DELETE", f"/_data_stream/{index}")
    ok(opensearch, "DELETE", f"/_index_template/{index}")


@pytest.mark.only_on("opensearch", "the minimal Elasticsearch has no data streams")
def test_a_data_stream_is_made_added_to_and_replaced(load, write, held, opensearch, index, stream_template):
    first = [{"text": "a", "seen": "2026-03-05T10:00:00Z"}, {"text": "b", "seen": "2026-03-06T10:00:00Z"}]
    made = load(write(first))
    assert made.code == 0 and "each document's seen is copied" in made.err
    assert ok(opensearch, "GET", f"/{index}/_count?q=@timestamp:2026-03-05")["count"] == 1

    ok(opensearch, "POST", f"/{index}/_rollover")
    more = load(write([*first, {"text": "c", "seen": "2026-03-07T10:00:00Z"}]), "--append", "--json")
    assert (more.code, more.json["loaded"], more.json["skipped"]) == (0, 1, 2), more.err
    assert "cannot be overwritten" in load(write(first), "--update").err
    assert "needs a @timestamp" in load(write([{"text": "undated"}]), "--replace").err
    assert held() == ["a", "b", "c"]

    assert load(write([{"text": "d", "@timestamp": "2026-03-08T10:00:00Z"}]), "--replace").code == 0
    assert held() == ["d"]


def test_a_refused_request_stops_the_load(run, write):
    def answer(request):
        if request.path.endswith("_bulk"):
            return reply(403, {"error": {"reason": "no right to write"}})
        return reply(404 if request.method == "HEAD" else 200, {"version": {}})

    with stand_in(answer) as server:
        outcome = run("load", write([{"text": "a"}]), "--upstream", server.url, "--index", "news")
    assert outcome.code == 3 and "no right to write" in outcome.err and "rejected" not in outcome.err


def test_check_needs_no_upstream(run, tmp_path):
    (tmp_path / "a.csv").write_text("Title;Seen\nTea;14.03.2026\n")
    outcome = run("load", tmp_path / "a.csv", "--check", "--json")
    assert outcome.json["first"] == {"title": "Tea", "Seen": "2026-03-14"}
    assert "Seen   date     2026-03-14" in run("load", tmp_path / "a.csv", "--check").out
