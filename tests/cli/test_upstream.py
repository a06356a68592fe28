"""Logins, TLS and the other ways in which reaching a cluster goes wrong, as `doctor` reports them."""

import base64
import socket
import ssl

import pytest
import trustme

from es_cluster import files
from tests.support.standin import reply, stand_in

ABOUT = {"version": {"number": "9.1.0"}}
BASIC = "Basic " + base64.b64encode(b"ana:p@ss/w:rd%41").decode()


def guarded(request):
    if request.headers["Authorization"] not in (BASIC, "ApiKey c2VjcmV0"):
        return reply(401, {"error": {"reason": "unable to authenticate"}})
    return reply(200, ABOUT) if request.path.startswith("/prefix/") else reply(404)


def verdicts(outcome):
    return {finding["check"]: finding["verdict"] for finding in outcome.json}


def test_a_sound_index(run, opensearch, index):
    run("load", files.SAMPLE, "--upstream", opensearch, "--index", index)
    outcome = run("doctor", "--upstream", opensearch, "--index", index)
    assert outcome.code == 0
    assert all(words in outcome.out for words in ("166 documents", "from date", "from title^2, text", "such as"))
    assert "the cluster has " in run("doctor", "--upstream", opensearch).out


def test_indices_that_will_disappoint(run, opensearch, make_index, index):
    def doctor(name):
        return run("doctor", "--upstream", opensearch, "--index", name, "--json")

    missing, empty, numbers = doctor(index), doctor(make_index()), doctor(make_index([{"n": 1}, {"n": 2}]))
    assert (missing.code, empty.code, numbers.code) == (1, 1, 1)
    assert "no such index" in missing.out and "es-cluster load" in empty.out
    assert (verdicts(numbers)["clustering"], verdicts(numbers)["dates"]) == ("fail", "warn")
    exact = make_index([{"title": "green tea"}, {"title": "red tea"}], {"properties": {"title": {"type": "keyword"}}})
    assert "searched by word" in doctor(exact).out


def test_logins(run, monkeypatch):
    with stand_in(guarded) as server:
        url = server.url + "/prefix"
        refused = run("doctor", "--upstream", url)
        assert refused.code == 3 and "--user" in refused.out
        inline = run("doctor", "--upstream", url.replace("//", "//ana:p%40ss%2Fw%3Ard%2541@"))
        assert inline.code == 0 and "Elasticsearch 9.1.0" in inline.out and "ana" not in inline.out
        assert "needs a password" in run("doctor", "--upstream", url, "--user", "ana").err
        monkeypatch.setenv("ES_CLUSTER_PASSWORD", "p@ss/w:rd%41")
        assert run("doctor", "--upstream", url, "--user", "ana").code == 0
        monkeypatch.setenv("ES_CLUSTER_API_KEY", "c2VjcmV0")
        monkeypatch.setenv("ES_CLUSTER_UPSTREAM", url)
        assert run("doctor").code == 0


def test_tls_is_verified_unless_told_otherwise(run, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with stand_in(lambda _: reply(200, ABOUT), tls=tls) as server:
        url = server.url
        unknown = run("doctor", "--upstream", url)
        assert unknown.code == 3 and "--upstream-ca" in unknown.out
        assert "use https://" in run("doctor", "--upstream", url.replace("https", "http")).out
        assert verdicts(run("doctor", "--upstream", url, "--upstream-insecure", "--json"))["TLS"] == "warn"
        trusting = ("doctor", "--upstream", url, "--upstream-ca", tmp_path / "ca.pem")
        assert run(*trusting).code == 0

        tls.verify_mode = ssl.CERT_REQUIRED
        authority.configure_trust(tls)
        authority.issue_cert("ana").private_key_and_cert_chain_pem.write_to_path(tmp_path / "ana.pem")
        assert run(*trusting).code == 3
        assert run(*trusting, "--upstream-cert", tmp_path / "ana.pem").code == 0


@pytest.mark.parametrize("command", [("doctor",), ("search", "oil"), ("load", files.SAMPLE)])
def test_a_dead_upstream_shows_no_password(run, command):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://ana:hunter2@127.0.0.1:{silent.getsockname()[1]}"
        outcome = run(*command, "--upstream", url, "--index", "news")
    said = outcome.out + outcome.err
    assert outcome.code == 3 and "Is it running" in said and "hunter2" not in said


@pytest.mark.parametrize("command", [("doctor",), ("search", "oil"), ("load", files.SAMPLE)])
@pytest.mark.parametrize("page", [b"<html>Welcome</html>", {"hello": "there"}])
def test_a_server_that_is_no_search_engine(run, command, page):
    with stand_in(lambda _: reply(200, page)) as server:
        outcome = run(*command, "--upstream", server.url, "--index", "news")
    assert outcome.code == 3 and "Elasticsearch" in outcome.out + outcome.err


def test_an_old_version_and_a_red_cluster_are_warnings(run):
    with stand_in(lambda _: reply(200, {"version": {"number": "6.8.0"}, "status": "red"})) as server:
        found = verdicts(run("doctor", "--upstream", server.url, "--json"))
    assert (found["upstream"], found["health"]) == ("warn", "warn")
