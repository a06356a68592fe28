"""Health, metrics, the explorer's files, the schema, and starting up."""

import socket

import jsonschema
import pytest
from prometheus_client.parser import text_string_to_metric_families

from es_cluster import proxy as server
from es_cluster.settings import Settings, SettingsError
from tests.support.corpus import QUERY, assert_grouped_by_subject, clustering, search_body, timeless
from tests.support.http import call, ok


def test_health_and_readiness(proxy):
    response = call(proxy, "GET", "/_es_cluster/health")
    assert response.headers["X-Elastic-Product"] == "Elasticsearch"
    assert [response.json[key] for key in ("status", "upstream", "word_vectors")] == ["ok", "reachable", "off"]
    assert call(proxy, "GET", "/_es_cluster/ready").status == 200
    assert [call(proxy, *request).status for request in (("GET", "/_es_cluster/x"), ("PUT", "/_es_cluster"))] == [
        404,
        405,
    ]


def test_another_process_with_two_workers_agrees_and_sums_their_metrics(proxy, start_proxy, opensearch, guides):
    other = start_proxy(opensearch, workers=2)
    for _ in range(4):
        assert timeless(clustering(other, guides, graph=True)) == timeless(clustering(proxy, guides, graph=True))
    call(other, "GET", f"/{guides}-absent")
    families = text_string_to_metric_families(call(other, "GET", "/_es_cluster/metrics").body.decode())
    values = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert (
        values["es_cluster_work_total", "clustering", "ok"]
        == values["es_cluster_requests_total", "_search", "200"]
        == 4
    )
    assert values["es_cluster_compute_seconds_count",] >= 4
    assert values["es_cluster_extra_request_seconds_count",] >= 5  # the windows, and the list of fields
    assert (values["es_cluster_requests_total", "forward", "404"], values["es_cluster_workers_ready",]) == (1, 2)


def test_missing_word_vectors_are_reported_and_clustering_goes_on(start_proxy, opensearch, guides, tmp_path):
    url = start_proxy(opensearch, word_vectors=str(tmp_path))
    health = ok(url, "GET", "/_es_cluster/health")
    assert health["word_vectors"] == "off" and health["warnings"]
    assert call(url, "GET", "/_es_cluster/ready").status == 503  # it would answer differently from other replicas
    expanded = ok(url, "GET", f"/{guides}/_expand?q=lava")
    assert {"no_word_vectors", "no_encoder"} & {warning["type"] for warning in expanded["warnings"]}
    found = clustering(url, guides)
    assert any("vectors" in warning["type"] for warning in found["warnings"])
    assert_grouped_by_subject(found)


def test_the_explorer_is_served_under_a_strict_policy(proxy):
    page = call(proxy, "GET", "/_es_cluster/ui")
    assert (page.status, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    policy = page.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert call(proxy, "GET", "/_es_cluster/ui", headers={"If-None-Match": page.headers["ETag"]}).status == 304
    assert call(proxy, "GET", "/_es_cluster/ui/?q=a").headers["Location"] == "../ui?q=a"
    for path in ("__init__.py", "../settings.py", "..%2Fsettings.py"):
        assert call(proxy, "GET", f"/_es_cluster/ui/{path}").status == 404


def test_real_requests_and_replies_fit_the_schema(proxy, guides):
    document = ok(proxy, "GET", "/_es_cluster/openapi.json")
    options = {"graph": True, "hit_fields": ["title"], "aggs": {"n": {"max": {"field": "number"}}}, "levels": 2}
    for route, body in (
        ("_search", search_body({}, **options)),
        ("_search", search_body(method="events", context=["lava"])),
        ("_search", search_body(fields=["absent"])),
        ("_async_search", {"query": {"match": {"text": "lava"}}, "ext": {"expansion": {"mode": "rerank"}}}),
        ("_search", search_body({}, window=20, packed=True, excerpts=40)),
        ("_parse_query", {"q": "lava -tea"}),
        ("_expand", {"q": "lava", "filter": QUERY, "max_terms": 3}),
        ("_search_with_clusters", {"query_hint": "", "field_mapping": {"title": ["_source.title"]}}),
    ):
        operation = document["paths"][f"/{{index}}/{route}"]["post"]
        found = ok(proxy, "POST", f"/{guides}/{route}", body)
        for value, part in ((body, operation["requestBody"]), (found, operation["responses"]["200"])):
            jsonschema.validate(
                value, {**part["content"]["application/json"]["schema"], "components": document["components"]}
            )
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            search_body(windw=1), {"$ref": "#/components/schemas/Search", "components": document["components"]}
        )


def test_a_start_that_cannot_work_says_why():
    async def start(**settings):
        async with server.running(Settings(**settings)):
            pass

    upstream = ("https://127.0.0.1:1",)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for settings, named in (
            ({}, r"\[upstream\]"),
            ({"upstream": upstream, "port": taken.getsockname()[1]}, "cannot listen"),
            ({"upstream": upstream, "port": 0, "upstream_ca": "absent.pem"}, r"\[upstream_ca\]"),
            ({"upstream": upstream, "port": 0, "tls_cert": "absent.pem"}, r"\[tls_cert\]"),
        ):
            with pytest.raises(SettingsError, match=named):
                server.run(start(**settings))
