"""The parts of benchmarks/families that need no GPU."""

import json
import subprocess
import sys
from pathlib import Path

FAMILIES = Path(__file__).parents[2] / "benchmarks" / "families"


def run(script, *arguments):
    return subprocess.run([sys.executable, FAMILIES / script, *arguments], capture_output=True, encoding="utf-8")


def test_tuned_kernels_are_compared_with_plain_ones_on_the_cpu(tmp_path):
    saved = tmp_path / "rows.json"
    done = run("run.py", "tuned_to", "python_twins", "Gemv", "ToGrey", "--cpu", "--json", saved)
    assert done.returncode == 0, done.stderr
    rows = json.loads(saved.read_text(encoding="utf-8"))
    names = [(row["suite"], row["kernel"]) for row in rows]
    assert names == [("tuned_to", "Gemv"), ("tuned_to", "ToGrey"), ("python_twins", "Gemv")]
    assert all(row["tuned"] == {"error": 0, "right": True, "same_bits": True} for row in rows)
    assert any(row["variant"] != "plain" for row in rows)
    assert done.stdout.splitlines()[-1] == f"| Gemv | same | {rows[-1]['variant']} |"


def test_the_sweep_leaves_out_shapes_that_a_case_does_not_have(tmp_path):
    saved = tmp_path / "rows.json"
    done = run("sweep.py", "tuned_to", "MagnitudeChunks", "--cpu", "--sizes", "tiny,tall", "--json", saved)
    assert done.returncode == 0, done.stderr
    (row,) = json.loads(saved.read_text(encoding="utf-8"))
    assert (row["size_class"], row["sizes"], row["tuned"]["right"]) == ("tiny", [4000], True)


def test_an_unknown_name_is_refused():
    done = run("run.py", "tuned_to", "Gemm", "--cpu")
    assert done.returncode == 2
    assert "no suite or case is called Gemm" in done.stderr
