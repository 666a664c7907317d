"""A cached build is never used once it is stale or damaged."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import translator
from translator.run.backends.compiled import cached_build
from translator.support.cache import CACHE_VARIABLE, cache_directory

DUMMY = """using Cudafy;
public class K
{
    [CudafyDummy] public static int Amp(int x) { return x; }
    [Cudafy] public static void Go(int[] a) { a[0] = Amp(10); }
}"""
DAMAGE = {
    "cut": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "altered": lambda data: data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :],
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def test_a_change_to_anything_included_takes_effect(tmp_path, compiled_backend):
    def result():
        answer = np.zeros(1, np.int32)
        translator.load(tmp_path / "app/src/K.cs", backend=compiled_backend).Go[1, 1](answer)
        return answer[0]

    write(tmp_path / "app/src/K.cs", DUMMY)
    write(tmp_path / "app/App.csproj", "<Project/>")
    write(tmp_path / "app/Amp.cu", '#include "lib/gain.h"\n__device__ int Amp(int x) { return x * GAIN; }\n')
    write(tmp_path / "app/lib/gain.h", '#include "../../far away/value.inc"\n')
    for gain in (2, 3):
        write(tmp_path / "far away/value.inc", f"#define GAIN {gain}\n")
        assert result() == 10 * gain
    write(tmp_path / "app/src/Amp.cu", "__device__ int Amp(int x) { return -x; }\n")  # It is found before the other.
    assert result() == -10


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_only_a_damaged_build_is_made_again(tmp_path, monkeypatch, damage):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    builds = []

    def build():
        return cached_build("topic", ".bin", "inputs", lambda path: builds.append(path.write_bytes(b"product")))

    assert (build(), len(builds)) == (build(), 1)
    build().write_bytes(damage(b"product"))
    assert (build().read_bytes(), build().read_bytes(), len(builds)) == (b"product", b"product", 2)


def test_a_run_heals_the_cache(tmp_path, monkeypatch, compiled_backend):
    """`.ci/check-cache` does the same for .NET's builds, which are slow."""

    def verify():
        sample = Path(__file__).parents[3] / "samples" / "vector_add.cs"
        words = ["verify", sample, "--backend", compiled_backend]
        result = subprocess.run([sys.executable, "-m", "translator", *words], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr

    shutil.copytree(cache_directory("parsers"), tmp_path / "parsers")
    shutil.copytree(cache_directory("checksums"), tmp_path / "checksums")
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path))
    verify()
    for entry in tmp_path.glob("*/*"):
        if entry.parent.name != "checksums":
            entry.write_bytes(DAMAGE["cut"](entry.read_bytes()))
    verify()
