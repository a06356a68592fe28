"""The syntax that the search box and the command line share, run on OpenSearch and on the embedded engine."""

import random

import pytest

from es_cluster import embedded, files
from es_cluster.search.catalogue import read_catalogue
from es_cluster.search.typed import Typed, read_query
from tests.support.http import call, ok

PIECES = [
    *"\"'\\()[]{}*?~^:/|-+!&=%#“",
    " <",
    " >",
    "AND",
    "OR",
    "NOT",
    " TO ",
    "title:",
    "fire",
    "2",
    " ",
    " ",
    "日本",
    "🐆",
]


@pytest.fixture(scope="module")
def engine():
    with embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as url:
        yield url


@pytest.fixture(params=["opensearch", "embedded"])
def find(request, opensearch, news, engine):
    url, index = (opensearch, news) if request.param == "opensearch" else (engine, "news")
    catalogue = read_catalogue(call(url, "GET", f"/{index}/_field_caps?fields=*").body)
    return lambda q, **given: ids(url, index, read_query(Typed(q=q, **given), catalogue).query)


def ids(url, index, query):
    found = ok(url, "POST", f"/{index}/_search", {"query": query, "size": 500, "_source": False})
    return {hit["_id"] for hit in found["hits"]["hits"]}


@pytest.mark.parametrize("operator", ["and", "or"])
def test_operators_are_the_algebra_of_sets(find, stories, operator):
    a, b, c, every = find("jaguar"), find("coupe"), find("cubs"), set(stories)
    expected = {
        "jaguar AND (coupe OR cubs)": a & (b | c),
        "jaguar AND coupe OR cubs": a & b | c,
        "cubs | jaguar && coupe": c | a & b,
        "jaguar OR cubs -coupe": (a | c) - b,
        "coupe OR jaguar AND NOT coupe": a | b,
        "coupe OR NOT jaguar": b | (every - a),
        "jaguar -(coupe OR cubs)": a - b - c,
        "NOT jaguar": every - a,
        "+jaguar +(coupe | cubs": a & (b | c),
        "jaguar coupe": a & b if operator == "and" else a | b,
        "+jaguar coupe": a & b if operator == "and" else a,
        "jagu* AND jag*ar AND jaguer~1": a,
        "": every,
        "*": every,
    }
    assert a & b and a & c and a - b - c
    assert {q: find(q, operator=operator) for q in expected} == expected


def test_phrases_take_any_kind_of_quote(find):
    assert set() < find('"electric jaguar"') < find("electric jaguar")
    assert (
        find("“electric jaguar”") == find("„electric jaguar“") == find('"electric jaguar') == find('"electric jaguar"')
    )


def test_fields_take_values_groups_and_ranges(find, stories):
    def having(test):
        return {key for key, story in stories.items() if test(story)}

    assert find("section:(farming OR sport)") == having(lambda story: story["section"] in ("farming", "sport")) != set()
    assert find("date:>=2026-04-20T00:00") == having(lambda story: story["date"] >= "2026-04-20") != set()
    assert find("date:[2026-03-01 TO 2026-03-02]") == having(lambda story: story["date"] < "2026-03-03") != set()
    assert set() < find("title:cubs") == find("tit*:cubs") < find("cubs")


def test_an_added_phrase_keeps_exclusions_and_conditions(find):
    assert find("mercury -coupe", also=("jaguar",)) == find("(mercury OR jaguar) -coupe")
    assert find("mercury section:sport", also=("jaguar",)) == find("(mercury OR jaguar) section:sport") != set()


def test_no_text_is_a_syntax_error(find):
    chance = random.Random(7)
    for text in ['"jaguar', "title:(", "jaguar AND", "\\", "-", "(" * 400 + "a", "-(a " * 50, "title:OR", ")a("] + [
        "".join(chance.choices(PIECES, k=6)) for _ in range(150)
    ]:
        assert find(text) <= find(""), text


def test_the_route_names_the_fields_and_warns_of_a_mistyped_one(proxy, news):
    found = ok(proxy, "POST", f"/{news}/_parse_query", {"q": 'sektion:sport "black jaguar" -coupe place:Harnby'})
    assert found["words"] == ["sektion:sport", "black jaguar"]
    assert (sorted(found["fields"]), found["date_field"]) == (["text", "title^2"], "date")
    assert "did you mean [section]" in found["warnings"][0]["reason"]
    assert call(proxy, "GET", "/es-cluster-test-absent/_parse_query?q=a").status == 404
    assert call(proxy, "POST", f"/{news}/_parse_query", {"operator": "xor"}).status == 400


def test_prose_in_a_keyword_field_is_searched_inside(proxy, make_index):
    texts = ["Green tea leaves", "tea for two?", "bicycle chain"]
    index = make_index(({"message": text} for text in texts), {"properties": {"message": {"type": "keyword"}}})
    for q, found in {"TEA": "01", "tea -green": "1", '"green tea" OR chain': "02", "tea?": ""}.items():
        assert ids(proxy, index, ok(proxy, "POST", f"/{index}/_parse_query", {"q": q})["query"]) == set(found)
