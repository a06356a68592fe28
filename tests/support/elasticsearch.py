"""Installs Elasticsearch from Maven Central, with a JDK from conda-forge, and runs nodes of it on loopback ports.

These are the real server, with few of its modules. Version 8 is the minimal distribution that Elastic publishes for
plugin authors, which includes security. Version 9 is put together from the server's jars and its HTTP module.
ElasticsearchExtras.java adds `GET /` and the analyzer `english` to both.

`python -m tests.support.elasticsearch 9` keeps one running, for use through ES_CLUSTER_TEST_UPSTREAM.
"""

import contextlib
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.nodes import QUICK_START, filled_once, from_conda, lone_node, running, server_folder, work_folder
from tests.support.packages import copy_from_maven

VERSIONS = {8: "8.19.21", 9: "9.5.3"}
HERE = Path(__file__).parent
_HANDLER_PARAMETERS = {  # of ActionPlugin.getRestHandlers, where the versions differ
    8: "Settings a, NamedWriteableRegistry b, RestController c, ClusterSettings d, IndexScopedSettings e, "
    "SettingsFilter f, IndexNameExpressionResolver g",
    9: "RestHandlersServices services",
}


def java_home():
    return from_conda("openjdk", "25") / "lib/jvm"


def _unpack_distribution(home):
    copy_from_maven(home, f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSIONS[8]}:zip")
    [archive] = home.glob("*.zip")
    shutil.unpack_archive(archive, home)
    archive.unlink()
    for part in (home / archive.stem).iterdir():
        part.rename(home / part.name)
    for script in (home / "bin").iterdir():
        script.chmod(0o755)


def _assemble_from_jars(home):
    version, lib, http = VERSIONS[9], home / "lib", home / "modules/transport-netty4"
    server = f"org.elasticsearch:elasticsearch:{version}"
    copy_from_maven(lib, server, f"org.elasticsearch.plugin:transport-netty4:{version}")
    http.mkdir(parents=True)
    (home / "logs").mkdir()
    for jar in lib.glob("*netty*.jar"):
        jar.rename(http / jar.name)
    inside = zipfile.Path(http / f"transport-netty4-{version}.jar", "META-INF/es-plugins/transport-netty4/")
    descriptor = (inside / "plugin-descriptor.properties").read_text()
    # The server runs on the class path, so the module must not ask to be loaded as a Java module.
    (http / "plugin-descriptor.properties").write_text(descriptor.replace("\nmodulename=", "\n#modulename="))
    _compile(home, HERE / "ElasticsearchNode.java", lib)


def _compile(home, source, folder):
    subprocess.run([java_home() / "bin/javac", "-proc:none", "-cp", home / "lib/*", "-d", folder, source], check=True)


def _add_extras(home, major):
    module = home / "modules/extras"
    module.mkdir()
    descriptor = {"name": "extras", "description": "extras", "classname": "extras.ElasticsearchExtras"}
    descriptor |= {"version": VERSIONS[major], "elasticsearch.version": VERSIONS[major], "java.version": 21}
    (module / "plugin-descriptor.properties").write_text("".join(f"{key}={descriptor[key]}\n" for key in descriptor))
    with work_folder() as work:
        source = work / "ElasticsearchExtras.java"
        source.write_text((HERE / source.name).read_text().replace(_HANDLER_PARAMETERS[9], _HANDLER_PARAMETERS[major]))
        _compile(home, source, work)
        subprocess.run([java_home() / "bin/jar", "cf", module / "extras.jar", "-C", work, "extras"], check=True)


def install(major):
    def fill(home):
        (_unpack_distribution if major == 8 else _assemble_from_jars)(home)
        _add_extras(home, major)

    return filled_once(server_folder(f"elasticsearch-{VERSIONS[major]}"), fill)


@contextlib.contextmanager
def node(major=9, settings=None, heap="1g", java_options=QUICK_START, config_files=None):
    """Run one node and yield its URL. `settings` are added to, or replace, those of a lone node."""
    home, java = install(major), java_home()
    options = f"-Xms{heap} -Xmx{heap} {java_options}"
    with work_folder() as work:
        if major == 8:
            shutil.copytree(home / "config", work / "config")
            command = [home / "bin/elasticsearch"]
            defaults = {"xpack.security.enabled": "false"}
            variables = {"ES_JAVA_HOME": str(java), "ES_PATH_CONF": str(work / "config"), "ES_JAVA_OPTS": options}
            (work / "tmp").mkdir()
            variables |= {"ES_TMPDIR": str(work / "tmp")}
        else:
            (work / "config").mkdir()
            command = [java / "bin/java", *options.split(), "--enable-native-access=ALL-UNNAMED"]
            command += ["-cp", f"{home}/lib:{home}/lib/*", "ElasticsearchNode"]
            defaults, variables = {"path.home": home}, {}
        for name, text in (config_files or {}).items():
            (work / "config" / name).write_text(text)
        with running(command, lone_node(work) | defaults | (settings or {}), variables, work, home / "logs") as url:
            yield url


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), node(int(sys.argv[1])) as address:
        print(f"export ES_CLUSTER_TEST_UPSTREAM={address}", flush=True)
        signal.pause()
