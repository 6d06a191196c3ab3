"""CI's --no-missing turns a skip for want of a package into a failure."""

import os
import subprocess
import sys

from support.paths import ROOT

SUITES = {
    "test_module.py": "import pytest\npytest.importorskip('no_such_package')\ndef test(): pass",
    "test_each.py": """import pytest
def test_program(): pytest.skip('no_such_program is not installed')
@pytest.mark.skipif(True, reason='needs a package')
def test_marked(): pass
def test_gpu(): pytest.skip('optional: needs a GPU')
""",
}


def test_only_optional_tests_may_be_skipped(tmp_path):
    for name, code in SUITES.items():
        (tmp_path / name).write_text(code)

    def summary(*flags):
        command = [sys.executable, "-m", "pytest", "-q", "-p", "conftest", "--continue-on-collection-errors"]
        env = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
        done = subprocess.run([*command, *flags], cwd=tmp_path, env=env, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()[-1].partition(" in ")[0]

    assert summary() == (0, "4 skipped")
    assert summary("--no-missing") == (1, "1 failed, 1 skipped, 2 errors")
