import asyncio
import base64
import copy
import json
import ssl

import pytest
import trustme

from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.install import install
from es_cluster.kibana.saved_objects import object_id
from es_cluster.kibana.server import Address, InstallError
from es_cluster.kibana.targets import OPENSEARCH_DASHBOARDS
from tests.kibana.saved_objects_api import running
from tests.support.standin import reply, stand_in

NEWS = Dashboard(index="news")
TOPICS, BOARD = object_id(NEWS, "topics"), object_id(NEWS, "dashboard")


@pytest.fixture
def kibana():
    with running(base_path="/analytics") as server:
        yield server


def run(server, dashboard=NEWS, replace_own=False, **address):
    return asyncio.run(install(dashboard, Address(**{"url": server.url} | address), replace_own=replace_own))


def test_installs_everything_and_links_to_the_dashboard(kibana):
    installed = run(kibana)
    assert installed.link == f"{kibana.url}/app/dashboards#/view/{BOARD}"
    assert installed.written == len(kibana.objects["default"]) == 8


def test_a_second_install_writes_only_what_is_missing(kibana):
    run(kibana)
    held = kibana.objects["default"]
    held[BOARD]["attributes"]["title"] = "Rearranged by its users"
    assert run(kibana).written == 0
    del held[TOPICS]
    installed = run(kibana)
    assert installed.written == 1 and "--replace" in installed.notes[-1]
    assert TOPICS in held and held[BOARD]["attributes"]["title"] == "Rearranged by its users"


def test_a_panel_that_differs_is_overwritten_only_on_request(kibana):
    run(kibana)
    before = copy.deepcopy(kibana.objects)
    other = Dashboard(index="news", options={"context": "harbour"})
    with pytest.raises(InstallError, match=r"\[Topics: news\].*--replace"):
        run(kibana, other)
    assert kibana.objects == before
    run(kibana, other, replace_own=True)
    assert "harbour" in kibana.objects["default"][TOPICS]["attributes"]["visState"]


@pytest.mark.parametrize("replace_own", [False, True])
@pytest.mark.parametrize(("type", "part"), [("dashboard", "dashboard"), ("index-pattern", "data")])
def test_never_overwrites_what_it_did_not_make(kibana, type, part, replace_own):
    theirs = {"type": type, "id": object_id(NEWS, part), "attributes": {"title": "Sales"}}
    kibana.objects["default"][theirs["id"]] = theirs
    with pytest.raises(InstallError, match=rf"did not make these: {type} \[Sales\]"):
        run(kibana, replace_own=replace_own)
    assert list(kibana.objects["default"].values()) == [theirs]


def test_uses_the_data_view_that_is_there_and_its_time_field(kibana):
    view = {"type": "index-pattern", "id": "theirs", "attributes": {"title": "news", "timeFieldName": "filed"}}
    held = kibana.objects["default"] = {"theirs": view}
    assert run(kibana, replace_own=True).dashboard.time_field == "filed"
    assert [saved for saved in held.values() if saved["type"] == "index-pattern"] == [view]
    assert held[object_id(NEWS, "documents")]["references"][0]["id"] == "theirs"
    spec = json.loads(json.loads(held[TOPICS]["attributes"]["visState"])["params"]["spec"])
    assert spec["data"][0]["url"]["%timefield%"] == "filed"


def test_in_a_second_space_it_follows_the_ids_that_kibana_gives(kibana):
    run(kibana)
    link = run(kibana, space="newsroom").link
    base, _, id = link.rpartition("#/view/")
    assert base == f"{kibana.url}/s/newsroom/app/dashboards" and id != BOARD
    assert run(kibana, space="newsroom").link == link
    kibana.objects["newsroom"][id]["attributes"]["description"] = "Ours now."
    with pytest.raises(InstallError, match="did not make"):
        run(kibana, space="newsroom", replace_own=True)


def test_a_space_must_exist(kibana):
    with pytest.raises(InstallError, match=r"no space \[newsrom\]"):
        run(kibana, space="newsrom")
    assert not kibana.objects


def test_a_tenant_must_be_open_to_writing():
    dashboard = Dashboard(index="news", target=OPENSEARCH_DASHBOARDS)
    with running(xsrf="osd-xsrf") as server:
        for tenant in ("analyst", "auditors"):
            with pytest.raises(InstallError, match=rf"no tenant \[{tenant}\]"):
                run(server, dashboard, tenant=tenant)
        assert "?security_tenant=analysts#" in run(server, dashboard, tenant="analysts").link
        assert list(server.objects) == ["analysts"]


def test_the_wrong_target_is_named(kibana):
    with pytest.raises(InstallError, match="check the target"):
        run(kibana, tenant="analysts")
    with pytest.raises(InstallError, match=r"400.*check the target"):
        run(kibana, Dashboard(index="news", target=OPENSEARCH_DASHBOARDS))


def test_logins_are_sent_and_never_shown(kibana):
    kibana.authorization = "Basic " + base64.b64encode("ana:pä@ss".encode()).decode()
    with pytest.raises(InstallError, match=r"401.*valid login") as refusal:
        run(kibana, url=kibana.url.replace("//", "//ana:wrong-one@"))
    assert "wrong-one" not in str(refusal.value)
    assert run(kibana, url=kibana.url.replace("//", "//ana:p%C3%A4%40ss@")).link.startswith(kibana.url)
    kibana.authorization = "ApiKey a2V5"
    assert run(kibana, api_key="a2V5").written == 0


def test_a_200_that_reports_failed_objects_is_a_failure(kibana):
    kibana.unsupported = {"search"}
    with pytest.raises(InstallError, match=r"search \[.*documents\]: unsupported_type"):
        run(kibana)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (reply(302, b"", ("Location", "/login")), "redirects to /login"),
        (reply(200, b"<html>Sign in</html>"), "does not answer as Kibana does"),
        (reply(403, {"message": "Unable to bulk_get index-pattern"}), "403.*Unable to bulk_get"),
        (reply(404, b"[]"), "check the URL"),
        (reply(502, b"<html>"), "502.*Bad Gateway"),
        (None, "cannot reach Kibana"),
    ],
)
def test_other_answers_are_explained(answer, message):
    with stand_in(lambda _: answer) as server, pytest.raises(InstallError, match=message):
        run(server)


@pytest.mark.parametrize("url", ["localhost:5601", "ftp://localhost", "http://", "http://ana:secret@localhost:port"])
def test_a_malformed_url_is_refused(kibana, url):
    with pytest.raises(InstallError, match=r"^the URL must look like https://host:5601$"):
        run(kibana, url=url)


def test_an_authority_needs_no_key_usage_even_where_python_is_strict(kibana, monkeypatch):
    strict = ssl.create_default_context()
    strict.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
    monkeypatch.setattr(ssl, "create_default_context", lambda **_: strict)
    run(kibana)
    assert not strict.verify_flags & ssl.VERIFY_X509_STRICT and strict.verify_mode == ssl.CERT_REQUIRED


def test_certificates_are_verified_unless_told_otherwise(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with running(tls=context) as server:
        with pytest.raises(InstallError, match=r"cannot reach Kibana.*certificate verify failed"):
            run(server)
        assert run(server, ca_certs=str(tmp_path / "ca.pem")).written == 8
        assert run(server, verify_certs=False).written == 0
