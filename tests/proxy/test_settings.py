import re
import tomllib
from pathlib import Path

import pytest

from es_cluster.settings import Settings, SettingsError, load

EXAMPLE = Path(__file__).parents[2] / "config/es-cluster.toml"


def test_flags_come_before_variables_and_variables_before_the_file(tmp_path, monkeypatch):
    config = tmp_path / "config.toml"
    config.write_text('port = 1\nworkers = 1\ndeadline = 1\nupstream = "http://a:1"')
    for name, value in {
        "PORT": "2",
        "WORKERS": "2",
        "UPSTREAM": "http://b:1, http://c:1/x",
        "UPSTREAM_INSECURE": "true",
    }.items():
        monkeypatch.setenv(f"ES_CLUSTER_{name}", value)
    found = load({"port": "3", "workers": None}, config)
    assert (found.port, found.workers, found.deadline, found.upstream_insecure) == (3, 2, 1, True)
    assert found.upstream == ("http://b:1", "http://c:1/x") and found.host == "127.0.0.1"


def test_the_variable_that_kubernetes_sets_for_a_service_is_no_port(monkeypatch):
    monkeypatch.setenv("ES_CLUSTER_PORT", "tcp://10.0.0.11:80")
    assert load({}).port == Settings().port


def test_the_example_loads_and_shows_every_setting():
    assert len(load({}, EXAMPLE).rules) == 2
    uncommented = tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", EXAMPLE.read_text()))
    assert uncommented.keys() == set(Settings.__struct_fields__)
    assert load(uncommented).max_window_bytes == Settings().max_window_bytes


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ({"prot": 1}, "did you mean [port]"),
        ({"port": "high"}, "[port]"),
        ({"upstream": "localhost:9200"}, "[upstream]"),
        ({"upstream": "http://ann:secret@localhost"}, "no login"),
        ({"upstream_cert": "client.pem"}, "would lend the proxy's identity"),
        ({"tls_key": "key.pem"}, "[tls_cert]"),
        ({"rules": [{"index": "a", "clustering": {"windw": 1}}]}, "[windw]"),
    ],
)
def test_a_wrong_setting_is_named(flags, named):
    with pytest.raises(SettingsError, match=re.escape(named)) as raised:
        load(flags)
    assert "secret" not in str(raised.value)
