import subprocess
import sys

LENDER = """
from constants import CONSTANT
from es_cluster.compiled import compiled
@compiled
def base():
    return {} + CONSTANT
"""
BORROWER = (
    "from es_cluster.compiled import compiled\nfrom {0} import {1}\n@compiled\ndef {2}():\n    return {1}() + 1\n"
)


def test_cached_code_follows_a_change_in_a_function_or_number_that_it_imports(tmp_path):
    (tmp_path / "middle.py").write_text(BORROWER.format("lender", "base", "more"))
    (tmp_path / "top.py").write_text(BORROWER.format("middle", "more", "most"))
    program = f"import sys; sys.path.append({str(tmp_path)!r}); import top; print(top.most())"
    for value, constant in ((1, 0), (100, 0), (100, 20)):
        (tmp_path / "lender.py").write_text(LENDER.format(value))
        (tmp_path / "constants.py").write_text(f"CONSTANT = {constant}")
        run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
        assert int(run.stdout) == value + constant + 2
