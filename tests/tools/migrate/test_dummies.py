"""Where the hand-written CUDA of a dummy is found, and how it may be saved."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.nvrtc

DUMMY = "using Cudafy;\nclass K { [CudafyDummy] public static void Bump(int[] v) { } }"
BUMP = '#include "parts/step.h"\nextern "C" __global__ void Bump(int* v) { v[0] = STEP; }\n'
OLD_PROJECT = '<Project><ItemGroup><Compile Include="K.cs" />{}</ItemGroup></Project>'


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text, encoding="utf-8"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding=encoding)

    write("app/K.cs", DUMMY)
    return write


@pytest.mark.parametrize(("outer", "inner"), [("utf-8-sig", "utf-8"), ("utf-8", "utf-8-sig"), ("utf-16", "utf-16")])
def test_a_byte_order_mark_is_ignored(cs2cu, write, outer, inner):
    write("app/Bump.cu", BUMP, outer)
    write("app/parts/step.h", '#include "../value.h"\n', inner)
    write("app/value.h", "#define STEP 12345\n", inner)
    assert "12345" in cs2cu("translate", "app/K.cs", "--emit", "ptx").stdout


@pytest.mark.parametrize(
    ("project", "flags"),
    [
        (OLD_PROJECT.format('<None Include="Native\\Bump.cu" />'), []),
        ('<Project Sdk="Microsoft.NET.Sdk" />', []),
        (OLD_PROJECT.format(""), ["-I", "app/native"]),
    ],
)
def test_the_file_may_lie_in_another_folder(cs2cu, write, project, flags):
    write("app/App.csproj", project)
    write("app/native/Bump.cu", BUMP)
    write("app/native/parts/step.h", "#define STEP 12345\n")
    assert "12345" in cs2cu("translate", "app/App.csproj", "--emit", "ptx", *flags).stdout
