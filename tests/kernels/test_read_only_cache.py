import os
import subprocess
import sys

KERNEL = "from es_cluster.kernels import compiled\n\n@compiled\ndef double(x):\n    return 2 * x\n"
# Permissions do not bind root, so the folder is made read-only where numba writes to it.
READ_ONLY = """
import builtins, errno, tempfile
def refuse(*_, **__):
    raise OSError(errno.EROFS, "Read-only file system")
tempfile.TemporaryFile, opened = refuse, open
builtins.open = lambda path, mode="r", *more, **rest: (refuse if "w" in mode else opened)(path, mode, *more, **rest)
"""


def test_a_read_only_cache_is_read_and_what_it_lacks_is_compiled(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    environment["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")

    def printed(code):
        script = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n{code}"
        return subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).split()

    assert printed("from kernel import double; print(double(2))") == ["4"]
    use = "from kernel import double; print(double(2), double(0.25), len(double.stats.cache_hits))"
    assert printed(READ_ONLY + use) == ["4", "0.5", "1"]
