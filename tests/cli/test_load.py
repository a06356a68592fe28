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
        {"id": "x" * 600, "text": "c"},
        {"text": "d", "n": 999},
    ]
    outcome = load(write(documents), "--json")
    assert outcome.code == 1 and held() == ["a"]
    assert sorted(item["line"] for item in outcome.json["rejected"]) == [2, 3, 4]
    assert outcome.err.count("rejected: line") == 3 and "out of range" in outcome.err


@pytest.mark.parametrize("fault", [{"date": "soon"}, {"": 1}, {"a..b": 1}, {"_index": "other"}])
def test_a_faulty_file_changes_nothing(load, write, held, fault):
    load(write([{"text": "a"}]))
    outcome = load(write([{"text": "b", "date": "2026-01-01"}, {"text": "c", **fault}]), "--replace")
    assert outcome.code == 2 and f'"{next(iter(fault))}"' in outcome.err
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
    monkeypatch.setattr(bulk, "_PAUSES", (0, 0, 0))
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
            items.append({"create": {"status": 429 if busy else 201}})
        return reply(200, {"items": items})

    documents = [{"id": number, "text": "x" * (400 if number == 7 else 1)} for number in range(20)]
    with stand_in(answer) as server:
        outcome = run("load", write(documents), "--upstream", server.url, "--index", "news", "--json")
    assert sorted(map(int, stored)) == [number for number in range(20) if number != 7]
    assert (outcome.code, outcome.json["loaded"], outcome.json["rejected"][0]["id"]) == (1, 19, "7")


def test_check_needs_no_upstream(run, tmp_path):
    (tmp_path / "a.csv").write_text("Title;Seen\nTea;14.03.2026\n")
    outcome = run("load", tmp_path / "a.csv", "--check", "--json")
    assert outcome.json["first"] == {"title": "Tea", "Seen": "2026-03-14"}
    assert "Seen   date     2026-03-14" in run("load", tmp_path / "a.csv", "--check").out
