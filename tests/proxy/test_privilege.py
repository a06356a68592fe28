"""The proxy has no privilege of its own, and keeps callers apart."""

import json
import socket
import ssl
from urllib.parse import urlsplit

import pytest
import trustme

from tests.support.corpus import search_body, window_ids
from tests.support.http import call, ok
from tests.support.process import wait_until
from tests.support.standin import reply, stand_in

LOGINS = {"Basic ann-secret": "tea", "ApiKey bob-secret": "bicycle"}
CHALLENGE = ("WWW-Authenticate", 'Basic realm="security"')


def guarded(opensearch):
    """Logins, each of which may see the documents on one subject."""

    def answer(request):
        login = request.headers["Authorization"]
        if login not in LOGINS:
            status = 403 if login else 401
            return reply(status, {"error": {"type": "security_exception", "reason": "no"}, "status": status}, CHALLENGE)
        if request.path.endswith("/_search"):
            allowed = {"bool": {"must": request.json.get("query", []), "filter": {"term": {"subject": LOGINS[login]}}}}
            request.body = json.dumps(request.json | {"query": allowed}).encode()
        return request.relay(opensearch)

    return answer


def test_every_extra_search_runs_as_its_caller_on_its_own_index_expression(scripted, opensearch, guides):
    body = search_body(
        {"query": {"bool": {"filter": {"match": {"text": "guide"}}}}}, aggs={"n": {"max": {"field": "number"}}}
    )
    body["ext"]["expansion"] = {}
    for remainder, login in enumerate(LOGINS):
        scripted.upstream.script(guarded(opensearch))
        headers = {"Authorization": login, "X-Opaque-Id": f"call-{remainder}", "es-security-runas-user": "carl"}
        found = ok(scripted.url, "POST", f"/{guides}*/_search?expand_wildcards=open", body, headers=headers)
        assert {int(id) % 3 for id in window_ids(found["ext"]["clustering"])} == {remainder}
        requests = scripted.upstream.requests
        # The second caller asks for the fields again, though the first one's are remembered.
        assert {request.path for request in requests} == {f"/{guides}*/_search", f"/{guides}*/_field_caps"}
        assert len(requests) >= 5
        for request in requests:
            assert {name: request.headers[name] for name in headers} == headers
            assert request.params["expand_wildcards"] == "open"
        assert len({request.params["preference"] for request in requests if request.path.endswith("_search")}) == 1


@pytest.mark.parametrize(("headers", "status"), [({}, 401), ({"Authorization": "Basic eve"}, 403)])
def test_401_and_403_pass_on_every_route(scripted, opensearch, guides, headers, status):
    scripted.upstream.script(guarded(opensearch))
    carrot2 = {"query_hint": "", "field_mapping": {"title": ["_source.title"]}}
    for route, body in (
        ("_search", search_body()),
        ("_msearch", [{}, search_body()]),
        ("_async_search", search_body()),
        ("_expand", {"q": "tea"}),
        ("_search_with_clusters", carrot2),
    ):
        response = call(scripted.url, "POST", f"/{guides}/{route}", body, headers)
        assert (response.status, response.headers[CHALLENGE[0]]) == (status, CHALLENGE[1])
        assert response.json == {"error": {"type": "security_exception", "reason": "no"}, "status": status}


def test_logs_hold_no_credential_and_no_query(scripted):
    refusal = {"error": {"type": "x", "reason": "cannot find [private-words]"}}
    scripted.upstream.script(lambda request: reply(500, refusal) if request.is_window else reply(200, {"hits": {}}))
    headers = {"Authorization": "Basic ann-secret", "X-Opaque-Id": "logged-call"}
    ok(scripted.url, "POST", "/n/_search?q=private-words", search_body(), headers=headers)
    address = urlsplit(scripted.url)
    with socket.create_connection((address.hostname, address.port), 60) as connection:
        connection.sendall(b"GET /?q=private-words HTTP/1.1\r\nAuthorization: Basic ann-secret\x01\r\n\r\n")
        assert b" 400 " in connection.recv(100)

    def logged():
        return {line["message"] for line in scripted.proxy.lines() if line.get("opaque_id") == "logged-call"}

    wait_until(lambda: logged() == {"request", "clustering failed"})
    text = scripted.proxy.log.read_text()
    assert "secret" not in text and "private-words" not in text


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    """A private authority, and PEM files of it and of a certificate that it issued."""
    folder, authority = tmp_path_factory.mktemp("pki"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "leaf.pem")
    return str(folder / "ca.pem"), str(folder / "leaf.pem")


def tls(pki, side, *, certified):
    context = ssl.SSLContext(side)
    context.load_verify_locations(pki[0])
    if certified:
        context.load_cert_chain(pki[1])
    if side == ssl.PROTOCOL_TLS_SERVER:
        context.verify_mode = ssl.CERT_OPTIONAL
    return context


@pytest.fixture
def secure_upstream(pki):
    def answer(request):
        return reply(200, {"certified": bool(request.connection.getpeercert())})

    with stand_in(answer, tls=tls(pki, ssl.PROTOCOL_TLS_SERVER, certified=True)) as upstream:
        yield upstream


def test_the_upstreams_certificate_is_verified_unless_told_otherwise(start_proxy, secure_upstream):
    refused = call(start_proxy(secure_upstream.url), "GET", "/")
    assert refused.status == 502 and "[upstream_ca]" in refused.json["error"]["reason"] and not secure_upstream.requests
    assert ok(start_proxy(secure_upstream.url, upstream_insecure=True), "GET", "/") == {"certified": False}


def test_the_proxys_certificate_serves_only_verified_callers(start_proxy, secure_upstream, pki):
    ca, leaf = pki
    url = start_proxy(secure_upstream.url, upstream_ca=ca, upstream_cert=leaf, tls_cert=leaf, tls_client_ca=ca)
    with pytest.raises(OSError):
        call(url, "GET", "/", tls=tls(pki, ssl.PROTOCOL_TLS_CLIENT, certified=False))
    assert not secure_upstream.requests
    assert ok(url, "GET", "/", tls=tls(pki, ssl.PROTOCOL_TLS_CLIENT, certified=True)) == {"certified": True}


def test_or_only_callers_with_a_login(start_proxy, secure_upstream, pki):
    url = start_proxy(secure_upstream.url, upstream_ca=pki[0], upstream_cert=pki[1], upstream_cert_for="logins")
    for headers in ({}, {"Authorization": "anything"}):
        assert call(url, "GET", "/", headers=headers).status == 401
    assert not secure_upstream.requests
    assert ok(url, "GET", "/", headers={"Authorization": "Basic YTpi"}) == {"certified": True}


def test_a_latin_1_user_name_does_not_become_another(scripted):
    scripted.upstream.script(lambda _: reply())
    ok(scripted.url, "GET", "/", headers={"es-security-runas-user": "josé"})
    assert scripted.upstream.requests[0].headers["es-security-runas-user"].encode("latin-1").decode() == "josé"


def test_the_upstream_decides_which_origins_may_read_an_expansion(scripted, opensearch, guides):
    def answer(request):
        response = request.relay(opensearch)
        if request.headers["Origin"] == "https://app.example":
            response.headers["Access-Control-Allow-Origin"] = "https://app.example"
        return response

    scripted.upstream.script(answer)
    for origin, allowed in (("https://app.example", "https://app.example"), ("https://other.example", None)):
        response = call(scripted.url, "GET", f"/{guides}/_expand?q=lava", headers={"Origin": origin})
        assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (200, allowed)
