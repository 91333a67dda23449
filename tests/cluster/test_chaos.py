import os
import subprocess
import sys

import pytest

from harness import ROOT

ISOLATED = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])


def test_one_job_through_each_kind_of_fault():
    if subprocess.run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("this user cannot make network namespaces")
    command = [*ISOLATED, sys.executable, "-m", "cluster.chaos", "7", "1"]
    assert "7 jobs gave" in subprocess.check_output(command, cwd=ROOT / "tests", text=True)
