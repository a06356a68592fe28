import subprocess
import sys

LENDER = "from es_cluster.compiled import compiled\n@compiled\ndef base():\n    return {}\n"
BORROWER = (
    "from es_cluster.compiled import compiled\nfrom {0} import {1}\n@compiled\ndef {2}():\n    return {1}() + 1\n"
)


def test_cached_code_follows_a_change_in_a_file_that_it_calls(tmp_path):
    (tmp_path / "middle.py").write_text(BORROWER.format("lender", "base", "more"))
    (tmp_path / "top.py").write_text(BORROWER.format("middle", "more", "most"))
    program = f"import sys; sys.path.append({str(tmp_path)!r}); import top; print(top.most())"
    for value in (1, 100):
        (tmp_path / "lender.py").write_text(LENDER.format(value))
        run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
        assert int(run.stdout) == value + 2
